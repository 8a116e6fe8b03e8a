"""The Socket.IO channel, which web chat widgets use."""

import asyncio
import json
import uuid
from collections.abc import Callable, Coroutine, Iterator
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import msgspec
import sanic
import socketio
from sanic.exceptions import Forbidden, NotFound, Unauthorized

from assistant._channels.base import BuiltInChannel
from assistant._channels.hub import Hub
from assistant._conversation.replies import Reply
from assistant._conversation.serialisation import Json
from assistant._errors import AssistantError, UnavailableError
from assistant._http.auth import JwtVerifier, origin_is_among
from assistant._http.bodies import MAX_NESTING, is_too_deep
from assistant._plugins.options import Options
from assistant._runtime.conversations import check_sender
from assistant.channels import Request, Respond, Response

_DISCONNECT_SECONDS = 2


class SocketIOChannel(BuiltInChannel):
    name = "socketio"
    methods = ()

    def __init__(self, options: Options, hub: Hub) -> None:
        super().__init__(options, hub)
        self._namespace = "/" + options.text("namespace").lstrip("/")
        self._bot_event = options.text("bot_message_evt", "bot_uttered")
        self._persistent = options.flag("session_persistence")
        self._metadata_key = options.text("metadata_key", "metadata")
        self._jwt = _jwt_verifier(options)
        self._server = socketio.AsyncServer(
            async_mode="sanic",
            client_manager=_shared_rooms(options),
            cors_allowed_origins=[],  # `_handle` checks the origin, and the app adds the headers
            max_http_buffer_size=hub.app.config.REQUEST_MAX_SIZE,
        )
        # The library's own shutdown ends neither its tasks nor the polls of clients that have left.
        self._tasks: set[asyncio.Task[Any]] = set()
        self._polls: set[asyncio.Timeout] = set()
        self._server.eio.start_background_task = self._start_task
        handlers = {
            "connect": self._connect,
            "session_request": self._confirm_session,
            options.text("user_message_evt", "user_uttered"): self._on_message,
        }
        for event, handler in handlers.items():
            self._server.on(event, handler, self._namespace)
        path = options.text("socketio_path", "socket.io").strip("/")
        hub.app.add_route(self._handle, f"/{path}/", ["GET", "POST"], strict_slashes=False)
        hub.app.enable_websocket()

    async def receive(self, request: Request, respond: Respond) -> Response:
        raise NotFound("Socket.IO has no webhook. Its messages come over sockets.")

    async def _handle(self, request: sanic.Request) -> sanic.HTTPResponse:
        if not self._permits(request):
            raise Forbidden("This origin may not connect. Add it to --cors.")
        if self.hub.stopping and "sid" not in request.args:
            raise UnavailableError("The server is stopping. Try again.")
        async with asyncio.timeout(None) as limit:
            if request.method == "GET" and "upgrade" not in request.headers:
                self._polls.add(limit)
            try:
                response: sanic.HTTPResponse = await self._server.handle_request(request)
            finally:
                self._polls.discard(limit)
        return response

    def _start_task(
        self, work: Callable[..., Coroutine[Any, Any, Any]], *args: Any, **kwargs: Any
    ) -> asyncio.Task[Any]:
        task = asyncio.create_task(work(*args, **kwargs))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _permits(self, request: sanic.Request) -> bool:
        """Checks the origin, since browsers do not apply CORS to WebSockets."""
        origin = request.headers.get("origin", "").lower()
        is_own = not origin or origin.partition("://")[2] == request.host.lower()
        return is_own or origin_is_among(request, self.hub.cors)

    async def _connect(self, _socket: str, _environ: object, auth: object = None) -> bool:
        try:
            if self._jwt:
                token = auth.get("token") if isinstance(auth, dict) else None
                self._jwt.claims(str(token).removeprefix("Bearer "))
        except Unauthorized:
            return False
        return True

    async def _confirm_session(self, socket: str, data: object = None, *_: object) -> Json | None:
        try:
            session = _session_in(data) or uuid.uuid4().hex
        except AssistantError as error:
            return {"error": str(error)}
        if self._persistent:
            await self._join(socket, session)
        await self._server.emit("session_confirm", session, to=socket, namespace=self._namespace)
        return None

    async def _on_message(self, socket: str, data: object = None, *_: object) -> Json | None:
        """Takes a message. The result goes to a client that asked for an acknowledgement."""
        try:
            if not isinstance(data, dict) or not isinstance(data.get("message"), str):
                raise AssistantError('\'message\' must be text. Send {"message": "Hello"}.')
            sender = _session_in(data) if self._persistent else socket
            if not sender:
                raise AssistantError("'session_id' is missing. Get one with session_request.")
            metadata = _read_metadata(data.get(self._metadata_key) or {})
            await self._join(socket, sender)
            turn = self.hub.respond(self, data["message"], sender, metadata=metadata, deliver=True)
            await self.hub.start_task(turn)
        except AssistantError as error:
            return {"error": str(error)}
        return None

    async def _join(self, socket: str, sender: str) -> None:
        """Moves a socket into a conversation's room, and out of any other."""
        rooms = self._server.rooms(socket, self._namespace)
        if socket in rooms and _room(sender) not in rooms:  # still connected, and not yet there
            for room in set(rooms) - {socket}:
                await self._server.leave_room(socket, room, self._namespace)
            await self._server.enter_room(socket, _room(sender), self._namespace)

    def format(self, reply: Reply, sender: str) -> Iterator[Json]:
        return ({"data": _event_data(part)} for part in reply.parts())

    async def send(self, sender: str, replies: list[Json], metadata: Json) -> None:
        for reply in replies:
            room = _room(sender)
            await self._server.emit(self._bot_event, reply["data"], room, namespace=self._namespace)

    async def disconnect(self) -> None:
        """Closes the transports and not the sessions, so that browsers connect again."""
        closing = map(self._server.eio.disconnect, list(self._server.eio.sockets))
        with suppress(TimeoutError):  # a client that has stopped polling
            await asyncio.wait_for(asyncio.gather(*closing), _DISCONNECT_SECONDS)
        for poll in self._polls:
            poll.reschedule(0)
        await self._server.shutdown()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=_DISCONNECT_SECONDS)


