"""The callback channel: messages come as over REST, and replies are posted to a URL."""

import asyncio
import base64
import ssl

from sanic import HTTPResponse, Request, text

from assistant._channels.hub import Hub
from assistant._channels.platform_client import Poster
from assistant._channels.rest import read_message
from assistant._channels.settings import Settings
from assistant._runtime.engine import Delivery


def add(hub: Hub, settings: Settings) -> None:
    url = settings.url("url", needed="the address that takes the replies")
    poster = _poster(settings)
    settings.check_keys()

    async def webhook(request: Request) -> HTTPResponse:
        await asyncio.shield(hub.begin(hub.relay(read_message(request, "callback"))))
        return text("success")

    async def send(delivery: Delivery) -> None:
        for reply in delivery.replies:
            await poster.post(url, reply)

    hub.serve("callback", webhook)
    hub.outlets["callback"] = send
    hub.closers.append(poster.close)


def _poster(settings: Settings) -> Poster:
    params, headers = settings.pairs("params"), settings.pairs("headers")
    token_name = settings.text("token_name", "token")
    if token := settings.text("token"):
        params[token_name] = token
    if login := settings.pairs("basic_auth"):
        pair = f"{login.get('username', '')}:{login.get('password', '')}"
        headers["Authorization"] = f"Basic {base64.b64encode(pair.encode()).decode()}"
    trust: ssl.SSLContext | bool = True
    if cafile := settings.text("cafile"):
        try:
            trust = ssl.create_default_context(cafile=cafile)
        except OSError as error:
            settings.error(f"cannot use 'cafile': {error.strerror}. Name a PEM file.")
    return Poster("callback", headers, says_ok=False, params=params, ssl=trust)
