"""Self-chat with a bot that has conversation repair."""

import json
import shutil
from contextlib import closing

import pytest

from assistant.sources._agents.bot import Bot
from assistant.sources._simulation.findings import examine_chat
from assistant.sources._simulation.moves import Meaning, UserTurn
from assistant.sources._simulation.utterances import Utterance


@pytest.fixture
def folder(salon, tmp_path):
    return shutil.copytree(salon, tmp_path / "salon")


def faults_in(folder):
    return json.loads((folder / "results/self_chat/report.json").read_text())["faults"]


def test_a_sound_bot_has_no_fault_whatever_the_user_and_the_validator_do(folder, command):
    command(folder, "sources", "self-chat", "--num-self-chats", 80, "--stray-rate", 0.4)
    assert faults_in(folder) == []
    chats = (folder / "results/self_chat/chats.jsonl").read_text()
    reactions = ("changed that to", "take your time", "back to where we were", "I've stopped")
    for said in (*reactions, '"noon"', '"10:30am"', '"booked"', '"subscribed"'):
        assert said in chats


def test_an_action_that_overwrites_a_slot_is_found(folder, command):
    actions = folder / "actions.py"
    planted = 'name?"); return [SlotSet("hour", "23:00")]'
    actions.write_text(actions.read_text().replace('name?")', planted))
    command(folder, "sources", "self-chat", "--num-self-chats", 20, "--stray-rate", 0.4)
    [fault] = faults_in(folder)
    assert (fault["kind"], fault["subject"]) == ("not what the user meant", "hour in booking")
    assert fault["detail"].endswith("and the form ended with '23:00'.")
    replies = [reply for _, reply in fault["conversation"]]
    assert replies[-2].endswith("at 11 pm?")
    assert replies[-1] == "booked"
    assert len(replies) == 5
    tested = command(folder, "test", "core", "-s", "results/self_chat/test_faults.yml", "--no-plot")
    assert "1 of 1 passed" in tested


def test_words_that_the_bot_takes_otherwise_than_they_were_meant(salon):
    def subjects(*last):
        said = [("/book", None), ("tomorrow", None), *last]
        bot.reset(0)
        for text, _ in said:
            bot.respond(text)
        moves = [UserTurn(Utterance(text, ""), False, meaning=meaning) for text, meaning in said]
        return [fault.subject for fault in examine_chat(bot, moves).faults]

    def meant(kind, slot, value=None):
        return Meaning(kind, "booking", slot, value)

    hour, name, yes = ("3pm", None), ("Ada Lovelace", None), ("yes", None)
    with closing(Bot(str(salon / "models"))) as bot:
        assert subjects(("3", meant("answer", "hour", "03:00")), name, yes) == ["hour in booking"]
        assert subjects(hour, name, ("sure", meant("hesitate", "confirmed"))) == [
            "booking ends although the user hesitated"
        ]
        assert subjects(hour, ("hang on", meant("give_up", "customer")), name, yes) == [
            "booking ends although the user gave up"
        ]
        assert subjects(hour, name, ("hang on", meant("hesitate", "confirmed")), yes) == []
        # As in a shortened chat, where an answer may meet another question.
        assert subjects(hour, ("Ada Lovelace", meant("answer", "hour", "09:00")), yes) == []
