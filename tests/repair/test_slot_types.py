"""Slots that are filled by their type, with no mappings and no examples."""

import pytest


@pytest.mark.parametrize(
    ("slot", "message", "value"),
    [
        ("day", "weds pls", "2027-01-06"),
        ("day", "tommorrow", "2027-01-05"),
        ("day", "the 19th suits us", "2027-01-19"),
        ("day", "is thursday possible?", "2027-01-07"),
        ("day", "the day after thursday", "2027-01-08"),
        ("day", "two days before friday", "2027-01-06"),
        ("day", "a week from thursday", "2027-01-14"),
        ("check_in", "for a week from thursday", "2027-01-07"),
        ("hour", "4.45", "16:45"),
        ("hour", "9ish", "09:00"),
        ("hour", "twenty to eleven", "10:40"),
        ("hour", "Eleven o'clock", "11:00"),
        ("hour", "6 in the morning", "06:00"),
        ("guests", "there'll be five of us", 5),
        ("guests", "only me this time", 1),
        ("guests", "300", 300),
        ("guests", "two adults and a child", 3),
        ("guests", "me and my 3 nieces", 4),
        ("guests", "2 colleagues plus me", 3),
        ("guest", "chidi okeke", "chidi okeke"),
        ("guest", "curtis bell", "curtis bell"),
        ("guest", "will parks", "will parks"),
        ("guest", "MY NAME IS LUCILLE BOUDREAUX", "LUCILLE BOUDREAUX"),
        ("guest", "it's for my lodger, Edwin Thorpe", "Edwin Thorpe"),
        ("phone", "ring me on (415) 555-0172", "4155550172"),
        ("phone", "four one five, double five five, oh one seven two", "4155550172"),
        ("email", "li.wei at example dot org", "li.wei@example.org"),
        ("email", "li underscore wei 88 at example dot org", "li_wei88@example.org"),
        ("email", "it's w e i at example dot org", "wei@example.org"),
        ("room", "the garden one", "Garden Suite"),
        ("room", "a doubel", "Double"),
        ("wishes", "no feathers", "no feathers"),
        ("wishes", "no beef, no pork, no fish", "no beef, no pork, no fish"),
        ("wishes", "we'll arrive late", "we'll arrive late"),
        ("fault", "the shower won't stop dripping", "the shower won't stop dripping"),
        ("fault", "it has been freezing since Saturday", "it has been freezing since Saturday"),
        ("fault", "the carpet looks different", "the carpet looks different"),
    ],
)
def test_an_answer_fills_the_slot_that_was_asked_for(guest, slot, message, value):
    assert guest.asked_for(slot).changes(message) == {slot: value}


@pytest.mark.parametrize(
    ("slot", "message"),
    [
        ("phone", "078-05-1120"),
        ("hour", "sometime in the morning"),
        ("hour", "7:75"),
        ("day", "sometime after tuesday"),
        ("guests", "two fifty"),
        ("guests", "1.500,50"),
        ("room", "no single"),
        ("room", "is the second one haunted?"),
        ("room", "wait a second"),
        ("guest", "hold on my toddler is wailing"),
        ("guest", "sdfghjk"),
        ("guest", "get me somebody human"),
        ("fault", "is there anywhere to park a van?"),
        ("room", "is the garden suite haunted?"),
        ("guests", "the usual one"),
    ],
)
def test_what_does_not_fit_the_type_fills_nothing(guest, slot, message):
    assert guest.asked_for(slot).changes(message) == {}
    assert guest.asked == slot


@pytest.mark.parametrize(
    ("slot", "message", "values"),
    [
        ("day", "thursday around 4", {"day": "2027-01-07", "hour": "16:00"}),
        (
            "day",
            "fri 7am, call 0113 496 0000",
            {"day": "2027-01-08", "hour": "07:00", "phone": "01134960000"},
        ),
        ("check_in", "friday to tuesday", {"check_in": "2027-01-08", "check_out": "2027-01-12"}),
        ("check_in", "friday for 3 nights", {"check_in": "2027-01-08", "check_out": "2027-01-11"}),
        (
            "check_in",
            "we leave on the 9th and get in on the 7th",
            {"check_in": "2027-01-07", "check_out": "2027-01-09"},
        ),
        ("check_out", "tuesday then", {"check_out": "2027-01-12"}),
    ],
)
def test_values_are_read_together(guest, slot, message, values):
    assert guest.asked_for(slot).changes(message) == values


@pytest.mark.parametrize(
    ("message", "values"),
    [
        (
            "could I reserve a double for 3 people from thursday",
            {"room": "Double", "guests": 3, "check_in": "2027-01-07"},
        ),
        ("I'd like an engineer for a jammed window", {"fault": "a jammed window"}),
        ("can we sort a taxi first", {}),
    ],
)
def test_the_opening_message_gives_values(guest, message, values):
    assert guest.changes(message) == values
    assert guest.asked


def test_a_tagged_entity_does_not_fill_another_forms_typed_slot(guest):
    assert guest.asked_for("phone").changes("this is Ada Quill, 0113 496 0000") == {
        "phone": "01134960000"
    }


def test_a_response_shows_a_day_and_a_time_as_people_write_them(guest):
    assert guest.asked_for("phone")("0113 496 0000") == [
        "Order a taxi on Friday, January 8 at 3 pm?"
    ]
