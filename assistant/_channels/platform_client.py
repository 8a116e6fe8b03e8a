"""Calls a messaging platform's API, and retries only when no duplicate can result."""

import asyncio
import logging
import re
from dataclasses import replace

from assistant._conversation.serialisation import Json
from assistant._http.client import HttpClient, NoResponseError
from assistant._project.model.config import HttpEndpoint

logger = logging.getLogger(__name__)

_ATTEMPTS = 5
_LONGEST_PAUSE = 120
# After these, the message has not been taken. After others it may have, and would appear twice.
_TRY_AGAIN = (429, 502, 503)


class PlatformClient:
    """Posts to a platform's API, with retries. It logs no URL, which may hold a token."""

    def __init__(
        self, channel: str, endpoint: HttpEndpoint, *, says_ok: bool = True, proxy: str = ""
    ) -> None:
        """With `says_ok`, a call has succeeded only if it is answered with `{"ok": true}`."""
        self._channel = channel
        self._says_ok = says_ok
        headers = {"Content-Type": "application/json; charset=utf-8", **endpoint.headers}
        self._http = HttpClient(
            replace(endpoint, headers=headers),
            channel,
            timeout=90,
            read_timeout=30,
            connections=100,
            allow_redirects=False,
            proxy=proxy or None,
        )

    async def call(self, path: str, body: Json) -> Json | None:
        """Returns the JSON object of the response. A failure is logged, and gives None."""
        for attempt in range(_ATTEMPTS):
            pause: float | None = 0.5 * 2**attempt
            try:
                status, content, headers = await self._http.post(body, path)
            except NoResponseError as error:
                cause = f"no {'answer' if error.was_sent else 'connection'} ({error.cause})"
                pause = None if error.was_sent else pause
            except ValueError as error:  # such as a header that cannot be sent
                cause, pause = f"no request was made ({type(error).__name__})", None
            else:
                result = content if isinstance(content, dict) else {}
                if status < 300 and (result.get("ok") or not self._says_ok):
                    return result
                cause = f"status {status} {self._reason(result)}".strip()
                asked = _retry_after(result, headers.get("Retry-After"))
                pause = (asked or pause) if status in _TRY_AGAIN else None
            if pause is None or pause > _LONGEST_PAUSE or attempt == _ATTEMPTS - 1:
                break
            await asyncio.sleep(pause)
        logger.error("Channel '%s' gave up on a call: %s.", self._channel, cause)
        return None

    def _reason(self, result: Json) -> str:
        """The platform's description of an error, up to where it might quote the message."""
        told = self._says_ok and result.get("error", result.get("description"))
        return re.split(r"[^A-Za-z_ :'-]", str(told or ""))[0][:100]

    async def close(self) -> None:
        await self._http.close()


def _retry_after(result: Json, header: str | None) -> int:
    hints = result.get("parameters")  # Telegram's
    seconds = str((hints.get("retry_after") if isinstance(hints, dict) else None) or header)
    return int(seconds) if seconds.isdecimal() else 0
