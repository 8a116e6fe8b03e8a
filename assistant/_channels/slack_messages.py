"""Converts Slack's markup to plain text, and the bot's replies to Slack payloads."""

import html
import re
from collections.abc import Collection, Iterator
from typing import Any

from assistant._channels.message_limits import shorten, split, utf16_length
from assistant._conversation.replies import Button, Reply
from assistant._conversation.serialisation import Json

_TEXT = 4000
_SECTION = 3000
_TITLE = 75
_VALUE = 2000
_BUTTONS_IN_BLOCK = 25
_LINK = re.compile(r"<(?![@#!])(?:mailto:|tel:)?([^<>|]+)(?:\|([^<>]*))?>")
_BROADCAST = re.compile(r"<!(?!date\^)")


def plain_text(text: str, bots: Collection[str]) -> str:
    """What the user wrote, without the mention that addresses the bot."""
    for bot in bots:
        text = re.sub(rf" ?<@{re.escape(bot)}(\|[^<>]*)?> ?", " ", text)
    text = _LINK.sub(lambda link: link[2] or link[1], text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def posts(reply: Reply) -> Iterator[Json]:
    """The arguments of each call of chat.postMessage for one part of a reply."""
    buttons = reply.flat_buttons()
    limit = _SECTION if buttons else _TEXT
    parts = split(reply.text or "", limit, lambda part: utf16_length(_escape(part)))
    texts = [*map(_escape, parts)]
    question = texts.pop() if buttons and texts else ""
    yield from ({"text": text} for text in texts)
    if buttons:
        yield _question(question, buttons)
    if image := reply.image:
        block = {"type": "image", "image_url": image, "alt_text": str(image)[:2000]}
        yield {"text": _escape(str(image)), "blocks": [block]}
    if attachment := reply.attachment:
        is_rich = isinstance(attachment, dict)
        yield (
            {"attachments": [_without_broadcasts(attachment)]}
            if is_rich
            else {"text": _escape(str(attachment))}
        )
    if custom := reply.custom:
        if isinstance(custom, dict | list):
            yield _without_broadcasts(custom if isinstance(custom, dict) else {"blocks": custom})
        else:
            yield from posts(Reply(str(custom)))


def _escape(text: str) -> str:
    return html.escape(text, quote=False)


def _question(text: str, buttons: list[Button]) -> Json:
    elements = [*map(_element, buttons)]
    # Without `verbatim`, Slack would make a mention of a bare "@here".
    section = {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}
    rows = [
        {"type": "actions", "elements": elements[start : start + _BUTTONS_IN_BLOCK]}
        for start in range(0, len(elements), _BUTTONS_IN_BLOCK)
    ]
    return {"text": text or _escape(buttons[0].title), "blocks": [section, *rows] if text else rows}


def _element(button: Button) -> Json:
    title = button.title
    if utf16_length(title) > _TITLE:
        title = next(split(title, _TITLE - 1), "") + "…"
    effect = {"url": button.url} if button.url else {"value": shorten(button.payload, _VALUE)}
    return {"type": "button", "text": {"type": "plain_text", "text": title}, **effect}


def _without_broadcasts(value: Any) -> Any:
    """Escapes mentions of a whole channel, since a slot may have been filled into `value`."""
    if isinstance(value, str):
        return _BROADCAST.sub("&lt;!", value)
    if isinstance(value, list):
        return [*map(_without_broadcasts, value)]
    if isinstance(value, dict):
        may_mention = value.get("type") == "mrkdwn" and "@" in str(value.get("text"))
        escaped = {key: _without_broadcasts(item) for key, item in value.items()}
        return {"verbatim": True, **escaped} if may_mention else escaped
    return value
