"""Posts JSON to a platform, and waits when it is told to. URLs hold tokens, so none is logged."""

import asyncio
import logging
import re
from typing import Any

import aiohttp
import msgspec

from assistant._conversation.json_forms import Json

logger = logging.getLogger(__name__)

_ATTEMPTS = 5
_LONGEST_PAUSE = 120
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10, sock_read=30, total=90)
# After these, the message has not been taken. After others it may have, and would appear twice.
_TRY_AGAIN = (429, 502, 503)
_NOT_CONNECTED = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)


class Poster:
    def __init__(
        self, channel: str, headers: dict[str, str], *, says_ok: bool = True, **options: Any
    ) -> None:
        """With `says_ok`, success is `{"ok": true}`. `options` are those of an aiohttp request."""
        self._says_ok = says_ok
        self._channel = channel
        self._headers = {"Content-Type": "application/json; charset=utf-8", **headers}
        self._options = options
        self._session: aiohttp.ClientSession | None = None

    async def post(self, url: str, body: Json) -> Json | None:
        """The JSON object that answers, if any. A failure is logged, and gives None."""
        for attempt in range(_ATTEMPTS):
            pause: float | None = 0.5 * 2**attempt
            try:
                status, retry_after, result = await self._post_once(url, body)
            except _NOT_CONNECTED as error:
                cause = f"no connection ({type(error).__name__})"
            except (aiohttp.ClientError, TimeoutError, ValueError) as error:
                cause, pause = f"no answer ({type(error).__name__})", None
            else:
                if status < 300 and (result.get("ok") or not self._says_ok):
                    return result
                cause = f"status {status} {self._reason(result)}".strip()
                pause = (retry_after or pause) if status in _TRY_AGAIN else None
            if pause is None or pause > _LONGEST_PAUSE or attempt == _ATTEMPTS - 1:
                break
            await asyncio.sleep(pause)
        logger.error("Channel '%s' gave up on a call: %s.", self._channel, cause)
        return None

    async def _post_once(self, url: str, body: Json) -> tuple[int, int, Json]:
        self._session = self._session or aiohttp.ClientSession(
            cookie_jar=aiohttp.DummyCookieJar(), timeout=_TIMEOUT
        )
        async with self._session.post(
            url,
            data=msgspec.json.encode(body),
            headers=self._headers,
            allow_redirects=False,
            **self._options,
        ) as response:
            content = await response.read()
        try:
            result = msgspec.json.decode(content, type=dict[str, Any])
        except (ValueError, msgspec.DecodeError):
            result = {}
        hints = result.get("parameters")  # Telegram's
        wait = hints.get("retry_after") if isinstance(hints, dict) else None
        wait = str(wait or response.headers.get("Retry-After"))
        return response.status, int(wait) if wait.isdecimal() else 0, result

    def _reason(self, result: Json) -> str:
        """Slack's or Telegram's own words, up to where they might quote the message."""
        told = self._says_ok and result.get("error", result.get("description"))
        return re.split(r"[^A-Za-z_ :'-]", str(told or ""))[0][:100]

    async def close(self) -> None:
        if self._session:
            await self._session.close()
