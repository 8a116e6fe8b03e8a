"""Reads JSON request bodies, and writes responses and errors."""

import logging
from http import HTTPStatus
from typing import Any, TypeVar, cast

import msgspec
from sanic import HTTPResponse, Request, raw
from sanic.exceptions import PayloadTooLarge, SanicException

from assistant import channels
from assistant._errors import AssistantError, BusyError, UnavailableError
from assistant._json import MAX_NESTING, decode_json, encode_json, is_too_deep
from assistant._text import without_surrogates
from assistant._version import __version__

logger = logging.getLogger(__name__)

Body = TypeVar("Body")

MAX_BODY_BYTES = 2**20

_RETRY_AFTER_SECONDS = "1"
_REASONS = {401: "NotAuthenticated", 403: "NotAuthorized", 413: "PayloadTooLarge"}


def read_body(request: Request | channels.Request, shape: type[Body], example: str) -> Body:
    if is_too_deep(request.body):
        raise AssistantError(f"Bad request body: it is nested more than {MAX_NESTING} levels deep.")
    try:
        return cast(Body, decode_json(request.body, shape))
    except (ValueError, msgspec.DecodeError) as error:
        raise AssistantError(f"Bad request body: {error}. Send JSON like {example}.") from None


def json_response(body: Any) -> HTTPResponse:
    return raw(encode_json(body), content_type="application/json")


def to_sanic(response: channels.Response) -> HTTPResponse:
    body, kind = response.body, "application/octet-stream"
    if isinstance(body, str):
        body, kind = without_surrogates(body).encode(), "text/plain; charset=utf-8"
    elif not isinstance(body, bytes):
        body, kind = encode_json(body), "application/json"
    headers = {key.lower(): value for key, value in response.headers.items()}
    kind = headers.pop("content-type", kind)
    return raw(body, response.status, headers, kind)


def failure(status: HTTPStatus, message: str) -> channels.Response:
    """An error in the shape of Rasa's."""
    body: dict[str, Any] = {
        "version": __version__,
        "status": "failure",
        "message": without_surrogates(message),
        "reason": _REASONS.get(status) or status.phrase.replace(" ", ""),
        "details": {},
        "help": None,
        "code": status.value,
    }
    is_passing = status in (HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.TOO_MANY_REQUESTS)
    headers = {"Retry-After": _RETRY_AFTER_SECONDS} if is_passing else {}
    return channels.Response(body, status=status.value, headers=headers)


def failure_from(request: Request, error: Exception) -> HTTPResponse:
    """The response to an exception that a route raised."""
    status, message, headers = HTTPStatus.BAD_REQUEST, str(error), {}
    match error:
        case UnavailableError():
            status = HTTPStatus.SERVICE_UNAVAILABLE
        case BusyError():
            status = HTTPStatus.TOO_MANY_REQUESTS
        case AssistantError():
            pass
        case PayloadTooLarge() if "body" in message:
            status, message = HTTPStatus(413), f"The body has more than {MAX_BODY_BYTES:,} bytes."
        case SanicException():
            status, headers = HTTPStatus(error.status_code), error.headers
        case _:
            # The route's pattern, since the path may hold a user's id.
            logger.error("%s %s failed.", request.method, request.uri_template, exc_info=error)
            status, message = HTTPStatus.INTERNAL_SERVER_ERROR, "The server's log has the cause."
    response = to_sanic(failure(status, message))
    response.headers.update(headers)
    return response
