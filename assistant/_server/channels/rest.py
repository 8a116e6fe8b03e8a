"""The REST channel."""

import asyncio
from typing import Any

import msgspec
from sanic import HTTPResponse, Request, Sanic, raw

from assistant._runtime.engine import Engine
from assistant._server.bodies import answer, read_body, refusing_bad_input


class _Message(msgspec.Struct):
    message: str
    sender: str | int | None = None
    metadata: dict[str, Any] | None = None
    input_channel: str | None = None


def add_rest_channel(app: "Sanic[Any, Any]", engine: Engine) -> None:
    async def health(_: Request) -> HTTPResponse:
        return answer({"status": "ok"})

    @refusing_bad_input
    async def webhook(request: Request) -> HTTPResponse:
        body = read_body(request, _Message, '{"sender": "ada", "message": "Hello"}')
        sender = "default" if body.sender is None else str(body.sender)
        turn = engine.respond(body.message, sender, body.input_channel or "rest", body.metadata)
        # A client that hangs up must not cut a turn short: its actions may already have acted.
        replies = await asyncio.shield(turn)
        if request.args.get("stream", "").lower() == "true":
            lines = b"".join(msgspec.json.encode(reply) + b"\n" for reply in replies)
            return raw(lines, content_type="text/event-stream")
        return answer(replies)

    app.add_route(health, "/webhooks/rest/", strict_slashes=False)
    app.add_route(webhook, "/webhooks/rest/webhook", methods=["POST"])
