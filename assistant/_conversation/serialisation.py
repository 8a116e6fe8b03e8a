"""Serialises a tracker in the shape that Rasa's clients and action servers expect."""

import asyncio
from collections.abc import Sequence
from typing import Any

import msgspec

from assistant._conversation.events import Event
from assistant._conversation.lazy_events import events_as_dicts
from assistant._conversation.tracker import Tracker

Json = dict[str, Any]


def lazy_tracker_json(tracker: Tracker) -> Json:
    """The tracker with its session's events, for an author's code in this process."""
    events = events_as_dicts(tracker.events, tracker.session_from)
    return tracker_json(tracker, ()) | {"events": events}


async def raw_tracker_json(tracker: Tracker, start: int | None = None) -> Json:
    """The tracker for `encode_json`, with the events from `start`, or else of the session."""
    log, first = tracker.events.copy(), tracker.session_from if start is None else start
    events = await asyncio.to_thread(log.to_json, first) if log.packed_bytes else log.to_json(first)
    return tracker_json(tracker, ()) | {"events": msgspec.Raw(events)}


def tracker_json(tracker: Tracker, events: Sequence[Event] | None = None) -> Json:
    """The tracker as JSON, with `events` or else with those of the current session."""
    current, message = tracker.current, tracker.current.message
    if events is None:
        events = tracker.events[tracker.session_from :]
    latest: Json = {"intent": {}, "entities": [], "text": None, "message_id": None, "metadata": {}}
    if message:
        latest |= {"text": message.text, "message_id": message.message_id}
        latest |= message.parse_data | {"metadata": message.metadata}
    active_loop: Json = {}
    if loop := current.loop:
        active_loop = {"name": loop.name, "is_interrupted": loop.interrupted}
        active_loop |= {"rejected": loop.rejected, "trigger_message": loop.trigger_message}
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
            "active_loop": active_loop,
            "latest_action": {"action_name": current.previous_action}
            if current.previous_action
            else {},
            "latest_action_name": current.previous_action,
        }
    )
    return state
