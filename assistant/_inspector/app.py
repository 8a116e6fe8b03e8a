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
from assistant._inspector.chat import Chat
from assistant._inspector.examples import LabelledText
from assistant._inspector.review import groups
from assistant._inspector.review.queries import Period, Selection
from assistant._inspector.review.review import Review
from assistant._inspector.stories.drawing import fragment
from assistant._inspector.stories.path import path_of, stories_json
from assistant._inspector.stories.story_map import StoryMap
from assistant._inspector.teaching.answers import answered_intents, known_intents
from assistant._inspector.teaching.lessons import Lessons, SaveRequest
from assistant._inspector.workspace import Workspace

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


class _ChatBody(msgspec.Struct):
    chat: str | None = None  # the version that the page shows
    stored: str | None = None


class _MessageCorrection(msgspec.Struct):
    chat: str
    at: int
    labelled: LabelledText


class _ActionCorrection(msgspec.Struct):
    chat: str
    at: int
    action: str
    text: str | None = None


class _Dismissal(msgspec.Struct):
    keys: list[str]


def build_app(workspace: Workspace, review: Review) -> "Sanic[Any, Any]":
    app = create_app("inspector", (), failure_from)
    app.config.REQUEST_MAX_SIZE = MAX_BODY_BYTES
    app.register_middleware(_admit, "request")
    app.register_middleware(lambda _, response: response.headers.update(_HEADERS), "response")
    app.add_route(_page, "/", name="index")
    app.add_route(_page, "/page/<name:str>", name="page")
    routes = _Routes(workspace, review)
    chat, lessons = routes.chat, routes.lessons

    def show(name: str, view: Callable[[], Awaitable[Json]]) -> None:
        async def handler(_: Request) -> HTTPResponse:
            return json_response(await view())

        app.add_route(handler, f"/api/{name}", name=f"show_{name}")

    def post(name: str, shape: type[Body], work: Callable[[Body], Awaitable[object]]) -> None:
        async def handler(request: Request) -> HTTPResponse:
            # A closed tab must not cut a change short.
            body = read_body(request, shape, "the page does")
            return json_response(await asyncio.shield(work(body)))

        app.add_route(handler, f"/api/{name}", methods=["POST"], name=f"post_{name}")

    def do(name: str, shape: type[Body], work: Callable[[Body], Awaitable[object]]) -> None:
        async def change(body: Body) -> object:
            try:
                return await work(body)
            finally:
                workspace.revision += 1

        post(name, shape, change)

    show("status", routes.status)
    show("chat", routes.state)
    show("graph", routes.graph)
    post("overview", Period, review.overview)
    post("conversations", Selection, review.conversations)
    post("groups", Period, review.groups)
    do("say", _TextBody, lambda body: chat.say(body.text))
    do("start", _ChatBody, routes.start)
    do("undo", _ChatBody, lambda body: chat.take_back(body.chat))
    do("message", _MessageCorrection, lambda b: chat.correct_message(b.chat, b.at, b.labelled))
    do("action", _ActionCorrection, lambda b: chat.correct_action(b.chat, b.at, b.action, b.text))
    do("save", SaveRequest, lessons.save)
    do("clear", _EmptyBody, lambda _: lessons.clear())
    do("train", _EmptyBody, routes.train)
    do("dismiss", _Dismissal, routes.dismiss)
    do("restore", _EmptyBody, lambda _: asyncio.to_thread(groups.restore))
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
        self.chat = Chat(workspace)
        self.lessons = Lessons(workspace, self.chat)

    async def open(self, _: object) -> None:
        def note_change(*_: object) -> None:  # as when a reminder fires
            self._workspace.revision += 1

        self._workspace.engine.observers.append(note_change)
        self._workspace.engine.start()
        self._review.open()
        self._watching = asyncio.create_task(self._workspace.watch())

    async def close(self, _: object) -> None:
        self._review.close()
        self._watching.cancel()
        await asyncio.wait([self._watching])
        self.lessons.close()
        await self._workspace.engine.close()

    async def status(self) -> Json:
        workspace = self._workspace
        return {
            "revision": workspace.revision,
            "state": workspace.state,
            "log": workspace.log,
            "progress": workspace.training and workspace.training.progress(),
        }

    async def state(self) -> Json:
        """All that the page shows of the chat, the project's names and the lessons."""
        chat, project = self.chat, self._workspace.project
        domain, trained = project.domain, self._workspace.engine.model.domain
        intents, answered = known_intents(project), answered_intents(project)
        return await self.status() | {
            "project": Path.cwd().name,
            "version": chat.version,
            "is_saved": chat.version == chat.saved_version,
            "origin": chat.origin,
            "intents": sorted(intents),
            "unanswered": sorted(i for i in intents if i.partition("/")[0] not in answered),
            "entities": {
                name: {"roles": entity.roles, "groups": entity.groups}
                for name, entity in sorted(domain.entities.items())
            },
            "actions": sorted({*trained.action_names(), *domain.responses}),
            "lessons": self.lessons.as_json(),
            "turns": await chat.turns(),
        }

    async def graph(self) -> Json:
        turns, dialogue = await self.chat.explanations(), self._workspace.engine.model.dialogue

        def drawn() -> Json:
            story_map = StoryMap(self._workspace.project)
            path = [*path_of(story_map, turns, dialogue)]
            return {"html": fragment(story_map), "stories": stories_json(story_map), "path": path}

        return await asyncio.to_thread(drawn)

    async def start(self, body: _ChatBody) -> None:
        events = [] if body.stored is None else await self._review.events(body.stored)
        await self.chat.start(body.chat, events, body.stored)

    async def train(self, _: object) -> None:
        self._workspace.retrain()

    async def dismiss(self, body: _Dismissal) -> None:
        groups.dismiss(body.keys)  # on the loop, so that two cannot overwrite each other
