"""The HTTP API, served under `--enable-api`."""

from typing import Any
from urllib.parse import unquote

import msgspec
from sanic import HTTPResponse, Request, Sanic

from assistant._dialogue.events import Event, Restarted
from assistant._dialogue.tracker import Tracker
from assistant._errors import AssistantError
from assistant._runtime.engine import Engine
from assistant._runtime.wire import tracker_json
from assistant._server.bodies import answer, read_body, refusing_bad_input


class _ParseRequest(msgspec.Struct):
    text: str


def add_api(app: "Sanic[Any, Any]", engine: Engine) -> None:
    @refusing_bad_input
    async def parse(request: Request) -> HTTPResponse:
        body = read_body(request, _ParseRequest, '{"text": "Hello"}')
        return answer(await engine.parse(body.text))

    @refusing_bad_input
    async def show_tracker(request: Request, sender: str) -> HTTPResponse:
        wanted = request.args.get("include_events", "AFTER_RESTART")
        async with engine.conversation(unquote(sender)) as tracker:
            return answer(tracker_json(tracker, _events(tracker, wanted)))

    app.add_route(parse, "/model/parse", methods=["POST"])
    app.add_route(show_tracker, "/conversations/<sender:path>/tracker")


def _events(tracker: Tracker, wanted: str) -> list[Event]:
    events = tracker.events
    match wanted.upper():
        case "ALL":
            return events
        case "NONE":
            return []
        case "AFTER_RESTART":
            restarts = [at for at, event in enumerate(events) if isinstance(event, Restarted)]
            return events[restarts[-1] + 1 :] if restarts else events
    raise AssistantError(f"include_events is '{wanted}'. Use AFTER_RESTART, ALL or NONE.")
