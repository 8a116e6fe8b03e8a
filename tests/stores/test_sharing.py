"""Several `Assistant`s on one store."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from assistant import Assistant
from tests.bots import Chat
from tests.processes import eventually

pytestmark = pytest.mark.parametrize("kind", ["sqlite"])


def test_two_in_one_process_take_turns_and_closing_waits_for_a_turn(counter, monkeypatch):
    monkeypatch.chdir(counter)
    with Assistant.load() as one, Assistant.load() as other, ThreadPoolExecutor() as pool:
        slow = pool.submit(Chat(one), '/count{"slowly": true}')
        eventually((counter / "waiting").exists)
        queued, closing = pool.submit(Chat(other), "/count"), pool.submit(one.close)
        time.sleep(0.3)
        early = queued.done() or closing.done()
        (counter / "go").touch()
        assert (early, slow.result(), queued.result()) == (False, ["1"], ["2"])


def test_the_reminders_of_other_peoples_conversations_are_left_to_their_server(counter):
    with Assistant.load(counter) as bot:
        bot.respond("/later", "customer")
    with Assistant.load(counter) as bot:
        bot.respond("/later", "developer")
        eventually(lambda: Chat(bot, "developer").slots["count"])
        assert Chat(bot, "customer").slots["count"] == 0
