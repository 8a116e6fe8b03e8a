"""Rasa's HTTP API and our routes for agents, under `--enable-api`. See openapi.yml."""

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
from assistant._runtime.agents import ClaimError
from assistant._runtime.engine import Engine
from assistant._runtime.operations import NotFoundError
from assistant._server.access import Access
from assistant._server.api.conversations import ConversationRoutes
from assistant._server.api.handoff import HandoffRoutes
from assistant._server.api.model import ModelRoutes
from assistant._server.inbox import add_inbox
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
    handoff = HandoffRoutes(engine)
    for_agents: list[tuple[str, str, Handler]] = [
        ("GET", "/conversations", handoff.conversations),
        ("GET", f"{_CONVERSATION}/handoff", handoff.read),
        ("POST", f"{_CONVERSATION}/handoff/claim", handoff.claim),
        ("POST", f"{_CONVERSATION}/handoff/reply", handoff.reply),
        ("POST", f"{_CONVERSATION}/handoff/end", handoff.hand_back),
    ]
    for number, route in enumerate([*routes, *for_agents]):
        method, path, handler = route
        guarded = _guarded(handler, access, is_for_agents=route in for_agents)
        app.add_route(guarded, path, methods=[method], name=f"api_{number}")
    add_inbox(app, access)
    app.add_route(_version, "/version", name="version")
    app.add_route(_openapi, "/openapi.json", name="openapi")


def _guarded(handler: Handler, access: Access, *, is_for_agents: bool) -> Handler:
    async def guarded(request: Request, **parts: str) -> HTTPResponse:
        parts = {name: unquote(part, errors="surrogateescape") for name, part in parts.items()}
        if is_for_agents:
            work = handler(request, access.check_agent(request), **parts)
        else:
            access.check(request, parts.get("sender"))
            work = handler(request, **parts)
        try:
            # A client that hangs up must not cut a turn short: its actions may already have acted.
            return await asyncio.shield(work)
        except NotFoundError as error:
            raise NotFound(str(error)) from None
        except ClaimError as error:
            raise SanicException(str(error), status_code=409) from None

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
