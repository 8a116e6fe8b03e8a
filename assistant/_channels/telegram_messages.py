"""Converts replies to calls of Telegram's Bot API. With no parse mode, text stays text."""

import logging
from collections.abc import Iterator

from assistant._channels.message_limits import shorten, split
from assistant._conversation.replies import Button, Reply
from assistant._conversation.serialisation import Json

logger = logging.getLogger(__name__)

_TEXT = 4096
_CALLBACK_BYTES = 64
_SIDE_BY_SIDE = 3  # more buttons than this would have their titles cut short
# A custom payload goes to the first method whose arguments it has.
_METHODS = {
    "sendMessage": ("text",),
    "sendInvoice": ("title", "description", "payload", "currency", "prices"),
    "sendVenue": ("latitude", "longitude", "title", "address"),
    "sendLocation": ("latitude", "longitude"),
    "sendContact": ("phone_number", "first_name"),
    "sendPoll": ("question", "options"),
    "sendMediaGroup": ("media",),
    "sendVideoNote": ("video_note",),
    "sendGame": ("game_short_name",),
    "sendChatAction": ("action",),
} | {
    f"send{kind.title()}": (kind,)
    for kind in ("animation", "audio", "document", "photo", "sticker", "video", "voice")
}


def calls(reply: Reply) -> Iterator[tuple[str, Json]]:
    """The methods to call for one part of a reply, with their arguments."""
    messages: list[Json] = [{"text": part} for part in split(reply.text or "", _TEXT)]
    if keys := [*map(_key, reply.flat_buttons())]:
        messages = messages or [{"text": "…"}]  # a keyboard needs a message
        rows = [keys] if len(keys) <= _SIDE_BY_SIDE else [[key] for key in keys]
        messages[-1]["reply_markup"] = {"inline_keyboard": rows}
    yield from (("sendMessage", message) for message in messages)
    if image := reply.image:
        yield "sendPhoto", {"photo": image}
    for extra in filter(None, (reply.attachment, reply.custom)):
        for item in extra if isinstance(extra, list) else [extra]:
            yield from _custom(item) if isinstance(item, dict) else calls(Reply(str(item)))


def _key(button: Button) -> Json:
    if button.url:
        return {"text": button.title, "url": button.url}
    return {"text": button.title, "callback_data": shorten(button.payload, _CALLBACK_BYTES)}


def _custom(payload: Json) -> Iterator[tuple[str, Json]]:
    for method, needed in _METHODS.items():
        if all(payload.get(key) is not None for key in needed):
            yield method, payload
            return
    logger.warning("A custom payload fits none of Telegram's methods, and was not sent.")
