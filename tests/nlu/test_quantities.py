from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant._nlu.quantities.parser import QuantityParser

# A Wednesday, four days before the clocks go forward.
NOW = datetime(2026, 3, 4, 10, 20, 5, tzinfo=ZoneInfo("America/New_York"))


def parse(text, *dimensions, locale="en"):
    return QuantityParser(dimensions, locale, None).parse(text, NOW)


def only(text, *dimensions, **options):
    [match] = parse(text, *dimensions, **options)
    assert text[match.start : match.end] == match.body
    return match.value


def brief(value):
    """A time as "start grain" or "start/end grain", without this year and what is zero."""
    ends = [value.get("from"), value.get("to")] if value["type"] == "interval" else [value]
    moments = [end["value"][:16].removeprefix("2026-") if end else "" for end in ends]
    grain = (ends[0] or ends[1])["grain"]
    return f"{'/'.join(moments).replace('T00:00', '')} {grain}"


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("we are twenty-six", 26),
        ("four hundred and nine of them", 409),
        ("1,250.75", 1250.75),
        ("roughly 4.1 million", 4_100_000),
        ("half a million", 500_000),
        ("12k", 12_000),
        ("4.5M", 4_500_000),
        ("six lakh forty thousand", 640_000),
        ("it is -8 outside", -8),
        ("two dozen eggs", 24),
        ("four and a half", 4.5),
        ("9007199254740993", 9007199254740993),
    ],
)
def test_numbers(text, number):
    value = only(text, "number")
    assert value == {"type": "value", "value": number}
    assert type(value["value"]) is type(number)


@pytest.mark.parametrize(
    ("text", "dimension", "value"),
    [
        ("the second one", "ordinal", {"value": 2}),
        ("my 43rd order", "ordinal", {"value": 43}),
        ("send $1,200.50 to Ann", "amount-of-money", {"value": 1200.5, "unit": "$"}),
        ("nine euros and five cents", "amount-of-money", {"value": 9.05, "unit": "EUR"}),
        ("£2.5m", "amount-of-money", {"value": 2_500_000, "unit": "£"}),
        ("a hundred bucks", "amount-of-money", {"value": 100, "unit": "unknown"}),
        ("6 feet 2 inches", "distance", {"value": 74, "unit": "inch"}),
        ("half a gallon", "volume", {"value": 0.5, "unit": "gallon"}),
        ("set it to 19°C", "temperature", {"value": 19, "unit": "celsius"}),
        ("it's Ann.Lee+1@mail.example.org.", "email", {"value": "Ann.Lee+1@mail.example.org"}),
        ("ann at example dot com", "email", {"value": "ann@example.com"}),
        ("发到ann@example.com谢谢", "email", {"value": "ann@example.com"}),
        ("ring (212) 555-0147 x12", "phone-number", {"value": "2125550147 ext 12"}),
        ("+353 1 234 5678", "phone-number", {"value": "(+353) 12345678"}),
        ("(www.Example.com/a)", "url", {"value": "www.Example.com/a", "domain": "example.com"}),
    ],
)
def test_other_dimensions(text, dimension, value):
    [match] = parse(text)
    assert (match.dim, match.value) == (dimension, {"type": "value", **value})


def test_ranges_of_money():
    low, high = {"value": 100, "unit": "$"}, {"value": 200, "unit": "$"}
    both = only("between one hundred and two hundred dollars")
    assert both == {"type": "interval", "from": low, "to": high}
    assert only("up to $200") == {"type": "interval", "to": high}


