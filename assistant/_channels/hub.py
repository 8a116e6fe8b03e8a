"""What the channels share: their routes, the way to the engine and back, and a clean stop."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from sanic import HTTPResponse, Request, Sanic

from assistant._channels.outbox import Outbox
from assistant._conversation.events import UserUttered
from assistant._conversation.json_forms import Json
from assistant._errors import AssistantError, UnavailableError
from assistant._http.bodies import answer
from assistant._runtime.engine import Delivery, Engine

BUILT_IN = ("callback", "slack", "socketio", "telegram")  # besides REST
_VERIFIED = ("slack", "telegram")  # they know who speaks; on the others, the client says so
_REMINDER_KEYS = ("is_external", "reminder")

Result = TypeVar("Result")
Handler = Callable[[Request], Coroutine[Any, Any, HTTPResponse]]


@dataclass(frozen=True)
class Message:
    text: str
    sender: str
    channel: str
    metadata: Json = field(default_factory=dict)
    identity: str | None = None  # the same in each retry


class Hub:
    def __init__(self, app: "Sanic[Any, Any]", engine: Engine, cors: Sequence[str]) -> None:
        self.app = app
        self.engine = engine
        self.cors = cors
        self.stopping = False
        # By channel: how its replies are sent, if not in the answer to a request.
        self.outlets: dict[str, Callable[[Delivery], Awaitable[None]]] = {}
        self.hang_ups: list[Callable[[], Awaitable[None]]] = []  # before the server stops
        self.closers: list[Callable[[], Awaitable[None]]] = []  # after the last reply
        self._outbox = Outbox()
        self._work: set[asyncio.Task[Any]] = set()
        engine.deliver = self._deliver
        app.before_server_stop(self._finish)
        # The priority puts this after the engine's end, until which reminders may fire.
        app.register_listener(self._close, "after_server_stop", priority=1)

    def route(self, path: str, handler: Handler, *methods: str) -> None:
        self.app.add_route(handler, path, methods, strict_slashes=False, name=f"channel:{path}")

    def serve(self, channel: str, webhook: Handler | None, *methods: str) -> None:
        async def health(_: Request) -> HTTPResponse:
            return answer({"status": "ok"})

        self.route(f"/webhooks/{channel}/", health, "GET")
        if webhook:
            self.route(f"/webhooks/{channel}/webhook", webhook, "POST", *methods)

    def begin(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        """Runs `work` to its end, even if its client hangs up or the server is told to stop."""
        if self.stopping:
            work.close()
            raise UnavailableError("The server is stopping. Try again.")
        task = asyncio.create_task(work)
        self._work.add(task)
        task.add_done_callback(self._work.discard)
        return task

    async def respond(self, message: Message) -> list[Json]:
        metadata = {k: v for k, v in message.metadata.items() if k not in _REMINDER_KEYS}
        if message.channel != "slack":
            metadata.pop("out_channel", None)  # where Slack's replies go
        if message.channel not in _VERIFIED and not self.outlets.keys().isdisjoint(_VERIFIED):
            await self._check_unclaimed(message.sender)
        return await self.engine.respond(
            message.text, message.sender, message.channel, metadata, message.identity
        )

    async def relay(self, message: Message) -> None:
        """Returns once the turn is stored. Its replies then leave through the channel's outlet."""
        self._outbox.check_room(message.sender)
        replies = await self.respond(message)
        await self._deliver(Delivery(message.sender, message.channel, message.metadata, replies))

    async def _check_unclaimed(self, sender: str) -> None:
        async with self.engine.conversation(sender) as tracker:
            heard = (e.input_channel for e in tracker.events if isinstance(e, UserUttered))
            claimed = any(channel in _VERIFIED for channel in heard)
        if claimed:
            raise AssistantError("That conversation belongs to another channel. Use another id.")

    async def _deliver(self, delivery: Delivery) -> None:
        channel = delivery.channel or ""
        if delivery.replies and (send := self.outlets.get(channel)):
            self._outbox.put(delivery.sender, channel, lambda: send(delivery))

    async def _finish(self, _: object) -> None:
        self.stopping = True
        if self._work:
            await asyncio.wait(self._work)
        await self._outbox.drain()
        for hang_up in self.hang_ups:
            await hang_up()

    async def _close(self, _: object) -> None:
        await self._outbox.drain()
        for close in self.closers:
            await close()
