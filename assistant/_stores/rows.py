"""Converts events to and from stored rows: Rasa's JSON, with the columns of its SQL table."""

import json
import logging
from collections.abc import Iterable, Sequence

import msgspec

from assistant._conversation.events import Event, UserUttered, event_from_json
from assistant._conversation.routing import Routing
from assistant._errors import AssistantError
from assistant._stores.backend import NewEvent, Row
from assistant._text import without_surrogates

logger = logging.getLogger(__name__)

_ROUTING = "assistant_routing"  # a key beside an event's own, which Rasa ignores


def encode(events: Sequence[Event], routing: Routing | None = None) -> list[NewEvent]:
    """The rows for `events`. The last one also holds `routing`, if that is given."""
    return [_row(e, routing if at == len(events) else None) for at, e in enumerate(events, 1)]


def _row(event: Event, routing: Routing | None) -> NewEvent:
    content = msgspec.to_builtins(event) | {_ROUTING: routing} if routing else event
    try:
        data = msgspec.json.encode(content).decode()
    except UnicodeEncodeError:  # half of an emoji, which an escape can hold and UTF-8 cannot
        data = json.dumps(msgspec.to_builtins(content))
    intent = event.intent if isinstance(event, UserUttered) else None
    kind, name = str(event.__struct_config__.tag), getattr(event, "name", None)
    return NewEvent(kind, event.timestamp, _column(intent), _column(name), data)


def _column(name: object) -> str | None:
    return without_surrogates(name).replace("\0", "")[:255] if isinstance(name, str) else None


def decode(rows: Iterable[Row]) -> tuple[list[Event], Routing | None]:
    """The events, and the routing after the last one, if any of the rows stores a routing.

    An event that cannot be read stays in the store, and the conversation goes on without it.
    """
    events, routing = [], None
    for row in rows:
        try:
            content = json.loads(row.data)
            events.append(event_from_json(content))
            if _ROUTING in content:
                routing = msgspec.convert(content[_ROUTING], Routing)
            elif routing:
                routing = routing.after(events[-1:])
        except (AssistantError, ValueError, TypeError, msgspec.ValidationError):
            logger.warning("The stored event at position %d cannot be read.", row.position)
    return events, routing
