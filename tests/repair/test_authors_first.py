"""The author's rules, stories and mappings prevail over the built-in moves."""

import uuid

import pytest

from assistant import Assistant
from assistant._runtime.turn import APOLOGY
from tests.bots import Chat
from tests.processes import eventually
from tests.repair.pizzeria import trained_pizzeria

RESUMED = "Now, back to where we were."
GIVING_UP = "oh never mind, forget the whole thing"
TO_COMMENT = ('/review{"stars": 4}', "QX-77")
TWO_FORMS = ("/order", "large", "/subscribe")


@pytest.fixture(scope="module")
def pizzeria(tmp_path_factory):
    with Assistant.load(trained_pizzeria(tmp_path_factory)) as loaded:
        yield loaded


@pytest.fixture
def chat(pizzeria):
    return Chat(pizzeria, uuid.uuid4().hex)


@pytest.mark.parametrize(
    ("task", "reply"),
    [("/order", "OK, I've stopped."), ("/review", "ask_continue"), ("/call", "no_call")],
    ids=["built in", "story", "rule"],
)
def test_giving_up_follows_what_the_author_wrote_for_that_form(chat, task, reply):
    assert chat(task, GIVING_UP) == [reply]


@pytest.mark.parametrize(
    ("answer", "reply"), [("/affirm", "How many stars?"), ("/deny", "stopped")]
)
def test_a_storys_question_outlasts_a_wait_and_a_repetition(chat, answer, reply):
    assert chat("/review", GIVING_UP, "hang on a second please") == ["Sure, take your time."]
    assert chat("sorry, could you repeat that for me") == ["ask_continue"]
    assert chat(answer) == [reply]


def test_a_story_still_applies_after_a_message_that_was_not_understood(chat):
    assert chat("/review", "qwzx vbnm")[-1] == "How many stars?"
    assert chat(GIVING_UP) == ["ask_continue"]
    assert chat("/deny") == ["stopped"]


def test_a_story_about_a_no_covers_only_the_question_that_it_answers(chat):
    chat("/review", "nope, certainly not")
    message = [event for event in chat.tracker["events"] if event["event"] == "user"][-1]
    assert "answer_intent" not in [c["command"] for c in message["parse_data"]["commands"]]
    assert chat.tracker["active_loop"]["name"] == "feedback"


def test_an_ignored_intent_is_no_answer(chat):
    assert chat(*TO_COMMENT, "the driver is late") == ["late", "Any comment?"]


def test_a_mappings_excluded_intent_is_no_answer(chat):
    assert chat(*TO_COMMENT, "my daughter is allergic to nuts") == ["allergy", "Any comment?"]


def test_a_mapping_holds_only_under_its_conditions(chat):
    assert chat("/review", "the crust was lovely")[-1] == "How many stars?"
    assert "comment" not in chat.slots


def test_a_form_returns_after_a_task_that_had_nothing_to_ask(chat):
    replies = chat("/order", '/subscribe{"email": "ann@example.org"}')
    assert replies == ["subscribed", RESUMED, "Which size?"]


def test_a_reminder_is_no_answer_and_changes_no_slot(chat):
    def said():
        return [event["text"] for event in chat.tracker["events"] if event["event"] == "bot"]

    chat("/order", "large", "/remind")
    eventually(lambda: "nudge" in said())
    assert said()[-2:] == ["nudge", "How many large ones?"]
    assert chat.slots["size"] == "large"


def test_a_paused_conversation_makes_no_moves(chat):
    assert chat(*TWO_FORMS, "/pause") == ["paused"]
    assert chat(GIVING_UP) == []
    assert chat.tracker["active_loop"]["name"] == "signup"


def test_a_restart_forgets_the_suspended_form(chat):
    assert chat(*TWO_FORMS, "/restart", "/subscribe", "ann@example.org") == ["subscribed"]
    assert chat.slots == {"email": "ann@example.org"}


def test_back_takes_back_every_part_of_a_message(chat):
    both = "what time do you close on sundays? and sign me up to the newsletter"
    assert chat("/points", both) == ["hours", "What is your email address?"]
    chat("/back")
    assert chat.tracker["latest_message"]["text"] == "/points"


def test_back_returns_to_the_suspended_form(chat):
    assert chat(*TWO_FORMS, "/back", "3") == ["Delivery or pickup?"]


@pytest.mark.parametrize(
    "text",
    ["", " ", "🍕🍕", "{size} {0} %s", "/", '/order{"size', "\0", "blah " * 1999],
    ids=lambda text: ascii(text[:12]),
)
def test_an_odd_message_leaves_the_form_asking(chat, text):
    replies = chat("/order", text)
    assert replies[-1] == "Which size?"
    assert APOLOGY not in replies


def test_braces_in_a_value_are_kept(chat):
    assert chat(*TO_COMMENT, "lovely {size} {0} crust") == ["reviewed"]
    assert chat.slots["comment"] == "lovely {size} {0} crust"
