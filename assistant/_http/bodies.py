"""JSON requests in, JSON answers and errors out."""

import logging
from http import HTTPStatus
from itertools import accumulate
from typing import Any, TypeVar

import msgspec
from sanic import HTTPResponse, Request, raw
from sanic.exceptions import PayloadTooLarge, SanicException

from assistant._errors import AssistantError, BusyError, UnavailableError
from assistant._text import without_surrogates
from assistant._version import __version__

logger = logging.getLogger(__name__)

Body = TypeVar("Body")

MAX_BODY_BYTES = 2**20
MAX_NESTING = 64

_RETRY_AFTER_SECONDS = "1"
_REASONS = {401: "NotAuthenticated", 403: "NotAuthorized", 413: "PayloadTooLarge"}
_DEPTH_CHANGES = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))


def read_body(request: Request, shape: type[Body], example: str) -> Body:
    if _too_deep(request.body):
        raise AssistantError(f"Bad request body: it is nested more than {MAX_NESTING} levels deep.")
    try:
        return msgspec.json.decode(request.body, type=shape)
    except (ValueError, msgspec.DecodeError) as error:
        raise AssistantError(f"Bad request body: {error}. Send JSON like {example}.") from None


def _too_deep(body: bytes) -> bool:
    if body.count(b"[") + body.count(b"{") <= MAX_NESTING:
        return False
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    outside_strings = b"".join(unescaped.split(b'"')[::2])
    changes = memoryview(outside_strings.translate(_DEPTH_CHANGES, _NOT_BRACKETS)).cast("b")
    return MAX_NESTING + 1 in accumulate(changes)


def answer(body: Any, status: int = 200) -> HTTPResponse:
    return raw(msgspec.json.encode(body), status, content_type="application/json")


def failure(status: HTTPStatus, message: str) -> HTTPResponse:
    body: dict[str, Any] = {
        "version": __version__,
        "status": "failure",
        "message": without_surrogates(message),
        "reason": _REASONS.get(status) or status.phrase.replace(" ", ""),
        "details": {},
        "help": None,
        "code": status.value,
    }
    response = answer(body, status.value)
    if status in (HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.TOO_MANY_REQUESTS):
        response.headers["Retry-After"] = _RETRY_AFTER_SECONDS
    return response


def failure_from(request: Request, error: Exception) -> HTTPResponse:
    match error:
        case AssistantError():
            return _refusal(error)
        case PayloadTooLarge() if "body" in str(error):
            return failure(HTTPStatus(413), f"The body has more than {MAX_BODY_BYTES:,} bytes.")
        case SanicException():
            response = failure(HTTPStatus(error.status_code), str(error))
            response.headers.update(error.headers)
            return response
    # The route's pattern, since the path may hold a user's id.
    logger.error("%s %s failed.", request.method, request.uri_template, exc_info=error)
    return failure(HTTPStatus.INTERNAL_SERVER_ERROR, "The server's log has the cause.")


def _refusal(error: AssistantError) -> HTTPResponse:
    if isinstance(error, UnavailableError):
        return failure(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
    busy = isinstance(error, BusyError)
    return failure(HTTPStatus.TOO_MANY_REQUESTS if busy else HTTPStatus.BAD_REQUEST, str(error))
