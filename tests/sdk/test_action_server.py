import json
import signal
import socket
import urllib.error
import urllib.request
import zlib

import pytest

from assistant._errors import AssistantError
from assistant._server.action_server import MAX_BODY_BYTES, serve_actions

SOURCE = """
    from assistant.sdk import Action, ActionExecutionRejection, SlotSet
    class Echo(Action):
        def name(self): return "echo"
        def run(self, dispatcher, tracker, domain):
            if tracker.get_slot("say") == "reject":
                raise ActionExecutionRejection("echo", "not now")
            dispatcher.utter_message(tracker.slots["say"])
            return [SlotSet("say", None)]
"""


def call(name="echo", **slots):
    return json.dumps({"next_action": name, "tracker": {"slots": slots}}).encode()


def send(url, body=None, method=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    request = urllib.request.Request(url, body, headers, method=method)
    try:
        reply = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, None, 60)
    except urllib.error.HTTPError as error:
        reply = error
    with reply:
        return reply.status, json.loads(reply.read() or "null"), reply.headers


def test_the_wire_protocol(project, action_server):
    server = action_server(project(SOURCE))
    webhook = f"{server.url}/webhook"
    assert send(f"{server.url}/health")[:2] == (200, {"status": "ok"})
    assert send(f"{server.url}/actions")[:2] == (200, [{"name": "echo"}])

    status, body, _ = send(webhook, call(say="héllo 🙂"))
    assert (status, body["responses"][0]["text"]) == (200, "héllo 🙂")
    assert body["events"] == [{"event": "slot", "timestamp": None, "name": "say", "value": None}]
    assert send(webhook, zlib.compress(call(say="héllo 🙂")), content_encoding="deflate")[1] == body

    rejection = {"error": "not now", "action_name": "echo"}
    assert send(webhook, call(say="reject"))[:2] == (400, rejection)
    status, body, _ = send(webhook, call("absent"))
    assert (status, body["action_name"]) == (404, "absent")
    status, body, _ = send(webhook, call())
    assert (status, body) == (500, {"error": "KeyError: 'say'", "request_body": json.loads(call())})
    assert 'actions.py", line 7' in server.log


def test_malformed_requests_are_told_the_cause(project, action_server):
    server = action_server(project(SOURCE))
    for body, encoding, status, cause in [
        (b"", "identity", 400, "not JSON"),
        (b"\xff\xfe{", "identity", 400, "not JSON"),
        (b"[" * 100_000, "identity", 400, "nested too deeply"),
        (b"[]", "identity", 400, "Expected `object`"),
        (b'{"tracker": {}}', "identity", 400, "next_action"),
        (b'{"next_action": "echo", "tracker": {"slots": []}}', "identity", 400, "tracker.slots"),
        (b'{"next_action": "echo", "tracker": {"events": [1]}}', "identity", 400, "events[0]"),
        (call(), "deflate", 400, "not deflated"),
        (call(), "br", 415, "'br'"),
        (zlib.compress(bytes(MAX_BODY_BYTES + 1), 1), "deflate", 413, "inflates"),
    ]:
        reply = send(f"{server.url}/webhook", body, content_encoding=encoding)
        assert (reply[0], list(reply[1])) == (status, ["error"])
        assert cause in reply[1]["error"]
    assert send(f"{server.url}/nowhere")[0] == 404
    assert send(f"{server.url}/webhook")[0] == 405
    assert "Traceback" not in server.log


@pytest.mark.parametrize(
    ("origins", "allowed"),
    [
        ([], [None, None]),
        (["https://a.example"], ["https://a.example", None]),
        (["*"], ["*", "*"]),
    ],
)
def test_cors(project, action_server, origins, allowed):
    url = action_server(project(SOURCE), *origins).url + "/webhook"
    for origin, expected in zip(["https://a.example", "https://b.example"], allowed, strict=True):
        status, _, headers = send(url, method="OPTIONS", origin=origin)
        assert (status == 204) == bool(expected)
        assert headers["Access-Control-Allow-Origin"] == expected
        assert send(url, call(say="x"), origin=origin)[2]["Access-Control-Allow-Origin"] == expected


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_server_cleanly(project, action_server, stop):
    server = action_server(project(SOURCE))
    server.popen.send_signal(stop)
    assert server.popen.wait(60) == 0
    assert "Traceback" not in server.log


def test_a_port_that_cannot_be_had_is_explained(load):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(AssistantError, match=f"127.0.0.1:{port}: the port is in use"):
            serve_actions(load(SOURCE), host="127.0.0.1", port=port, title="Actions")
    with pytest.raises(AssistantError, match="not a port"):
        serve_actions(load(SOURCE), host="127.0.0.1", port=70_000, title="Actions")
