"""A user's path from `init` to a stopped server, which .ci/versions takes on other versions.

Import nothing here that only the `dev` extra brings.
"""

import asyncio
import json
import signal
from contextlib import suppress

import jwt
import pytest
import socketio
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.databases import Postgres, Redis
from tests.processes import cli, http

pytestmark = pytest.mark.slow

SECRET = "k" * 32
QUESTION = "how frequently must I water my orchid?"  # not among the examples
ADVICE = "Water your orchid once a week, and let it drain well."


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starter")
    cli(folder, "init", "--no-prompt")
    # Each of these entities is read with another library.
    domain = yaml.safe_load((folder / "domain.yml").read_text())
    domain["entities"] += ["amount-of-money", "phone-number", "time"]
    (folder / "domain.yml").write_text(yaml.safe_dump(domain))
    (folder / "credentials.yml").write_text("rest:\nsocketio:\n")
    cli(folder, "train")
    return folder


@pytest.fixture(params=["sqlite", "postgresql", "redis"])
def store(request, tmp_path):
    if request.param == "sqlite":
        yield {"type": "sql", "db": str(tmp_path / "conversations.db")}
    else:
        database = {"postgresql": Postgres, "redis": Redis}[request.param]()
        yield database.new_store()
        database.remove()


def api(server, path, body=None):
    token = jwt.encode({"user": {"username": "ann", "role": "admin"}}, SECRET)
    status, answer, _ = http(server.url + path, body, headers={"Authorization": f"Bearer {token}"})
    assert status == 200, answer
    return answer


def stop(server):
    server.popen.send_signal(signal.SIGTERM)
    assert server.popen.wait(30) == 0, server.log
    assert "Traceback" not in server.log, server.log


async def ask_over_socketio(url, transports):
    """The bot's answer, and the transport that the client ended on."""
    client, heard = socketio.AsyncClient(reconnection=False, handle_sigint=False), asyncio.Queue()
    client.on("bot_uttered", heard.put_nowait)
    try:
        async with asyncio.timeout(20):
            await client.connect(url, transports=transports, wait_timeout=20)
            await client.emit("user_uttered", {"message": QUESTION})
            return (await heard.get())["text"], client.transport()
    finally:
        with suppress(TimeoutError):  # a polling client waits for its last poll to time out
            await asyncio.wait_for(client.disconnect(), 0.5)
        if client.eio.http:
            await client.eio.http.close()


def test_the_bot_passes_its_own_tests(folder):
    cli(folder, "test", "--fail-on-prediction-errors")
    assert list((folder / "results").glob("*.png"))


def test_the_bot_is_served(folder, store, serve, tmp_path):
    endpoints = tmp_path / "endpoints.yml"
    endpoints.write_text(json.dumps({"tracker_store": store}))
    flags = ["--endpoints", endpoints, "--enable-api", "--jwt-secret", SECRET]
    server = serve(folder, *flags)
    assert http(f"{server.url}/ready")[0] == 200

    # No story has these turns in this order.
    assert server.say("thank you") == ["You're welcome!"]
    assert server.say(QUESTION) == [ADVICE]
    for transports in (["websocket"], ["polling"], ["polling", "websocket"]):
        assert asyncio.run(ask_over_socketio(server.url, transports)) == (ADVICE, transports[-1])

    text = "call +1 650 253 0000 on 3 May 2031 about the forty-two dollars"
    entities = api(server, "/model/parse", {"text": text})["entities"]
    found = {entity["entity"]: entity["value"] for entity in entities}
    assert found["amount-of-money"] == 42
    assert found["phone-number"].endswith("6502530000")
    assert found["time"].startswith("2031-05-03")

    families = text_string_to_metric_families(api(server, "/metrics"))
    counts = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert counts["assistant_messages_total", "ask_watering"] == 4
    stop(server)

    server = serve(folder, *flags)
    events = api(server, "/conversations/ann/tracker")["events"]
    policies = {event["name"]: event["policy"] for event in events if event["event"] == "action"}
    assert policies["action_watering_advice"] == "TEDPolicy"
    stop(server)
    assert not (folder / ".assistant/conversations.db").exists()  # the store when none is named
