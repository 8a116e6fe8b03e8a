"""Creates and runs a Sanic app, for the main server, the action server and the inspector."""

import asyncio
import errno
import json
import logging
import socket
import ssl
from collections.abc import Callable, Sequence
from ipaddress import ip_address
from pathlib import Path
from typing import Any, NamedTuple

from sanic import HTTPResponse, Request, Sanic, response
from sanic.http import Http
from sanic.response import BaseHTTPResponse

from assistant._errors import AssistantError
from assistant._http.auth import origin_is_among

logger = logging.getLogger(__name__)


class Timeouts(NamedTuple):
    """The request and response timeouts, in seconds."""

    request: float
    response: float


def create_app(
    name: str, cors: Sequence[str], on_error: Callable[[Request, Exception], HTTPResponse]
) -> "Sanic[Any, Any]":
    """Creates an app that logs little. `cors` lists allowed origins, or "*"."""
    app: Sanic[Any, Any] = Sanic(name, configure_logging=False, env_prefix=None, dumps=json.dumps)
    Sanic.unregister_app(app)  # Sanic refuses a name twice; `serve` registers the app that runs
    app.config.update(AUTO_EXTEND=False, FALLBACK_ERROR_FORMAT="json")
    logging.getLogger("sanic").setLevel(logging.WARNING)
    app.error_handler.add(Exception, on_error)
    if cors:
        _allow_origins(app, cors)
    return app


def serve(
    app: "Sanic[Any, Any]",
    *,
    host: str,
    port: int,
    title: str,
    tls: ssl.SSLContext | None = None,
    timeouts: Timeouts | None = None,
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Serves in this process until SIGINT or SIGTERM. Port 0 takes any free port.

    Call it once in a process: Sanic rewrites its own classes for the app that runs.
    """
    if timeouts:
        app.config.update(REQUEST_TIMEOUT=timeouts.request, RESPONSE_TIMEOUT=timeouts.response)
    _drain_on_stop(app)
    with _bind(host, port) as listener:
        address = f"[{host}]" if ":" in host else host
        url = f"{'https' if tls else 'http'}://{address}:{listener.getsockname()[1]}"

        async def announce() -> None:
            # Sanic loses a signal that comes before its main loop has begun.
            while not app.state.is_running:
                await asyncio.sleep(0.005)
            logger.info("%s is running on %s", title, url)
            if on_ready:
                on_ready(url)

        app.add_task(announce())
        Sanic.register_app(app)
        try:
            app.run(
                sock=listener,
                ssl=tls,
                backlog=1024,
                single_process=True,
                motd=False,
                access_log=False,
            )
        finally:
            Sanic.unregister_app(app)


def _drain_on_stop(app: "Sanic[Any, Any]") -> None:
    """Turns keep-alive off at shutdown, so that Sanic's wait for connections ends."""
    app.config.GRACEFUL_SHUTDOWN_TIMEOUT = app.config.RESPONSE_TIMEOUT
    stopping = False

    async def begin(_: object) -> None:
        nonlocal stopping
        stopping = True
        logger.info("Stopping, once the requests under way are answered.")

    def hang_up_afterwards(request: Request, response: BaseHTTPResponse) -> None:
        if stopping and isinstance(request.stream, Http):
            request.stream.keep_alive = False

    app.before_server_stop(begin)
    app.add_signal(hang_up_afterwards, "http.lifecycle.response")


def tls_context(
    certificate: Path, key: Path | None, chain: Path | None, password: str | None
) -> ssl.SSLContext:
    for file in (certificate, key, chain):
        if file and not file.is_file():
            raise AssistantError(f"{file}: no such file, and HTTPS needs it.")
    try:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=chain)
        context.load_cert_chain(certificate, key, password or "")  # None would prompt for one
    except OSError as error:
        raise AssistantError(
            f"{certificate}: cannot serve HTTPS ({error.strerror}). Check that the files are "
            "PEM, that --ssl-keyfile is this certificate's key, and --ssl-password."
        ) from None
    return context


def is_loopback(host: str) -> bool:
    try:
        return ip_address(_resolve(host, 0)[1][0]).is_loopback
    except (OSError, ValueError):
        return False


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, Any]:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return family, socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)[0][4]


def _bind(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise AssistantError(f"{port} is not a port. Give --port a number from 0 to 65535.")
    try:
        family, address = _resolve(host, port)
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            fix = "the port is in use. Stop the program that has it, or choose another with --port"
        elif code == errno.EACCES:
            fix = "permission denied. Choose a port above 1023 with --port"
        else:
            fix = "that is not an address of this machine. Use 127.0.0.1, or 0.0.0.0 for all"
        raise AssistantError(f"Cannot listen on {host}:{port}: {fix}.") from error


def _allow_origins(app: "Sanic[Any, Any]", origins: Sequence[str]) -> None:
    def answer_preflight(request: Request) -> HTTPResponse | None:
        if request.method != "OPTIONS" or not origin_is_among(request, origins):
            return None
        return response.empty(
            headers={
                "Access-Control-Allow-Methods": "GET, POST, PUT, DELETE",
                "Access-Control-Allow-Headers": request.headers.get(
                    "access-control-request-headers", "content-type"
                ),
                "Access-Control-Max-Age": "600",
            }
        )

    def add_headers(request: Request, reply: BaseHTTPResponse) -> None:
        reply.headers.add("Vary", "Origin")
        if origin_is_among(request, origins):
            origin = "*" if "*" in origins else request.headers["origin"]
            reply.headers["Access-Control-Allow-Origin"] = origin

    app.register_middleware(answer_preflight, "request")
    app.register_middleware(add_headers, "response")
