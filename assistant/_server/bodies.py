"""JSON requests in, JSON answers and errors out."""

from collections.abc import Callable, Coroutine
from functools import wraps
from http import HTTPStatus
from typing import Any, ParamSpec, TypeVar

import msgspec
from sanic import HTTPResponse, Request, raw

from assistant._errors import AssistantError
from assistant._version import __version__

Body = TypeVar("Body")
Arguments = ParamSpec("Arguments")


def read_body(request: Request, shape: type[Body], example: str) -> Body:
    try:
        return msgspec.json.decode(request.body, type=shape)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise AssistantError(f"Bad request body: {error}. Send JSON like {example}.") from None


def answer(body: Any, status: int = 200) -> HTTPResponse:
    return raw(msgspec.json.encode(body), status, content_type="application/json")


def failure(status: HTTPStatus, message: str) -> HTTPResponse:
    body: dict[str, Any] = {
        "version": __version__,
        "status": "failure",
        "message": message,
        "reason": status.phrase.replace(" ", ""),
        "details": {},
        "help": None,
        "code": status.value,
    }
    return answer(body, status)


def refusing_bad_input(
    handler: Callable[Arguments, Coroutine[Any, Any, HTTPResponse]],
) -> Callable[Arguments, Coroutine[Any, Any, HTTPResponse]]:
    @wraps(handler)
    async def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> HTTPResponse:
        try:
            return await handler(*args, **kwargs)
        except AssistantError as error:
            return failure(HTTPStatus.BAD_REQUEST, str(error))

    return guarded
