"""What the bot does when a user goes off the script, with no story for it."""

import pytest

from assistant._repair.wording import WORDINGS


def said(name):
    return WORDINGS[f"utter_repair_{name}"]


@pytest.mark.parametrize(
    ("asked", "message", "changed"),
    [
        ("hour", "oops, I meant the 9th", {"day": "2027-01-09"}),
        ("hour", "thursday, not friday", {"day": "2027-01-07"}),
        ("hour", "argh no thursday, i'm away friday", {"day": "2027-01-07"}),
        ("phone", "wait no 4.30 lol", {"hour": "16:30"}),
        ("phone", "actually half an hour later", {"hour": "15:30"}),
        ("guest", "nah scrap the double, single pls", {"room": "Single"}),
        ("guest", "sorry, we are 4 people", {"guests": 4}),
        ("email", "sorry, it's Nadia Rehman", {"guest": "Nadia Rehman"}),
        ("wishes", "I said double earlier but intended single", {"room": "Single"}),
    ],
)
def test_a_correction_changes_the_value_and_the_form_goes_on(guest, asked, message, changed):
    assert guest.asked_for(asked).changes(message) == changed
    assert guest.asked == asked


def test_a_clause_that_was_said_before_is_read_in_its_new_place(guest):
    assert guest.asked_for("phone").changes("sorry, let's make it 4") == {"hour": "16:00"}
    guest("/restart")
    assert guest.asked_for("guest").changes("oh no, hang on, let's make it 4") == {"guests": 4}


def test_a_correction_is_named(guest):
    replies = guest.asked_for("phone").says("let's say 5.15 instead")
    assert replies == ["OK, I've changed that to 5:15 pm.", "What is your phone number?"]


@pytest.mark.parametrize(
    ("asked", "message", "slot"),
    [
        ("phone", "I gave the wrong day, sorry", "day"),
        ("phone", "hm, that time is a mistake", "hour"),
        ("email", "wrong room", "room"),
    ],
)
def test_the_slot_that_is_called_wrong_is_asked_for_again(guest, asked, message, slot):
    assert guest.asked_for(asked).changes(message) == {slot: None}
    assert guest.asked == slot


@pytest.mark.parametrize(
    ("slot", "message"),
    [
        ("day", "definitely not wednesday"),
        ("day", "no Fridays"),
        ("day", "Friday's out"),
        ("day", "I teach on Wednesdays so that's out"),
        ("room", "anything but the single"),
        ("hour", "8am won't do"),
    ],
)
def test_a_value_that_is_ruled_out_is_not_set(guest, slot, message):
    assert guest.asked_for(slot).changes(message) == {}
    assert guest.asked == slot


@pytest.mark.parametrize(
    ("message", "answer"),
    [
        ("is the pool open on saturday?", "pool"),
        ("if we came on tuesday would there be parking", "parking"),
        ("I saw the pool on Monday, when does it open?", "pool"),
        ("would you be so kind as to tell me where one parks?", "parking"),
        ("whr cn i park", "parking"),
    ],
)
def test_a_question_is_answered_and_changes_no_slot(guest, message, answer):
    assert guest.asked_for("day").says(message) == [answer, "Which day?"]
    assert "day" not in guest.slots


def test_a_name_beside_a_question_is_no_correction(guest):
    message = "my son Oliver is driving, will he find parking?"
    assert guest.asked_for("confirmed", "/book_room").changes(message) == {}


def test_an_answer_and_a_question_are_both_taken(guest):
    assert guest.asked_for("day").says("thursday, and can I park there?") == [
        "parking",
        "What time?",
    ]


def test_two_questions_outside_a_form_are_both_answered(guest):
    assert guest.says("whens breakfast n do u have a pool") == ["breakfast", "pool"]


def test_two_tasks_are_done_in_turn(guest):
    assert guest.says("please book me a room and also a taxi") == ["Which room?"]
    assert guest("never mind") == [said("cancelled"), "Which day?"]


@pytest.mark.parametrize("message", ["thursday", "0113 496 0000"])
def test_a_bare_value_outside_a_form_asks_for_nothing(guest, message):
    replies = guest.says(message)
    assert guest.asked is None
    assert not {"pool", "parking", "breakfast"}.intersection(replies)


@pytest.mark.parametrize(
    ("message", "room"),
    [
        ("num 2", "Double"),
        ("the one in the middle", "Double"),
        ("1st one", "Single"),
        ("The 3rd room would be lovely", "Garden Suite"),
    ],
)
def test_a_button_is_pressed_in_words(guest, message, room):
    assert guest.asked_for("room").changes(message) == {"room": room}