@pytest.mark.parametrize(
    ("text", "number", "unit", "seconds"),
    [
        ("an hour and a half", 90, "minute", 5400),
        ("a 3-day pass", 3, "day", 259_200),
        ("2 weeks and 1 day", 15, "day", 1_296_000),
        ("1h05m", 65, "minute", 3900),
    ],
)
def test_durations(text, number, unit, seconds):
    normalized = {"value": seconds, "unit": "second"}
    expected = {"value": number, "unit": unit, unit: number, "normalized": normalized}
    assert only(text) == {"type": "value", **expected}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wednesday", "03-11 day"),
        ("last Friday", "02-27 day"),
        ("next Thursday at 6:45 pm", "03-12T18:45 minute"),
        ("7.30pm", "03-04T19:30 minute"),
        ("the day after Friday", "03-07 day"),
        ("Monday in two weeks", "03-16 day"),
        ("last year in March", "2025-03-01 month"),
        ("before 2020", "/2020-01-01 year"),
        ("year to date", "01-01/03-05 day"),
        ("tomorrow by 5pm", "03-04T10:20/03-05T17:00 second"),
        ("by end of day tomorrow", "03-04T10:20/03-06 second"),
        ("the rest of the week", "03-04T10:20/03-09 second"),
        ("at 7", "03-04T19:00 hour"),
        ("at ten to five", "03-04T16:50 minute"),
        ("tonight at 1", "03-05T01:00 hour"),
        ("tomorrow at midnight", "03-06 hour"),
        ("6pm CET", "03-04T12:00 minute"),
        ("flights for May", "05-01 month"),
        ("in January 2019", "2019-01-01 month"),
        ("Feb 29", "2028-02-29 day"),
        ("Monday, March 2", "03-02 day"),
        ("Friday the 13th", "03-13 day"),
        ("the last Sunday of June", "06-28 day"),
        ("Good Friday", "04-03 day"),
        ("2027-01-09T08:15Z", "2027-01-09T03:15 minute"),
        ("three days ago", "03-01T10:00 hour"),
        ("5 months from now", "08-04 day"),
        ("in 100 hours", "03-08T15:20 minute"),
        ("tomorrow afternoon", "03-05T12:00/03-05T19:00 hour"),
        ("Friday from 9 to 5", "03-06T09:00/03-06T18:00 hour"),
        ("10pm to 2am", "03-04T22:00/03-05T03:00 hour"),
        ("Dec 28 - Jan 3", "12-28/2027-01-04 day"),
        ("April 6-9", "04-06/04-10 day"),
        ("from the 25th to the 30th", "03-25/03-31 day"),
        ("over the last 30 days", "02-02/03-04 day"),
        ("late April", "04-21/05-01 day"),
        ("by Friday", "03-04T10:20/03-06 second"),
        ("since January", "01-01/ month"),
        ("Friday before noon", "/03-06T12:00 hour"),
        ("2021-Mar-14", "2021-03-14 day"),
        ("2021-03-14 10:30", "2021-03-14T10:30 minute"),
        ("14Mar2021", "2021-03-14 day"),
        ("6 June 1844", "1844-06-06 day"),
        ("the last 5 days of may 2021", "2021-05-27/2021-06-01 day"),
        ("the first two weeks of June", "06-01/06-15 day"),
        ("half 3", "03-04T15:30 minute"),
        ("tuseday", "03-10 day"),
        ("on saterday", "03-07 day"),
        ("5 Febuary", "2027-02-05 day"),
        ("tmrw", "03-05 day"),
        ("the Monday before Christmas", "12-21 day"),
        ("the Sunday closest to June 1", "05-31 day"),
        ("Friday week", "03-13 day"),
        ("this time tomorrow", "03-05T10:20 minute"),
        ("next week at 5pm", "03-09T17:00 hour"),
        ("week 12 of 2027", "2027-03-22 week"),
        ("3Q27", "2027-07-01 quarter"),
        ("5pm Pacific time", "03-04T20:00 minute"),
        ("8pm UTC+2", "03-04T13:00 minute"),
        ("9 to 5 tomorrow", "03-05T09:00/03-05T18:00 hour"),
        ("from the 3rd to May 5", "05-03/05-06 day"),
        ("before the end of May", "/06-01 month"),
        ("by tomorrow morning", "03-04T10:20/03-05T12:00 second"),
        ("Friday, maybe at 6pm", "03-06T18:00 hour"),
        ("late tomorrow evening", "03-05T21:00/03-06 hour"),
        ("Friday or later", "03-06/ day"),
    ],
)
def test_times(text, expected):
    assert brief(only(text)) == expected


def test_digits_with_a_point_are_a_time_only_as_the_whole_message():
    assert brief(only("3.30", "time")) == "03-04T15:30 minute"
    assert parse("it costs 3.30", "time") == []


def test_a_time_lists_its_alternatives_each_with_the_offset_of_its_day():
    moments = ["03-06T00:00:00.000-05:00", "03-13T00:00:00.000-04:00", "03-20T00:00:00.000-04:00"]
    values = [{"type": "value", "value": f"2026-{at}", "grain": "day"} for at in moments]
    assert only("Friday") == {"values": values, **values[0]}


@pytest.mark.parametrize(
    "text",
    [
        "may I have a second opinion",
        "we march on",
        "I sat in the sun",
        "which one is it",
        "good morning, have a nice day",
        "first of all, my first name is Jan",
        "now I am single",
        "booking AB12CD",
        "fine.it works, see notes.txt",
        "February 30",
        "192.168.0.1",
        "a sundae for Frida",
    ],
)
def test_ordinary_words_are_nothing(text):
    assert parse(text) == []


@pytest.mark.parametrize(
    "text", ["look at 5 shops", "open 24/7", "from 2 to 4 people", "on the 5th floor"]
)
def test_a_count_is_no_time(text):
    assert parse(text, "time") == []


def test_the_longest_reading_among_the_dimensions_asked_for_wins():
    text = "İ owe $20 2 days ago"
    assert [(m.dim, m.body) for m in parse(text)] == [
        ("amount-of-money", "$20"),
        ("time", "2 days ago"),
    ]
    assert [m.body for m in parse(text, "number")] == ["20", "2"]
    assert {m.dim for m in parse("2125550147")} == {"number", "phone-number"}


@pytest.mark.parametrize(
    ("locale", "text", "day"),
    [
        ("en_US", "5/6/2027", "2027-05-06"),
        ("en_GB", "5/6/2027", "2027-06-05"),
        ("en_US", "25/6/27", "2027-06-25"),
        ("de", "am 5.6.2027", "2027-06-05"),
    ],
)
def test_the_locale_orders_day_and_month(locale, text, day):
    assert brief(only(text, locale=locale)) == f"{day} day"


@pytest.mark.parametrize(
    ("language", "text", "number"),
    [
        ("de", "ein Zimmer für zweiundzwanzig Euro", 22),
        ("pt-br", "R$ 1.234,50", 1234.5),
        ("fr", "quatre-vingt-douze", 92),
        ("zh", "我要３个", 3),
        ("hi", "५०० ₹", 500),
    ],
)
def test_other_languages(language, text, number):
    assert only(text, locale=language)["value"] == number


PIECES = "0|1|31|9999|99999999999999999999|²|٣|-|/|:|.|$|k|th|in|at|to|of|last|years|ago|may|ad|pm"


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*PIECES.split("|"), " ", " ", " "]) | st.text(max_size=2)))
def test_any_text_is_parsed_with_true_offsets(pieces):
    for text in ("".join(pieces), " ".join(pieces)):
        assert all(match.body == text[match.start : match.end] != "" for match in parse(text))
