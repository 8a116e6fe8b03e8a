"""The action server, on Rasa's wire protocol."""

import json
import logging
import zlib
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import msgspec
from sanic import HTTPResponse, Request, response
from sanic.exceptions import BadRequest, Forbidden, PayloadTooLarge, SanicException

from assistant._errors import AssistantError
from assistant._http.auth import has_token, origin_is_among, unauthenticated
from assistant._http.serving import create_app, is_loopback, serve
from assistant._json import replace_surrogates
from assistant._plugins.class_paths import place_of_error
from assistant._runtime.actions.errors import PLACE_HEADER
from assistant._runtime.actions.executor import ActionExecutor, ActionNotFoundError
from assistant.sdk._action import ActionExecutionRejection

logger = logging.getLogger(__name__)

MAX_BODY_BYTES = 100_000_000  # a request carries a whole conversation and the domain


class _Event(msgspec.Struct):
    event: str


class _Tracker(msgspec.Struct):
    slots: dict[str, Any] | None = None
    latest_message: dict[str, Any] | None = None
    events: list[_Event] | None = None
    active_loop: dict[str, Any] | None = None
    active_form: dict[str, Any] | None = None


class _ActionCall(msgspec.Struct):
    """The parts of a request that must have the right shape. Others pass through."""

    next_action: str
    tracker: _Tracker
    domain: dict[str, Any] | None = None


def serve_actions(
    executor: ActionExecutor,
    *,
    cors: Sequence[str] = (),
    token: str | None = None,
    reloads: bool = False,
    **listening: Any,
) -> None:
    """Serves the executor's actions until SIGINT or SIGTERM. `listening` goes to `serve`.

    With `reloads`, code that has been edited is loaded again before the next request.
    """
    app = create_app("actions", cors, _error_as_json)
    app.config.REQUEST_MAX_SIZE = MAX_BODY_BYTES

    def current() -> ActionExecutor:
        nonlocal executor
        try:
            executor = executor.reloaded() if reloads else executor
        except AssistantError as error:
            logger.error("%s The earlier code goes on running.", error)
        return executor

    def admit(request: Request) -> None:
        if token and not has_token(request, token):
            raise unauthenticated("Give the token, as 'token' under 'action_endpoint'.")
        # Any page in a browser can post to loopback.
        if not token and "origin" in request.headers and not origin_is_among(request, cors):
            raise Forbidden("A web page may call only if --cors names its origin.")

    @app.get("/health")
    async def health(_: Request) -> HTTPResponse:
        return response.json({"status": "ok"})

    @app.get("/actions")
    async def actions(request: Request) -> HTTPResponse:
        admit(request)
        return response.json([{"name": name} for name in sorted(current().names)])

    @app.post("/webhook")
    async def webhook(request: Request) -> HTTPResponse:
        admit(request)
        return await _answer(current(), _read_call(request))

    logger.info("Actions: %s", ", ".join(sorted(executor.names)) or "none were found")
    if not token and not is_loopback(listening["host"]):
        logger.warning("Whoever reaches this server can run its actions. Give --auth-token.")
    serve(app, **listening)


def _error_as_json(request: Request, error: Exception) -> HTTPResponse:
    if isinstance(error, SanicException):
        body = {"error": str(error)}
        return response.json(body, status=error.status_code, headers=dict(error.headers))
    logger.error("%s %r failed.", request.method, request.path, exc_info=error)
    return response.json({"error": "Internal error; the server's log has the cause."}, status=500)


async def _answer(executor: ActionExecutor, call: dict[str, Any]) -> HTTPResponse:
    name = call["next_action"]
    try:
        return response.json(await executor.run(call))
    except ActionExecutionRejection as error:
        return response.json({"error": error.message, "action_name": error.action_name}, status=400)
    except ActionNotFoundError as error:
        logger.error("%s", error)
        return response.json({"error": str(error), "action_name": name}, status=404)
    except Exception as error:
        logger.exception("The action '%s' failed.", name)
        place = quote(place_of_error(error, executor.folder) or "", safe="/:", errors="replace")
        body = {"error": f"{type(error).__name__}: {error}", "request_body": call}
        return response.json(body, status=500, headers={PLACE_HEADER: place})


def _read_call(request: Request) -> dict[str, Any]:
    try:
        call: dict[str, Any] = json.loads(replace_surrogates(_decompressed(request)))
    except ValueError as error:
        raise BadRequest(f"The body is not JSON: {error}.") from error
    except RecursionError as error:
        raise BadRequest("The body is nested too deeply.") from error
    try:
        msgspec.convert(call, _ActionCall)
    except msgspec.ValidationError as error:
        raise BadRequest(f"The body is not an action call: {error}.") from error
    return call


def _decompressed(request: Request) -> bytes:
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding == "identity":
        return request.body
    if encoding != "deflate":
        message = f"Content-Encoding '{encoding}' is not supported. Use deflate, or none."
        raise SanicException(message, status_code=415)
    try:
        body = zlib.decompressobj().decompress(request.body, MAX_BODY_BYTES + 1)
    except zlib.error as error:
        raise BadRequest(f"The body is not deflated data: {error}.") from error
    if len(body) > MAX_BODY_BYTES:
        raise PayloadTooLarge(f"The body inflates to more than {MAX_BODY_BYTES:,} bytes.")
    return body
