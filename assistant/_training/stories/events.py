"""Converts the steps of a story or rule to events."""

from typing import Any

from assistant._conversation import events as ev
from assistant._conversation.tracker import Tracker
from assistant._dialogue.slot_mappings import implied_slot_events
from assistant._project.model import stories as st
from assistant._project.model.domain import LISTEN, UNLIKELY_INTENT, Domain

PlainStep = st.UserStep | st.ActionStep | st.SlotStep | st.LoopStep | st.EventStep


def events_of(step: PlainStep, tracker: Tracker) -> list[ev.Event]:
    """The events that `step` stands for, with the listen that a user step implies."""
    match step:
        case st.UserStep():
            message = message_of(step)
            filled = implied_slot_events(message, tracker.domain)
            return [*closing_listen(tracker), message, *filled]
        case st.ActionStep():
            return [] if step.name == UNLIKELY_INTENT else [ev.ActionExecuted(step.name)]
        case st.SlotStep():
            return [ev.SlotSet(step.name, slot_value(step, tracker.domain))]
        case st.LoopStep():
            return [ev.ActiveLoop(step.name)]
        case st.EventStep():
            return [ev.event_from_json(step.fields | {"event": step.event})]


def closing_listen(tracker: Tracker) -> list[ev.Event]:
    """A listen, unless the author has just written one."""
    last = tracker.history[-1] if tracker.history else None
    listening = last is not None and last.action == LISTEN and last.at > tracker.current.message_at
    return [] if listening else [ev.ActionExecuted(LISTEN)]


def message_of(step: st.UserStep) -> ev.UserUttered:
    parse_data = {
        "text": step.text,
        "intent": {"name": step.intent.partition("/")[0], "confidence": 1.0},
        "entities": [_entity_json(entity) for entity in step.entities],
    }
    return ev.UserUttered(step.text, parse_data)


def _entity_json(entity: st.StoryEntity) -> dict[str, Any]:
    # A story that names an entity without a value still means that its slot gets filled.
    value = "" if entity.value is None else entity.value
    optional = {"role": entity.role, "group": entity.group}
    return {"entity": entity.entity, "value": value} | {k: v for k, v in optional.items() if v}


def slot_value(step: st.SlotStep, domain: Domain) -> Any:
    if not step.bare:
        return step.value
    slot = domain.slots.get(step.name)
    return {"text": "filled", "list": ["filled"]}.get(slot.type) if slot else None
