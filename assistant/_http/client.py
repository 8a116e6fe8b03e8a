"""Posts JSON to the services that endpoints.yml names."""

import base64
import math
import os
import ssl
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import msgspec

from assistant._errors import AssistantError
from assistant._project.model.config import HttpEndpoint

if TYPE_CHECKING:
    import aiohttp


def timeout_seconds() -> float:
    given = os.environ.get("ASSISTANT_ACTION_TIMEOUT") or "300"
    if not given.replace(".", "", 1).isdecimal() or not 0 < float(given) < math.inf:
        raise AssistantError(f"ASSISTANT_ACTION_TIMEOUT is '{given}'. Give seconds, above 0.")
    return float(given)


class HttpClient:
    def __init__(self, endpoint: HttpEndpoint, title: str) -> None:
        self._endpoint = endpoint
        self._timeout = timeout_seconds()
        self._session: aiohttp.ClientSession | None = None
        self._headers = {"Content-Type": "application/json", **endpoint.headers}
        if endpoint.basic_auth:
            credentials = base64.b64encode(":".join(endpoint.basic_auth).encode()).decode()
            self._headers["Authorization"] = f"Basic {credentials}"
        # Without the parts of the URL that may hold a secret.
        url = urlsplit(endpoint.url)
        self.title = f"{title} at {url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
        try:
            self._trust = endpoint.cafile and ssl.create_default_context(cafile=endpoint.cafile)
        except OSError as error:
            raise AssistantError(
                f"{endpoint.place}: cannot use cafile '{endpoint.cafile}': {error.strerror}."
            ) from None

    async def post(self, body: dict[str, Any]) -> tuple[int, Any]:
        """The status and the JSON of the answer; None where that is no JSON. Never retries."""
        import aiohttp

        if self._session is None:
            self._session = aiohttp.ClientSession(
                # Without a limit, so that slow calls never make other conversations wait.
                connector=aiohttp.TCPConnector(limit=0, ssl=self._trust or True),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(total=self._timeout, sock_connect=10),
            )
        try:
            async with self._session.post(
                self._endpoint.url,
                params=self._endpoint.params,
                headers=self._headers,
                data=msgspec.json.encode(body),
            ) as response:
                status, content = response.status, await response.read()
        except TimeoutError:
            raise AssistantError(f"{self.title} did not answer in time.") from None
        except aiohttp.ClientError as error:
            raise AssistantError(
                f"cannot reach {self.title} ({type(error).__name__}). "
                f"Start it, or correct {self._endpoint.place}."
            ) from None
        try:
            return status, msgspec.json.decode(content)
        except (ValueError, msgspec.DecodeError):
            return status, None

    async def close(self) -> None:
        if self._session:
            await self._session.close()
