"""The events of a conversation. Their tags and field names are Rasa's, and are stored."""

import time
import uuid
from datetime import datetime
from typing import Any, Self, TypeGuard

import msgspec
from msgspec import Struct, field

from assistant._conversation.commands import Command
from assistant._errors import AssistantError

# Keys of the metadata, where Rasa's JSON has room for these facts. A user may not set them.
_EXTERNAL, _REMINDER, _FAILED, ERROR = "is_external", "reminder", "failed", "error"
_FORM, _AGENT = "form", "agent"
# The keys that conversation repair adds to a message's parse data.
COMMANDS, SLOT_VALUES, IS_PART = "commands", "slot_values", "is_part"


class BaseEvent(Struct, kw_only=True, tag_field="event"):
    timestamp: float = field(default_factory=time.time)
    metadata: dict[str, Any] = field(default_factory=dict)


class UserUttered(BaseEvent, tag="user"):
    text: str | None = None
    parse_data: dict[str, Any] = field(default_factory=dict)
    input_channel: str | None = None
    message_id: str | None = None

    @property
    def intent(self) -> str | None:
        name: str | None = (self.parse_data.get("intent") or {}).get("name")
        return name

    @property
    def entities(self) -> list[dict[str, Any]]:
        return self.parse_data.get("entities") or []

    @property
    def commands(self) -> list[Command]:
        return commands_in(self.parse_data)

    @property
    def slot_values(self) -> dict[str, Any]:
        """The slots that commands decide in place of mappings. None leaves a slot as it is."""
        return self.parse_data.get(SLOT_VALUES) or {}

    @property
    def is_part(self) -> bool:
        """Whether it stands for a further request in the message before, and was not sent."""
        return bool(self.parse_data.get(IS_PART))

    @property
    def is_external(self) -> bool:
        """Whether a reminder or the API sent it, and not the user."""
        return bool(self.metadata.get(_EXTERNAL))

    @property
    def reminder(self) -> str | None:
        """The name of the reminder that sent it."""
        name = self.metadata.get(_REMINDER) if self.is_external else None
        return None if name is None else str(name)

    def mark_external(self, reminder: str | None = None) -> None:
        named = {} if reminder is None else {_REMINDER: reminder}
        self.metadata = user_metadata(self.metadata) | {_EXTERNAL: True} | named


def commands_in(parse_data: dict[str, Any]) -> list[Command]:
    """A message's commands. A custom component may have put something else under their key."""
    try:
        return msgspec.convert(parse_data.get(COMMANDS) or (), list[Command])
    except msgspec.ValidationError:
        return []


def entity_offsets(entity: dict[str, Any], text: str) -> tuple[int, int] | None:
    """An entity's start and end, if they are within the text."""
    start, end = entity.get("start"), entity.get("end")
    fits = isinstance(start, int) and isinstance(end, int) and 0 <= start < end <= len(text)
    return (entity["start"], entity["end"]) if fits else None


def user_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    """A message's metadata without the keys that would make it external."""
    return {key: value for key, value in metadata.items() if key not in (_EXTERNAL, _REMINDER)}


class BotUttered(BaseEvent, tag="bot"):
    text: str | None = None
    data: dict[str, Any] = field(default_factory=dict)


class AgentUttered(BaseEvent, tag="agent"):
    text: str | None = None
    data: Any = None

    @classmethod
    def by(cls, agent: str, text: str | None = None) -> "AgentUttered":
        return cls(text, metadata={_AGENT: agent})

    @property
    def agent(self) -> str | None:
        return str(name) if (name := self.metadata.get(_AGENT)) else None


class ActionEvent(BaseEvent):
    """An attempt to run an action."""

    name: str
    policy: str | None = None
    confidence: float | None = None

    @property
    def failed(self) -> bool:
        """Whether the action raised an error."""
        return bool(self.metadata.get(_FAILED))

    @property
    def error(self) -> str | None:
        """Why it failed, with the file and line if they are known."""
        return str(error) if self.failed and (error := self.metadata.get(ERROR)) else None

    def mark_failed(self, error: str) -> Self:
        self.metadata |= {_FAILED: True, ERROR: error}
        return self


class ActionExecuted(ActionEvent, tag="action"):
    action_text: str | None = None
    hide_rule_turn: bool = False


