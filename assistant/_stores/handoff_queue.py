"""The entries of the handoff queue, which a store keeps beside the events."""

from itertools import islice

import msgspec
from msgspec import Struct, field

from assistant._conversation.events import AgentUttered, is_sent_message
from assistant._conversation.tracker import Tracker
from assistant._json import encode_json

_PREVIEW_LENGTH = 200
_LOOK_BACK = 100  # events


class QueueEntry(Struct, frozen=True):
    """A conversation that waits for an agent, or has one."""

    since: float = field(name="since")
    updated: float = field(name="updated")
    agent: str | None = field(name="agent")
    channel: str | None = field(name="channel")
    last_message: str = field(name="last_message")  # the start of the user's
    is_unanswered: bool = field(name="unanswered")  # no agent has written since


def encoded_entry(tracker: Tracker) -> str:
    """The conversation's entry as JSON, or nothing if the bot has the conversation."""
    if (handoff := tracker.routing.handoff) is None:
        return ""
    text, is_unanswered = "", True
    for event in islice(reversed(tracker.events), _LOOK_BACK):
        if isinstance(event, AgentUttered) and (event.text or event.data):
            is_unanswered = False
        elif is_sent_message(event) and not event.is_external:
            text = (event.text or "")[:_PREVIEW_LENGTH]
            break
    updated, channel = tracker.events[-1].timestamp, tracker.routing.reply_address.channel
    entry = QueueEntry(handoff.since, updated, handoff.agent, channel, text, is_unanswered)
    return encode_json(entry).decode()


def decoded_entry(data: str) -> QueueEntry:
    return msgspec.json.decode(data, type=QueueEntry)
