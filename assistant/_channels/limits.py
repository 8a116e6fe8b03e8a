"""Makes texts and buttons fit a platform's limits."""

import hashlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from assistant._conversation.events import BotUttered
from assistant._conversation.json_forms import Json, replies_json
from assistant._runtime.engine import Engine

_DIGEST_MARK = "#payload:"


class Button(NamedTuple):
    title: str
    payload: str
    url: str | None  # of a button that only opens a page


def buttons_of(reply: Json) -> list[Button]:
    buttons = []
    for given in reply.get("buttons") or ():
        if isinstance(given, list):  # a row
            buttons += buttons_of({"buttons": given})
            continue
        button = given if isinstance(given, dict) else {"title": given}
        title, payload = (_written(button.get(key)) for key in ("title", "payload"))
        if title or payload:
            url = None if payload else button.get("url")
            buttons.append(Button(title or payload, payload or title, url))
    return buttons


def _written(value: object) -> str:
    return "" if value is None else str(value)


def shorten(payload: str, most_bytes: int) -> str:
    """A payload that is too long travels as its digest."""
    if len(payload.encode()) <= most_bytes and not payload.startswith(_DIGEST_MARK):
        return payload
    return _DIGEST_MARK + hashlib.sha256(payload.encode()).hexdigest()[:32]


async def restore(engine: Engine, sender: str, value: str) -> str | None:
    """Undoes `shorten` from the stored conversation, which every process can read."""
    if not value.startswith(_DIGEST_MARK):
        return value
    events = await engine.conversations.store.history(sender)
    replies = replies_json([event for event in events if isinstance(event, BotUttered)], sender)
    payloads = (button.payload for reply in reversed(replies) for button in buttons_of(reply))
    return next((payload for payload in payloads if shorten(payload, 0) == value), None)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def split(text: str, limit: int, length: Callable[[str], int] = utf16_length) -> Iterator[str]:
    """Parts of at most `limit`, cut at a line's end or a space where one is near."""
    while text := text.strip():
        end = min(len(text), limit)
        while (size := length(text[:end])) > limit:
            end = end * limit // size
        if end < len(text):
            gaps = (text.rfind(gap, end // 2, end + 1) for gap in "\n ")
            end = next((gap for gap in gaps if gap > 0), end)
        yield text[:end]
        text = text[end:]
