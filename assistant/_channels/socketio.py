"""The Socket.IO channel, which web chat widgets use."""

import asyncio
import hashlib
import json
import logging
import uuid
from collections.abc import Callable, Coroutine, Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import Any

import sanic
import socketio
from sanic.exceptions import Forbidden, NotFound, Unauthorized

from assistant._channels.base import BuiltInChannel
from assistant._channels.hub import Hub, check_owner
from assistant._conversation.replies import Reply
from assistant._conversation.routing import Routing
from assistant._conversation.serialisation import Json
from assistant._errors import AssistantError, UnavailableError
from assistant._http.auth import JwtVerifier, origin_is_among
from assistant._plugins.options import Options
from assistant._runtime.conversations import check_sender
from assistant._text import without_surrogates
from assistant.channels import Request, Respond, Response

_DISCONNECT_SECONDS = 2
_PEER_SECONDS = 5
_RELAY_SECONDS = 0.25
_CHANGING_CLAIMS = ("exp", "iat", "nbf", "jti")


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
        self.verifies_sender = self._jwt is not None
        self._has_queue = (queue := _shared_rooms(options)) is not None
        self._server = socketio.AsyncServer(
            async_mode="sanic",
            client_manager=queue,
            # Or else they would write to standard error themselves, with what clients sent.
            logger=logging.getLogger("socketio"),
            engineio_logger=logging.getLogger("engineio"),
            cors_allowed_origins=[],  # `_handle` checks the origin, and the app adds the headers
            max_http_buffer_size=hub.app.config.REQUEST_MAX_SIZE,
        )
        # The library's own shutdown ends neither its tasks nor the polls of clients that have left.
        self._tasks: set[asyncio.Task[Any]] = set()
        self._polls: set[asyncio.Timeout] = set()
        self._server.eio.start_background_task = self._start_task
        if hub.peers.ports:
            # A session's id names its worker, to which any other passes its requests on.
            new_id = self._server.eio.generate_id
            self._server.eio.generate_id = lambda: f"{hub.peers.number}-{new_id()}"
            hub.peers.procedures |= {"emit": self._emit, "finish": hub.finish}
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
        is_poll = request.method == "GET" and "upgrade" not in request.headers
        session, peers = request.args.get("sid", ""), self.hub.peers
        holder = next((number for number in peers.ports if session.startswith(f"{number}-")), None)
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as limit:
                if is_poll:
                    self._polls.add(limit)
                try:
                    if holder is not None:
                        return await peers.forward(holder, request)
                    response: sanic.HTTPResponse = await self._server.handle_request(request)
                    return response
                finally:
                    self._polls.discard(limit)
        raise UnavailableError("The server is stopping. Try again.")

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

    async def _connect(self, socket: str, _environ: object, auth: object = None) -> bool:
        try:
            if self._jwt:
                token = auth.get("token") if isinstance(auth, dict) else None
                claims = self._jwt.claims(str(token).removeprefix("Bearer "))
                await self._server.save_session(socket, {"user": _user_in(claims)}, self._namespace)
        except Unauthorized:
            return False
        return True

    async def _user_of(self, socket: str) -> str | None:
        try:
            session = await self._server.get_session(socket, self._namespace) if self._jwt else None
            return session and str(session["user"])
        except KeyError:
            raise AssistantError("The socket has closed.") from None

    async def _confirm_session(self, socket: str, data: object = None, *_: object) -> Json | None:
        try:
            asked, user = _session_in(data), await self._user_of(socket)
            if asked and user and self._persistent:
                with suppress(UnavailableError):  # it hears nothing of another's all the same
                    if routing := await self.hub.engine.conversations.owner(asked):
                        check_owner(routing, self, user)
        except AssistantError as error:
            return {"error": str(error)}
        session = asked or uuid.uuid4().hex
        if self._persistent:
            await self._join(socket, session, user)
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
            metadata, user = (
                _read_metadata(data.get(self._metadata_key)),
                await self._user_of(socket),
            )
            await self._join(socket, sender, user)
            respond = partial(self.hub.respond, metadata=metadata, deliver=True, user=user)
            await self.hub.start_task(respond(self, data["message"], sender))
        except AssistantError as error:
            return {"error": str(error)}
        return None

    async def _join(self, socket: str, sender: str, user: str | None) -> None:
        """Moves a socket into a conversation's rooms, and out of any other."""
        rooms = set(self._server.rooms(socket, self._namespace))
        wanted = {socket, _room(sender), _room(sender, user and self.name, user)}
        if socket in rooms:  # it is still connected
            for room in rooms - wanted:
                await self._server.leave_room(socket, room, self._namespace)
            for room in wanted - rooms:
                await self._server.enter_room(socket, room, self._namespace)

    def recipient(self, sender: str, routing: Routing) -> str:
        return _room(sender, routing.owner, routing.user)

    def format(self, reply: Reply, sender: str) -> Iterator[Json]:
        return ({"data": _event_data(part)} for part in reply.parts())

    async def send(self, sender: str, replies: list[Json], metadata: Json) -> None:
        await self._emit([sender, replies])
        if not self._has_queue:
            await self.hub.peers.call("emit", [sender, replies], _PEER_SECONDS)

    async def _emit(self, delivery: list[Any]) -> None:
        room, replies = delivery
        for reply in replies:
            await self._server.emit(self._bot_event, reply["data"], room, namespace=self._namespace)

    async def disconnect(self) -> None:
        """Closes the transports and not the sessions, so that browsers connect again."""
        # Another worker's turns may have replies for the clients of this one.
        if await self.hub.peers.call("finish", None, self.hub.app.config.RESPONSE_TIMEOUT):
            await asyncio.sleep(_RELAY_SECONDS)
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


def _room(sender: str, owner: str | None = None, user: str | None = None) -> str:
    """Where replies go. An owned conversation has a room that only its user can join."""
    return f"{owner}/{user}:{sender}" if owner else f"conversation:{sender}"


def _user_in(claims: Json) -> str:
    """A digest of who a token is for: its subject, or user, or else all its lasting claims."""
    user = claims.get("user")
    user = claims.get("sub") or (user.get("username") if isinstance(user, dict) else user)
    lasting = {name: value for name, value in claims.items() if name not in _CHANGING_CLAIMS}
    return hashlib.sha256(json.dumps(user or lasting, sort_keys=True).encode()).hexdigest()[:32]


def _session_in(data: object) -> str | None:
    session = data.get("session_id") if isinstance(data, dict) else None
    if session is None:
        return None
    if not isinstance(session, str | int):
        raise AssistantError("'session_id' must be text.")
    check_sender(session := without_surrogates(str(session)))
    return session


def _read_metadata(given: Any) -> Any:
    """Some widgets send it as text. The hub checks what comes of it."""
    try:
        return json.loads(given) if isinstance(given, str) else given
    except (ValueError, RecursionError):
        return given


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