@pytest.mark.parametrize(
    ("message", "changed"),
    [
        ("oh, actually make it 3", {"guests": 3}),
        ("oops sorry, 3", {"guests": 3}),
        ("number 3 pls", {"room": "Garden Suite"}),
        ("actually the 3rd one", {"room": "Garden Suite"}),
    ],
)
def test_a_corrected_number_is_no_button_s_position(guest, message, changed):
    guest.says("could you book me a room for 2 guests")
    assert (guest.asked, guest.slots["guests"]) == ("room", 2)
    assert guest.changes(message) == changed


def test_the_first_task_goes_on_after_another(guest):
    assert guest.asked_for("guests").says("before I forget, I need a cab") == ["Which day?"]
    replies = guest("6 January", "9am", "0113 496 0000", "yes")
    assert replies == ["done", said("resumed"), "How many guests?"]
    assert guest.slots["room"] == "Double"


def test_instead_drops_the_first_task(guest):
    assert guest.asked_for("guests").says("get me a cab instead") == ["Which day?"]
    assert guest("6 January", "9am", "0113 496 0000", "yes") == ["done"]
    assert "room" not in guest.slots


def test_a_denied_request_gives_way_to_the_other(guest):
    assert guest.says("im not trying to cancel my booking i just need a taxi") == ["Which day?"]


@pytest.mark.parametrize(
    "message",
    ["ah, forget the whole business", "I don't want to go on with this", "never mind, goodbye"],
)
@pytest.mark.parametrize("slot", ["guest", "wishes"])
def test_giving_up_clears_the_form(guest, slot, message):
    assert guest.asked_for(slot).says(message)[0] == said("cancelled")
    assert guest.slots == {}


@pytest.mark.parametrize("message", ["this is taking ages", "out of interest, is there a garage?"])
def test_a_remark_does_not_end_the_form(guest, message):
    assert guest.asked_for("hour").changes(message) == {}
    assert guest.asked == "hour"


@pytest.mark.parametrize(
    ("slot", "message", "replies"),
    [
        (
            "phone",
            "what do you want that for?",
            ["The driver rings on arrival.", "What is your phone number?"],
        ),
        ("guest", "why must you have my name", [said("why"), "What is your name?"]),
        ("hour", "what are my choices here?", ["Any time from 5 am.", "What time?"]),
        (
            "room",
            "which ones can I pick from?",
            ["You can choose from: Single, Double, Garden Suite.", "Which room?"],
        ),
        ("hour", "sorry, could you say that once more?", ["What time?"]),
        ("phone", "one moment, I'm looking it up", [said("wait")]),
        (
            "phone",
            "I'm not handing my number to a robot",
            [said("needed"), "What is your phone number?"],
        ),
        ("email", "I'd prefer not to give it", ["Would you like breakfast?"]),
    ],
)
def test_a_move_gets_its_reply_and_fills_nothing(guest, slot, message, replies):
    assert guest.asked_for(slot).says(message) == replies
    assert slot not in guest.slots


def test_the_last_reply_is_repeated_outside_a_form(guest):
    guest("is there parking?")
    assert guest.says("sorry, could you say that once more?") == ["parking"]


def test_the_third_miss_offers_a_person(guest):
    guest.asked_for("hour")
    for message in ("qwrtp", "zxcvb"):
        assert guest.says(message) == [WORDINGS["utter_default"], "What time?"]
    assert "talk to a person?" in guest.says("plmkn")[0]
    assert guest("yes")[0] == "human"


def test_a_message_that_only_resembles_a_request_gets_buttons(hotel):
    [reply] = hotel[0].respond("is it free", "unsure")
    assert reply["text"] == said("clarify")
    assert "/faq/parking" in [button["payload"] for button in reply["buttons"]]


def test_starting_over_clears_the_form_and_asks_its_first_question(guest):
    assert guest.asked_for("phone").says("could we begin all over again") == ["Which day?"]
    assert guest.slots == {"requested_slot": "day"}


def test_a_question_about_a_value_does_not_change_the_summary(guest):
    assert guest.asked_for("confirmed", "/order_taxi").changes("is saturday pricier?") == {}


def test_a_proposal_in_the_form_of_a_question_does(guest):
    changed = guest.asked_for("confirmed", "/order_taxi").changes(
        "is there any way to go saturday?"
    )
    assert changed == {"day": "2027-01-09"}


def test_a_form_forgets_its_last_run(guest):
    guest.asked_for("confirmed", "/order_taxi")("yes")
    assert guest.slots["hour"] == "15:00"
    assert guest("/order_taxi") == ["Which day?"]
    assert guest.slots == {"requested_slot": "day"}


@pytest.mark.parametrize("message", ["drop the breakfast after all", "we don't want breakfast"])
def test_a_yes_or_no_slot_is_changed_by_its_name(guest, message):
    assert guest.asked_for("confirmed", "/book_room").changes(message) == {"breakfast": False}
