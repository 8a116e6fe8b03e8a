"""An action's view of the conversation."""

import logging
from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy
from itertools import islice, takewhile
from typing import Any

from assistant.sdk.events import EventType

logger = logging.getLogger(__name__)

# How far back each reverting event reaches: through the latest event of each kind in turn.
_REVERTS = {"undo": ("action",), "rewind": ("user", "action")}


class Tracker:
    """A snapshot of one conversation. To change the conversation, return events."""

    def __init__(
        self,
        sender_id: str = "default",
        slots: dict[str, Any] | None = None,
        latest_message: dict[str, Any] | None = None,
        events: list[EventType] | None = None,
        paused: bool = False,
        followup_action: str | None = None,
        active_loop: dict[str, Any] | None = None,
        latest_action_name: str | None = None,
        *,
        active_form: dict[str, Any] | None = None,
    ) -> None:
        self.sender_id = sender_id
        self.slots = {} if slots is None else slots
        self.latest_message = latest_message or {}
        self.events = [] if events is None else events
        self.followup_action = followup_action
        self.active_loop = dict(active_loop or active_form or {})
        self.latest_action_name = latest_action_name
        self._paused = paused
        if "validate" in self.active_loop:  # Rasa 1.x
            self.active_loop.setdefault("is_interrupted", not self.active_loop["validate"])

    @classmethod
    def from_dict(cls, state: Mapping[str, Any]) -> "Tracker":
        """Read a tracker as Rasa 1.x, 2.x or 3.x sends it."""
        return cls(
            state.get("sender_id", "default"),
            state.get("slots"),
            state.get("latest_message"),
            state.get("events"),
            state.get("paused", False),
            state.get("followup_action"),
            state.get("active_loop") or state.get("active_form"),
            state.get("latest_action_name"),
        )

    def current_state(self) -> dict[str, Any]:
        """The tracker as a dictionary that `from_dict` reads."""
        return {
            "sender_id": self.sender_id,
            "slots": self.slots,
            "latest_message": self.latest_message,
            "latest_event_time": self.events[-1].get("timestamp") if self.events else None,
            "latest_input_channel": self.get_latest_input_channel(),
            "latest_action_name": self.latest_action_name,
            "active_loop": self.active_loop,
            "paused": self._paused,
            "events": list(self.events),
        }

    def copy(self) -> "Tracker":
        return deepcopy(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tracker):
            return NotImplemented
        return (self.sender_id, self.events) == (other.sender_id, other.events)

    def get_slot(self, key: str) -> Any:
        """The slot's value, or None if it is unset."""
        if key not in self.slots:
            logger.debug("An action read the slot %r, which the domain does not have.", key)
        return self.slots.get(key)

    def current_slot_values(self) -> dict[str, Any]:
        return self.slots

    def slots_to_validate(self) -> dict[str, Any]:
        """The values of the slot events at the very end of the conversation."""
        newest_first = takewhile(lambda event: event["event"] == "slot", reversed(self.events))
        return {event["name"]: event["value"] for event in reversed(list(newest_first))}

    def add_slots(self, slots: list[EventType]) -> None:
        """Apply the slot events in a list to this snapshot alone."""
        changes = [event for event in slots if event.get("event") == "slot"]
        self.events.extend(changes)
        self.slots.update((event["name"], event["value"]) for event in changes)

    def get_latest_entity_values(
        self, entity_type: str, entity_role: str | None = None, entity_group: str | None = None
    ) -> Iterator[Any]:
        """Values in the last message whose entity has exactly this type, role and group."""
        wanted = (entity_type, entity_role, entity_group)
        for found in self.latest_message.get("entities") or ():
            if (found.get("entity"), found.get("role"), found.get("group")) == wanted:
                yield found.get("value")

    def get_intent_of_latest_message(self, skip_fallback_intent: bool = True) -> str | None:
        """The last message's intent; in place of `nlu_fallback`, by default, the runner-up."""
        message = self.latest_message
        ranking = message.get("intent_ranking") or [message.get("intent") or {}]
        names = (intent.get("name") for intent in ranking)
        return next((n for n in names if n != "nlu_fallback" or not skip_fallback_intent), None)

    def get_latest_input_channel(self) -> str | None:
        messages = (event for event in reversed(self.events) if event.get("event") == "user")
        return next((message.get("input_channel") for message in messages), None)

    def is_paused(self) -> bool:
        return self._paused

    @property
    def active_loop_name(self) -> str | None:
        return self.active_loop.get("name")

    @property
    def active_form(self) -> dict[str, Any]:
        """`active_loop` as Rasa 1.x spelled it."""
        if not self.active_loop:
            return {}
        return {**self.active_loop, "validate": not self.active_loop.get("is_interrupted")}

    def idx_after_latest_restart(self) -> int:
        restarts = (n for n, event in enumerate(self.events, 1) if event.get("event") == "restart")
        return max(restarts, default=0)

    def events_after_latest_restart(self) -> list[EventType]:
        return self.events[self.idx_after_latest_restart() :]

    def applied_events(self) -> list[EventType]:
        """The events since the last restart, without those that were reverted."""
        return list(self._applied_backwards())[::-1]

    def _applied_backwards(self) -> Iterator[EventType]:
        pending: list[str] = []  # the kinds that a revert has yet to reach, the next one last
        for event in takewhile(lambda e: e.get("event") != "restart", reversed(self.events)):
            if (kind := event.get("event")) in _REVERTS:
                pending += reversed(_REVERTS[kind])
            elif not pending:
                yield event
            elif kind == pending[-1]:
                pending.pop()

    def get_last_event_for(
        self, event_type: str, exclude: Collection[str] = (), skip: int = 0
    ) -> EventType | None:
        """The latest applied event of a type, passing over `skip` and the actions in `exclude`."""
        matches = (
            event
            for event in self._applied_backwards()
            if event.get("event") == event_type
            and not (event_type == "action" and event.get("name") in exclude)
        )
        return next(islice(matches, skip, None), None)

    def last_executed_action_has(self, name: str, skip: int = 0) -> bool:
        """Whether the last action other than `action_listen` had this name."""
        event = self.get_last_event_for("action", exclude=["action_listen"], skip=skip)
        return event is not None and event.get("name") == name