def _room(sender: str) -> str:
    return f"conversation:{sender}"


def _session_in(data: object) -> str | None:
    session = data.get("session_id") if isinstance(data, dict) else None
    if session is None:
        return None
    if not isinstance(session, str | int):
        raise AssistantError("'session_id' must be text.")
    check_sender(str(session))
    return str(session)


def _read_metadata(given: object) -> Json:
    try:
        written = given if isinstance(given, str) else json.dumps(given)
        metadata = msgspec.json.decode(written, type=dict[str, Any])
    except (TypeError, ValueError, msgspec.DecodeError, RecursionError):
        raise AssistantError("The metadata must be a JSON object.") from None
    if is_too_deep(written.encode()):
        raise AssistantError(f"The metadata must be at most {MAX_NESTING} levels deep.")
    return metadata


def _event_data(reply: Reply) -> Any:
    if custom := reply.custom:
        return custom.get("data", custom) if isinstance(custom, dict) else custom
    if reply.image:
        return {"attachment": {"type": "image", "payload": {"src": reply.image}}}
    if reply.attachment:
        return {"attachment": reply.attachment}
    event: Json = {"text": reply.text or ""}
    if buttons := reply.flat_buttons():
        event["quick_replies"] = [
            {"content_type": "text", "title": button.title, "payload": button.payload}
            for button in buttons
        ]
    return event


def _jwt_verifier(options: Options) -> JwtVerifier | None:
    key, method = options.text("jwt_key"), options.text("jwt_method", "HS256")
    try:
        return JwtVerifier(key, method) if key else None
    except AssistantError:
        options.error(
            f"{options.name}: 'jwt_key' and 'jwt_method' do not go together. "
            "Use a secret with HS256, or a public key in PEM with RS256 or ES256."
        )
        return None


def _shared_rooms(options: Options) -> object:
    """The message queue through which a process reaches the sockets that another holds."""
    url = options.text("message_queue")
    if not url:
        return None
    if not url.startswith(("redis://", "rediss://")):
        options.refuse("message_queue", "a Redis URL, such as redis://localhost:6379/0")
    elif find_spec("redis") is None:
        options.error(
            f"{options.name}: 'message_queue' needs Redis's client. Run: pip install redis"
        )
    else:
        return socketio.AsyncRedisManager(url, channel="assistant-socketio")
    return None
