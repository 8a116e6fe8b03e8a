"""An agent for any bot that has Rasa's REST webhook."""

import asyncio
import uuid
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from assistant._conversation.replies import Reply
from assistant._errors import AssistantError
from assistant._http.client import HttpClient
from assistant._project.model.config import HttpEndpoint, is_http_url
from assistant._project.problems import Place
from assistant.sources._agent import CONTEXT, Agent, Message, text_of
from assistant.sources._worlds import DEFAULT_CONTEXTS


class RestBot(Agent):
    def __init__(self, model_file: str) -> None:
        """`model_file` is the webhook's URL, or just the server's."""
        if not is_http_url(model_file):
            raise AssistantError(f"'{model_file}' is no web address. Begin it with http://.")
        address = urlsplit(model_file)
        if address.path in ("", "/"):
            address = address._replace(path="/webhooks/rest/webhook")
        self._client = HttpClient(HttpEndpoint(address.geturl(), place=Place("its URL")), "the bot")
        self._loop = asyncio.Runner()

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self._sender = f"self-chat-{uuid.uuid4().hex}"  # the server remembers earlier runs

    def act(self) -> Message:
        body = {"sender": self._sender, "message": input_text(self.observation)}
        status, replies, _ = self._loop.run(self._client.post(body))
        if status != 200 or not isinstance(replies, list):
            raise AssistantError(f"{self._client.title} gave no list of replies (HTTP {status}).")
        return merge_replies([reply for reply in replies if isinstance(reply, dict)])

    def close(self) -> None:
        self._loop.run(self._client.close())
        self._loop.close()


def input_text(observation: Message) -> str:
    """The text to send. A bot only answers, so one that must open a chat is greeted."""
    return DEFAULT_CONTEXTS[0] if observation.get("id") == CONTEXT else text_of(observation)


def merge_replies(replies: Sequence[dict[str, Any]]) -> Message:
    """Merges a turn's replies into one message."""
    lines = [
        str(reply[key]) if key == "text" else f"[{key}] {reply[key]}"
        for reply in replies
        for key in ("text", "image", "attachment", "custom")
        if reply.get(key)
    ]
    given = Reply(buttons=[reply.get("buttons") or () for reply in replies]).flat_buttons()
    buttons = [{"title": button.title, "payload": button.payload} for button in given]
    return {"text": "\n".join(lines)} | ({"buttons": buttons} if buttons else {})
