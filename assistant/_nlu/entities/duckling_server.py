"""Asks a Duckling server, without letting one that fails hold up the conversation."""

import json
import logging
import math
import threading
import time
import urllib.parse
import urllib.request
from concurrent.futures import Future

import msgspec

from assistant._nlu import settings
from assistant._nlu.quantities.match import Match

logger = logging.getLogger(__name__)

_MAX_REPLY_BYTES = 4_000_000
_RETRY_SECONDS = 10.0


class DucklingServer:
    """After a failure, no message waits for the server until it has answered a probe."""

    def __init__(self, url: str, options: settings.Duckling) -> None:
        self._url = url
        self._options = options
        self._lock = threading.Lock()
        self._failed_at: float | None = None

    def parse(self, text: str) -> list[Match] | None:
        """None if the server does not answer."""
        with self._lock:
            if self._failed_at is not None:
                if time.monotonic() - self._failed_at >= _RETRY_SECONDS:
                    self._failed_at = math.inf  # one probe at a time
                    threading.Thread(target=self._probe, daemon=True).start()
                return None
        try:
            return self._ask_in_time(text)
        except Exception as error:  # whatever the server does, the message is still understood
            self._report(error)
            return None

    def _probe(self) -> None:
        try:
            self._ask_in_time("1")
        except Exception:
            self._failed_at = time.monotonic()
        else:
            self._failed_at = None
            logger.info("The Duckling server at %s answers again.", self._url)

    def _ask_in_time(self, text: str) -> list[Match]:
        """A socket's time-out bounds neither a name look-up nor a reply that trickles in."""
        answer: Future[list[Match]] = Future()

        def ask() -> None:
            try:
                answer.set_result(self._ask(text))
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=ask, daemon=True).start()
        return answer.result(self._options.timeout)

    def _ask(self, text: str) -> list[Match]:
        if not self._url.lower().startswith(("http://", "https://")):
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
        address = f"{self._url.rstrip('/')}/parse"
        with urllib.request.urlopen(address, form.encode(), options.timeout) as reply:
            return msgspec.json.decode(reply.read(_MAX_REPLY_BYTES), type=list[Match])

    def _report(self, error: Exception) -> None:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            cause = f"no answer in {self._options.timeout:g} s"
        with self._lock:
            if self._failed_at is not None:
                return
            self._failed_at = time.monotonic()
        logger.warning(
            "The Duckling server at %s failed (%s), so the built-in parser stands in until it "
            "answers. To do without the server, remove the 'url' or set %s=off.",
            self._url,
            cause,
            settings.DUCKLING_URL_VARIABLE,
        )
