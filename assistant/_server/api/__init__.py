"""Rasa's HTTP API, served under `--enable-api`. openapi.yml describes it."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import unquote

import yaml
from sanic import HTTPResponse, Request, Sanic
from sanic.exceptions import NotFound, SanicException

from assistant._http.bodies import json_response
from assistant._runtime.engine import Engine
from assistant._runtime.operations import NotFoundError
from assistant._server.access import Access
from assistant._server.api.conversations import ConversationRoutes
from assistant._server.api.model import ModelRoutes
from assistant._server.swapping import Swapper
from assistant._version import __version__

Handler = Callable[..., Coroutine[Any, Any, HTTPResponse]]

_CONVERSATION = "/conversations/<sender:path>"


def add_api(app: "Sanic[Any, Any]", engine: Engine, access: Access, swapper: Swapper) -> None:
    conversations, model = ConversationRoutes(engine), ModelRoutes(engine, swapper)
    routes: list[tuple[str, str, Handler]] = [
        ("GET", f"{_CONVERSATION}/tracker", conversations.tracker),
        ("POST", f"{_CONVERSATION}/tracker/events", conversations.append_events),
        ("PUT", f"{_CONVERSATION}/tracker/events", conversations.replace_events),
        ("GET", f"{_CONVERSATION}/story", conversations.story),
        ("POST", f"{_CONVERSATION}/messages", conversations.add_message),
        ("POST", f"{_CONVERSATION}/trigger_intent", conversations.trigger_intent),
        ("POST", f"{_CONVERSATION}/execute", conversations.execute),
        ("POST", f"{_CONVERSATION}/predict", conversations.predict),
        # One segment only, or a stray DELETE of .../tracker would seem to succeed.
        ("DELETE", "/conversations/<sender:str>", conversations.delete),
        ("POST", "/model/predict", conversations.predict_from_events),
        ("POST", "/model/parse", model.parse),
        ("GET", "/status", model.status),
        ("GET", "/domain", model.domain),
        ("PUT", "/model", model.replace),
        ("DELETE", "/model", _lacking("A server always has a model. Replace it with PUT /model.")),
        ("POST", "/model/train", _lacking("Run 'assistant train', and then call PUT /model.")),
        ("POST", "/model/test/stories", _lacking("Run 'assistant test core'.")),
        ("POST", "/model/test/intents", _lacking("Run 'assistant test nlu'.")),
    ]
    for number, (method, path, handler) in enumerate(routes):
        app.add_route(_guarded(handler, access), path, methods=[method], name=f"api_{number}")
    app.add_route(_version, "/version", name="version")
    app.add_route(_openapi, "/openapi.json", name="openapi")


def _guarded(handler: Handler, access: Access) -> Handler:
    async def guarded(request: Request, **parts: str) -> HTTPResponse:
        parts = {name: unquote(part, errors="surrogateescape") for name, part in parts.items()}
        access.check(request, parts.get("sender"))
        try:
            # A client that hangs up must not cut a turn short: its actions may already have acted.
            return await asyncio.shield(handler(request, **parts))
        except NotFoundError as error:
            raise NotFound(str(error)) from None

    return guarded


def _lacking(instead: str) -> Handler:
    async def refuse(_: Request) -> HTTPResponse:
        raise SanicException(f"This route of Rasa's is not supported. {instead}", status_code=501)

    return refuse


async def _version(_: Request) -> HTTPResponse:
    # A release reads the models of all earlier ones.
    return json_response({"version": __version__, "minimum_compatible_version": "0.0.0"})


async def _openapi(_: Request) -> HTTPResponse:
    return json_response(await asyncio.to_thread(_document))


@cache
def _document() -> dict[str, Any]:
    document: dict[str, Any] = yaml.safe_load((files(__name__) / "openapi.yml").read_bytes())
    document["info"]["version"] = __version__
    return document
