"""What can be done to a conversation from outside, other than talking to it."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from assistant._conversation.events import Event, UserUttered, event_from_json
from assistant._conversation.history import opens_session
from assistant._conversation.json_forms import Json
from assistant._conversation.tracker import Tracker
from assistant._dialogue.policies.prediction import Prediction
from assistant._errors import AssistantError
from assistant._nlu.interpreter import unparsed
from assistant._project.model.domain import BUILT_IN_INTENTS
from assistant._runtime.conversations import check_sender
from assistant._runtime.engine import Delivery, Engine, check_message
from assistant._runtime.intent_messages import entities_from
from assistant._runtime.turn import Turn

_LATEST_CHANNEL = "latest"
_NO_CONVERSATION = "No conversation has this id."


class NotFoundError(AssistantError):
    """There is no such conversation, intent or action."""


@dataclass(frozen=True)
class Outcome:
    tracker: Tracker  # a copy, which later turns leave as it is
    replies: list[Json]


async def read(engine: Engine, sender: str, *, must_exist: bool = False) -> list[Event]:
    """Every session's events. It takes no lock, so it does not wait for a turn under way."""
    check_sender(sender)
    events = await engine.conversations.store.history(sender)
    if must_exist and not events:
        raise NotFoundError(_NO_CONVERSATION)
    return events


async def replay(engine: Engine, sender: str, events: Sequence[Event]) -> Tracker:
    return await asyncio.to_thread(Tracker(sender, engine.model.domain).fork, events)


async def append(
    engine: Engine, sender: str, events: Sequence[Event], output: str | None
) -> Outcome:
    async def work(turn: Turn) -> None:
        if not turn.tracker.events and not opens_session(events[0]):
            await turn.begin()
        turn.tracker.extend(events)

    return await _in_turn(engine, sender, output, work)


async def add_message(engine: Engine, sender: str, text: str, parse_data: Json | None) -> Outcome:
    """The message is heard and fills slots, but is not answered."""
    check_message(text)
    message = _message(text, parse_data or await engine.parse(text))
    return await _in_turn(engine, sender, None, lambda turn: turn.hear(message))


async def trigger(
    engine: Engine, sender: str, intent: str, entities: Json | list[Json], output: str | None
) -> Outcome:
    if intent not in engine.model.domain.intents and intent not in BUILT_IN_INTENTS:
        raise NotFoundError(f"The domain has no intent '{intent}'.")
    listed = entities_from(entities) if isinstance(entities, dict) else entities
    parse_data = {"intent": {"name": intent, "confidence": 1.0}, "entities": listed}
    message = _message(f"EXTERNAL: {intent}", parse_data)

    async def work(turn: Turn) -> None:
        # Later deliveries find their way back to the user through the channel and the metadata.
        last = _last_message(turn.tracker, None)
        message.input_channel = last.input_channel
        message.metadata = last.metadata | {"is_external": True}
        message.metadata.pop("reminder", None)
        await turn.take(message)

    return await _in_turn(engine, sender, output, work)


async def execute(
    engine: Engine,
    sender: str,
    action: str,
    policy: str | None,
    confidence: float | None,
    output: str | None,
) -> Outcome:
    if action not in engine.model.domain.action_names():
        raise NotFoundError(f"The domain has no action '{action}'.")

    async def work(turn: Turn) -> None:
        if not turn.tracker.events:
            raise NotFoundError(_NO_CONVERSATION)
        await turn.execute(Prediction(action, policy, confidence or 0.0))

    return await _in_turn(engine, sender, output, work)


async def _in_turn(
    engine: Engine, sender: str, output: str | None, work: Callable[[Turn], Awaitable[None]]
) -> Outcome:
    """Once the turn is stored, its replies also go to the channel that `output` names."""
    named = None if output == _LATEST_CHANNEL else output
    async with engine.turn(sender, named) as (turn, replies):
        last = _last_message(turn.tracker, named)
        await work(turn)
        tracker = turn.tracker.fork()
    if output and replies and engine.deliver:
        await engine.deliver(Delivery(sender, named or last.input_channel, last.metadata, replies))
    return Outcome(tracker, replies)


def _last_message(tracker: Tracker, channel: str | None) -> UserUttered:
    """The last that came by `channel`, or by any; an empty one if there is none."""
    heard = (e for e in reversed(tracker.events) if isinstance(e, UserUttered) and e.input_channel)
    return next((e for e in heard if channel in (None, e.input_channel)), UserUttered())


def _message(text: str, parse_data: Json) -> UserUttered:
    event_from_json({"event": "user", "parse_data": parse_data})  # refuses a malformed one
    entities = [{"value": None} | entity for entity in parse_data.get("entities") or ()]
    complete = unparsed(text) | parse_data | {"entities": entities}
    return UserUttered(text, complete, message_id=uuid.uuid4().hex)
