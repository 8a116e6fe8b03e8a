"""Follows a conversation, and gathers what its sensitive slots were given and in which words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from assistant._analysis.redaction.folding import Folded
from assistant._analysis.redaction.identifiers import identifiers
from assistant._analysis.redaction.secrets import Secrets, spellings
from assistant._analysis.redaction.spans import MaskedText
from assistant._conversation import events as ev
from assistant._conversation.history import opens_session
from assistant._conversation.serialisation import Json
from assistant._conversation.tracker import Tracker
from assistant._project.model.domain import LISTEN, REQUESTED_SLOT, Domain

_WORD = re.compile(r"\w+(?:[-./@]\w+)*")
_FEW_WORDS = 4
# Masking these all through a conversation would wreck it, and hide nothing.
_COMMON = """
about all also am an and any are at be but by can cancel could did do does don false for from get
give had has have hello help her here hey hi him his how if in is it its just know like me more my
name need no none nope not now number of ok okay on one or other our out please really say she
should so sorry stop sure tell than thank thanks that the their them then there they think this to
true us wait want was we well what when where which who why will with would yeah yes you your
"""
_COMMON_WORDS = frozenset(_COMMON.split())


@dataclass
class TurnSecrets:
    """What is masked in one turn, besides what is masked all through the conversation."""

    hides_message: bool = False
    hides_intent: bool = False  # which is the answer itself, as "affirm" is
    sets_slot: bool = False
    entities: list[Json] = field(default_factory=list)
    words: Secrets = field(default_factory=Secrets)


class SecretFinder:
    """Collects the values of one conversation's sensitive slots, a turn at a time."""

    def __init__(self, domain: Domain) -> None:
        self.everywhere = Secrets()
        self.fragments: set[str] = set()  # what entities took from a masked number
        self.slots = {name: slot for name, slot in domain.slots.items() if slot.sensitive}
        shared = {m.entity for s in domain.slots.values() if not s.sensitive for m in s.mappings}
        mapped = [m for slot in self.slots.values() for m in slot.mappings if m.entity]
        own = (m for m in mapped if m.entity not in shared and not m.conditions)
        # The names of the slots, and of the entities that can only be meant for one.
        self.names = {*self.slots, *(str(mapping.entity) for mapping in own)}
        self._questions = {
            f"{kind}_ask_{form}{slot}"
            for kind in ("utter", "action")
            for form in ("", *(f"{name}_" for name in domain.forms))
            for slot in self.slots
        }
        labels = "|".join(re.escape(name).replace("_", "[ _]?") for name in self.slots) or "(?!)"
        self._labelled = re.compile(rf"(?i)\b(?:{labels})\W{{0,3}}(?:is |was )?(\S*\d\S*)")
        self._tracker = Tracker("", domain)
        self._held: dict[str, Any] = {}
        self._was_asked = False  # by the last turn, though a new session may have begun since

    def read(self, turn: Sequence[ev.Event]) -> TurnSecrets:
        """Takes the conversation's next turn: a message, and the events up to the next one."""
        is_answer = (self._was_asked or self._is_asking()) and not self._tracker.current.paused
        messages = [event for event in turn if isinstance(event, ev.UserUttered)]
        self._was_asked &= all(message.is_external for message in messages)
        found = TurnSecrets()
        given = self._follow(turn, found)
        found.sets_slot = bool(given)
        if not (is_answer or any(map(_has_values, messages))):  # so an action looked those up
            extracted = _extracted_slots(turn, self._tracker.domain)
            given = {slot: values for slot, values in given.items() if slot in extracted}
        for message in messages:
            hides = is_answer and not message.is_external
            for slot in self._read_message(message, found, set(given), hides):
                given.pop(slot, None)
        if messages and not messages[0].is_external:
            text = messages[0].text or ""
            # Where a value cannot be found in the message, any of its words may have given it.
            if is_answer or not all(_is_said(values, text) for values in given.values()):
                found.hides_message = True
                found.hides_intent = any(map(self._sets_choice, turn))
                if not text.lstrip().startswith("/"):
                    # The plain words of a question or a request are no secret elsewhere.
                    self._add(text, found, with_plain_words=found.sets_slot)
            for value in self._labelled.findall(text):
                self._add(value.strip("\"'.,;!?}"), found)
        return found

    def _sets_choice(self, event: ev.Event) -> bool:
        """Whether it sets a sensitive slot with so few values that an intent can tell which."""
        if not (isinstance(event, ev.SlotSet) and (slot := self.slots.get(event.name))):
            return False
        is_from_intent = any(mapping.type == "from_intent" for mapping in slot.mappings)
        return is_from_intent or slot.type in ("bool", "categorical")

    def _is_asking(self) -> bool:
        current, history = self._tracker.current, self._tracker.history
        action = current.previous_action
        if action == LISTEN and history:
            action = history[-1].before.previous_action
        is_requested = current.loops and str(current.slots[REQUESTED_SLOT]) in self.slots
        return bool(is_requested) or action in self._questions

    def _follow(self, turn: Sequence[ev.Event], found: TurnSecrets) -> dict[str, list[Any]]:
        """Applies the events. Returns the new values of each sensitive slot."""
        given: dict[str, list[Any]] = {}
        is_next_session = False
        for event in turn:
            if opens_session(event):
                is_next_session, self._was_asked = True, self._was_asked or self._is_asking()
            elif isinstance(event, ev.BotUttered):
                self._was_asked |= str(event.metadata.get("utter_action")) in self._questions
            elif isinstance(event, ev.SlotSet) and event.name in self.slots:
                self._add(event.value, found)
                is_new = event.value not in (None, self._held.get(event.name))
                if is_new and not is_next_session:
                    given.setdefault(event.name, []).append(event.value)
                self._held[event.name] = event.value
            self._tracker.append(event)
        self._tracker.compact()
        return given

    def _read_message(
        self, message: ev.UserUttered, found: TurnSecrets, filled: set[str], is_answer: bool
    ) -> Iterator[str]:
        """Gathers from the parse data. Yields the slots whose words it has found."""
        text = str(message.parse_data.get("text") or message.text or "")
        is_worded = not (message.is_part or text.lstrip().startswith("/"))
        numbers = MaskedText(text, identifiers(Folded(text)) if is_worded else ())
        entities = [*message.entities]
        for command in message.commands:
            entities += command.parse_data.get("entities") or ()
            if command.slot in self.slots and command.kind not in ("why", "options", "skip"):
                self._add([command.value, command.text], found)
                yield from [str(command.slot)] * bool(command.text)
        self._add([v for name, v in message.slot_values.items() if name in self.slots], found)
        for entity in entities:
            place = ev.entity_offsets(entity, text) if is_worded else None
            slots = self._slots_taking(entity, filled)
            if slots or is_answer or entity.get("entity") in self.names:
                found.entities.append(entity)
                words = text[slice(*place)] if place else None
                self._add([entity.get("value"), entity.get("text"), words], found)
                yield from slots if place or not is_worded else ()
            elif place and numbers.touches(*place):
                for fragment in spellings(entity.get("value")):
                    self.fragments.add(fragment)
                    found.words.add(fragment)

    def _slots_taking(self, entity: Json, filled: set[str]) -> set[str]:
        """The sensitive slots that have just been filled, and that can take this entity."""
        name, role = entity.get("entity"), entity.get("role")
        return {
            slot
            for slot in filled
            if name == slot
            or any(m.entity == name and m.role in (None, role) for m in self.slots[slot].mappings)
        }

    def _add(self, value: Any, found: TurnSecrets, *, with_plain_words: bool = True) -> None:
        """Masks a value in this turn, and wherever else it could be nothing but that value."""
        for spelling in spellings(value):
            found.words.add(spelling)
            if _stands_out(spelling):
                self.everywhere.add(spelling)
            words = [word for word in _WORD.findall(spelling) if _stands_out(word)]
            for word in words:
                if not word.isalpha():
                    self.everywhere.add(word)
                elif with_plain_words:
                    (found.words if len(words) > _FEW_WORDS else self.everywhere).add(word)


