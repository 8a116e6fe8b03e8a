"""The routes for health, readiness and metrics."""

import asyncio
import logging
from typing import Any

from sanic import HTTPResponse, Request, Sanic

from assistant._errors import AssistantError, UnavailableError
from assistant._http.bodies import json_response
from assistant._http.peers import Peers
from assistant._runtime.engine import Engine
from assistant._server.access import Access
from assistant._server.metrics import ServerMetrics

logger = logging.getLogger(__name__)

_PROBE_SECONDS = 3


def add_monitoring(
    app: "Sanic[Any, Any]", engine: Engine, access: Access, peers: Peers
) -> ServerMetrics:
    metrics = ServerMetrics(engine, peers)

    async def health(_: Request) -> HTTPResponse:
        return json_response({"status": "ok"})

    async def ready(_: Request) -> HTTPResponse:
        try:
            await engine.conversations.store.probe(_PROBE_SECONDS)
        except AssistantError:
            raise UnavailableError("The store of conversations cannot be used.") from None
        return json_response({"status": "ok"})

    async def scrape(request: Request) -> HTTPResponse:
        if access.authenticates:
            access.check(request)
        return await metrics.exposition()

    app.add_route(health, "/health")
    app.add_route(ready, "/ready")
    app.add_route(scrape, "/metrics")
    app.add_signal(metrics.count_request, "http.lifecycle.response")
    engine.observers.append(metrics.count_turn)
    return metrics


def check_store(engine: Engine) -> None:
    """Probes the store at start. Raises if it is unusable, but not if it is only down."""
    logger.info("Conversations are kept in %s", engine.conversations.store.title)
    try:
        asyncio.run(engine.conversations.store.probe(_PROBE_SECONDS))
    except UnavailableError:
        logger.warning("The store cannot be used. Until it can, messages and /ready get a 503.")
