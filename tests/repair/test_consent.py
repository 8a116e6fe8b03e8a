"""Only a clear yes or a clear no answers a yes-or-no question."""

import pytest


@pytest.fixture
def summary(guest):
    return guest.asked_for("confirmed", "/order_taxi")


@pytest.mark.parametrize(
    "message",
    [
        "yep, that all looks right",
        "yessssss",
        "fine by me, thanks",
        "go on, order it",
        "sure, and is there parking?",
    ],
)
def test_a_clear_yes(summary, message):
    assert summary.says(message)[-1] == "done"
    assert summary.slots["confirmed"] is True


@pytest.mark.parametrize("message", ["nope, I don't think so", "nah thanks", "nooooope"])
def test_a_clear_no(summary, message):
    assert summary.changes(message) == {"confirmed": False}


@pytest.mark.parametrize(
    "message",
    [
        "ok hang on",
        "yes wait",
        "hmm, perhaps",
        "yes. actually no",
        "yes if it's cheap",
        "yes but",
        "do you accept vouchers?",
        "yes, but first I need a room",
    ],
)
def test_what_is_neither_leaves_the_question_open(summary, message):
    assert "done" not in summary.says(message)
    assert "confirmed" not in summary.slots
    assert summary.slots["hour"] == "15:00"


@pytest.mark.parametrize(
    ("message", "changed"),
    [
        ("yes but at 5", {"hour": "17:00"}),
        ("no, Thursday", {"day": "2027-01-07"}),
        ("all correct except my number is 0113 496 0000", {"phone": "01134960000"}),
    ],
)
def test_a_change_is_no_answer_to_the_summary(summary, message, changed):
    assert summary.changes(message) == changed
    assert summary.asked == "confirmed"


def test_cancel_it_agrees_to_a_cancellation_and_a_bare_cancel_does_not(guest):
    guest.asked_for("confirmed", "/cancel_booking")("cancel")
    assert guest.asked == "confirmed"
    assert guest.changes("please cancel it") == {"confirmed": True}


def test_a_no_with_its_reason_declines_only_the_offer(guest):
    assert guest.asked_for("breakfast").changes("No, I'll eat out") == {"breakfast": False}
    assert guest.asked == "wishes"
