from concurrent.futures import ThreadPoolExecutor

import pytest

import assistant
from assistant._runtime.turn import APOLOGY
from tests.bots import bot_files
from tests.processes import cli, http

RULES = """
rules:
- {rule: hello, steps: [{intent: greet}, {action: utter_hi}]}
- {rule: count, steps: [{intent: count}, {action: action_count}]}
- {rule: crash, steps: [{intent: crash}, {action: action_crash}]}
"""
DOMAIN = """
slots: {count: {type: any, initial_value: 0, mappings: [{type: custom}]}}
actions: [action_count, action_crash]
"""
ACTIONS = """
import asyncio
class Count(Action):
    def name(self): return "action_count"
    async def run(self, dispatcher, tracker, domain):
        await asyncio.sleep(0.01)
        dispatcher.utter_message(str(tracker.get_slot("count") + 1))
        return [SlotSet("count", tracker.get_slot("count") + 1)]
class Crash(Action):
    def name(self): return "action_crash"
    def run(self, dispatcher, tracker, domain): raise ValueError("on purpose")
"""


@pytest.fixture
def folder(project):
    written = project(bot_files(RULES, DOMAIN, actions=ACTIONS))
    assistant.train(written)
    return written


def test_the_webhook_speaks_rasas_shapes_on_loopback(folder, serve):
    url = serve(folder).url
    assert url.startswith("http://127.0.0.1:")
    assert http(f"{url}/webhooks/rest/")[1] == {"status": "ok"}
    replies = http(f"{url}/webhooks/rest/webhook", {"message": "/greet"})[1]
    assert replies == [{"recipient_id": "default", "text": "hi"}]
    assert http(f"{url}/model/parse", {"text": "/greet"})[0] == 404


@pytest.mark.parametrize("remote", [False, True])
def test_a_failing_action_leaves_an_apology_and_a_traceback(folder, serve, remote):
    if remote:
        actions = serve(folder, "actions")
        (folder / "endpoints.yml").write_text(f"action_endpoint: {{url: '{actions.url}/webhook'}}")
    server = serve(folder)
    assert [server.say(m) for m in ("/count", "/crash", "/count")] == [["1"], [APOLOGY], ["2"]]
    log = (actions if remote else server).log
    assert "Traceback" in log
    assert "ValueError: (the message may quote a user" in log


def test_turns_of_one_conversation_never_interleave(folder, serve):
    server = serve(folder, "--enable-api")
    with ThreadPoolExecutor(10) as pool:
        counts = pool.map(lambda _: int(server.say("/count", "a b/ü")[0]), range(20))
    assert sorted(counts) == list(range(1, 21))
    tracker = http(f"{server.url}/conversations/a%20b%2F%C3%BC/tracker")[1]
    assert (tracker["sender_id"], tracker["slots"]["count"]) == ("a b/ü", 20)


def test_bad_bodies_are_refused_with_their_cause(folder, serve):
    server = serve(folder)
    for body, cause in [
        (b"{", "truncated"),
        (b"\xff", "malformed"),
        ({"sender": "ann"}, "`message`"),
        ({"message": 5}, "$.message"),
        ({"message": "x" * 10_001}, "at most 10,000"),
    ]:
        status, refusal, _ = http(f"{server.url}/webhooks/rest/webhook", body)
        assert status == 400
        assert cause in refusal["message"]
    assert server.say("/greet") == ["hi"]


def test_cors_admits_only_the_named_origin(folder, serve):
    url = serve(folder, "--cors", "https://shop.example").url + "/webhooks/rest/webhook"
    for origin, admitted in [("https://shop.example", True), ("https://other.example", False)]:
        headers = http(url, method="OPTIONS", headers={"Origin": origin})[2]
        assert headers["Access-Control-Allow-Origin"] == (origin if admitted else None)


def test_a_port_in_use_is_told(folder, serve):
    port = serve(folder).url.rpartition(":")[2]
    assert "the port is in use" in cli(folder, "run", "-p", port, code=1).stderr
