"""Real Rasa projects with `repair: true` added, and stand-ins for their actions."""

import json
import shutil
import uuid
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

import assistant
from tests.bots import Chat

pytestmark = pytest.mark.slow

RESUMED = "Now, back to where we were."
GIVING_UP = "oh never mind, forget the whole thing"


@pytest.fixture(scope="module")
def trained(shared, tmp_path_factory):
    @cache
    def train(name):
        folder = tmp_path_factory.mktemp(name) / "bot"
        # Its endpoints.yml names an action server.
        left_out = shutil.ignore_patterns("endpoints.yml", "config.yml")
        shutil.copytree(shared / "bots" / name, folder, ignore=left_out)
        folder.chmod(0o700)
        config = (shared / "bots" / name / "config.yml").read_text()
        (folder / "config.yml").write_text(f"{config}\nrepair: true\n")
        shutil.copy(Path(__file__).with_name("stand_ins.py"), folder / "actions.py")
        assistant.train(folder)
        return folder

    return train


@pytest.fixture
def chat_with(trained):
    with ExitStack() as opened:
        yield lambda name: Chat(
            opened.enter_context(assistant.Assistant.load(trained(name))), uuid.uuid4().hex
        )


@pytest.mark.parametrize("name", ["financial", "helpdesk", "insurance"])
def test_a_bot_takes_every_action_of_its_test_stories(trained, command, tmp_path, name):
    command(trained(name), "test", "core", "--out", tmp_path, "--no-plot")
    report = json.loads((tmp_path / "story_report.json").read_text())["conversation_accuracy"]
    assert report["correct"] == report["total"] >= 5


@pytest.mark.parametrize(("answer", "form"), [("/affirm", "cc_payment_form"), ("/deny", None)])
def test_financial_switches_forms_and_back_by_its_own_stories(chat_with, answer, form):
    chat = chat_with("financial")
    assert chat("/pay_cc", "/affirm", "/transfer_money") == ["action_switch_forms_ask"]
    replies = chat("/affirm", "Edith Crane", "55 dollars", "/affirm")
    assert replies == ["action_transfer_money", "action_switch_back_ask"]
    assert RESUMED not in chat(answer)
    assert chat.tracker["active_loop"].get("name") == form


def test_financial_asks_before_it_switches_even_for_an_instead(chat_with):
    replies = chat_with("financial")("/pay_cc", "/affirm", "I would like to transfer money instead")
    assert replies == ["action_switch_forms_ask"]


def test_financial_can_be_given_up_though_its_stories_have_a_no_in_the_form(chat_with):
    assert chat_with("financial")("/pay_cc", "/affirm", GIVING_UP) == ["OK, I've stopped."]


def test_helpdesk_returns_to_an_incident_after_a_status(chat_with):
    replies = chat_with("helpdesk")("/open_incident", "ann@example.org", "/incident_status")
    assert replies == [
        "action_check_incident_status",
        RESUMED,
        "What is the priority of this issue?",
    ]


def test_helpdesk_waits_for_the_answer_to_its_offer_of_a_handoff(chat_with):
    chat = chat_with("helpdesk")
    assert chat("/open_incident", "/human_handoff")[-1] == "action_handoff_options"
    assert chat("/deny") == ["What else can I help you with?", "action_ask_email"]


def test_insurance_gives_up_by_its_own_rule(chat_with):
    assert chat_with("insurance")("/get_a_quote", GIVING_UP)[0] == "action_stop_quote"


def test_insurance_asks_its_own_question_before_a_second_form(chat_with):
    chat = chat_with("insurance")
    [question] = chat("/get_a_quote")
    assert chat("/claim_status") == ["Do you know the claim ID you want to check?"]
    assert chat("/affirm", "AB1234")[-2:] == [RESUMED, question]