def _has_values(message: ev.UserUttered) -> bool:
    return bool(message.entities or re.search(r"\d", Folded(message.text or "").text))


def _extracted_slots(turn: Sequence[ev.Event], domain: Domain) -> set[str]:
    """The slots that were set before any action, or by a form."""
    names, is_extracting = set(), True
    for event in turn:
        if isinstance(event, ev.ActionExecuted):
            is_extracting = event.name in domain.forms or event.name == LISTEN
        elif isinstance(event, ev.SlotSet) and is_extracting:
            names.add(event.name)
    return names


def _stands_out(text: str) -> bool:
    """Whether it is long and rare enough to be masked all through a conversation."""
    words = _WORD.findall(text.lower())
    length = sum(map(len, words))
    is_long = length >= (3 if text.isascii() and not re.search(r"\d", text) else 2)
    return is_long and not _COMMON_WORDS.issuperset(words)


def _is_said(values: list[Any], text: str) -> bool:
    """Whether the text has every part of one of the values."""
    folded = Folded(text)

    def has(part: Any) -> bool:
        if isinstance(part, list | dict):
            return all(map(has, part.values() if isinstance(part, dict) else part))
        secrets = Secrets()
        for spelling in spellings(part):
            secrets.add(spelling)
        return any(secrets.find(folded))

    return any(map(has, values))
