"""Asks a Duckling server, without letting one that fails hold up the conversation."""

import base64
import logging
import math
import re
import threading
import time
import urllib.parse
import urllib.request
from http.client import InvalidURL

import msgspec

from assistant._nlu.quantities.values import DucklingMatch
from assistant._threads import in_daemon_thread

logger = logging.getLogger(__name__)

URL_VARIABLE = "RASA_DUCKLING_HTTP_URL"
_MAX_REPLY_BYTES = 4_000_000
_RETRY_SECONDS = 10.0
# A password may hold any character unescaped. Digits and a slash are a port and a path, though.
_CREDENTIALS = re.compile(r"(?<=://)(?P<user>[^/:]*)(?::(?!\d+/)(?P<password>.*))?@", re.DOTALL)


def shown_url(url: str) -> str:
    """The URL without anything that may be a secret, however malformed it is."""
    return re.sub(r"(?s)^(\w+://)?.*@", r"\1", url).partition("?")[0]


def split_credentials(url: str) -> tuple[str, str | None]:
    """The URL without its user and password, and the `Authorization` header that holds them."""
    found = _CREDENTIALS.match(url, url.find("://") + len("://"))
    if found is None:
        return url, None
    pair = urllib.parse.unquote_to_bytes(f"{found['user']}:{found['password'] or ''}")
    return url[: found.start()] + url[found.end() :], f"Basic {base64.b64encode(pair).decode()}"


class DucklingServer:
    """A client. After a failure, no message waits for the server until it has answered a probe."""

    def __init__(self, url: str, fields: dict[str, str | None], timeout: float) -> None:
        self._url, self._authorization = split_credentials(url)
        self._shown_url = shown_url(url)
        self._fields = fields  # sent with every request
        self._timeout = timeout
        self._lock = threading.Lock()
        self._failed_at: float | None = None

    def parse(self, text: str) -> list[DucklingMatch] | None:
        """Returns the matches in the text, or None if the server does not answer."""
        with self._lock:
            if self._failed_at is not None:
                if time.monotonic() - self._failed_at >= _RETRY_SECONDS:
                    self._failed_at = math.inf  # one probe at a time
                    in_daemon_thread(self._probe)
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
            logger.info("The Duckling server at %s answers again.", self._shown_url)

    def _ask_in_time(self, text: str) -> list[DucklingMatch]:
        """Asks in a thread, as a socket's time-out bounds neither DNS nor a trickling reply."""
        matches: list[DucklingMatch] = in_daemon_thread(self._ask, text).result(self._timeout)
        return matches

    def _ask(self, text: str) -> list[DucklingMatch]:
        if not self._url.lower().startswith(("http://", "https://")):
            raise ValueError("the address must start with http:// or https://")
        fields = {"text": text, **self._fields, "reftime": int(time.time() * 1000)}
        form = urllib.parse.urlencode({key: value for key, value in fields.items() if value})
        request = urllib.request.Request(f"{self._url.rstrip('/')}/parse", form.encode())
        if self._authorization:  # not for a server that this one redirects to
            request.add_unredirected_header("Authorization", self._authorization)
        with urllib.request.urlopen(request, timeout=self._timeout) as reply:
            return msgspec.json.decode(reply.read(_MAX_REPLY_BYTES), type=list[DucklingMatch])

    def _report(self, error: Exception) -> None:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            cause = f"no answer in {self._timeout:g} s"
        elif isinstance(cause, InvalidURL):  # which quotes the address
            cause = "the address is malformed"
        with self._lock:
            if self._failed_at is not None:
                return
            self._failed_at = time.monotonic()
        logger.warning(
            "The Duckling server at %s failed (%s), so the built-in parser stands in until it "
            "answers. To do without the server, remove the 'url' or set %s=off.",
            self._shown_url,
            cause,
            URL_VARIABLE,
        )
