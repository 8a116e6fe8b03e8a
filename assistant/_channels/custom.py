"""Channels of the author's own, named in credentials.yml by their class paths."""

import asyncio
import inspect
import re
import traceback
from collections.abc import Sequence

import msgspec
import sanic

from assistant._channels.hub import BUILT_IN, Hub, Message
from assistant._conversation.json_forms import Json
from assistant._errors import AssistantError
from assistant._plugins.namespace import Namespace
from assistant._project.model.config import Component
from assistant._project.problems import Problems
from assistant._runtime.engine import Delivery, project_folder
from assistant.channels import Channel, Request, Response

_PORT_IT = (
    "A channel written on Rasa's internals cannot run here. Remove it, or make it a subclass of "
    "assistant.channels.Channel, as docs/channels.md shows."
)


def add_own_channels(hub: Hub, entries: Sequence[Component], problems: Problems) -> None:
    namespace = Namespace(project_folder(hub.engine.model.path))
    for entry in entries:
        try:
            _serve(hub, _load(entry, namespace))
        except AssistantError as error:
            problems.error(entry.place, f"cannot load channel '{entry.name}': {error}")


def _load(entry: Component, namespace: Namespace) -> Channel:
    module, _, name = entry.name.rpartition(".")
    try:
        kind = getattr(namespace.import_module(module), name, None)
        if kind is None:
            raise AssistantError(f"module '{module}' has no '{name}'. Check the class path.")
        if not (isinstance(kind, type) and issubclass(kind, Channel)):
            raise AssistantError(f"it is not a Channel. {_PORT_IT}")
        if inspect.isabstract(kind) or not all(
            map(inspect.iscoroutinefunction, (kind.receive, kind.send))
        ):
            raise AssistantError("it needs 'async def receive', and any 'send' must be async too.")
        return kind(dict(entry.options))
    except AssistantError:
        raise
    except (ImportError, SyntaxError) as error:
        is_rasa = isinstance(error, ImportError) and (error.name or "").split(".")[0] == "rasa"
        advice = _PORT_IT if is_rasa else "Check the class path and the module."
        raise AssistantError(f"{error}. {advice}") from None
    except Exception as error:  # whose message might quote a secret
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{frame.filename}:{frame.lineno}"
        raise AssistantError(f"{type(error).__name__} at {place}. Check its settings.") from None


def _serve(hub: Hub, channel: Channel) -> None:
    name = getattr(channel, "name", None)
    if not isinstance(name, str) or not re.fullmatch(r"[\w-]+", name, re.ASCII):
        raise AssistantError("give it a 'name' of letters, digits, _ and -, such as name = 'sms'.")
    if name in ("rest", *BUILT_IN, *hub.outlets):
        raise AssistantError(f"another channel is named '{name}'. Give it another 'name'.")

    async def respond(
        text: str, sender: str, *, metadata: Json | None = None, message_id: str | None = None
    ) -> list[Json]:
        if not (isinstance(text, str) and isinstance(sender, str)):
            raise AssistantError("A message and its sender must both be text.")
        identity = None if message_id is None else str(message_id)
        return await hub.respond(Message(text, sender, name, metadata or {}, identity))

    async def webhook(request: sanic.Request) -> sanic.HTTPResponse:
        ours = Request(
            method=request.method,
            headers={key.lower(): value for key, value in request.headers.items()},
            query=dict(request.get_query_args(keep_blank_values=True)),
            body=bytes(request.body),
        )
        return _as_http(await asyncio.shield(hub.begin(channel.receive(ours, respond))))

    async def send(delivery: Delivery) -> None:
        await channel.send(delivery.sender, delivery.replies, dict(delivery.metadata))

    hub.serve(name, webhook, "GET")
    hub.outlets[name] = send


def _as_http(response: Response) -> sanic.HTTPResponse:
    if not isinstance(response, Response):
        raise TypeError("A channel's 'receive' must return an assistant.channels.Response.")
    body, kind = response.body, "application/octet-stream"
    if isinstance(body, str):
        body, kind = body.encode(), "text/plain; charset=utf-8"
    elif not isinstance(body, bytes):
        body, kind = msgspec.json.encode(body), "application/json"
    headers = {key.lower(): value for key, value in response.headers.items()}
    kind = headers.pop("content-type", kind)
    return sanic.raw(body, response.status, headers, kind)
