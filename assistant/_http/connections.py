"""Closes the connections of clients that stall, so that none holds the server or its exit."""

import asyncio
import socket
import time
from contextlib import suppress
from typing import Any

from sanic import Sanic
from sanic.http.constants import Stage
from sanic.server.protocols.http_protocol import HttpProtocol
from sanic.server.protocols.websocket_protocol import WebSocketProtocol

_SWEEP_SECONDS = 0.5
_SECONDS_WHEN_STOPPING = 2


class Connections:
    """The open connections. Serve with `protocol`, and run `sweep` to close those that stall.

    Sanic's own time-outs do not cover a body, or a response that is not read, and any byte restarts
    them.
    """

    def __init__(self, app: "Sanic[Any, Any]") -> None:
        self.stopping = False
        self.has_drained = False  # the turns are done, and WebSockets have been told to close
        self._app = app
        self._open: dict[Any, asyncio.Transport] = {}  # by protocol, which may let go of it
        base: Any = WebSocketProtocol if app.websocket_enabled else HttpProtocol
        tracked = self._open

        class Protocol(base):  # type: ignore[misc]
            def connection_made(self, transport: asyncio.Transport) -> None:
                tracked[self] = transport
                super().connection_made(transport)

            def connection_lost(self, error: object) -> None:
                tracked.pop(self, None)
                super().connection_lost(error)

        self.protocol: Any = Protocol

    async def sweep(self) -> None:
        since: dict[tuple[Any, int], float] = {}
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            now = time.monotonic()
            waiting = (
                c
                for c, transport in self._open.items()
                if _awaits_client(c, transport) or (self.has_drained and _is_websocket(c))
            )
            requests = ((c, id(getattr(c.http, "request", None))) for c in waiting)
            since = {request: since.get(request, now) for request in requests}
            # Sanic goes first, with a 408 for headers. It checks at half its time-out.
            usual = 1.5 * self._app.config.REQUEST_TIMEOUT
            for (connection, _), began in since.items():
                if now - began >= (_SECONDS_WHEN_STOPPING if self.stopping else usual):
                    _abort(self._open[connection])

    def abort_all(self) -> None:
        for transport in [*self._open.values()]:
            _abort(transport)


def _awaits_client(connection: HttpProtocol, transport: asyncio.Transport) -> bool:
    """Whether it waits for the rest of a request, or for room to send."""
    http = connection.http
    is_receiving = getattr(http, "stage", None) is Stage.REQUEST
    return bool(
        is_receiving or getattr(http, "request_body", None) or transport.get_write_buffer_size()
    )


def _is_websocket(connection: HttpProtocol) -> bool:
    return getattr(connection, "websocket", None) is not None


def _abort(transport: asyncio.Transport) -> None:
    # Once a transport is closing, uvloop ignores `abort`, and waits to send the rest.
    if transport.is_closing() and (handle := transport.get_extra_info("socket")):
        with suppress(OSError), handle.dup() as duplicate:
            duplicate.shutdown(socket.SHUT_RDWR)
    transport.abort()
