"""Fills slots from the latest message by their mappings."""

from collections.abc import Awaitable, Callable, Collection, Iterable
from operator import itemgetter
from typing import Any

from assistant._conversation.events import BotUttered, Event, SlotSet, UserUttered
from assistant._conversation.tracker import Snapshot, Tracker
from assistant._dialogue.loops.interruptions import was_rejected
from assistant._project.model.domain import REQUESTED_SLOT, Domain, Form, Slot, SlotMapping

VALIDATE_MAPPINGS = "action_validate_slot_mappings"

RunAction = Callable[[str, Tracker], Awaitable[list[Event]]]
EntityLabels = dict[str, str | None]


async def extract_slots(
    tracker: Tracker, run_action: RunAction, *, auto_fill: bool = True
) -> list[Event]:
    """Applies the mappings that belong to no form, and validates the values.

    Returns the slot events, and whatever the slots' own actions say.
    """
    current, domain = tracker.current, tracker.domain
    is_answer = not was_rejected(current)
    matcher = _Matcher(current, domain, current.slots[REQUESTED_SLOT], is_answer, may_trigger=True)
    unchecked: list[Event] = []
    decided = _decided(current) if auto_fill else {}
    events: list[Event] = [SlotSet(n, value) for n, value in decided.items() if value is not None]
    called: set[str] = set()
    for slot in domain.slots.values():
        for mapping in slot.mappings_of(None):
            if not (auto_fill if mapping.auto_fill else matcher.applies(mapping, slot.name)):
                continue
            if mapping.action and mapping.action not in called:
                called.add(mapping.action)
                events += _slots_and_messages(await run_action(mapping.action, tracker))
            if event := matcher.fill(mapping, slot):
                (unchecked if mapping.auto_fill else events).append(event)
                break
    if VALIDATE_MAPPINGS in domain.actions:
        candidates = [event for event in events if isinstance(event, SlotSet)]
        validated = await run_action(VALIDATE_MAPPINGS, tracker.fork(candidates))
        events = overridden(events, _slots_and_messages(validated))
    return unchecked + events


def typed_slot_events(tracker: Tracker) -> list[Event]:
    """The values that conversation repair found for slots that have no mappings."""
    slots = tracker.domain.slots
    return [
        SlotSet(name, value)
        for name, value in _decided(tracker.current).items()
        if value is not None and name in slots and not slots[name].has_mappings
    ]


def extract_for_form(form: Form, tracker: Tracker, *, activating: bool) -> list[SlotSet]:
    """Applies the mappings that `form`, which is active, declares."""
    current, domain = tracker.current, tracker.domain
    requested = None if activating else current.slots[REQUESTED_SLOT]
    matcher = _Matcher(current, domain, requested, is_answer=True, may_trigger=activating)
    events = []
    for name in dict.fromkeys([*form.required_slots, *filter(None, [requested])]):
        slot = domain.slots.get(name) or Slot(name)
        # A validator may ask for a slot that the form does not list.
        mappings = slot.mappings_of(form.name) or [SlotMapping("from_entity", name, form=form.name)]
        found = (matcher.fill(m, slot) for m in mappings if matcher.applies(m, name))
        if event := next(filter(None, found), None):
            events.append(event)
    return events


def implied_slot_events(message: UserUttered, domain: Domain) -> list[Event]:
    """The slots that the entities of a story's message fill, leaving forms aside."""
    events: list[Event] = []
    for slot in domain.slots.values():
        mappings = [
            mapping
            for mapping in slot.mappings
            if mapping.type == "from_entity"
            and not (mapping.conditions and mapping.conditions[0].active_loop)
        ]
        if values := [value for mapping in mappings for value in _values(mapping, message)]:
            value = _mapped_values(mappings, message) if slot.type == "list" else values[-1]
            events.append(SlotSet(slot.name, value))
    return events


def overridden(candidates: Iterable[Event], validated: list[Event]) -> list[Event]:
    """A validator's events, followed by the candidates that it did not mention."""
    judged = {event.name for event in validated if isinstance(event, SlotSet)}
    return validated + [e for e in candidates if not (isinstance(e, SlotSet) and e.name in judged)]


def holds_in(mapping: SlotMapping, loop: str | None, requested: Any) -> bool:
    """Whether a mapping's conditions hold while `loop` asks for the slot `requested`."""
    return not mapping.conditions or any(
        c.active_loop == loop and (loop is None or c.requested_slot in (None, requested))
        for c in mapping.conditions
    )


