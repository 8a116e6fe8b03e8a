"""The REST channel."""

import asyncio
from typing import Any

import msgspec
from sanic import HTTPResponse, Request, raw

from assistant._channels.hub import BUILT_IN, Hub, Message
from assistant._errors import AssistantError
from assistant._http.bodies import answer, read_body


class _Body(msgspec.Struct):
    message: str
    sender: str | int | None = None
    metadata: dict[str, Any] | None = None
    input_channel: str | None = None


def read_message(request: Request, channel: str | None = None) -> Message:
    """With no `channel`, the client may name one."""
    body = read_body(request, _Body, '{"sender": "ada", "message": "Hello"}')
    sender = "default" if body.sender is None else str(body.sender)
    channel = channel or body.input_channel or "rest"
    return Message(body.message, sender, channel, body.metadata or {})


def add(hub: Hub) -> None:
    async def webhook(request: Request) -> HTTPResponse:
        message = read_message(request)
        if message.channel in BUILT_IN or message.channel in hub.outlets:
            raise AssistantError(
                f"'input_channel' cannot be '{message.channel}', which is another channel's name. "
                "Leave it out, or choose a name of your own."
            )
        # A client that hangs up must not cut a turn short: its actions may already have acted.
        replies = await asyncio.shield(hub.respond(message))
        if request.args.get("stream", "").lower() == "true":
            lines = b"".join(msgspec.json.encode(reply) + b"\n" for reply in replies)
            return raw(lines, content_type="text/event-stream")
        return answer(replies)

    hub.serve("rest", webhook)
