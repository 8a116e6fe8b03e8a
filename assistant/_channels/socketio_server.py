"""Serves Socket.IO's transports on the app: across workers, and until the server stops."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

import sanic
import socketio
from sanic.exceptions import Forbidden

from assistant._channels.hub import STOPPING, Hub
from assistant._channels.outbox import Outbox
from assistant._errors import UnavailableError
from assistant._http.auth import origin_is_among

_DISCONNECT_SECONDS = 2
_PEER_SECONDS = 5
_RELAY_SECONDS = 0.25  # for the last replies to pass through another worker


def _refusals_as_warnings(record: logging.LogRecord) -> bool:
    """Logs a request that Engine.IO refuses as a warning, since it is no fault of the server."""
    if record.funcName == "_log_error_once" and record.levelno == logging.ERROR:
        record.levelno, record.levelname = logging.WARNING, "WARNING"
    return True


logging.getLogger("engineio").addFilter(_refusals_as_warnings)


class SocketServer:
    def __init__(self, hub: Hub, path: str, queue: object) -> None:
        """`queue` is the library's client manager, if several servers share their rooms."""
        self._hub, self._has_queue = hub, queue is not None
        self._outbox = Outbox()
        self.io = socketio.AsyncServer(
            async_mode="sanic",
            client_manager=queue,
            # Or else they would write to standard error themselves, with what clients sent.
            logger=logging.getLogger("socketio"),
            engineio_logger=logging.getLogger("engineio"),
            cors_allowed_origins=[],  # `_handle` checks the origin, and the app adds the headers
            max_http_buffer_size=hub.app.config.REQUEST_MAX_SIZE,
        )
        # The library's own shutdown ends neither its tasks nor the polls of clients that have left.
        self._tasks: set[asyncio.Task[Any]] = set()
        self._polls: set[asyncio.Timeout] = set()
        self.io.eio.start_background_task = self._start_task
        if hub.peers.ports:
            # A session's id names its worker, to which any other passes its requests on.
            new_id = self.io.eio.generate_id
            self.io.eio.generate_id = lambda: f"{hub.peers.number}-{new_id()}"
            hub.peers.procedures |= {"emit": self._emit_here, "finish": self._finish}
        hub.app.add_route(self._handle, f"/{path}/", ["GET", "POST"], strict_slashes=False)
        hub.app.enable_websocket()

    async def _handle(self, request: sanic.Request) -> sanic.HTTPResponse:
        if not self._permits(request):
            raise Forbidden("This origin may not connect. Add it to --cors.")
        if self._hub.stopping and "sid" not in request.args:
            raise UnavailableError(STOPPING)
        session, peers = request.args.get("sid", ""), self._hub.peers
        holder = next((number for number in peers.ports if session.startswith(f"{number}-")), None)
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as limit:
                if request.method == "GET" and "upgrade" not in request.headers:
                    self._polls.add(limit)
                try:
                    if holder is not None:
                        return await peers.forward(holder, request)
                    response: sanic.HTTPResponse = await self.io.handle_request(request)
                    return response
                finally:
                    self._polls.discard(limit)
        raise UnavailableError(STOPPING)

    def _permits(self, request: sanic.Request) -> bool:
        """Checks the origin, since browsers do not apply CORS to WebSockets."""
        origin = request.headers.get("origin", "").lower()
        is_own = not origin or origin.partition("://")[2] == request.host.lower()
        return is_own or origin_is_among(request, self._hub.cors)

    def _start_task(
        self, work: Callable[..., Coroutine[Any, Any, Any]], *args: Any, **kwargs: Any
    ) -> asyncio.Task[Any]:
        task = asyncio.create_task(work(*args, **kwargs))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def emit(self, event: str, payloads: list[Any], room: str, namespace: str) -> None:
        """Sends events to a room's sockets, whichever worker holds them."""
        await self._emit_here(emission := [event, payloads, room, namespace])
        peers, deadline = self._hub.peers, time.monotonic() + _PEER_SECONDS

        async def pass_on(number: int) -> None:
            if (seconds := deadline - time.monotonic()) > 0:
                await peers.call("emit", emission, seconds, number)

        # Queued, so that a worker that stalls delays no other's clients.
        for number in () if self._has_queue else peers.ports:
            self._outbox.put(f"{number} {room}", "socketio", partial(pass_on, number))

    async def _finish(self, _: object) -> None:
        await self._hub.finish()
        await self._outbox.drain()

    async def _emit_here(self, emission: list[Any]) -> None:
        event, payloads, room, namespace = emission
        for payload in payloads:
            await self.io.emit(event, payload, room, namespace=namespace)

    async def disconnect(self) -> None:
        """Closes the transports and not the sessions, so that browsers connect again."""
        # Another worker's turns may have replies for the clients of this one.
        if await self._hub.peers.call("finish", None, self._hub.app.config.RESPONSE_TIMEOUT):
            await asyncio.sleep(_RELAY_SECONDS)
        closing = map(self.io.eio.disconnect, list(self.io.eio.sockets))
        with suppress(TimeoutError):  # a client that has stopped polling
            await asyncio.wait_for(asyncio.gather(*closing), _DISCONNECT_SECONDS)
        for poll in self._polls:
            poll.reschedule(0)
        await self.io.shutdown()

    async def close(self) -> None:
        await self._outbox.drain()
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=_DISCONNECT_SECONDS)
