"""Builds the main server's Sanic app."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sanic import HTTPResponse, Request, Sanic, text

from assistant._http.bodies import MAX_BODY_BYTES, failure_from
from assistant._http.peers import Peers
from assistant._http.serving import create_app
from assistant._http.workers import Worker
from assistant._runtime.engine import Engine
from assistant._server.access import Access
from assistant._server.monitoring import add_monitoring
from assistant._server.swapping import Swapper
from assistant._version import __version__

logger = logging.getLogger(__name__)


class Server(NamedTuple):
    app: "Sanic[Any, Any]"
    peers: Peers
    swapper: Swapper


def build_server(
    engine: Engine,
    access: Access,
    *,
    model: Path,
    cors: Sequence[str],
    enable_api: bool,
    worker: Worker | None = None,
    choice: str = "",
) -> Server:
    """Builds the app, without the channels. `model` and `choice` are for the `Swapper`."""
    app = create_app("assistant", cors, failure_from)
    app.config.REQUEST_MAX_SIZE = MAX_BODY_BYTES
    peers = Peers(app, worker)
    swapper = Swapper(engine, model, add_monitoring(app, engine, access, peers), peers, choice)

    async def hello(_: Request) -> HTTPResponse:
        return text(f"Hello from assistant {__version__}")

    async def start(_: object) -> None:
        engine.start(expires=peers.number == 0)

    async def close(_: object) -> None:
        await engine.close()

    app.add_route(hello, "/")
    app.before_server_start(start)
    app.after_server_stop(close)
    if endpoint := engine.handoff_settings.notify:
        from assistant._server.notifier import add_notifier

        add_notifier(app, engine, endpoint)
    if not enable_api and engine.model.hands_off:
        logger.warning("This bot hands users to a person. For the inbox, give --enable-api.")
    if enable_api:
        from assistant._server.api import add_api

        add_api(app, engine, access, swapper)
    return Server(app, peers, swapper)
