"""Converts events to and from stored rows: Rasa's JSON, with the columns of its SQL table."""

import json
import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress

import msgspec

from assistant._conversation.events import Event, UserUttered, checked_event, event_from_json
from assistant._conversation.routing import Routing, RoutingEvent
from assistant._errors import AssistantError
from assistant._json import encode_json, replace_surrogates
from assistant._stores.backend import NewEvent, Row
from assistant._text import without_surrogates

logger = logging.getLogger(__name__)

_ROUTING = "assistant_routing"  # a key beside an event's own, which Rasa ignores
_DECODER = msgspec.json.Decoder(Event)


def encode(events: Sequence[Event], routing: Routing | None = None) -> list[NewEvent]:
    """The rows for `events`. The last one also holds `routing`, if that is given."""
    return [_row(e, routing if at == len(events) else None) for at, e in enumerate(events, 1)]


def _row(event: Event, routing: Routing | None) -> NewEvent:
    content = msgspec.to_builtins(event) | {_ROUTING: routing} if routing else event
    data = encode_json(content).decode()
    intent = event.intent if isinstance(event, UserUttered) else None
    kind, name = str(event.__struct_config__.tag), getattr(event, "name", None)
    return NewEvent(kind, event.timestamp, _column(intent), _column(name), data)


def _column(name: object) -> str | None:
    return without_surrogates(name).replace("\0", "")[:255] if isinstance(name, str) else None


def decode(rows: Iterable[Row], routing: Routing | None) -> tuple[list[Event], Routing | None]:
    """The events, and what becomes of `routing`. None stays None, unless a row stores a routing.

    An event that cannot be read stays in the store, and the conversation goes on without it.
    """
    events = []
    for row in rows:
        try:
            event, stored = _read(row.data)
            events.append(event)
            if stored:
                routing = stored
            elif routing and isinstance(event, RoutingEvent):
                routing = routing.after([event])
        except (AssistantError, ValueError, TypeError, RecursionError, msgspec.ValidationError):
            logger.warning("The stored event at position %d cannot be read.", row.position)
    return events, routing


def decode_events(rows: Sequence[Row]) -> list[Event]:
    """Decodes rows without their routing. If all can be read, this is quicker than `decode`."""
    try:
        return [checked_event(_DECODER.decode(data)) for _, data in rows]
    except (ValueError, TypeError, OverflowError, RecursionError, msgspec.DecodeError):
        return decode(rows, None)[0]


def _read(data: str) -> tuple[Event, Routing | None]:
    if _ROUTING not in data:
        with suppress(msgspec.DecodeError, ValueError, OverflowError):  # the quick way
            return checked_event(_DECODER.decode(data)), None
    content = json.loads(replace_surrogates(data.encode()))  # Rasa may have stored NaN
    event, routing = event_from_json(content), content.get(_ROUTING)
    return event, routing and msgspec.convert(routing, Routing)


def size_of(rows: Iterable[Row | NewEvent]) -> int:
    return sum(len(row.data) for row in rows)
