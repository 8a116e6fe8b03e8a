"""The web chat's channel. Its routes under /chat/_ are private, and may change in any release."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated

import msgspec
import sanic
from sanic.exceptions import Forbidden, NotFound

from assistant._channels.base import BuiltInChannel
from assistant._channels.hub import STOPPING, Hub
from assistant._channels.webchat.messages import BUTTON_TITLE
from assistant._channels.webchat.pages import Pages
from assistant._channels.webchat.sessions import CHANNEL, Session, issue_session
from assistant._channels.webchat.settings import read_appearance, read_origins
from assistant._channels.webchat.transcript import Cursor, Update, read_update
from assistant._channels.webchat.watcher import Watcher
from assistant._conversation.serialisation import Json
from assistant._conversation.tracker import Tracker
from assistant._errors import UnavailableError
from assistant._http.auth import origin_is_among
from assistant._http.bodies import failure_from, json_response, read_body
from assistant._plugins.options import Options
from assistant._runtime.limits import checked_metadata
from assistant.channels import Request, Respond, Response

_WAIT_SECONDS = 20  # less than proxies usually allow a request


class _Poll(msgspec.Struct):
    token: str
    cursor: Cursor | None = None
    wait: bool = False


class _Send(msgspec.Struct):
    token: str
    id: Annotated[str, msgspec.Meta(min_length=1, max_length=64)]
    text: str
    title: str | None = None  # of the button that sent it
    cursor: Cursor | None = None


class WebChatChannel(BuiltInChannel):
    name = CHANNEL
    methods = ()
    verifies_sender = True

    def __init__(self, options: Options, hub: Hub) -> None:
        super().__init__(options, hub)
        self._origins = read_origins(options)
        self._conversations = hub.engine.conversations
        self._watcher = Watcher(self._conversations.store)
        pages = Pages(read_appearance(options), self._origins)
        hub.app.add_route(pages.page, "/chat", ["GET", "HEAD"], name="webchat:page")
        hub.app.add_route(pages.script, "/chat/widget.js", ["GET", "HEAD"], name="webchat:script")
        for name, handler in (("start", self._start), ("poll", self._poll), ("send", self._send)):
            self._route(name, handler)

    async def receive(self, request: Request, respond: Respond) -> Response:
        raise NotFound("The web chat has no webhook. Open /chat.")

    async def send(self, sender: str, replies: list[Json], metadata: Json) -> None:
        self._watcher.wake(sender)  # the browser gets them from the store

    async def disconnect(self) -> None:
        self._watcher.stop()

    def _route(self, name: str, handler: Callable[[sanic.Request], Awaitable[object]]) -> None:
        async def handle(request: sanic.Request) -> sanic.HTTPResponse:
            try:
                self._check_origin(request)
                response = json_response(await handler(request))
            except Exception as error:
                response = failure_from(request, error)
            # The widget must be able to read a refusal too. No cookie is involved.
            response.headers["Access-Control-Allow-Origin"] = "*"
            return response

        self.hub.app.add_route(handle, f"/chat/_{name}", ["POST"], name=f"webchat:{name}")

    def _check_origin(self, request: sanic.Request) -> None:
        origin = request.headers.get("origin")
        if self._origins is None or origin is None or origin_is_among(request, self._origins):
            return
        # The first holds behind a proxy that changes the host, but browsers send it only to HTTPS.
        is_own = request.headers.get("sec-fetch-site") == "same-origin"
        if not (is_own or origin.partition("://")[2] == request.host):
            raise Forbidden("This site may not use the chat. Add its origin to 'allowed_origins'.")

    async def _start(self, _: sanic.Request) -> Json:
        session = await asyncio.shield(self.hub.start_task(issue_session(self.hub.engine)))
        return {"token": session.token}

    async def _poll(self, request: sanic.Request) -> Update:
        """Answers with what is new. With `wait`, it first waits a while for something new."""
        poll = read_body(request, _Poll, '{"token": "..."}')
        session = Session(poll.token)
        if self.hub.stopping:
            raise UnavailableError(STOPPING)
        with self._watcher.watching(session.sender) as changed:
            update = await read_update(self._conversations, session, poll.cursor)
            seconds = min(_WAIT_SECONDS, self.hub.app.config.RESPONSE_TIMEOUT / 2)
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while poll.wait and update.cursor == poll.cursor:
                        await changed.wait()
                        changed.clear()
                        if self.hub.stopping:
                            break
                        update = await read_update(self._conversations, session, poll.cursor)
        return update

    async def _send(self, request: sanic.Request) -> Update:
        message = read_body(request, _Send, '{"token": "...", "id": "1", "text": "Hello"}')
        # A client that hangs up must not cut a turn short: its actions may already have acted.
        return await asyncio.shield(self.hub.start_task(self._take_turn(message)))

    async def _take_turn(self, message: _Send) -> Update:
        engine, session = self.hub.engine, Session(message.token)
        # The engine knows a repeat only within a session, and the first copy may have ended that.
        # So look in the transcript, under the lock, which waits for a copy that is still running.
        async with engine.conversation(session.sender) as tracker:
            session.verify(tracker.routing)
            update = await read_update(self._conversations, session, message.cursor)
            last = tracker.events[-1].timestamp
        if any(stored.id == message.id for stored in update.messages):
            return update

        def admit(tracker: Tracker) -> None:
            if not tracker.events or tracker.events[-1].timestamp != last:
                raise UnavailableError("The conversation has changed meanwhile. Send it again.")

        metadata = checked_metadata({BUTTON_TITLE: message.title} if message.title else {})
        await engine.respond(message.text, session.sender, CHANNEL, metadata, message.id, admit)
        self._watcher.wake(session.sender)
        return await read_update(self._conversations, session, message.cursor)
