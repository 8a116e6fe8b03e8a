"""Conversation repair with the author's validators, in this process and on an action server."""

import json
import re
import uuid
from contextlib import ExitStack

import pytest

from assistant import Assistant
from assistant._runtime.turn import APOLOGY
from tests.bots import Chat
from tests.processes import ASSISTANT, Process
from tests.repair.pizzeria import trained_pizzeria

RESUMED = "Now, back to where we were."
TWO_LARGE = '/order{"size": "large", "count": 2}'
TO_SUMMARY = (TWO_LARGE, "pickup")


@pytest.fixture(scope="module", params=["local", pytest.param("server", marks=pytest.mark.slow)])
def pizzeria(request, tmp_path_factory):
    folder, endpoints = trained_pizzeria(tmp_path_factory), None
    with ExitStack() as stack:
        if request.param == "server":
            own = tmp_path_factory.mktemp("server")
            server = Process([*ASSISTANT, "run", "actions", "-p", "0"], folder, own / "log")
            stack.callback(server.stop)
            url = server.wait_for(lambda: re.search(r" running on (\S+)\n", server.log))[1]
            endpoints = own / "endpoints.yml"
            endpoints.write_text(json.dumps({"action_endpoint": {"url": f"{url}/webhook"}}))
        yield stack.enter_context(Assistant.load(folder, endpoints=endpoints))


@pytest.fixture
def chat(pizzeria):
    return Chat(pizzeria, uuid.uuid4().hex)


def test_a_refused_answer_is_asked_for_again(chat):
    assert chat("/order", "giant") == ["sold out", "Which size?"]
    assert chat("medium") == ["How many medium ones?"]


def test_a_refused_correction_is_asked_for_again(chat):
    assert chat(*TO_SUMMARY, "actually giant") == ["sold out", "Which size?"]
    assert chat("small") == ["Order 2 small for pickup?"]


def test_a_correction_is_named_as_the_validator_left_it(chat):
    assert chat(*TO_SUMMARY, "sorry, make it 41") == [
        "OK, I've changed that to 10.",
        "Order 10 large for pickup?",
    ]


def test_an_answer_is_not_kept_if_the_validator_fails(chat):
    assert chat("/order", "large", "13") == [APOLOGY]
    assert "count" not in chat.slots
    assert chat("/hours") == ["hours", "How many large ones?"]


def test_a_correction_is_not_kept_if_the_validator_fails(chat):
    assert chat(*TO_SUMMARY, "sorry, make it 13") == [APOLOGY]
    assert chat("/affirm") == ["ordered"]
    assert chat.slots["count"] == 2


def test_a_correction_is_not_kept_if_the_validator_rejects_the_message(chat):
    assert chat(*TO_SUMMARY, '/inform{"count": 14}')[-1] == "Order 2 large for pickup?"


def test_an_opening_value_is_not_kept_if_the_validator_fails(chat):
    assert chat('/order{"size": "large", "count": 13}') == [APOLOGY]
    assert chat("/order") == ["Which size?"]


def test_a_correction_changes_which_slots_are_required(chat):
    assert chat(*TO_SUMMARY, "actually delivery")[-1] == "What is your phone number?"
    assert chat("sorry, pickup")[-1] == "Order 2 large for pickup?"


def test_a_slot_that_only_the_validator_requires_can_be_corrected(chat):
    assert chat(TWO_LARGE, "delivery", "020 7946 0123") == ["Order 2 large for delivery?"]
    assert chat("sorry, my number is 555 201 4567") == ["What is your phone number?"]
    assert "phone" not in chat.slots


def test_a_slot_that_only_the_validator_requires_can_be_skipped(chat):
    summary = "Order 2 large for delivery?"
    assert chat(TWO_LARGE, "delivery", "I'd rather not give out my number") == [summary]
    assert chat("/points") == ["points", summary]
    assert chat("/affirm") == ["ordered"]
    assert "phone" not in chat.slots


@pytest.mark.parametrize(
    ("number", "question"),
    [
        ("020 7946 0123", "Order 2 large for delivery?"),
        ("555 201 4567", "What is your phone number?"),
    ],
)
def test_what_another_form_learned_goes_through_the_validator(chat, number, question):
    assert chat(TWO_LARGE, "delivery", "/call", number) == ["will_call", RESUMED, question]


def test_an_extract_method_reads_the_answer(chat):
    assert chat('/review{"stars": 4}', "QX-77") == ["Any comment?"]
    assert chat.slots["receipt"] == "QX-77"


def test_an_extract_method_does_not_read_a_question(chat):
    asked = chat('/review{"stars": 4}', "how many points have I collected?")
    assert asked == ["points", "What is the code on your receipt?"]
    assert "receipt" not in chat.slots


def test_an_action_that_asks_is_run_again_after_a_request(chat):
    assert chat("/order", "small", "/points") == ["points", "How many small ones?"]


def test_an_action_that_fails_to_ask_again_is_apologised_for(chat):
    chat("/order", "small", '/subscribe{"points": "broken", "email": "ann@example.org"}')
    assert chat("/hours") == ["hours", APOLOGY]


def test_a_failed_request_leaves_both_forms_open(chat):
    assert chat(TWO_LARGE, "/subscribe", "/crash") == [APOLOGY]
    assert chat("ann@example.org") == ["subscribed", RESUMED, "Delivery or pickup?"]
