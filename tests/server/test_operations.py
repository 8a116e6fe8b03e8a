"""Stopping, swapping models, failing action servers, metrics and logs."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import assistant
from assistant._runtime.turn import APOLOGY
from tests.bots import write_files
from tests.processes import eventually, http, metrics_of


def retrain(folder, old, new):
    domain = folder / "domain.yml"
    domain.write_text(domain.read_text().replace(f"text: {old}", f"text: {new}"))
    return assistant.train(folder)


def test_sigterm_finishes_the_turn_in_flight(greeter, serve):
    server = serve(greeter)
    with ThreadPoolExecutor() as pool:
        try:
            turn = pool.submit(server.say, "/work")
            eventually((greeter / "waiting").exists)
            server.popen.terminate()
            eventually(lambda: "Stopping" in server.log)
        finally:
            (greeter / "go").touch()
    assert turn.result() == ["done"]
    assert server.popen.wait(30) == 0
    again = serve(greeter, "--enable-api")
    events = http(f"{again.url}/conversations/ann/tracker")[1]["events"]
    assert [event["text"] for event in events if event["event"] == "bot"] == ["done"]


def test_models_are_swapped_with_no_dropped_request(greeter, serve):
    server, heard, enough = serve(greeter, "--enable-api"), set(), threading.Event()

    def talk(sender):
        while not enough.is_set():
            heard.update(server.say("/greet", sender))

    with ThreadPoolExecutor() as pool:
        users = pool.map(talk, "abc")
        try:
            eventually(lambda: heard)
            second = {"model_file": str(retrain(greeter, "greet", "second"))}
            assert http(f"{server.url}/model", second, method="PUT")[0] == 204
            eventually(lambda: "second" in heard)
            retrain(greeter, "second", "third")
            server.popen.send_signal(signal.SIGHUP)
            eventually(lambda: "third" in heard)
        finally:
            enough.set()
    list(users)
    assert heard == {"greet", "second", "third"}


def test_endpoints_and_credentials_both_come_from_the_bots_folder(greeter, project, serve):
    def settings(name):
        store = f"tracker_store: {{type: sql, db: {name}.db}}"
        return {"endpoints.yml": store, "credentials.yml": f"socketio: {{socketio_path: {name}}}"}

    write_files(greeter, settings("there"))
    server = serve(project(settings("here")), "-m", greeter / "models")
    assert server.say("/greet") == ["greet"]
    assert (greeter / "there.db").exists()
    assert [http(f"{server.url}/{path}/")[0] == 404 for path in ("there", "here")] == [False, True]
    for kind in ("endpoints", "credentials"):
        assert f"Reading the {kind} from {greeter / kind}.yml" in server.log
        assert f"WARNING {kind}.yml is not read" in server.log


def test_a_bot_with_no_settings_gets_both_from_the_current_folder(greeter, project, serve):
    folder = project({"endpoints.yml": "tracker_store: {type: memory}", "credentials.yml": "rest:"})
    log = serve(folder, "-m", greeter / "models").log
    assert "Conversations are kept in memory" in log
    assert "Reading the credentials from credentials.yml" in log


def test_a_damaged_model_is_refused_and_the_old_one_stays(greeter, serve):
    server = serve(greeter, "--enable-api")
    archive = retrain(greeter, "greet", "second")
    archive.write_bytes(archive.read_bytes()[:200])
    status, refusal, _ = http(f"{server.url}/model", {"model_file": str(archive)}, method="PUT")
    assert (status, "damaged" in refusal["message"]) == (400, True)
    server.popen.send_signal(signal.SIGHUP)
    eventually(lambda: server.log.count("the old one stays") == 2)
    assert server.say("/greet") == ["greet"]


@pytest.mark.parametrize(
    ("status", "body", "seconds"),
    [(500, b"{}", 0), (200, b"<html>", 0), (200, b'{"events": [7]}', 0), (200, b"{}", 2)],
    ids=["500", "not json", "malformed", "time-out"],
)
def test_a_failing_action_server_is_called_once(greeter, serve, status, body, seconds):
    calls = []

    class Failing(BaseHTTPRequestHandler):
        def do_POST(self):
            calls.append(self.rfile.read(int(self.headers["Content-Length"])))
            time.sleep(seconds)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Failing) as actions:
        threading.Thread(target=actions.serve_forever, args=[0.01], daemon=True).start()
        endpoint = f"action_endpoint: {{url: 'http://127.0.0.1:{actions.server_port}/webhook'}}"
        (greeter / "endpoints.yml").write_text(endpoint)
        server = serve(greeter, "--enable-api", env=os.environ | {"ASSISTANT_ACTION_TIMEOUT": "1"})
        assert server.say("/work") == [APOLOGY]
        actions.shutdown()
    events = http(f"{server.url}/conversations/ann/tracker")[1]["events"]
    assert [event["name"] for event in events if event["metadata"].get("failed")] == ["action_work"]
    assert len(calls) == 1


def test_debug_shows_the_message_of_an_exception(greeter, serve):
    server = serve(greeter, "--debug")
    server.say('/crash{"town": "Privateville"}')
    assert "ValueError: invalid literal for int() with base 10: 'Privateville'" in server.log


def test_metrics_count_turns_and_the_log_quotes_no_user(greeter, serve):
    server = serve(greeter)
    assert http(f"{server.url}/ready")[0] == 200
    for message in ("/greet", "/greet", '/crash{"town": "Privateville"}'):
        server.say(message, "Secret Sam")
    values = metrics_of(server)
    assert values["assistant_messages_total", "greet"] == 2
    assert values["assistant_actions_total", "action_crash", "failed"] == 1
    assert values["assistant_turn_seconds_count",] == 3
    assert "ValueError: (the message may quote a user; --debug shows it)" in server.log
    for private in ("Privateville", "Secret"):
        assert private not in server.log + str(values)
