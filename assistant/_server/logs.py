"""Formats a server's log: timestamped, one record to a line, without users' words or secrets."""

import logging
import re
import time
import traceback
from collections.abc import Iterator

from assistant._text import without_secrets

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_WITHHELD = "(the message may quote a user; --debug shows it)"
_QUOTING_REQUESTS = ("aiohttp", "engineio", "sanic", "socketio", "websockets")  # libraries


class ServerFormatter(logging.Formatter):
    """Formats a server's log. Unless `debug`, it withholds what may quote a user."""

    def __init__(self, debug: bool) -> None:
        super().__init__()
        self._debug = debug

    def format(self, record: logging.LogRecord) -> str:
        when = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(record.created))
        lines = [f"{when}.{int(record.msecs):03}Z {record.levelname} {self._message(record)}"]
        if record.exc_info and (error := record.exc_info[1]):
            lines += (f"  {line}" for line in self._traceback(error, set()))
        return "\n".join(map(_cleaned, lines))

    def _message(self, record: logging.LogRecord) -> str:
        library, message = record.name.partition(".")[0], record.getMessage()
        if self._debug:
            return message
        if library in _QUOTING_REQUESTS:
            return f"{library} reports a problem in {record.funcName} {_WITHHELD}"
        # asyncio's further lines show a task, with its exception's message.
        return message.partition("\n")[0] if library == "asyncio" else message

    def _traceback(self, error: BaseException, seen: set[int]) -> Iterator[str]:
        seen.add(id(error))
        cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
        for earlier in (cause, *members):
            if earlier is not None and id(earlier) not in seen:
                yield from self._traceback(earlier, seen)
                yield "That led to:"
        yield "Traceback (most recent call last):"
        yield from "".join(traceback.format_tb(error.__traceback__)).splitlines()
        yield f"{type(error).__name__}: {error if self._debug else _WITHHELD}"


def _cleaned(line: str) -> str:
    return without_secrets(_CONTROLS.sub(lambda control: ascii(control[0])[1:-1], line))
