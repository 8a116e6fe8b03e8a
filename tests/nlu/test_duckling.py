import json
import threading
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl

import pytest

NLU = "## intent:book\n- table\n"
TEXT = "table for two from 6 to 8"
SIX, EIGHT = "2030-01-01T18:00:00.000+01:00", "2030-01-01T20:00:00.000+01:00"
INTERVAL = {"type": "interval", "from": {"value": SIX}, "to": {"value": EIGHT}}
MATCHES = [
    {"dim": "number", "body": "two", "start": 10, "end": 13, "value": {"value": 2}},
    {"dim": "time", "body": "from 6 to 8", "start": 14, "end": 25, "value": INTERVAL},
]


class Duckling(BaseHTTPRequestHandler):
    def do_POST(self):
        form = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.requests.append({"path": self.path, **dict(parse_qsl(form))})
        if self.server.reply is None:
            threading.Event().wait(1)
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.server.reply)


@pytest.fixture
def duckling(serve, monkeypatch):
    monkeypatch.delenv("RASA_DUCKLING_HTTP_URL")
    server = serve(Duckling)
    server.reply = json.dumps(MATCHES).encode()
    return server


@pytest.fixture
def bot_with(trained, duckling):
    def train(**options):
        component = {"name": "DucklingEntityExtractor", "url": duckling.url, **options}
        return trained(NLU, pipeline=["KeywordIntentClassifier", component])

    return train


def test_matches_become_entities(bot_with):
    number, time = bot_with().parse(TEXT)["entities"]
    assert number == {
        "entity": "number",
        "start": 10,
        "end": 13,
        "text": "two",
        "value": 2,
        "confidence": 1.0,
        "additional_info": {"value": 2},
        "extractor": "DucklingEntityExtractor",
    }
    assert time["value"] == {"from": SIX, "to": EIGHT}


def test_options_and_text_reach_the_server(bot_with, duckling):
    text = "table for two & tz=ü"
    bot = bot_with(dimensions=["number"], locale="en_GB", timezone="Europe/London")
    assert [entity["entity"] for entity in bot.parse(text)["entities"]] == ["number"]
    [request] = duckling.requests
    assert request.pop("reftime").isdigit()
    assert request == {
        "path": "/parse",
        "text": text,
        "lang": "en",
        "locale": "en_GB",
        "tz": "Europe/London",
        "dims": '["number"]',
    }


def test_the_variable_overrides_the_address(bot_with, duckling, serve, monkeypatch):
    bot, other = bot_with(), serve(Duckling)
    other.reply = json.dumps(MATCHES[:1]).encode()
    monkeypatch.setenv("RASA_DUCKLING_HTTP_URL", other.url)
    assert len(bot.parse(TEXT)["entities"]) == 1
    assert duckling.requests == []


def test_off_means_never_call(bot_with, duckling, monkeypatch, caplog):
    monkeypatch.setenv("RASA_DUCKLING_HTTP_URL", "off")
    assert bot_with().parse(TEXT)["entities"] == []
    assert duckling.requests == []
    assert "Duckling" not in caplog.text


def test_a_broken_server_is_reported_once_and_used_when_it_recovers(bot_with, duckling, caplog):
    bot, good = bot_with(), duckling.reply
    duckling.reply = b"<html>"
    for _ in range(2):
        parsed = bot.parse(TEXT)
        assert (parsed["intent"]["name"], parsed["entities"]) == ("book", [])
    assert caplog.text.count(f"The Duckling server at {duckling.url} failed") == 1
    duckling.reply = good
    assert len(bot.parse(TEXT)["entities"]) == 2


def test_a_hung_server_is_left_alone_for_a_while(bot_with, duckling, caplog):
    bot = bot_with(timeout=0.2)
    duckling.reply = None
    assert [bot.parse(TEXT)["intent"]["name"] for _ in range(3)] == ["book"] * 3
    assert len(duckling.requests) <= 1
    assert "no answer in 0.2 s" in caplog.text
