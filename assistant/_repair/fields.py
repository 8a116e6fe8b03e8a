"""Fields: what is known about each slot of a form, from its type, mappings, name and question."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from assistant._project.model.domain import Domain, Form, Slot, SlotMapping
from assistant._repair.model import EntityProfile, RepairSpec
from assistant._repair.routes import Routes
from assistant._repair.words import Lexicon, name_in_words, normalised, split_words, stem

OPEN_KINDS = ("name", "proper", "term", "pattern", "text")  # whose values may be any words

_BY_TYPE = {"float": "number", "bool": "consent", "any": "text", "list": "text"}


@dataclass(frozen=True, eq=False)
class Field:
    slot: Slot
    # A slot type, an entity's kind, "consent", "entity" where an extractor knows the values,
    # or "custom" where only the author's code does.
    kind: str
    mappings: list[SlotMapping]
    profiles: list[EntityProfile]
    names: frozenset[str]  # the stems by which people name the slot
    question: frozenset[str]  # the stems of its question's own words
    side: int  # 1 for where something starts, -1 for where it ends, or 0
    is_late: bool  # its form is about something that happens in the evening
    options: dict[str, object]  # by their normalised spelling
    known: frozenset[str]  # the values in the examples
    cues: Counter[str]

    @property
    def name(self) -> str:
        return self.slot.name

    @property
    def is_typed(self) -> bool:
        return not self.slot.has_mappings

    @property
    def takes_text(self) -> bool:
        return self.kind == "text" if self.is_typed else bool(self.of_type("from_text"))

    def of_type(self, mapping_type: str) -> list[SlotMapping]:
        return [mapping for mapping in self.mappings if mapping.type == mapping_type]

    def cue_rate(self, feature: str) -> float:
        return self.cues[feature] / (1 + sum(profile.count for profile in self.profiles))


class FieldTable:
    """Makes each field when it is first needed."""

    def __init__(
        self,
        domain: Domain,
        spec: RepairSpec,
        lexicon: Lexicon,
        routes: Routes,
        resolved: Collection[str],
    ) -> None:
        """`resolved` are the entities whose values an extractor computes, as Duckling does."""
        self._domain, self._spec, self._lexicon, self._resolved = domain, spec, lexicon, resolved
        self._routes = routes
        self._fields: dict[tuple[str, str], Field] = {}

    def of(self, form: Form, slots: Collection[str]) -> list[Field]:
        for name in slots:
            if (form.name, name) not in self._fields and name in self._domain.slots:
                self._fields[form.name, name] = self._field(form, self._domain.slots[name])
        return [self._fields[form.name, name] for name in slots if name in self._domain.slots]

    def _field(self, form: Form, slot: Slot) -> Field:
        mappings = [
            mapping
            for mapping in slot.mappings
            if mapping.form in (None, form.name)
            and (
                not mapping.conditions
                or any(c.active_loop == form.name for c in mapping.conditions)
            )
        ]
        profiles = [
            profile
            for profile in self._spec.profiles
            if any(
                is_mapped(mapping, profile.entity, profile.role, profile.group)
                for mapping in mappings
            )
        ]
        kind = self._kind(form, slot, mappings, profiles)
        lexicon, own = self._lexicon, split_words(name_in_words(slot.name))
        response = self._domain.responses.get(
            form.question_for(slot.name, self._domain.responses) or ""
        )
        question = str(response[0].content.get("text") or "") if response else ""
        asking = split_words("" if "{" in question else question)  # a summary names other slots
        is_unknown = not (profiles or any(m.entity in self._resolved for m in mappings))
        if kind == "entity" and is_unknown and lexicon.occurs("how_many", asking):
            kind = "number"
        plain = (
            lexicon["carrier"]
            | lexicon["question_word"]
            | lexicon["auxiliary"]
            | lexicon["pronoun"]
        )
        sides = (
            lexicon.occurs("start", words) - lexicon.occurs("end", words)
            for words in (own, [word for word in asking if word.text != "to"])
        )
        openers = (intent for intent, forms in self._routes.forms.items() if form.name in forms)
        labels = [form.name, slot.name, *openers]
        values = slot.values if slot.type == "categorical" else ()
        return Field(
            slot,
            kind,
            mappings,
            profiles,
            frozenset(map(stem, {word.text for word in own} - plain | lexicon[kind])),
            frozenset(stem(word.text) for word in asking if word.text not in plain),
            next(filter(None, sides), 0),
            any(lexicon.occurs("evening", split_words(name_in_words(name))) for name in labels),
            {spelling: value for value in values if (spelling := normalised(str(value)))},
            frozenset(value for profile in profiles for value in profile.values),
            sum((Counter(profile.cues) for profile in profiles), Counter()),
        )

    def _kind(
        self, form: Form, slot: Slot, mappings: list[SlotMapping], profiles: list[EntityProfile]
    ) -> str:
        types = {mapping.type for mapping in mappings}
        is_resolved = any(mapping.entity in self._resolved for mapping in mappings)
        if form.name in self._domain.actions or "custom" in types:
            return "consent" if slot.type == "bool" and "custom" not in types else "custom"
        if not slot.has_mappings:
            kind = _BY_TYPE.get(slot.type, slot.type)
            return "entity" if kind == "text" and is_resolved else kind
        answers = {
            self._spec.aliases.get(intent)
            for mapping in mappings
            if mapping.type == "from_intent"
            for intent in mapping.intents
        }
        if "from_intent" in types and (slot.type == "bool" or {"yes", "no"} <= answers):
            return "consent"
        if "from_entity" in types and not all(m.auto_fill for m in mappings if m.entity):
            return profiles[0].kind if profiles and not is_resolved else "entity"
        return "text" if "from_text" in types else "entity"


def is_mapped(mapping: SlotMapping, entity: object, role: object, group: object) -> bool:
    labels = (mapping.role, mapping.group) == (role, group)
    return mapping.entity == entity and (mapping.auto_fill or labels)
