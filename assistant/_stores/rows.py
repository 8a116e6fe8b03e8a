"""Events as they are stored: Rasa's JSON, with the columns that its SQL table has."""

import json
import logging
import re
from collections.abc import Iterable

import msgspec

from assistant._conversation.events import Event, UserUttered, event_from_json
from assistant._errors import AssistantError
from assistant._stores.backend import NewEvent, Row

logger = logging.getLogger(__name__)

_SURROGATE = re.compile("[\ud800-\udfff]")


def encode(event: Event) -> NewEvent:
    try:
        data = msgspec.json.encode(event).decode()
    except UnicodeEncodeError:  # half of an emoji, which an escape can hold and UTF-8 cannot
        data = json.dumps(msgspec.to_builtins(event))
    intent = event.intent if isinstance(event, UserUttered) else None
    kind = str(event.__struct_config__.tag)
    return NewEvent(
        kind, event.timestamp, _column(intent), _column(getattr(event, "name", 0)), data
    )


def _column(name: object) -> str | None:
    return _SURROGATE.sub("", name).replace("\0", "")[:255] if isinstance(name, str) else None


def decode(rows: Iterable[Row]) -> list[Event]:
    """An event that cannot be read stays in the store, and the conversation goes on without it."""
    events = []
    for row in rows:
        try:
            events.append(event_from_json(json.loads(row.data)))
        except (AssistantError, ValueError, TypeError):
            logger.warning("The stored event at position %d cannot be read.", row.position)
    return events