class ActionRejected(ActionEvent, tag="action_execution_rejected"):
    pass


class SlotSet(BaseEvent, tag="slot"):
    name: str
    value: Any = None

    @classmethod
    def collected(cls, name: str, value: Any, form: str | None) -> "SlotSet":
        """Sets a slot as if `form` had collected it. With None, the user has skipped it."""
        return cls(name, value, metadata={_FORM: form} if form else {})

    @property
    def form(self) -> str | None:
        return str(form) if (form := self.metadata.get(_FORM)) else None


class FollowupAction(BaseEvent, tag="followup"):
    name: str


class ActiveLoop(BaseEvent, tag="active_loop"):
    name: str | None = None


class LoopInterrupted(BaseEvent, tag="loop_interrupted"):
    is_interrupted: bool = False


class ReminderScheduled(BaseEvent, tag="reminder"):
    intent: str
    date_time: datetime
    entities: list[dict[str, Any]] | dict[str, Any] | None = None
    name: str = field(default_factory=lambda: uuid.uuid4().hex)
    kill_on_user_msg: bool = True


class ReminderCancelled(BaseEvent, tag="cancel_reminder"):
    name: str | None = None
    intent: str | None = None
    entities: list[dict[str, Any]] | dict[str, Any] | None = None


class UserFeaturization(BaseEvent, tag="user_featurization"):
    use_text_for_featurization: bool | None = None


class EntitiesAdded(BaseEvent, tag="entities"):
    entities: list[dict[str, Any]] = field(default_factory=list)


class StoryExported(BaseEvent, tag="export"):
    """Rasa's export event. It is stored, but writes no file."""

    path: str | None = None


class Restarted(BaseEvent, tag="restart"):
    pass


class SessionStarted(BaseEvent, tag="session_started"):
    pass


class Rewind(BaseEvent, tag="rewind"):
    pass


class Undo(BaseEvent, tag="undo"):
    pass


class SlotsReset(BaseEvent, tag="reset_slots"):
    pass


class Paused(BaseEvent, tag="pause"):
    pass


class Resumed(BaseEvent, tag="resume"):
    pass


Event = (
    UserUttered
    | BotUttered
    | AgentUttered
    | ActionExecuted
    | ActionRejected
    | SlotSet
    | FollowupAction
    | ActiveLoop
    | LoopInterrupted
    | ReminderScheduled
    | ReminderCancelled
    | UserFeaturization
    | EntitiesAdded
    | StoryExported
    | Restarted
    | SessionStarted
    | Rewind
    | Undo
    | SlotsReset
    | Paused
    | Resumed
)


class _Intent(Struct):
    name: str | None = None
    confidence: float | None = None


class _Entity(Struct):
    entity: str
    role: str | None = None
    group: str | int | None = None


class _ParseData(Struct):
    """The parts of a message that the dialogue relies on."""

    intent: _Intent | None = None
    intent_ranking: list[_Intent] | None = None
    entities: list[_Entity] | None = None
    slot_values: dict[str, Any] | None = None


def is_sent_message(event: Event) -> TypeGuard[UserUttered]:
    """Whether the event is a message as it was sent, which begins a turn."""
    return isinstance(event, UserUttered) and not event.is_part


def event_from_json(raw: object) -> Event:
    """Reads an event as any version of Rasa or its SDK writes it."""
    if not isinstance(raw, dict):
        raise AssistantError(f"an event must be a JSON object, not {type(raw).__name__}.")
    fields = {key: value for key, value in raw.items() if value is not None}
    if fields.get("event") == "form":
        fields["event"] = "active_loop"
    elif fields.get("event") == "form_validation":
        fields |= {"event": "loop_interrupted", "is_interrupted": not fields.get("validate")}
    try:
        return checked_event(msgspec.convert(fields, Event))
    except (msgspec.ValidationError, ValueError, OverflowError) as error:
        raise AssistantError(f"malformed {raw.get('event')!r} event: {error}.") from None


def checked_event(event: Event) -> Event:
    """Raises unless the parts of an event that its type leaves open are well formed."""
    if isinstance(event, UserUttered):
        msgspec.convert(event.parse_data, _ParseData)
    elif isinstance(event, ReminderScheduled):
        msgspec.convert(event.entities, list[_Entity] | dict[str, Any] | None)
        event.date_time.timestamp()  # not every date has one
    return event
