"""Signals, clients that stall or leave, and code that tries to end the process."""

import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest

from tests.bots import write_files
from tests.processes import eventually, http, metrics_of

WEBHOOK = b"POST /webhooks/rest/webhook HTTP/1.1\r\nHost: a\r\n"
STALLS = [
    b"",
    WEBHOOK,
    WEBHOOK + b"Content-Length: 99\r\n\r\n{",
    WEBHOOK + b"Transfer-Encoding: chunked\r\n\r\n9\r\n{",
    b"GET /health HTTP/1.1\r\nContent-Length: 99\r\n\r\n{",
    b"POST /nowhere/secret-id HTTP/1.1\r\nContent-Length: 99\r\n\r\n{",
    b"GET /socket.io/?EIO=4&transport=websocket HTTP/1.1\r\nHost: a\r\nUpgrade: websocket\r\n"
    b"Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
]
CHANNEL = """
from assistant.channels import Channel, Response
class Odd(Channel):
    name = "odd"
    async def receive(self, request, respond):
        if request.method == "GET":
            return Response(bytes(50_000_000))
        raise KeyboardInterrupt
"""
ODD = {"odd.py": CHANNEL, "credentials.yml": "odd.Odd:\nsocketio:"}


def connect(server, sent):
    address = urlsplit(server.url)
    client = socket.create_connection((address.hostname, address.port), 30)
    client.sendall(sent)
    return client


def test_sigterm_waits_for_turns_and_for_no_client_that_stalls(greeter, serve):
    server = serve(write_files(greeter, ODD))
    assert http(f"{server.url}/webhooks/odd/webhook", {})[0] == 500
    with ExitStack() as clients, ThreadPoolExecutor() as pool:
        for sent in (
            *STALLS,
            b"GET /webhooks/odd/webhook HTTP/1.1\r\n\r\n",
        ):  # the last never reads
            clients.enter_context(connect(server, sent))
        try:
            turn = pool.submit(server.say, "/work")
            eventually((greeter / "waiting").exists)
            server.popen.terminate()
            eventually(lambda: "Stopping" in server.log)
            for again in (signal.SIGTERM, signal.SIGHUP):
                time.sleep(0.1)
                server.popen.send_signal(again)
        finally:
            (greeter / "go").touch()
        assert (turn.result(), server.popen.wait(20)) == (["done"], 0)
    assert "secret-id" not in server.log
    assert server.log.count("ERROR") == 1, server.log


@pytest.mark.slow
def test_a_body_that_trickles_is_cut_off_and_a_slow_action_is_not(greeter, serve):
    server = serve(greeter, "--request-timeout", 1)
    with ThreadPoolExecutor() as pool, connect(server, STALLS[2]) as client:
        turn, sent = pool.submit(server.say, "/work"), 0
        with suppress(ConnectionError):
            for sent in range(1, 90):  # noqa: B007
                time.sleep(0.2)
                client.sendall(b" ")
        (greeter / "go").touch()
    assert (turn.result(), sent < 89) == (["done"], True)


def test_sighup_during_start_up_and_a_client_that_leaves(greeter, start, serve):
    code = (greeter / "actions.py").read_text()
    (greeter / "actions.py").write_text(f"{code}\nos.kill(os.getpid(), {signal.SIGHUP:d})")
    server = serve(greeter, "--enable-api")
    eventually(lambda: server.log.count("Loaded") == 2)

    body = b'{"sender": "gone", "message": "/work"}'
    with connect(server, WEBHOOK + b"Content-Length: %d\r\n\r\n%s" % (len(body), body)):
        eventually((greeter / "waiting").exists)
    (greeter / "go").touch()
    eventually(lambda: http(f"{server.url}/conversations/gone/tracker")[1]["events"])
    assert not any(key[-1] == "500" for key in metrics_of(server))
    assert "gone" not in server.log


def test_the_log_quotes_no_request(greeter, serve):
    code = (greeter / "actions.py").read_text()
    stray = """
class Work(Work):
    async def run(self, dispatcher, tracker, domain):
        import asyncio, gc
        async def fail(): raise ValueError(tracker.latest_message["text"])
        asyncio.create_task(fail())
        await asyncio.sleep(0.01)
        gc.collect()
"""
    write_files(greeter, {"actions.py": code + stray, "credentials.yml": "socketio:"})
    server = serve(greeter, "--enable-api")
    server.say('/work{"town": "Privateville"}')
    for query in ("transport=Privateville", "transport=polling&sid=Privateville"):
        assert http(f"{server.url}/socket.io/?EIO=4&{query}")[0] == 400
    for sent in (
        b"Privateville\r\n\r\n",
        b"GET /conversations/Privateville/tracker HTTP/1.1\r\nContent-Length: 1\r\n\r\n{",
        b"GET /Privateville\xff HTTP/1.1\r\n\r\n",
    ):
        with connect(server, sent) as client:
            assert client.recv(9) == b"HTTP/1.1 "
    server.stop()
    assert "never retrieved" in server.log
    assert "Privateville" not in server.log
