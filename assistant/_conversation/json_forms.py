"""Trackers, domains and replies in the JSON shapes that Rasa's clients and action servers know."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from assistant._conversation.events import BotUttered, Event
from assistant._conversation.tracker import Loop, Tracker
from assistant._project.model.domain import Domain, Form, Intent, Slot, SlotMapping, Variation

Json = dict[str, Any]

_BLANK_LINES = re.compile(r"\n\s*\n")


def tracker_json(tracker: Tracker, events: Sequence[Event] | None = None) -> Json:
    """Unless `events` are given, it holds those of the current session."""
    current, message = tracker.current, tracker.current.message
    if events is None:
        events = tracker.events[tracker.session_from :]
    latest: Json = {"intent": {}, "entities": [], "text": None, "message_id": None, "metadata": {}}
    if message:
        latest |= {"text": message.text, "message_id": message.message_id}
        latest |= message.parse_data | {"metadata": message.metadata}
    state: Json = msgspec.to_builtins(
        {
            "sender_id": tracker.sender,
            "slots": current.slots,
            "latest_message": latest,
            "latest_event_time": tracker.events[-1].timestamp if tracker.events else None,
            "followup_action": current.followup,
            "paused": current.paused,
            "events": list(events),
            "latest_input_channel": message.input_channel if message else None,
            "active_loop": _loop_json(current.loop) if current.loop else {},
            "latest_action": {"action_name": current.previous_action}
            if current.previous_action
            else {},
            "latest_action_name": current.previous_action,
        }
    )
    return state


def _loop_json(loop: Loop) -> Json:
    return {
        "name": loop.name,
        "is_interrupted": loop.interrupted,
        "rejected": loop.rejected,
        "trigger_message": loop.trigger_message,
    }


def domain_json(domain: Domain) -> Json:
    responses = {name: [*map(_variation_json, v)] for name, v in domain.responses.items()}
    return {
        "version": "3.1",
        "intents": [*map(_intent_json, domain.intents.values())],
        "entities": list(domain.entities),
        "slots": {name: _slot_json(slot) for name, slot in domain.slots.items()},
        "responses": responses,
        "actions": list(domain.actions),
        "forms": {name: _form_json(form) for name, form in domain.forms.items()},
        "session_config": {
            "session_expiration_time": domain.session_expiration_minutes,
            "carry_over_slots_to_new_session": domain.carry_over_slots,
        },
    }


def _given(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value not in (None, (), [])}


def _intent_json(intent: Intent) -> Json | str:
    options = _given(ignore_entities=list(intent.ignore_entities), triggers=intent.triggers)
    if intent.use_entities is not None:
        options["use_entities"] = list(intent.use_entities)
    return {intent.name: options} if options else intent.name


def _slot_json(slot: Slot) -> Json:
    bounds = {"min_value": slot.min_value, "max_value": slot.max_value}
    return {
        "type": slot.type,
        "initial_value": slot.initial_value,
        "influence_conversation": slot.influence_conversation,
        "mappings": [*map(_mapping_json, slot.mappings)],
        **_given(values=list(slot.values)),
        **(bounds if slot.type == "float" else {}),
    }


def _mapping_json(mapping: SlotMapping) -> Json:
    return _given(
        type=mapping.type,
        entity=mapping.entity,
        role=mapping.role,
        group=mapping.group,
        value=mapping.value,
        action=mapping.action,
        intent=list(mapping.intents),
        not_intent=list(mapping.not_intents),
        conditions=[
            {
                "active_loop": condition.active_loop,
                **_given(requested_slot=condition.requested_slot),
            }
            for condition in mapping.conditions
        ],
    )


def _form_json(form: Form) -> Json:
    required: Any = list(form.required_slots)
    if form.filled_by == "form_mappings":
        required = {slot: [*map(_mapping_json, form.mappings.get(slot, ()))] for slot in required}
    return {"required_slots": required, **_given(ignored_intents=list(form.ignored_intents))}


def _variation_json(variation: Variation) -> Json:
    conditions = [{"type": "slot", "name": n, "value": v} for n, v in variation.conditions]
    extra = _given(channel=variation.channel, id=variation.id, condition=conditions)
    return variation.content | extra


def replies_json(messages: Sequence[BotUttered], recipient: str) -> list[Json]:
    """What the REST channel answers. It shares nothing with the stored events."""
    parts = [part for message in messages for part in _reply_parts(message)]
    replies: list[Json] = msgspec.to_builtins([{"recipient_id": recipient, **p} for p in parts])
    return replies


def _reply_parts(message: BotUttered) -> Iterator[Json]:
    text = message.text or ""
    if buttons := message.data.get("quick_replies") or message.data.get("buttons"):
        yield _given(text=text or None, buttons=buttons)
    else:
        yield from ({"text": part} for part in _BLANK_LINES.split(text.strip()) if part)
    for key in ("custom", "image", "attachment"):
        if message.data.get(key):
            yield {key: message.data[key]}
    for element in message.data.get("elements") or ():
        card = element if isinstance(element, dict) else {"title": element}
        caption = f"{card.get('title', '')} : {card.get('subtitle', '')}"
        yield _given(text=caption, buttons=card.get("buttons"))
