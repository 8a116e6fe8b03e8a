"""Serves the inspector's page, and the private routes behind it."""

import asyncio
from collections.abc import Awaitable, Callable
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from sanic import HTTPResponse, Request, Sanic, raw
from sanic.exceptions import Forbidden, NotFound

from assistant._conversation.serialisation import Json
from assistant._http.auth import names_loopback
from assistant._http.bodies import MAX_BODY_BYTES, failure_from, json_response, read_body
from assistant._http.serving import create_app
from assistant._inspector.drawing import fragment
from assistant._inspector.lesson import Lesson
from assistant._inspector.markup import example_from
from assistant._inspector.review import Review
from assistant._inspector.story_map import StoryMap
from assistant._inspector.workspace import Workspace
from assistant._project.editing.additions import Additions

Body = TypeVar("Body")

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    # Only a bot's own pictures come from elsewhere.
    "Content-Security-Policy": "default-src 'self'; img-src http: https: data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class _EmptyBody(msgspec.Struct):
    pass


class _TextBody(msgspec.Struct):
    text: str


class _StartBody(msgspec.Struct):
    stored: str | None = None


class _ExampleBody(msgspec.Struct):
    marked_up: str
    intent: str


class _MessageCorrection(_ExampleBody):
    at: int


class _ActionCorrection(msgspec.Struct):
    at: int
    action: str
    text: str | None = None


class _SaveBody(msgspec.Struct):
    examples: list[_ExampleBody] = []
    name: str = ""
    story: bool = False
    test_story: bool = False


def build_app(workspace: Workspace, review: Review) -> "Sanic[Any, Any]":
    app = create_app("inspector", (), failure_from)
    app.config.REQUEST_MAX_SIZE = MAX_BODY_BYTES
    app.register_middleware(_admit, "request")
    app.register_middleware(lambda _, response: response.headers.update(_HEADERS), "response")
    app.add_route(_page, "/", name="index")
    app.add_route(_page, "/page/<name:str>", name="page")
    routes = _Routes(workspace, review)
    lesson = routes.lesson

    def show(name: str, view: Callable[[], Awaitable[Json]]) -> None:
        async def handler(_: Request) -> HTTPResponse:
            return json_response(await view())

        app.add_route(handler, f"/api/{name}", name=f"show_{name}")

    def do(name: str, shape: type[Body], work: Callable[[Body], Awaitable[object]]) -> None:
        async def handler(request: Request) -> HTTPResponse:
            # A closed tab must not cut a change short.
            result = await asyncio.shield(work(read_body(request, shape, "the page does")))
            workspace.revision += 1
            return json_response(result)

        app.add_route(handler, f"/api/{name}", methods=["POST"], name=f"do_{name}")

    show("status", routes.status)
    show("chat", routes.chat)
    show("graph", routes.graph)
    show("review", review.overview)
    do("say", _TextBody, lambda body: lesson.say(body.text))
    do("start", _StartBody, routes.start)
    do("undo", _EmptyBody, lambda _: lesson.take_back())
    do("message", _MessageCorrection, lambda b: lesson.correct_message(b.at, b.marked_up, b.intent))
    do(
        "action",
        _ActionCorrection,
        lambda body: lesson.correct_action(body.at, body.action, body.text),
    )
    do("save", _SaveBody, routes.save)
    do("train", _EmptyBody, lambda _: workspace.retrain())
    app.before_server_start(routes.open)
    app.after_server_stop(routes.close)
    return app


def _admit(request: Request) -> None:
    """Refuses other sites' requests, since any page in a browser can call loopback."""
    headers = request.headers
    host = headers.get("host", "")
    if not names_loopback(host):
        raise Forbidden("The inspector answers only to localhost and loopback addresses.")
    is_foreign = headers.get("origin", f"http://{host}") != f"http://{host}" or (
        request.path != "/" and headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
    )
    # No form of another site can send JSON.
    if is_foreign or (request.method != "GET" and request.content_type != "application/json"):
        raise Forbidden("The inspector answers only its own page.")


async def _page(_: Request, name: str = "index.html") -> HTTPResponse:
    for file in (files("assistant._inspector") / "page").iterdir():
        if file.name == name and (kind := _TYPES.get(Path(name).suffix)):
            return raw(file.read_bytes(), content_type=f"{kind}; charset=utf-8")
    raise NotFound("The page has no such file.")


class _Routes:
    def __init__(self, workspace: Workspace, review: Review) -> None:
        self._workspace = workspace
        self._review = review
        self.lesson = Lesson(workspace)

    async def open(self, _: object) -> None:
        def note_change(*_: object) -> None:  # as when a reminder fires
            self._workspace.revision += 1

        self._workspace.engine.observers.append(note_change)
        self._workspace.engine.start()
        self._watching = asyncio.create_task(self._workspace.watch())

    async def close(self, _: object) -> None:
        self._watching.cancel()
        await asyncio.wait([self._watching])
        await self._review.close()
        await self._workspace.engine.close()

    async def status(self) -> Json:
        workspace = self._workspace
        return {"revision": workspace.revision, "state": workspace.state, "log": workspace.log}

    async def chat(self) -> Json:
        domain, examples = self._workspace.engine.model.domain, self._workspace.project.nlu.examples
        intents = {*domain.intents, *(e.full_intent for e in examples if e.full_intent)}
        return await self.status() | {
            "project": Path.cwd().name,
            "origin": self.lesson.origin,
            "intents": sorted(intents),
            "entities": sorted(domain.entities),
            "actions": sorted(domain.action_names()),
            "turns": await self.lesson.turns(),
        }

    async def graph(self) -> Json:
        events = await self.lesson.events()

        def drawn() -> str:
            story_map = StoryMap(self._workspace.project)
            story_map.mark(events)
            return fragment(story_map)

        return {"html": await asyncio.to_thread(drawn)}

    async def start(self, body: _StartBody) -> None:
        events = [] if body.stored is None else await self._review.events(body.stored)
        await self.lesson.start(events, body.stored)

    async def save(self, body: _SaveBody) -> list[str]:
        examples = {
            example.text: example
            for example in (example_from(item.marked_up, item.intent) for item in body.examples)
        }
        stories = await self.lesson.stories(body.name, as_test=False) if body.story else []
        tests = await self.lesson.stories(body.name, as_test=True) if body.test_story else []

        def change(additions: Additions) -> None:
            for example in examples.values():
                additions.add_example(example)
            for story in stories:
                additions.add_story(story, as_test=False)
            for story in tests:
                additions.add_story(story, as_test=True)
            additions.declare([*examples.values()], stories + tests)

        return await self._workspace.add(change)
