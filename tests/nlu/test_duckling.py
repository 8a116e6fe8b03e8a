import base64
import json
import threading
import time
from datetime import datetime
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from assistant._nlu.entities import duckling_server
from assistant._nlu.features.featurizer import Featurizer
from assistant._nlu.steps.duckling import DucklingStep
from assistant._plugins.namespace import Namespace
from tests.processes import eventually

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
        self.server.authorization = self.headers["Authorization"]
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
def bot_with(interpreter, duckling):
    def train(**options):
        component = {"name": "DucklingEntityExtractor", "url": duckling.url, **options}
        return interpreter(NLU, pipeline=["KeywordIntentClassifier", component])

    return train


def test_matches_become_entities(bot_with):
    number, interval = bot_with().parse(TEXT)["entities"]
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
    assert interval["value"] == {"from": SIX, "to": EIGHT}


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


def entities(text, earlier=(), **options):
    data = {"entities": list(earlier)}
    step = DucklingStep("Duckling", **options)
    step.load({}, Namespace(Path()))
    step.process(Featurizer().featurize(text), data)
    return data["entities"]


def from_server(bot):
    return bot.parse(TEXT)["entities"][1]["value"] == {"from": SIX, "to": EIGHT}


def test_the_variable_overrides_the_address(bot_with, duckling, serve, monkeypatch):
    other = serve(Duckling)
    other.reply = json.dumps(MATCHES[:1]).encode()
    monkeypatch.setenv("RASA_DUCKLING_HTTP_URL", other.url)
    assert len(bot_with().parse(TEXT)["entities"]) == 1
    assert duckling.requests == []


@pytest.mark.parametrize("how", ["off", "no url"])
def test_without_a_server_the_built_in_parser_answers_quietly(
    bot_with, duckling, monkeypatch, caplog, how
):
    if how == "off":
        monkeypatch.setenv("RASA_DUCKLING_HTTP_URL", "off")
    bot = bot_with() if how == "off" else bot_with(url=None)
    number, interval = bot.parse(TEXT)["entities"]
    assert (number["value"], number["additional_info"]) == (2, {"type": "value", "value": 2})
    assert (interval["text"], set(interval["value"])) == ("from 6 to 8", {"from", "to"})
    assert duckling.requests == []
    assert "Duckling" not in caplog.text


def test_a_broken_server_is_reported_once_and_used_when_it_recovers(
    bot_with, duckling, caplog, monkeypatch
):
    monkeypatch.setattr(duckling_server, "_RETRY_SECONDS", 0)
    bot, good = bot_with(), duckling.reply
    duckling.reply = b"<html>"
    deadline = time.monotonic() + 30
    while len(duckling.requests) < 3:
        assert not from_server(bot)
        assert time.monotonic() < deadline
        time.sleep(0.01)
    duckling.reply = good
    while not from_server(bot):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert caplog.text.count(f"The Duckling server at {duckling.url} failed") == 1


@pytest.mark.parametrize(
    ("written", "password"),
    [
        ("s3cret", "s3cret"),
        ("s3cret%40%2F%C3%BC", "s3cret@/ü"),
        ("s3cret@a/b#c?:", "s3cret@a/b#c?:"),
    ],
)
def test_a_password_is_sent_and_never_logged(duckling, caplog, monkeypatch, written, password):
    monkeypatch.setattr(duckling_server, "_RETRY_SECONDS", 0)
    caplog.set_level("DEBUG")
    url = duckling.url.replace("//", f"//ann:{written}@")
    server, good = duckling_server.DucklingServer(url, {}, 3), duckling.reply
    duckling.reply = b"<html>"
    assert server.parse(TEXT) is None
    duckling.reply = good
    eventually(lambda: server.parse(TEXT) and "answers again" in caplog.text)
    assert (
        duckling.authorization == "Basic " + base64.b64encode(f"ann:{password}".encode()).decode()
    )
    assert f"at {duckling.url} failed" in caplog.text
    assert "s3cret" not in caplog.text


@pytest.mark.parametrize(
    ("start", "code", "advice"),
    [("http://", 0, "archive will hold"), ("", 1, "Start it with"), ("htp://", 1, "Start it with")],
)
def test_training_reports_a_url_without_its_password(project, command, caplog, start, code, advice):
    component = {"name": "DucklingEntityExtractor", "url": f"{start}ann:s3cret@127.0.0.1"}
    config = json.dumps({"pipeline": [{"name": "KeywordIntentClassifier"}, component]})
    written = command(
        project({"config.yml": config, "data/nlu.md": NLU}), "train", "nlu", code=code
    )
    written += caplog.text
    assert advice in written
    assert "s3cret" not in written


def test_only_one_message_waits_for_a_hung_server(bot_with, duckling, caplog, monkeypatch):
    monkeypatch.setattr(duckling_server, "_RETRY_SECONDS", 0)
    bot = bot_with(timeout=0.2)
    duckling.reply = None
    assert [bot.parse(TEXT)["entities"][0]["value"] for _ in range(3)] == [2] * 3
    assert sum(request["text"] == TEXT for request in duckling.requests) <= 1
    assert "no answer in 0.2 s" in caplog.text


def test_the_built_in_parser_honours_the_options():
    options = {"dimensions": ("time",), "locale": "en_GB", "timezone": "Asia/Tokyo"}
    [day] = entities("$5 on 1/2/2030", **options)
    assert day["value"] == "2030-02-01T00:00:00.000+09:00"


def test_with_no_time_zone_only_a_bot_made_for_a_server_gets_ducklings():
    [local], [pacific] = entities("2030-01-05"), entities("2030-01-05", url="http://127.0.0.1:1")
    assert local["value"] == datetime(2030, 1, 5).astimezone().isoformat(timespec="milliseconds")
    assert pacific["value"] == "2030-01-05T00:00:00.000-08:00"


def test_an_unknown_time_zone_is_reported(caplog):
    assert len(entities("tomorrow", timezone="Europe/Atlantis")) == 1
    assert "'Europe/Atlantis', which is unknown" in caplog.text


@pytest.mark.parametrize(
    ("language", "dimension"), [("en", "credit-card-number"), ("pl", "duration")]
)
def test_a_dimension_that_we_lack_is_reported_once(interpreter, caplog, language, dimension):
    component = {"name": "DucklingEntityExtractor", "dimensions": ["number", dimension]}
    bot = interpreter(NLU, language=language, pipeline=["KeywordIntentClassifier", component])
    assert [bot.parse("12")["entities"][0]["value"] for _ in range(2)] == [12, 12]
    assert caplog.text.count(f"finds {dimension} only in part") == 1


def tagged(entity, start, end, **more):
    return {"entity": entity, "start": start, "end": end, "value": "as written", **more}


def test_a_resolved_entity_replaces_its_own_kind_and_leaves_others():
    earlier = [tagged("number", 0, 3, role="adults"), tagged("party", 0, 10)]
    found = entities("two adults", earlier)
    assert [(e["entity"], e["value"], e.get("role")) for e in found] == [
        ("party", "as written", None),
        ("number", 2, "adults"),
    ]


def test_an_interval_with_two_roles_becomes_its_ends():
    earlier = [tagged("time", 5, 15, role="in"), tagged("time", 19, 29, role="out")]
    found = entities("from 2030-05-01 to 2030-05-04", earlier)
    assert [(e["role"], e["start"], e["value"][:10]) for e in found] == [
        ("in", 5, "2030-05-01"),
        ("out", 19, "2030-05-04"),
    ]
