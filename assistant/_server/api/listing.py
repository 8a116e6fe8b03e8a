"""`GET /conversations`: all conversations, or those that were handed off, a page at a time."""

import base64
import math

import msgspec
from sanic import HTTPResponse, Request

from assistant._conversation.serialisation import Json
from assistant._errors import AssistantError
from assistant._http.bodies import json_response
from assistant._json import encode_json
from assistant._stores.handoff_queue import QueueEntry
from assistant._stores.store import Store

Position = tuple[float, str]  # a conversation's rank in the list, and its id

_FILTERS = {"waiting": ["waiting"], "claimed": ["claimed"], "handoff": ["waiting", "claimed"]}
_DEFAULT_LIMIT, _MAX_LIMIT = 50, 500


async def list_conversations(store: Store, request: Request) -> HTTPResponse:
    statuses, limit, after = _statuses(request), _limit(request), _position(request)
    queue = await store.handoffs()
    if statuses:
        queued = (((e.since, sender), e.updated) for sender, e in queue.items())
        wanted = (row for row in queued if status_of(queue[row[0][1]].agent) in statuses)
        rows = sorted(row for row in wanted if after is None or row[0] > after)
    else:
        latest = await store.latest(after or (math.inf, ""), limit + 1)
        rows = [((rank, summary.sender), summary.updated) for rank, summary in latest]
    page = [_item(sender, updated, queue.get(sender)) for (_, sender), updated in rows[:limit]]
    cursor = _cursor(rows[limit - 1][0]) if rows[limit:] else None
    return json_response({"conversations": page, "next_cursor": cursor})


def status_of(agent: str | None) -> str:
    """The status of a conversation that was handed off."""
    return "claimed" if agent else "waiting"


def _item(sender: str, updated: float, entry: QueueEntry | None) -> Json:
    item = {"sender_id": sender, "latest_event_time": updated}
    if entry is None:
        return item | {"status": "bot"}
    return item | {
        "status": status_of(entry.agent),
        "since": entry.since,
        "agent": entry.agent,
        "channel": entry.channel,
        "last_message": entry.last_message,
        "unanswered": entry.is_unanswered,
    }


def _statuses(request: Request) -> list[str]:
    if (given := request.args.get("status")) is None:
        return []
    if given not in _FILTERS:
        raise AssistantError(f"status is '{given}'. Use one of: {', '.join(_FILTERS)}.")
    return _FILTERS[given]


def _limit(request: Request) -> int:
    given: str = request.args.get("limit", str(_DEFAULT_LIMIT))
    if not (given.isdecimal() and len(given) < 9 and 1 <= int(given) <= _MAX_LIMIT):
        raise AssistantError(f"limit is '{given}'. Give a number from 1 to {_MAX_LIMIT}.")
    return int(given)


def _cursor(position: Position) -> str:
    return base64.urlsafe_b64encode(encode_json(position)).decode()


def _position(request: Request) -> Position | None:
    if (given := request.args.get("cursor")) is None:
        return None
    try:
        return msgspec.json.decode(base64.urlsafe_b64decode(given), type=tuple[float, str])
    except (ValueError, msgspec.DecodeError):
        raise AssistantError("The cursor is not valid. Give a page's 'next_cursor'.") from None
