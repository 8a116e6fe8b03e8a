"""What a server does as it starts and stops, and on each signal."""

import asyncio
import logging
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from sanic import Request, Sanic
from sanic.http import Http
from sanic.response import BaseHTTPResponse

from assistant._http.connections import Connections
from assistant._http.workers import Worker

logger = logging.getLogger(__name__)


class Lifecycle:
    """Handles signals in Sanic's place, which loses an early one and dies of a second."""

    def __init__(
        self,
        app: "Sanic[Any, Any]",
        worker: Worker | None,
        on_ready: Callable[[], None],
        on_hangup: Callable[[], None] | None,
    ) -> None:
        self._app, self._worker = app, worker
        self._on_ready, self._on_hangup = on_ready, on_hangup
        self._connections = Connections(app)
        self.protocol = self._connections.protocol
        self._stop = asyncio.Event()
        self._private: asyncio.Server | None = None
        self._tasks: list[asyncio.Task[None]] = []
        app.config.GRACEFUL_SHUTDOWN_TIMEOUT = app.config.RESPONSE_TIMEOUT
        app.after_server_start(self._start)
        # The priority makes each the last of its kind.
        app.register_listener(self._note_drained, "before_server_stop", priority=3)
        app.register_listener(self._end, "after_server_stop", priority=3)
        app.add_signal(self._hang_up_if_stopping, "http.lifecycle.response")

    async def _start(self, _: object) -> None:
        loop = asyncio.get_running_loop()

        def stop(number: int, _: object) -> None:
            if number == signal.SIGINT:
                signal.signal(number, signal.SIG_DFL)  # a second Ctrl-C does not wait
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(self._stop.set)

        def hang_up(*_: object) -> None:
            if self._on_hangup and not self._stop.is_set():
                loop.call_soon_threadsafe(self._on_hangup)

        signal.signal(signal.SIGINT, stop)
        signal.signal(signal.SIGTERM, stop)
        if sys.platform != "win32":
            if self._on_hangup or self._worker:
                signal.signal(signal.SIGHUP, hang_up)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])  # `main` has blocked it
        if worker := self._worker:
            protocol = partial(self.protocol, loop=loop, app=self._app)
            self._private = await loop.create_server(protocol, sock=worker.private_listener)
            loop.add_reader(worker.supervisor, self._stop.set)
        self._tasks = [*map(asyncio.create_task, (self._run(), self._connections.sweep()))]

    async def _run(self) -> None:
        while not self._app.state.is_running:  # until then, it cannot be stopped
            await asyncio.sleep(0.005)
        self._on_ready()
        if self._worker:
            with suppress(OSError):
                self._worker.supervisor.send(b".")
        await self._stop.wait()
        if self._worker:
            asyncio.get_running_loop().remove_reader(self._worker.supervisor)
        logger.info("Stopping, once the requests under way are answered.")
        self._connections.stopping = True
        self._app.stop(terminate=False)

    def _hang_up_if_stopping(self, request: Request, response: BaseHTTPResponse) -> None:
        """Turns keep-alive off, so that Sanic's wait for connections ends."""
        if self._connections.stopping and isinstance(request.stream, Http):
            request.stream.keep_alive = False

    async def _note_drained(self, _: object) -> None:
        self._connections.has_drained = True

    async def _end(self, _: object) -> None:
        if self._private:
            self._private.close()
        self._connections.abort_all()
        left = asyncio.all_tasks() - {asyncio.current_task()}
        for task in left:
            task.cancel()
        await asyncio.wait(left, timeout=1)
