"""Starting Sanic: what the main server and the action server have in common."""

import asyncio
import errno
import json
import logging
import socket
from collections.abc import Sequence
from typing import Any

from sanic import HTTPResponse, Request, Sanic, response
from sanic.exceptions import SanicException
from sanic.response import BaseHTTPResponse

from assistant._errors import AssistantError

logger = logging.getLogger(__name__)

# Longer than the 300 seconds that an action may take, so that its own time-out speaks first.
_RESPONSE_TIMEOUT = 330


def create_app(name: str, cors: Sequence[str] = ()) -> "Sanic[Any, Any]":
    """A quiet app whose errors are `{"error": cause}`. `cors` lists allowed origins, or "*"."""
    app: Sanic[Any, Any] = Sanic(name, configure_logging=False, env_prefix=None, dumps=json.dumps)
    Sanic.unregister_app(app)  # Sanic refuses a name twice; `serve` registers the app that runs
    app.config.update(
        AUTO_EXTEND=False,
        FALLBACK_ERROR_FORMAT="json",
        RESPONSE_TIMEOUT=_RESPONSE_TIMEOUT,
        TOUCHUP=False,  # it rewrites Sanic's classes, which works for only one app in a process
    )
    logging.getLogger("sanic").setLevel(logging.WARNING)
    app.error_handler.add(Exception, _error_as_json)
    if cors:
        _allow_origins(app, cors)
    return app


def serve(app: "Sanic[Any, Any]", *, host: str, port: int, title: str) -> None:
    """Serve in this process until SIGINT or SIGTERM. Port 0 takes any free port."""
    with _bind(host, port) as listener:
        address = f"[{host}]" if ":" in host else host
        url = f"http://{address}:{listener.getsockname()[1]}"

        async def announce() -> None:
            # Sanic loses a signal that comes before its main loop has begun.
            while not app.state.is_running:
                await asyncio.sleep(0.005)
            logger.info("%s is running on %s", title, url)

        app.add_task(announce())
        Sanic.register_app(app)
        try:
            app.run(sock=listener, single_process=True, motd=False, access_log=False)
        finally:
            Sanic.unregister_app(app)


def _bind(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise AssistantError(f"{port} is not a port. Give --port a number from 0 to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        address = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)[0][4]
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


def _error_as_json(request: Request, error: Exception) -> HTTPResponse:
    if isinstance(error, SanicException):
        body = {"error": str(error)}
        return response.json(body, status=error.status_code, headers=dict(error.headers))
    logger.error("%s %r failed.", request.method, request.path, exc_info=error)
    return response.json({"error": "Internal error; the server's log has the cause."}, status=500)


def _allow_origins(app: "Sanic[Any, Any]", origins: Sequence[str]) -> None:
    listed = [origins] if isinstance(origins, str) else origins
    allowed = {origin.rstrip("/").lower() for origin in listed}

    def permits(request: Request) -> bool:
        origin = request.headers.get("origin")
        return origin is not None and ("*" in allowed or origin.lower() in allowed)

    def answer_preflight(request: Request) -> HTTPResponse | None:
        if request.method != "OPTIONS" or not permits(request):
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
        if permits(request):
            origin = "*" if "*" in allowed else request.headers["origin"]
            reply.headers["Access-Control-Allow-Origin"] = origin

    app.register_middleware(answer_preflight, "request")
    app.register_middleware(add_headers, "response")
