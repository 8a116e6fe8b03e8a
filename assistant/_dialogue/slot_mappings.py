"""Fills slots from the latest message: by auto-fill, by slot mappings, or for a form."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from assistant._conversation.events import BotUttered, Event, SlotSet, UserUttered
from assistant._conversation.tracker import Snapshot, Tracker
from assistant._project.model.domain import REQUESTED_SLOT, Domain, Form, Slot, SlotMapping

VALIDATE_MAPPINGS = "action_validate_slot_mappings"

RunAction = Callable[[str, Tracker], Awaitable[list[Event]]]


def implied_slot_events(message: UserUttered, domain: Domain) -> list[Event]:
    """What a story's entities are taken to fill, with no form in mind."""
    events = _auto_filled(message, domain)
    for slot in domain.slots.values():
        values = [
            value
            for mapping in slot.mappings
            if mapping.type == "from_entity"
            and not (mapping.conditions and mapping.conditions[0].active_loop)
            for value in _entity_values(message, mapping)
        ]
        if values:
            events.append(_filled(slot, values))
    return events


async def extract_slots(tracker: Tracker, run_action: RunAction) -> list[Event]:
    """The slot events that follow a message, and whatever the slots' own actions say."""
    message = tracker.current.message
    if message is None:
        return []
    return _auto_filled(message, tracker.domain) + await apply_slot_mappings(tracker, run_action)


async def apply_slot_mappings(tracker: Tracker, run_action: RunAction) -> list[Event]:
    current, domain = tracker.current, tracker.domain
    form = domain.forms.get(current.loop_name or "")
    events: list[Event] = []
    called: set[str] = set()
    for slot in domain.slots.values():
        for mapping in slot.mappings:
            if not _applies(mapping, slot.name, form, tracker):
                continue
            if mapping.action and mapping.action not in called:
                called.add(mapping.action)
                events += _slots_and_messages(await run_action(mapping.action, tracker))
            values = _values(mapping, current)
            if values and (values != [None] or current.slots[slot.name] is not None):
                events.append(_filled(slot, values))
                break
    if VALIDATE_MAPPINGS in domain.actions:
        candidates = [event for event in events if isinstance(event, SlotSet)]
        verdict = await run_action(VALIDATE_MAPPINGS, tracker.fork(candidates))
        return overridden(events, _slots_and_messages(verdict))
    return events


def apply_form_mappings(form: Form, tracker: Tracker, activating: bool) -> dict[str, Any]:
    """The values that a form with mappings of its own takes from the latest message."""
    current = tracker.current
    requested = None if activating else current.slots[REQUESTED_SLOT]
    found: dict[str, Any] = {}
    for name in dict.fromkeys([*form.required_slots, *filter(None, [requested])]):
        for mapping in _form_mappings(form, name):
            offered = (
                activating
                if mapping.type == "from_trigger_intent"
                else name == requested or _is_own_entity(mapping, form, tracker.domain)
            )
            if (
                offered
                and _accepts_intent(mapping, current, form)
                and (values := _values(mapping, current))
            ):
                slot = tracker.domain.slots.get(name)
                keeps_all = len(values) > 1 or (slot and slot.type == "list")
                found[name] = values if keeps_all else values[0]
                break
    return found


def overridden(candidates: Iterable[Event], verdict: list[Event]) -> list[Event]:
    """A validator's events, and the candidates that it left unmentioned."""
    judged = {event.name for event in verdict if isinstance(event, SlotSet)}
    return verdict + [e for e in candidates if not (isinstance(e, SlotSet) and e.name in judged)]


def _auto_filled(message: UserUttered, domain: Domain) -> list[Event]:
    events: list[Event] = []
    for slot in domain.slots.values():
        values = [e.get("value") for e in message.entities if e["entity"] == slot.name]
        if slot.auto_fill and values:
            events.append(_filled(slot, values))
    return events


def _filled(slot: Slot, values: list[Any]) -> SlotSet:
    return SlotSet(slot.name, values if slot.type == "list" else values[-1])


def _slots_and_messages(events: list[Event]) -> list[Event]:
    return [event for event in events if isinstance(event, SlotSet | BotUttered)]


def _applies(mapping: SlotMapping, slot: str, form: Form | None, tracker: Tracker) -> bool:
    current = tracker.current
    loops = [condition.active_loop for condition in mapping.conditions]
    concerns_loop = not loops or current.loop_name in loops
    if not _accepts_intent(mapping, current, form if concerns_loop else None):
        return False
    if mapping.type == "from_trigger_intent":
        return current.loop is not None and concerns_loop
    requested = current.slots[REQUESTED_SLOT]
    if mapping.conditions:
        # After a rejection the message answers something else, not the form's question.
        if current.loop and current.loop.rejected and requested == slot:
            return False
        if not any(
            condition.active_loop == current.loop_name
            and (current.loop is None or condition.requested_slot in (None, requested))
            for condition in mapping.conditions
        ):
            return False
    if mapping.type == "from_entity" and form and slot in form.required_slots and slot != requested:
        return _is_own_entity(mapping, form, tracker.domain)
    return True


def _accepts_intent(mapping: SlotMapping, current: Snapshot, form: Form | None) -> bool:
    if mapping.intents:
        return current.intent in mapping.intents
    return current.intent not in mapping.not_intents + (form.ignored_intents if form else ())


def _is_own_entity(mapping: SlotMapping, form: Form, domain: Domain) -> bool:
    """Whether this is an entity mapping that no other slot of the form shares."""
    if form.filled_by == "form_mappings":
        groups = [_form_mappings(form, name) for name in form.required_slots]
    else:
        groups = [domain.slots[n].mappings for n in form.required_slots if n in domain.slots]
    return mapping.type == "from_entity" and sum(mapping in group for group in groups) == 1


def _form_mappings(form: Form, slot: str) -> tuple[SlotMapping, ...]:
    return form.mappings.get(slot) or (SlotMapping("from_entity", entity=slot),)


def _values(mapping: SlotMapping, current: Snapshot) -> list[Any]:
    if current.message is None or mapping.type == "custom":
        return []
    if mapping.type == "from_entity":
        return _entity_values(current.message, mapping)
    return [current.message.text if mapping.type == "from_text" else mapping.value]


def _entity_values(message: UserUttered, mapping: SlotMapping) -> list[Any]:
    wanted = (mapping.entity, mapping.role, mapping.group)
    return [
        found.get("value")
        for found in message.entities
        if (found["entity"], found.get("role"), found.get("group")) == wanted
    ]
