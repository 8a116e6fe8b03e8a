"""Asks a Duckling server for numbers, dates, amounts and the like."""

import json
import logging
import os
import threading
import time
import urllib.parse
import urllib.request
from concurrent.futures import Future
from typing import Any

import msgspec

from assistant._nlu import settings
from assistant._nlu.entities import Entity, add_entities
from assistant._nlu.files import Files
from assistant._nlu.message import Message, ParseData

logger = logging.getLogger(__name__)

_MAX_REPLY_BYTES = 4_000_000
_REST_SECONDS = 10.0  # after a time-out, so that a hung server does not slow every message


class _Match(msgspec.Struct):
    dim: str
    body: str
    start: int
    end: int
    value: dict[str, Any]


class DucklingStep:
    def __init__(self, options: settings.Duckling, files: Files) -> None:
        self._options = options
        self._lock = threading.Lock()
        self._warned = False  # since the last answer
        self._resting_until = 0.0

    def process(self, message: Message, data: ParseData) -> None:
        url = (os.environ.get(settings.DUCKLING_URL_VARIABLE) or self._options.url or "off").strip()
        if url.lower() == "off" or time.monotonic() < self._resting_until:
            return
        try:
            matches = self._ask_in_time(url, message.text)
        except Exception as error:  # whatever the server does, the message is still understood
            self._report(url, error)
            return
        self._warned = False
        wanted = self._options.dimensions
        found = [self._entity(match) for match in matches if not wanted or match.dim in wanted]
        add_entities(data, found, prevail=True)

    def _ask_in_time(self, url: str, text: str) -> list[_Match]:
        """A socket's time-out bounds neither a name look-up nor a reply that trickles in."""
        answer: Future[list[_Match]] = Future()

        def ask() -> None:
            try:
                answer.set_result(self._ask(url, text))
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=ask, daemon=True).start()
        return answer.result(self._options.timeout)

    def _ask(self, url: str, text: str) -> list[_Match]:
        if not url.lower().startswith(("http://", "https://")):
            raise ValueError("the address must start with http:// or https://")
        options = self._options
        fields = {
            "text": text,
            "lang": options.language,
            "locale": options.locale,
            "tz": options.timezone,
            "dims": options.dimensions and json.dumps(options.dimensions),
            "reftime": int(time.time() * 1000),
        }
        form = urllib.parse.urlencode({key: value for key, value in fields.items() if value})
        address = f"{url.rstrip('/')}/parse"
        with urllib.request.urlopen(address, form.encode(), options.timeout) as reply:
            return msgspec.json.decode(reply.read(_MAX_REPLY_BYTES), type=list[_Match])

    def _report(self, url: str, error: Exception) -> None:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            self._resting_until = time.monotonic() + _REST_SECONDS
            cause = f"no answer in {self._options.timeout:g} s"
        with self._lock:
            warned, self._warned = self._warned, True
        if not warned:
            logger.warning(
                "The Duckling server at %s failed (%s), so its entities are missing until it "
                "answers. Start it, or set %s to another address or to 'off'.",
                url,
                cause,
                settings.DUCKLING_URL_VARIABLE,
            )

    def _entity(self, match: _Match) -> Entity:
        value = match.value.get("value")
        if match.value.get("type") == "interval":
            ends = {side: match.value.get(side) for side in ("to", "from")}
            value = {side: e.get("value") if isinstance(e, dict) else e for side, e in ends.items()}
        return {
            "entity": match.dim,
            "start": match.start,
            "end": match.end,
            "text": match.body,
            "value": value,
            "confidence": 1.0,
            "additional_info": match.value,
            "extractor": self._options.name,
        }