def accepts_intent(intent: str | None, allowed: Collection[str], excluded: Collection[str]) -> bool:
    return intent in allowed if allowed else intent not in excluded


def entity_labels(
    name: str | None, role: str | None, group: str | None, *, exact: bool
) -> EntityLabels:
    """What an entity must have to match. Unless `exact`, a role or group of None matches any."""
    wanted = {"entity": name, "role": role, "group": group}
    return {key: label for key, label in wanted.items() if exact or label is not None}


def entity_values(
    entities: Iterable[dict[str, Any]], wanted: Collection[EntityLabels]
) -> list[Any]:
    """The values of the entities that match any of `wanted`, in the order of the message."""
    found = [
        entity
        for entity in entities
        if any(all(entity.get(key) == labels[key] for key in labels) for labels in wanted)
    ]
    # Each extractor lists its own finds. One set of labels keeps that order, as in Rasa.
    if len(wanted) > 1 and all(isinstance(entity.get("start"), int) for entity in found):
        found.sort(key=itemgetter("start"))
    return [entity.get("value") for entity in found]


class _Matcher:
    """Matches mappings against the latest message."""

    def __init__(
        self, current: Snapshot, domain: Domain, requested: Any, is_answer: bool, may_trigger: bool
    ) -> None:
        self._current = current
        self._domain = domain
        self._form = domain.forms.get(current.loop_name or "")
        self._requested = requested
        self._is_answer = is_answer  # False: the message is not about the requested slot
        self._may_trigger = may_trigger

    def applies(self, mapping: SlotMapping, slot: str) -> bool:
        loop, form, requested = self._current.loop_name, self._form, self._requested
        conditions = [c for c in mapping.conditions if c.active_loop == loop]
        if mapping.conditions and not conditions:
            return False
        excluded = mapping.not_intents + (form.ignored_intents if form else ())
        if not accepts_intent(self._current.intent, mapping.intents, excluded):
            return False
        if mapping.type == "from_trigger_intent":
            return self._may_trigger and loop is not None
        if conditions and loop is not None:
            is_ignored = requested == slot and not self._is_answer
            if is_ignored or not holds_in(mapping, loop, requested):
                return False
        if mapping.type == "from_entity" and form and slot != requested:
            return slot not in form.required_slots or self._is_unique(mapping, form)
        return True

    def fill(self, mapping: SlotMapping, slot: Slot) -> SlotSet | None:
        """The event that sets `slot`, or None if the message has no value for it."""
        message = self._current.message
        if slot.name in _decided(self._current) and mapping.type != "from_trigger_intent":
            return None
        values = _values(mapping, message) if message else []
        changes_nothing = values == [None] and self._current.slots.get(slot.name) is None
        if not values or (changes_nothing and not (mapping.auto_fill or mapping.form)):
            return None
        if message and slot.type == "list" and mapping.type == "from_entity":
            siblings = (m for m in slot.mappings_of(mapping.form) if m.type == "from_entity")
            others = (m for m in siblings if m != mapping and self.applies(m, slot.name))
            values = _mapped_values([mapping, *others], message)
        keeps_all = slot.type == "list" or (mapping.form and len(values) > 1)
        return SlotSet(slot.name, values if keeps_all else values[-1])

    def _is_unique(self, mapping: SlotMapping, form: Form) -> bool:
        """Whether no other slot of the form has the same mapping."""
        slots = (self._domain.slots.get(name) for name in form.required_slots)
        return sum(mapping in slot.mappings for slot in slots if slot) == 1


def _decided(current: Snapshot) -> dict[str, Any]:
    return current.message.slot_values if current.message else {}


def _values(mapping: SlotMapping, message: UserUttered) -> list[Any]:
    if mapping.type == "from_entity":
        return _mapped_values([mapping], message)
    if mapping.type == "custom":
        return []
    return [message.text if mapping.type == "from_text" else mapping.value]


def _mapped_values(mappings: Iterable[SlotMapping], message: UserUttered) -> list[Any]:
    """The values of the entities that any of these `from_entity` mappings takes."""
    wanted = [entity_labels(m.entity, m.role, m.group, exact=not m.auto_fill) for m in mappings]
    return entity_values(message.entities, wanted)


def _slots_and_messages(events: list[Event]) -> list[Event]:
    return [event for event in events if isinstance(event, SlotSet | BotUttered)]
