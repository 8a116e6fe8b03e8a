"""The API's routes for agents."""

import asyncio
from collections.abc import Iterable, Iterator
from typing import Annotated

import msgspec
from sanic import HTTPResponse, Request

from assistant._conversation import events as ev
from assistant._conversation.handoff import Handoff
from assistant._conversation.replies import replies_in
from assistant._conversation.serialisation import Json
from assistant._errors import AssistantError
from assistant._http.bodies import json_response, read_body
from assistant._project.model.domain import REQUESTED_SLOT
from assistant._runtime import agents, operations
from assistant._runtime.engine import Engine
from assistant._server.access import Caller
from assistant._server.api.listing import list_conversations, status_of

_MAX_MESSAGES = 1_000


class _AgentBody(msgspec.Struct, kw_only=True):
    agent: Annotated[str, msgspec.Meta(max_length=100)] = ""


class _ReplyBody(_AgentBody):
    text: str


class HandoffRoutes:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def conversations(self, request: Request, caller: Caller) -> HTTPResponse:
        if not request.args.get("status"):
            caller.require_admin("Listing every conversation")
        return await list_conversations(self._engine.conversations.store, request)

    async def read(self, _: Request, caller: Caller, sender: str) -> HTTPResponse:
        tracker = await operations.load(self._engine, sender)
        if (handoff := tracker.routing.handoff) is None:
            caller.require_admin("Reading a conversation that the bot has")
        if not tracker.events:
            raise operations.NotFoundError(operations.NO_CONVERSATION)
        messages = await asyncio.to_thread(lambda: [*_transcript(tracker.events)])
        slots, declared = tracker.current.slots, tracker.domain.slots
        details = {
            "channel": tracker.routing.reply_address.channel,
            "form": tracker.current.loop_name,
            "requested_slot": slots[REQUESTED_SLOT],
            "slots": {name: slots[name] for name in declared if name != REQUESTED_SLOT},
            "messages": messages[-_MAX_MESSAGES:],
        }
        return json_response(_state(sender, handoff) | details)

    async def claim(self, request: Request, caller: Caller, sender: str) -> HTTPResponse:
        agent = _name(caller, _agent_body(request))
        return json_response(_state(sender, await agents.claim(self._engine, sender, agent)))

    async def reply(self, request: Request, caller: Caller, sender: str) -> HTTPResponse:
        body = read_body(request, _ReplyBody, '{"agent": "Kim", "text": "How can I help?"}')
        if not body.text.strip():
            raise AssistantError("The reply is empty. Give its words as 'text'.")
        handoff = await agents.reply(self._engine, sender, _name(caller, body), body.text)
        return json_response(_state(sender, handoff))

    async def hand_back(self, request: Request, caller: Caller, sender: str) -> HTTPResponse:
        agent = _name(caller, _agent_body(request))
        return json_response(_state(sender, await agents.hand_back(self._engine, sender, agent)))


def _agent_body(request: Request) -> _AgentBody:
    return read_body(request, _AgentBody, '{"agent": "Kim"}') if request.body else _AgentBody()


def _name(caller: Caller, body: _AgentBody) -> str:
    """The agent's name. Only an admin, such as a help desk's integration, may give any."""
    given = body.agent.strip() if caller.is_admin else None
    if name := given or caller.name:
        return name
    raise AssistantError('Say who the agent is, as in {"agent": "Kim"}.')


def _state(sender: str, handoff: Handoff | None) -> Json:
    if handoff is None:
        return {"sender_id": sender, "status": "bot"}
    times = {"since": handoff.since, "deadline": handoff.deadline}
    return {"sender_id": sender, "status": status_of(handoff.agent), "agent": handoff.agent} | times


def _transcript(events: Iterable[ev.Event]) -> Iterator[Json]:
    """What each party has said. A button that was pressed reads as its title."""
    titles: dict[str, str] = {}
    for event in events:
        if ev.is_sent_message(event) and not event.is_external:
            text = event.text or ""
            yield {"from": "user", "time": event.timestamp, "text": titles.get(text, text)}
        for part in (part for reply in replies_in([event]) for part in reply.parts()):
            author: Json = {"from": "bot"}
            if isinstance(event, ev.AgentUttered):
                author = {"from": "agent", "agent": event.agent}
            titles |= {b.payload: b.title for b in part.flat_buttons() if b.payload[:1] == "/"}
            shown = msgspec.structs.replace(part, buttons=None)
            buttons = {"buttons": [b.title for b in part.flat_buttons()]} if part.buttons else {}
            yield author | {"time": event.timestamp} | msgspec.to_builtins(shown) | buttons
