"""A client of the widget's private routes, and what tests have the bot do."""

import hashlib
import json
import uuid

from tests.processes import http


def act(**entities):
    return "/act" + json.dumps(entities)


def conversation_of(token):
    return "webchat-" + hashlib.sha256(token.partition(".")[0].encode()).hexdigest()[:32]


def add_events(server, sender, *events):
    status, body, _ = http(f"{server.url}/conversations/{sender}/tracker/events", events)
    assert status == 200, body


def stored_events(server, sender):
    return http(f"{server.url}/conversations/{sender}/tracker?include_events=ALL")[1]["events"]


def texts(update):
    return [part.get("text") for message in update["messages"] for part in message["parts"]]


class Visitor:
    def __init__(self, server):
        self.server, self.cursor = server, None
        self.token = http(f"{server.url}/chat/_start", {})[1]["token"]
        self.sender = conversation_of(self.token)

    def call(self, route, server=None, **body):
        """The status and the body of the answer. The cursor stays where it is."""
        body = {"token": self.token, "cursor": self.cursor} | body
        return http(f"{(server or self.server).url}/chat/_{route}", body)[:2]

    def poll(self, **body):
        return self._update("poll", **body)

    def say(self, text, **body):
        return self._update("send", **{"text": text, "id": uuid.uuid4().hex} | body)

    def _update(self, route, **body):
        status, update = self.call(route, **body)
        assert status == 200, update
        self.cursor = update["cursor"]
        return update
