"""The action server, on Rasa's wire protocol."""

import json
import logging
import zlib
from collections.abc import Sequence
from typing import Any

import msgspec
from sanic import HTTPResponse, Request, response
from sanic.exceptions import BadRequest, PayloadTooLarge, SanicException

from assistant._serving import create_app, serve
from assistant.sdk._action import ActionExecutionRejection
from assistant.sdk._executor import ActionExecutor, ActionNotFoundError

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
    executor: ActionExecutor, *, host: str, port: int, cors: Sequence[str] = ()
) -> None:
    """Serve the executor's actions until SIGINT or SIGTERM."""
    app = create_app("actions", cors)
    app.config.REQUEST_MAX_SIZE = MAX_BODY_BYTES
    names = sorted(executor.names)

    @app.get("/health")
    async def health(_: Request) -> HTTPResponse:
        return response.json({"status": "ok"})

    @app.get("/actions")
    async def actions(_: Request) -> HTTPResponse:
        return response.json([{"name": name} for name in names])

    @app.post("/webhook")
    async def webhook(request: Request) -> HTTPResponse:
        return await _answer(executor, _read_call(request))

    logger.info("Actions: %s", ", ".join(names) or "none were found")
    serve(app, host=host, port=port, title="The action server")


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
        body = {"error": f"{type(error).__name__}: {error}", "request_body": call}
        return response.json(body, status=500)


def _read_call(request: Request) -> dict[str, Any]:
    try:
        call: dict[str, Any] = json.loads(_decompressed(request))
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
