"""Model archives that a release wrote still open, and give what that release gave."""

import importlib.util
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from assistant import Assistant
from tests.released.probing import MODEL, RELEASES, differences, read, shown_domain, take_turn

BOTS = {
    f"{release.name}/{path.parent.name}": path.parent
    for release in RELEASES
    for path in sorted(release.glob("bots/*/recorded.json"))
}
RECORDED = {name: read(folder / "recorded.json") for name, folder in BOTS.items()}
CHATS = [(name, chat) for name in BOTS for chat in RECORDED[name].get("chats", ())]


@pytest.fixture(scope="module")
def opened():
    """Opens each archive once."""
    bots = {}

    def open_bot(name):
        if name not in bots:
            bots[name] = Assistant.load(BOTS[name] / MODEL)
        return bots[name]

    yield open_bot
    for bot in bots.values():
        bot.close()


@pytest.mark.parametrize("name", BOTS)
def test_messages_are_parsed_as_before(opened, name, monkeypatch):
    if name.endswith("spacy_nlu"):
        monkeypatch.syspath_prepend(models := Path(sys.prefix, "spacy-models"))
        if not all(map(importlib.util.find_spec, ("spacy", "en_core_web_sm"))):
            pytest.skip(f"needs spaCy, and en_core_web_sm installed or in {models}")
    recorded = RECORDED[name]["parses"]
    assert not differences({text: opened(name).parse(text) for text in recorded}, recorded)


@pytest.mark.parametrize(("name", "chat"), CHATS)
def test_a_chat_goes_as_before(opened, name, chat):
    for recorded in RECORDED[name]["chats"][chat]:
        found = take_turn(opened(name), recorded["text"], chat)
        assert not differences(found, recorded, recorded["text"])


@pytest.mark.parametrize("name", [name for name in BOTS if "domain" in RECORDED[name]])
def test_actions_get_all_that_they_got_of_the_domain(opened, name):
    recorded = RECORDED[name]["domain"]
    assert not differences(without_additions(shown_domain(opened(name)), recorded), recorded)


def without_additions(found, recorded):
    """`found`, less the keys, later items and options of names that `recorded` lacks."""
    if isinstance(found, dict) and isinstance(recorded, dict):
        return {k: without_additions(v, recorded[k]) for k, v in found.items() if k in recorded}
    if isinstance(found, list) and isinstance(recorded, list):
        return [without_additions(*pair) for pair in zip(found, recorded, strict=False)]
    return recorded if isinstance(found, dict) and list(found) == [recorded] else found


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_duckling_server_is_asked_with_the_stored_settings(release, monkeypatch):
    asked = []

    class Duckling(BaseHTTPRequestHandler):
        def do_POST(self):
            form = self.rfile.read(int(self.headers["Content-Length"])).decode()
            asked.append(dict(parse_qsl(form)))
            self.send_response(200)
            self.end_headers()
            match = {"dim": "number", "body": "zwo", "start": 0, "end": 3, "value": {"value": 22}}
            self.wfile.write(json.dumps([match]).encode())

    with HTTPServer(("127.0.0.1", 0), Duckling) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setenv("RASA_DUCKLING_HTTP_URL", f"http://127.0.0.1:{server.server_port}")
        with Assistant.load(release / "bots/duckling_server" / MODEL) as bot:
            assert [entity["value"] for entity in bot.parse("zwo")["entities"]] == [22]
    settings = {"lang": "de", "locale": "de_AT", "tz": "Europe/Vienna", "dims": '["number"]'}
    assert settings.items() <= asked[0].items()
