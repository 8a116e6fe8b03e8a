"""Generates the simulated user's messages, from the NLU examples or else as `/intent`."""

import json
import random
from collections import defaultdict
from dataclasses import dataclass, replace

from assistant._project.model.domain import SlotMapping
from assistant._project.model.nlu_data import Example
from assistant._project.model.project import Project
from assistant._project.model.stories import StoryEntity, UserStep

# What a form is told where the project has no example, by a word of the entity's or slot's name.
_PLAUSIBLE = {
    "mail": ["ada@example.com"],
    "phone": ["202-555-0142"],
    "url": ["example.com"],
    "money": ["$20", "50 dollars"],
    "duration": ["two hours"],
    "ordinal": ["the first"],
    "time": ["tomorrow at 3pm", "last month"],
    "date": ["tomorrow"],
    "zip": ["60614"],
    "num": ["2", "5"],
    "amount": ["20"],
    "name": ["Ada Lovelace"],
}


@dataclass(frozen=True)
class Utterance:
    text: str
    intent: str
    entities: tuple[StoryEntity, ...] = ()


def intent_payload(intent: str, entities: tuple[StoryEntity, ...] = ()) -> Utterance:
    values: dict[str, list[object]] = defaultdict(list)
    for entity in entities:
        values[entity.entity].append(entity.entity if entity.value is None else entity.value)
    given = {name: found[0] if len(found) == 1 else found for name, found in values.items()}
    unplaced = tuple(replace(entity, start=None, end=None) for entity in entities)
    return Utterance(f"/{intent}{json.dumps(given) if given else ''}", intent, unplaced)


def mistyped(said: Utterance, rng: random.Random) -> Utterance:
    """The utterance with a letter dropped, doubled or swapped."""
    text = said.text
    places = [at for at in range(1, len(text) - 1) if text[at - 1 : at + 2].isalpha()]
    if not places or text.startswith("/"):
        return said
    at = rng.choice(places)
    slip = rng.choice([text[at + 1], text[at] * 2 + text[at + 1], text[at + 1] + text[at]])
    return Utterance(text[:at] + slip + text[at + 2 :], said.intent)


class UtteranceGenerator:
    def __init__(self, project: Project) -> None:
        self._domain = project.domain
        self._lookups = {lookup.name: lookup.entries for lookup in project.nlu.lookups}
        self._examples: dict[str, list[Example]] = defaultdict(list)
        self._holders: dict[str, list[Example]] = defaultdict(list)
        for example in project.nlu.examples:
            for intent in {example.intent, example.full_intent}:
                self._examples[intent or ""].append(example)
            for entity in {mark.entity for mark in example.entities} if example.intent else ():
                self._holders[entity].append(example)
        # The stories tell these apart by their values.
        self._telling = {
            entity
            for slot in project.domain.slots.values()
            if slot.influence_conversation and slot.type in ("categorical", "bool", "float")
            for entity in (slot.name, *(mapping.entity for mapping in slot.mappings_of(None)))
        }

    def of(self, step: UserStep, rng: random.Random) -> Utterance:
        """An utterance with exactly the step's entities, so that the story goes on as written."""
        if step.text:
            return Utterance(step.text, step.intent, step.entities)
        wanted = self._signature(step.entities)
        examples = self._examples.get(step.intent, ())
        fitting = [e for e in examples if self._signature(_entities(e)) == wanted]
        return _said(rng.choice(fitting)) if fitting else intent_payload(step.intent, step.entities)

    def any_of(self, intent: str, rng: random.Random) -> Utterance:
        examples = self._examples.get(intent)
        return _said(rng.choice(examples)) if examples else intent_payload(intent)

    def answer(self, form: str, slot: str, rng: random.Random, *, plainly: bool) -> Utterance:
        """An utterance that should fill the slot. With `plainly`, it is an `/intent` payload."""
        declared = self._domain.slots.get(slot)
        mappings = (declared.mappings_of(form) or declared.mappings_of(None)) if declared else []
        given = [mapping for mapping in mappings if mapping.type != "custom"]
        usable = [mapping for mapping in given if mapping.type != "from_trigger_intent"]
        mapping = rng.choice(usable or [SlotMapping("from_entity", slot)])
        if mapping.type == "from_intent":
            intent = self._intent_for(mapping, rng)
            return intent_payload(intent) if plainly else self.any_of(intent, rng)
        entity = mapping.entity or slot
        said = self._example_with(entity, mapping, rng)
        values = [*(declared.values if declared else ()), *self._lookups.get(entity, ())[:50]]
        clues = (texts for clue, texts in _PLAUSIBLE.items() if clue in f"{entity} {slot}".lower())
        value = rng.choice(values or next(clues, ["1" if plainly else "something"]))
        if said is None:
            label = StoryEntity(entity, value, mapping.role, mapping.group)
            said = Utterance(str(value), self._intent_for(mapping, rng), (label,))
        is_told = plainly and mapping.type == "from_entity" and not (mapping.role or mapping.group)
        return intent_payload(said.intent, said.entities) if is_told else said

    def _example_with(
        self, entity: str, mapping: SlotMapping, rng: random.Random
    ) -> Utterance | None:
        fitting = [
            example
            for example in self._holders.get(entity, ())
            if example.intent in (mapping.intents or [example.intent])
            and example.intent not in mapping.not_intents
            and (entity, mapping.role, mapping.group)
            in [(mark.entity, mark.role, mark.group) for mark in example.entities]
        ]
        # An answer is short, and a whole request might start something else.
        short = sorted(fitting, key=lambda e: (e.intent != "inform", len(e.entities), len(e.text)))
        return _said(rng.choice(short[:8])) if short else None

    def _intent_for(self, mapping: SlotMapping, rng: random.Random) -> str:
        allowed = [name for name in self._domain.intents if name not in mapping.not_intents]
        usual = ["inform"] if "inform" in allowed else allowed
        return rng.choice(mapping.intents or usual or ["inform"])

    def _signature(self, entities: tuple[StoryEntity, ...]) -> set[tuple[object, ...]]:
        return {
            (e.entity, e.role, e.group, e.entity in self._telling and str(e.value).lower())
            for e in entities
        }


def _entities(example: Example) -> tuple[StoryEntity, ...]:
    return tuple(
        StoryEntity(mark.entity, mark.value, mark.role, mark.group, mark.start, mark.end)
        for mark in example.entities
    )


def _said(example: Example) -> Utterance:
    return Utterance(example.text, str(example.full_intent), _entities(example))
