"""The events that an action can return. Each function builds a plain dictionary."""

# ruff: noqa: N802 - existing action code knows these functions by their class-like names

from datetime import datetime
from typing import Any

__all__ = [
    "ActionExecuted",
    "ActionExecutionRejected",
    "ActionReverted",
    "ActiveLoop",
    "AgentUttered",
    "AllSlotsReset",
    "BotUttered",
    "ConversationPaused",
    "ConversationResumed",
    "EventType",
    "FollowupAction",
    "LoopInterrupted",
    "ReminderCancelled",
    "ReminderScheduled",
    "Restarted",
    "SessionStarted",
    "SlotSet",
    "UserUtteranceReverted",
    "UserUttered",
]

EventType = dict[str, Any]
_Entities = list[dict[str, Any]] | dict[str, Any] | None


def _event(kind: str, timestamp: float | None, **fields: Any) -> EventType:
    return {"event": kind, "timestamp": timestamp, **fields}


def SlotSet(key: str, value: Any = None, timestamp: float | None = None) -> EventType:
    """Set a slot; `None` clears it."""
    return _event("slot", timestamp, name=key, value=value)


def AllSlotsReset(timestamp: float | None = None) -> EventType:
    """Put every slot back to its initial value."""
    return _event("reset_slots", timestamp)


def FollowupAction(name: str, timestamp: float | None = None) -> EventType:
    """Run this action next, whatever the policies would choose."""
    return _event("followup", timestamp, name=name)


def Restarted(timestamp: float | None = None) -> EventType:
    """Forget the conversation so far, slots included."""
    return _event("restart", timestamp)


def SessionStarted(timestamp: float | None = None) -> EventType:
    """Begin a new session."""
    return _event("session_started", timestamp)


def UserUtteranceReverted(timestamp: float | None = None) -> EventType:
    """Forget the user's last message and all that followed it."""
    return _event("rewind", timestamp)


def ActionReverted(timestamp: float | None = None) -> EventType:
    """Forget the last action and all that followed it."""
    return _event("undo", timestamp)


def ConversationPaused(timestamp: float | None = None) -> EventType:
    """Stop answering, for instance while a person takes over."""
    return _event("pause", timestamp)


def ConversationResumed(timestamp: float | None = None) -> EventType:
    """Answer again after a pause."""
    return _event("resume", timestamp)


def ReminderScheduled(
    intent_name: str,
    trigger_date_time: datetime,
    entities: _Entities = None,
    name: str | None = None,
    kill_on_user_message: bool = True,
    timestamp: float | None = None,
) -> EventType:
    """Trigger an intent later; by default, only if the user says nothing before then."""
    return _event(
        "reminder",
        timestamp,
        intent=intent_name,
        entities=entities,
        date_time=trigger_date_time.isoformat(),
        name=name,
        kill_on_user_msg=kill_on_user_message,
    )


def ReminderCancelled(
    name: str | None = None,
    intent_name: str | None = None,
    entities: _Entities = None,
    timestamp: float | None = None,
) -> EventType:
    """Cancel the reminders that match every argument given; with none, all of them."""
    return _event("cancel_reminder", timestamp, name=name, intent=intent_name, entities=entities)


def ActiveLoop(name: str | None, timestamp: float | None = None) -> EventType:
    """Start the named form; `None` ends the active one."""
    return _event("active_loop", timestamp, name=name)


def LoopInterrupted(is_interrupted: bool, timestamp: float | None = None) -> EventType:
    """Tell the active form whether to leave the user's last message alone."""
    return _event("loop_interrupted", timestamp, is_interrupted=is_interrupted)


def UserUttered(
    text: str | None,
    parse_data: dict[str, Any] | None = None,
    timestamp: float | None = None,
    input_channel: str | None = None,
) -> EventType:
    """Record a message from the user."""
    return _event("user", timestamp, text=text, parse_data=parse_data, input_channel=input_channel)


def BotUttered(
    text: str | None = None,
    data: dict[str, Any] | None = None,
    metadata: dict[str, Any] | None = None,
    timestamp: float | None = None,
) -> EventType:
    """Record a message from the bot."""
    return _event("bot", timestamp, text=text, data=data, metadata=metadata)


def AgentUttered(
    text: str | None = None, data: dict[str, Any] | None = None, timestamp: float | None = None
) -> EventType:
    """Record a message from a person who has taken over from the bot."""
    return _event("agent", timestamp, text=text, data=data)


def ActionExecuted(
    action_name: str,
    policy: str | None = None,
    confidence: float | None = None,
    timestamp: float | None = None,
) -> EventType:
    """Record that an action ran, without running it."""
    return _event("action", timestamp, name=action_name, policy=policy, confidence=confidence)


def ActionExecutionRejected(
    action_name: str,
    policy: str | None = None,
    confidence: float | None = None,
    timestamp: float | None = None,
) -> EventType:
    """Record that an action declined the turn, so that another is chosen."""
    fields = {"name": action_name, "policy": policy, "confidence": confidence}
    return _event("action_execution_rejected", timestamp, **fields)
