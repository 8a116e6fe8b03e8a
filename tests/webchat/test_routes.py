"""The web chat's server side, as the widget calls it."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.processes import eventually, http
from tests.webchat.visitors import Visitor, act, add_events, stored_events, texts


def test_everything_that_the_browser_loads_is_under_50_kb(server):
    _, page, headers = http(f"{server.url}/chat")
    assert "default-src 'none'" in headers["content-security-policy"]
    assert re.findall(r'(?:src|href)="([^"]*)"', page) == ["data:,", "chat/widget.js"]
    assert 'src="widget.js"' in http(f"{server.url}/chat/")[1]
    status, script, headers = http(f"{server.url}/chat/widget.js")
    assert status == 200
    assert len((page + script).encode()) < 50_000
    assert (
        http(f"{server.url}/chat/widget.js", headers={"If-None-Match": headers["etag"]})[0] == 304
    )


def test_a_reload_gets_the_transcript_and_a_poll_only_what_is_new(server):
    ann = Visitor(server)
    assert texts(ann.say("/greet")) == ["/greet", "hello"]
    assert texts(ann.say("/greet", title="Say hi")) == ["Say hi", "hello"]
    assert texts(ann.poll()) == []
    ann.say("/restart")
    ann.say("/greet")
    again = ann.poll(cursor=None)
    assert again["replaces"]
    assert texts(again) == ["/greet", "hello", "Say hi", "hello", "/restart", "/greet", "hello"]
    assert texts(Visitor(server).poll()) == []


def test_only_texts_images_and_buttons_reach_the_browser(server):
    ann = Visitor(server)
    buttons = [
        {"title": "A", "payload": "/a", "hidden": 1},
        {"title": "B", "url": "https://b.test"},
    ]
    card = {"title": "Card", "subtitle": "Sub", "image_url": "c.png", "buttons": ["C"], "hidden": 1}
    picture = {"type": "image", "payload": {"src": "d.png"}, "hidden": 1}
    data = {"buttons": buttons, "image": "a.png", "elements": [card], "attachment": picture}
    add_events(
        server,
        ann.sender,
        {"event": "slot", "name": "secret", "value": "hidden"},
        {"event": "user", "text": "hidden"},
        {"event": "bot", "data": {"custom": {"hidden": 1}, "image": 7, "elements": 7}},
        {"event": "bot", "text": " Hi", "data": data, "metadata": {"hidden": 1}},
    )
    [message] = (update := ann.poll())["messages"]
    assert "hidden" not in json.dumps(update)
    assert message["parts"] == [
        {"text": " Hi", "image": "a.png", "buttons": [{"title": "A", "payload": "/a"}, buttons[1]]},
        {"image": "d.png"},
        {"text": "Card\nSub", "image": "c.png", "buttons": [{"title": "C", "payload": "C"}]},
    ]


def test_a_waiting_poll_gets_a_reminder_without_its_trigger(server):
    ann = Visitor(server)
    ann.say(act(remind=0.1))
    assert texts(ann.poll(wait=True)) == ["ring"]
    http(f"{server.url}/conversations/{ann.sender}/trigger_intent", {"name": "greet"})
    assert texts(ann.poll(wait=True)) == ["hello"]


def test_a_repeat_is_not_answered_even_if_the_first_copy_ends_the_session(server, tmp_path):
    ann, runs = Visitor(server), tmp_path / "go.runs"
    message = {"text": act(wait_for=str(tmp_path / "go"), restart=1), "id": "one"}
    with ThreadPoolExecutor() as pool:
        copies = [pool.submit(ann.call, "send", **message)]
        eventually(runs.exists)
        copies.append(pool.submit(ann.call, "send", **message))
        eventually(lambda: "turns_in_flight 2" in http(f"{server.url}/metrics")[1])
        (tmp_path / "go").touch()
    copies = [*(copy.result() for copy in copies), ann.call("send", **message)]
    assert [texts(update) for _, update in copies] == [[message["text"]]] * 3
    assert runs.read_text() == "."


def test_of_two_copies_that_queue_behind_a_turn_only_one_runs(server, tmp_path):
    ann, (busy, ready) = Visitor(server), (tmp_path / "busy", tmp_path / "ready")
    ready.touch()
    message = {"text": act(wait_for=str(ready), restart=1), "id": "one"}
    with ThreadPoolExecutor() as pool:
        pool.submit(ann.call, "send", text=act(wait_for=str(busy)), id="slow")
        eventually((tmp_path / "busy.runs").exists)
        copies = [pool.submit(ann.call, "send", **message) for _ in range(2)]
        eventually(lambda: "turns_in_flight 3" in http(f"{server.url}/metrics")[1])
        busy.touch()
    assert sorted(copy.result()[0] for copy in copies) == [200, 503]
    assert texts(ann.say(**message)).count(message["text"]) == 1
    assert (tmp_path / "ready.runs").read_text() == "."


def test_a_forged_or_altered_token_is_refused(server):
    ann, bob = Visitor(server), Visitor(server)
    ann.say("/greet")
    (nonce, signature), (_, other) = ann.token.split("."), bob.token.split(".")
    altered = [f"{nonce}.{other}", f"{nonce}.", nonce, f"x{nonce}.{signature}", ann.token + "0"]
    for token in (*altered, "", ".", "é\0\ud83d.é", ann.sender, f"{ann.sender}.{signature}"):
        for cursor in (None, ann.cursor):
            assert ann.call("poll", token=token, cursor=cursor)[0] == 401
            assert ann.call("send", token=token, cursor=cursor, id="1", text="/greet")[0] == 401
    assert texts(bob.poll(cursor=ann.cursor)) == []
    assert texts(ann.poll(cursor=None)) == ["/greet", "hello"]
    assert nonce not in json.dumps(stored_events(server, ann.sender)) + server.log


def test_no_other_channel_can_speak_in_a_session_or_bring_one_to_life(server):
    ann, rest = Visitor(server), f"{server.url}/webhooks/rest/webhook"
    status, refusal, _ = http(rest, {"sender": ann.sender, "message": "/greet"})
    assert (status, "another channel" in refusal["message"]) == (400, True)
    assert http(rest, {"message": "/greet", "input_channel": "webchat"})[0] == 400
    ann.say("/greet")
    assert http(f"{server.url}/conversations/{ann.sender}", method="DELETE")[0] < 300
    assert ann.call("poll")[0] == 401
    assert server.say("/greet", ann.sender) == ["hello"]
    assert ann.call("poll")[0] == ann.call("send", id="1", text="/greet")[0] == 401


def test_a_long_conversation_is_read_from_its_end(server):
    ann = Visitor(server)
    ann.poll()
    add_events(server, ann.sender, *({"event": "bot", "text": str(n)} for n in range(1500)))
    for update in (ann.poll(), ann.poll(cursor=None)):
        assert update["replaces"]
        assert texts(update) == [str(n) for n in range(500, 1500)]
    assert texts(ann.say("/greet")) == ["/greet", "hello"]


def test_replaced_events_replace_the_transcript(server):
    ann = Visitor(server)
    ann.say("/greet")
    events = [{"event": "bot", "text": "new"}]
    http(f"{server.url}/conversations/{ann.sender}/tracker/events", events, method="PUT")
    assert ((update := ann.poll())["replaces"], texts(update)) == (True, ["new"])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"text": "x" * 10_001}, "at most 10,000"),
        ({"text": None}, "$.text"),
        ({"id": ""}, "$.id"),
        ({"cursor": {"position": -1, "proof": ""}}, "$.cursor.position"),
        ({"cursor": {"position": 2**70, "proof": ""}}, "$.cursor.position"),
    ],
)
def test_a_bad_message_is_refused_so_that_another_origin_can_read_why(server, body, cause):
    body = {"token": Visitor(server).token, "id": "1", "text": "/greet"} | body
    status, refusal, headers = http(f"{server.url}/chat/_send", body)
    assert (status, headers["access-control-allow-origin"]) == (400, "*")
    assert cause in refusal["message"]
