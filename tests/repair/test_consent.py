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
        "ok, but first is there a garage?",
        "okay so it's on Friday?",
        "alright, and if I am late is there parking?",
        "okay, see ya",
        "yep but later",
        "yep, one more stop on the way",
        "order it?",
        "how do I call this off",
        "can I leave it there?",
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


@pytest.mark.parametrize(
    ("before", "message"),
    [
        (["hang on"], "alright"),
        (["hang on"], "no problem"),
        (["hmm, not quite right"], "yes"),
        (["hmm, not quite right"], "ok"),
        (["qwrtp", "zxcvb", "plmkn"], "yes, order it"),
        (["qwrtp", "zxcvb", "plmkn"], "ok go on"),
        (["qwrtp", "zxcvb", "plmkn"], "no"),
        (["is it big?"], "yes"),
        (["is it big?"], "no"),
    ],
)
def test_a_reply_to_repairs_own_words_does_not_answer_the_summary(summary, before, message):
    assert not summary(*before)[-1].startswith("Order a taxi")
    assert summary(message)[-1].startswith("Order a taxi")
    assert "confirmed" not in summary.slots


@pytest.mark.parametrize("before", ["hang on", "hmm, not quite right"])
def test_a_clear_yes_still_answers_it_afterwards(summary, before):
    summary(before)
    assert summary.says("ok it's all correct, order it") == ["done"]


@pytest.mark.parametrize("message", ["Stop", "stop please"])
def test_the_offered_way_out_works_at_the_summary(summary, message):
    summary("qwrtp", "zxcvb", "plmkn", message)
    assert summary.slots == {}


@pytest.mark.parametrize(
    "message", ["hmm, not quite right", "nope, that's incorrect", "no diesels"]
)
def test_finding_fault_with_the_summary_keeps_the_form(summary, message):
    assert summary.says(message) == ["What would you like to change?"]
    assert summary.slots["hour"] == "15:00"


@pytest.mark.parametrize(
    ("message", "changed"),
    [
        ("we don't need it", {"breakfast": False}),
        ("no breakfast", {"breakfast": False}),
        ("breakfast please", {"breakfast": True}),
        ("we've already arranged breakfast", {}),
    ],
)
def test_an_offer_is_answered_in_its_own_words(guest, message, changed):
    assert guest.asked_for("breakfast").changes(message) == changed


def test_cancel_it_agrees_to_a_cancellation_and_a_bare_cancel_does_not(guest):
    guest.asked_for("confirmed", "/cancel_booking")("cancel")
    assert guest.changes("really cancel it?") == {}
    assert guest.asked == "confirmed"
    assert guest.changes("please cancel it") == {"confirmed": True}


def test_a_no_with_its_reason_declines_only_the_offer(guest):
    assert guest.asked_for("breakfast").changes("No, I'll eat out") == {"breakfast": False}
    assert guest.asked == "wishes"
