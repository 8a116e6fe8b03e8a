"""Tells the URL of `handoff` in endpoints.yml that a user is waiting."""

from typing import Any

from sanic import Sanic

from assistant._channels.outbox import Outbox
from assistant._channels.platform_client import PlatformClient
from assistant._conversation.tracker import Tracker
from assistant._project.model.config import HttpEndpoint
from assistant._runtime.engine import Engine

_NAME = "handoff"
# Chat services show this field of a webhook, and read markup in it, so no user's word is in it.
_TEXT = "A user is waiting for a person."


def add_notifier(app: "Sanic[Any, Any]", engine: Engine, endpoint: HttpEndpoint) -> None:
    client, outbox = PlatformClient(_NAME, endpoint, says_ok=False), Outbox()

    def notify(tracker: Tracker) -> None:
        handoff, channel = tracker.routing.handoff, tracker.routing.reply_address.channel
        assert handoff
        body = {"text": _TEXT, "sender_id": tracker.sender, "channel": channel}
        times = {"since": handoff.since, "deadline": handoff.deadline}

        async def post() -> None:
            await client.call("", body | times)

        outbox.put(tracker.sender, _NAME, post)

    async def close(_: object) -> None:
        await outbox.drain()
        await client.close()

    engine.on_handoff = notify
    # The priority puts this after the engine's end, until which turns may run.
    app.register_listener(close, "after_server_stop", priority=1)
