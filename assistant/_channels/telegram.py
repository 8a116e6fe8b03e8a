"""The Telegram channel: updates by webhook in, the Bot API out."""

import asyncio
import hashlib
import hmac
import logging
import re
import time
from dataclasses import replace
from http import HTTPStatus

import msgspec
from sanic import HTTPResponse, Request, text

from assistant._channels.acknowledgement import accept
from assistant._channels.hub import Hub, Message
from assistant._channels.limits import restore
from assistant._channels.platform_client import Poster
from assistant._channels.settings import Settings
from assistant._channels.telegram_messages import calls
from assistant._conversation.json_forms import Json
from assistant._http.bodies import failure, read_body
from assistant._runtime.engine import Delivery

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_REGISTRATIONS = 10  # anyone may ask for one


class _Party(msgspec.Struct):
    id: int
    is_bot: bool = False


class _Location(msgspec.Struct):
    longitude: float
    latitude: float


class _Post(msgspec.Struct, rename={"author": "from"}):
    chat: _Party
    author: _Party | None = None
    sender_chat: _Party | None = None  # of an anonymous admin, whose `author` is a bot
    text: str | None = None
    location: _Location | None = None
    message_thread_id: int | None = None
    is_topic_message: bool = False


class _Press(msgspec.Struct):
    id: str
    data: str | None = None
    message: _Post | None = None


class _Update(msgspec.Struct):
    update_id: int
    message: _Post | None = None
    edited_message: _Post | None = None
    callback_query: _Press | None = None


def add(hub: Hub, settings: Settings) -> None:
    telegram = _Telegram(hub, settings)
    settings.check_keys()
    hub.serve("telegram", telegram.webhook)
    hub.outlets["telegram"] = telegram.send
    hub.closers.append(telegram.close)
    if telegram.webhook_url:
        hub.route("/webhooks/telegram/set_webhook", telegram.set_webhook, "GET", "POST")
        hub.app.after_server_start(telegram.start)


class _Telegram:
    def __init__(self, hub: Hub, settings: Settings) -> None:
        self._hub = hub
        token = settings.text("access_token", needed="the token that BotFather gave you")
        if token and not re.fullmatch(r"[0-9]+:[\w-]+", token, re.ASCII):
            settings.error("'access_token' is not a bot's token, which looks like 123456:AbC-dEf.")
        self.webhook_url = settings.url("webhook_url")
        self._username = settings.text("verify").removeprefix("@")
        secret = settings.text("secret_token")
        if not secret and not self.webhook_url:
            settings.error(
                "there is no secret by which to know Telegram's requests. Set 'webhook_url', "
                "and one is registered with it, or else the 'secret_token' that you registered."
            )
        if not re.fullmatch(r"[\w-]{0,256}", secret, re.ASCII):
            settings.error("'secret_token' must be at most 256 of A-Z, a-z, 0-9, _ and -.")
        # Derived, so that every process has the same one.
        self._secret = secret or hmac.new(token.encode(), b"webhook", hashlib.sha256).hexdigest()
        self._api = f"{settings.url('api_url', 'https://api.telegram.org').rstrip('/')}/bot{token}"
        self._poster = Poster("telegram", {})
        self._registration: asyncio.Task[bool] | None = None
        self._registered_at = 0.0

    async def start(self, _: object) -> None:
        self._register_soon()

    async def set_webhook(self, _: Request) -> HTTPResponse:
        if await asyncio.shield(self._register_soon()):
            return text("Webhook setup successful")
        return failure(HTTPStatus.BAD_GATEWAY, "The webhook is not set; the log has the cause.")

    def _register_soon(self) -> asyncio.Task[bool]:
        is_due = time.monotonic() - self._registered_at > _SECONDS_BETWEEN_REGISTRATIONS
        if self._registration is None or (self._registration.done() and is_due):
            self._registration = asyncio.create_task(self._register())
            self._registered_at = time.monotonic()
        return self._registration

    async def _register(self) -> bool:
        me = await self._call("getMe", {})
        username = str(me.get("result", {}).get("username")) if me else ""
        if me and self._username.lower() not in ("", username.lower()):
            advice = "'verify' is not the username of the bot that 'access_token' belongs to"
        elif me and await self._call(
            "setWebhook", {"url": self.webhook_url, "secret_token": self._secret}
        ):
            return True
        else:
            advice = "check 'access_token' and 'webhook_url'"
        logger.error("Telegram's webhook is not set: %s.", advice)
        return False

    async def webhook(self, request: Request) -> HTTPResponse:
        given = request.headers.get("x-telegram-bot-api-secret-token", "")
        if not (given.isascii() and hmac.compare_digest(given, self._secret)):
            return failure(
                HTTPStatus.UNAUTHORIZED, "X-Telegram-Bot-Api-Secret-Token is missing or wrong."
            )
        update = read_body(request, _Update, '{"update_id": 1, "message": {}}')
        await accept(self._hub, "telegram", lambda: self._take(update))
        return text("success")

    async def _take(self, update: _Update) -> None:
        if press := update.callback_query:
            receipt = {"callback_query_id": press.id}  # ends the button's spinner
            if press.message and press.data:
                said = await restore(self._hub.engine, str(press.message.chat.id), press.data)
                if said is None:
                    receipt["text"] = "This button has expired."
                else:
                    await self._relay(said, press.message, update)
            await self._call("answerCallbackQuery", receipt)
        elif post := update.message or update.edited_message:
            if post.author and post.author.is_bot and not post.sender_chat:
                return
            if post.text:
                await self._relay(self._as_meant(post.text), post, update)
            elif update.message and (spot := post.location):  # a live location's moves are edits
                await self._relay(
                    f'{{"lng":{spot.longitude}, "lat":{spot.latitude}}}', post, update
                )

    def _as_meant(self, said: str) -> str:
        """In groups, a bot is addressed as `/command@username`, or with `/bot` before the text."""
        said = re.sub(rf"^(/\w+)@{re.escape(self._username)}\b", r"\1", said, flags=re.IGNORECASE)
        return said.removeprefix("/bot ")

    async def _relay(self, said: str, post: _Post, update: _Update) -> None:
        topic = {"message_thread_id": post.message_thread_id} if post.is_topic_message else {}
        message = Message(said, str(post.chat.id), "telegram", topic, str(update.update_id))
        await self._hub.relay(message)
        if said == "/restart":  # as under Rasa, the chat then begins as a new one does
            await self._hub.relay(replace(message, text="/start", identity=f"{message.identity}+"))

    async def send(self, delivery: Delivery) -> None:
        address = {"chat_id": delivery.sender}
        if topic := delivery.metadata.get("message_thread_id"):
            address["message_thread_id"] = topic
        for reply in delivery.replies:
            for method, arguments in calls(reply):
                await self._call(
                    method, arguments if "chat_id" in arguments else address | arguments
                )

    async def _call(self, method: str, arguments: Json) -> Json | None:
        return await self._poster.post(f"{self._api}/{method}", arguments)

    async def close(self) -> None:
        if self._registration:
            self._registration.cancel()
        await self._poster.close()
