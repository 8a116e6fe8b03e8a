"""Dates and times of day that are written in digits, in any language."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta, timezone

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import Phrase, RuleSet, pure, same
from assistant._nlu.quantities.periods import Clock, Period, Time
from assistant._nlu.quantities.values import Grain

_BEFORE, _AFTER = r"(?<!\d)(?<!\d[/.:])", r"(?![/.:]?\d)"
_CLOCK = re.compile(
    rf"{_BEFORE}([01]?\d|2[0-4])[:h]([0-5]\d)(?::([0-5]\d)(?:\.\d{{1,9}})?)?{_AFTER}"
)
_DOTTED_CLOCK = re.compile(rf"{_BEFORE}([01]?\d|2[0-3])[.,]([0-5]\d){_AFTER}")  # or a price
_DATE = re.compile(rf"{_BEFORE}(\d{{4}}|\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d?){_AFTER}")
_SHORT_DATE = re.compile(rf"{_BEFORE}(\d\d?)([-/.])(\d\d?){_AFTER}")
_ISO = re.compile(r"\d{4}-\d\d-\d\dt\d\d:\d\d(:\d\d(?:\.\d{1,9})?)?(?:z|[+-]\d\d(?::?\d\d)?)?")
# Without the seconds before it, "-1100" may end a range.
_OFFSET = re.compile(r"(?:(?<=:\d\d) ?(\+)|(?<=:\d\d:\d\d) ?(-))(0\d|1[0-4]):?([03]0|45)(?![:\d])")
_PACKED_DATE = re.compile(r"\s*((?:19|20)\d\d)(\d\d)(\d\d)\s*")
# A lone Latin, Greek or Cyrillic letter is a preposition, as in Polish "o 23:30".
_NO_WORDS = re.compile(r"\W*(?:[a-z\xe0-\u04ff] )?«\W*")

rules = RuleSet()
rules.add("date", same, "<stamp>")
rules.add("day", same, "<date>")
rules.add("clock", same, "<stamped-clock>")
rules.add("loose", same, "<dotted>")
rules.add("hours", pure(Clock.daily), "<clock>", "ALONE <dotted>")
rules.add("moment", same, "<day>", "<hours>")
rules.add("moment", pure(periods.on_day), "<day> ,? <hours>")
rules.add("time", same, "<moment>")

rules.add(
    "stamped-clock",
    lambda c, clock, zone: clock._replace(zone=zone, twelve_hour=False),
    "<stamped-clock> <utc-offset>",
)
rules.add("full-date", lambda c, date: None if date.cycle else date, "<stamp>|<month-day>")
rules.add("full-date", lambda c, weekday, date: date, "<weekday> ,? <full-date>")


@rules.rule("moment", "<full-date> ,? <stamped-clock>")
def _timestamp(context: Context, date: Time, clock: Clock) -> Time:
    """After a date with its year, "10:30" is not in the evening."""
    return periods.on_day(date, clock._replace(twelve_hour=False).daily())


def in_digits(text: str, context: Context) -> Iterator[Phrase]:
    for match in _CLOCK.finditer(text):
        hour, minute, second = (int(part or 0) for part in match.groups())
        twelve_hour = context.locale.twelve_hour and "h" not in match[0] and match[0][0] != "0"
        grain = Grain.SECOND if match[3] else Grain.MINUTE
        clock = Clock(hour, minute, second, grain, twelve_hour and 1 <= hour <= 12)
        yield Phrase("stamped-clock", *match.span(), clock)
    for match in _OFFSET.finditer(text):
        distance = timedelta(hours=int(match[3]), minutes=int(match[4]))
        zone = timezone(distance if match[1] else -distance)
        yield Phrase("utc-offset", match.start(1 if match[1] else 2), match.end(), zone)
    for match in _DOTTED_CLOCK.finditer(text):
        hour, minute = map(int, match.groups())
        twelve_hour = context.locale.twelve_hour and 1 <= hour <= 12 and match[0][0] != "0"
        symbol = "dotted" if "." in match[0] else "comma-clock"
        yield Phrase(symbol, *match.span(), Clock(hour, minute, 0, Grain.MINUTE, twelve_hour))
    for match in _DATE.finditer(text):
        if day := full_date(context, match[1], match[3], match[4]):
            yield Phrase("stamp", *match.span(), day)
    packed = _PACKED_DATE.fullmatch(text)  # among words, it is more often an order's number
    if packed and (day := full_date(context, *packed.groups())):
        yield Phrase("stamp", packed.start(1), packed.end(3), day)
    for match in _SHORT_DATE.finditer(text):
        # "5.30" is never the 30th of May where the day comes first.
        day = _yearly(int(match[3]), int(match[1]))
        if day and not context.locale.month_first:
            yield Phrase("short-stamp", *match.span(), day)
            if match[2] == ".":
                yield Phrase("dotted-stamp", *match.span(), day)
    for match in _ISO.finditer(text):
        try:
            moment = datetime.fromisoformat(match[0].upper())
            home = context.now.tzinfo
            moment = moment.astimezone(home) if moment.tzinfo else moment.replace(tzinfo=home)
        except (ValueError, OverflowError):
            continue
        period = Period(moment, Grain.SECOND if match[1] else Grain.MINUTE)
        yield Phrase("moment", *match.span(), periods.fixed(period))


def may_lack_day(text: str, chart: Sequence[Phrase], chosen: Sequence[Phrase]) -> bool:
    """Whether a time of day stands among words, which without a grammar may be its day."""
    hours = {(phrase.start, phrase.end) for phrase in chart if phrase.symbol == "hours"}
    times = [(phrase.start, phrase.end) for phrase in chosen if phrase.symbol == "time"]
    if hours.isdisjoint(times):
        return False
    start, end = times[0]
    return bool(times[1:]) or not _NO_WORDS.fullmatch(f"{text[:start]}«{text[end:]}")


def full_date(context: Context, first: str, second: str, third: str) -> Time | None:
    if len(first) == 4:
        year, day = int(first), _yearly(int(second), int(third))
    elif len(third) in (2, 4):
        year, day = full_year(context, third), day_and_month(context, first, second)
    else:
        return None
    if day is None or not 1000 <= year < 3000:
        return None
    return periods.within(day, periods.year(context.now, year))


def full_year(context: Context, digits: str) -> int:
    """Reads two digits as a year that is at most twenty years ahead."""
    latest = context.now.year + 20
    return latest - (latest - int(digits)) % 100 if len(digits) == 2 else int(digits)


def day_and_month(context: Context, first: str, second: str) -> Time | None:
    """Reads the numbers in the locale's order, unless only the other order makes a date."""
    month, day = (first, second) if context.locale.month_first else (second, first)
    return _yearly(int(month), int(day)) or _yearly(int(day), int(month))


def _yearly(month: int, day: int) -> Time | None:
    valid = 1 <= month <= 12 and 1 <= day <= 31
    return periods.day_of(periods.month(month), day) if valid else None


rules.add("date", day_and_month, "<digits> / <digits> PAUSE", "START <digits> - <digits> END")
