"""Picks from an event what a visitor may see: texts, images and buttons, and nothing else."""

from collections.abc import Iterator
from typing import Any, Literal

import msgspec

from assistant._channels.webchat.sessions import CHANNEL
from assistant._conversation.events import AgentUttered, Event, is_sent_message
from assistant._conversation.replies import Button, Reply, replies_in

BUTTON_TITLE = "button_title"  # in the metadata of a message that a button sent


class Part(msgspec.Struct, omit_defaults=True):
    text: str | None = None
    image: str | None = None
    buttons: list[dict[str, str]] = []


class Message(msgspec.Struct, omit_defaults=True):
    position: int
    author: Literal["user", "bot", "agent"]
    parts: list[Part]
    id: str | None = None  # that the browser gave a user's message
    name: str | None = None  # of an agent


def messages_of(event: Event, position: int) -> Iterator[Message]:
    if is_sent_message(event) and event.input_channel == CHANNEL and not event.is_external:
        shown = _text(event.metadata.get(BUTTON_TITLE)) or event.text
        yield Message(position, "user", [Part(shown)], event.message_id)
    parts = [part for reply in replies_in([event]) for part in _parts(reply) if part != Part()]
    if parts and isinstance(event, AgentUttered):
        yield Message(position, "agent", parts, name=event.agent)
    elif parts:
        yield Message(position, "bot", parts)


def _parts(reply: Reply) -> Iterator[Part]:
    yield Part(
        _text(reply.text), _text(reply.image), _buttons(reply.quick_replies or reply.buttons)
    )
    match reply.attachment:
        case {"type": "image", "payload": {"src": str(url)} | {"url": str(url)}}:
            yield Part(image=url)
        case str(url) | {"payload": {"src": str(url)} | {"url": str(url)}}:
            yield Part(_text(url))
    for card in reply.elements if isinstance(reply.elements, list) else ():
        if isinstance(card, dict):
            lines = filter(None, (_text(card.get(key)) for key in ("title", "subtitle")))
            image = _text(card.get("image_url"))
            yield Part("\n".join(lines) or None, image, _buttons(card.get("buttons")))


def _buttons(given: Any) -> list[dict[str, str]]:
    return [*map(_button, Reply(buttons=[given] if given else None).flat_buttons())]


def _button(button: Button) -> dict[str, str]:
    if url := _text(button.url):
        return {"title": button.title, "url": url}
    return {"title": button.title, "payload": button.payload}


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value.strip() else None
