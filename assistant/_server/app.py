"""Puts the server together."""

from collections.abc import Sequence
from typing import Any

from sanic import HTTPResponse, Request, Sanic, text

from assistant._project.config import Credentials
from assistant._project.problems import Problems
from assistant._runtime.engine import Engine
from assistant._server.api import add_api
from assistant._server.channels.rest import add_rest_channel
from assistant._serving import create_app
from assistant._version import __version__

MAX_BODY_BYTES = 2**20


def build_app(engine: Engine, *, cors: Sequence[str], enable_api: bool) -> "Sanic[Any, Any]":
    app = create_app("assistant", cors)
    app.config.REQUEST_MAX_SIZE = MAX_BODY_BYTES

    async def hello(_: Request) -> HTTPResponse:
        return text(f"Hello from assistant {__version__}")

    async def start(_: object) -> None:
        engine.start()

    async def close(_: object) -> None:
        await engine.close()

    app.add_route(hello, "/")
    app.before_server_start(start)
    app.after_server_stop(close)
    add_rest_channel(app, engine)
    if enable_api:
        add_api(app, engine)
    return app


def check_channels(credentials: Credentials, problems: Problems) -> None:
    for channel in credentials.channels:
        if channel.name != "rest":
            message = f"channel '{channel.name}' is not supported, so it is not served. Use 'rest'."
            problems.warn(channel.place, message)
