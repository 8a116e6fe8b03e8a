"""Days, and longer periods of the calendar."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from assistant._nlu.quantities import periods, stamps
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import RuleSet, pure, same, swapped
from assistant._nlu.quantities.periods import Period, Time
from assistant._nlu.quantities.values import Grain

_WEEKDAYS = (
    "monday|mon",
    "tuesday|tue|tues",
    "wednesday|wed|weds",
    "thursday|thu|thur|thurs",
    "friday|fri",
    "saturday|sat",
    "sunday|sun",
)
_MONTHS = (
    "january|jan",
    "february|feb",
    "march|mar",
    "april|apr",
    "may",
    "june|jun",
    "july|jul",
    "august|aug",
    "september|sep|sept",
    "october|oct",
    "november|nov",
    "december|dec",
)
# From the first month and day to the last, as Duckling has them.
_SEASONS = {
    "spring": ((3, 20), (6, 21)),
    "summer": ((6, 21), (9, 23)),
    "autumn|fall": ((9, 23), (12, 21)),
    "winter": ((12, 21), (3, 20)),
}

rules = RuleSet()


for _index, _names in enumerate(_WEEKDAYS):
    _full, _short = _names.split("|", 1)
    rules.words("weekday", {f"{_full}, {_short} .?": periods.weekday(_index)})
    rules.words("weekdays", {f"{_full}s": periods.weekday(_index)})
for _index, _names in enumerate(_MONTHS, 1):
    rules.words("month-name", {_names: periods.month(_index)})
for _names, _ends in _SEASONS.items():
    _first, _last = (periods.day_of(periods.month(month), day) for month, day in _ends)
    rules.words("season", {_names: periods.through(_first, _last)})


def _weekend(monday: datetime) -> list[Period]:
    return [Period(monday + timedelta(days=4, hours=18), Grain.HOUR, monday + timedelta(days=7))]


rules.words("weekend", {"weekend|wkend, week -? end": Time(Grain.WEEK, _weekend)})

# This, next and last.

rules.words(
    "step",
    {
        "this, this|the? current": 0,
        "this|the? next|coming|upcoming, the following": 1,
        "this|the? last|past|previous": -1,
    },
)
for _pattern, _days in {
    "the? day before yesterday": -2,
    "yesterday": -1,
    "today|todays": 0,
    "tomorrow|tomorrows|tomorow|tommorow|tommorrow|tmrw|tmr": 1,
    "the? day after tomorrow": 2,
}.items():
    rules.add("date", lambda c, days=_days: periods.relative(c.now, days, Grain.DAY), _pattern)


@rules.rule("period", "<step> <unit>")
def _relative(context: Context, step: int, grain: Grain) -> Time | None:
    return periods.relative(context.now, step, grain) if grain > Grain.MINUTE else None


rules.add("period", lambda c, unit: _relative(c, 2, unit), "the? <unit> after next")
rules.add("period", lambda c, unit: _relative(c, -2, unit), "the? <unit> before last")


def _stepped(context: Context, step: int, when: Time) -> Time | None:
    """Picks an occurrence: for step 0 the current or else the next, 1 the next, -1 the last."""
    now = context.now
    if step < 0:
        chosen = periods.nth(when.behind(now), -step - 1)
    elif step == 0:
        chosen = periods.nth(when.candidates(now))
    else:
        chosen = periods.nth((p for p in when.ahead(now) if p.start > now), step - 1)
    return chosen and Time(None, chosen.pick, holiday=when.holiday)


for _symbol, _name in (
    ("date", "<weekday>|<holiday>"),
    ("month", "<month-name>"),
    ("period", "<season>|<weekend>"),
):
    rules.add(_symbol, lambda c, when: _stepped(c, 2, when), f"the? {_name} after next")
    rules.add(_symbol, lambda c, when: _stepped(c, -2, when), f"the? {_name} before last")
rules.add("date", _stepped, "<step> <holiday>")
rules.add("month", _stepped, "<step> <month-name>")
rules.add("period", _stepped, "<step> <season>|<weekend>")
rules.add("date", lambda c, day: _stepped(c, 1, day), "this|the? coming|upcoming <weekday>")
rules.add("date", lambda c, day: _stepped(c, 0, day), "this <weekday>")
rules.add("date", lambda c, day: _stepped(c, -1, day), "this? last|past|previous <weekday>")
rules.add("date", lambda c, n, day: _stepped(c, n, day), "<whole> <weekdays>|<weekday> from now")
rules.add("date", lambda c, n, day: _stepped(c, -n, day), "<whole> <weekdays>|<weekday> ago|back")


@rules.rule("date", "next <weekday>")
def _next_weekday(context: Context, day: Time) -> Time:
    return periods.within(day, periods.relative(context.now, 1, Grain.WEEK))


@rules.rule("date", "<weekday> of|in|from? <step> week")
def _weekday_of_week(context: Context, day: Time, step: int) -> Time:
    return periods.within(day, periods.relative(context.now, step, Grain.WEEK))


rules.add("date", swapped(_weekday_of_week), "<step> week ,|on? <weekday>")

# Years, quarters and months.


@rules.rule("year-number", "<digits>")
def _year(context: Context, digits: str) -> Time | None:
    plausible = len(digits) == 4 and 1900 <= int(digits) < 2100
    return periods.year(context.now, int(digits)) if plausible else None


_within = pure(periods.within)
rules.add("year", same, "<year-number>")
rules.add("year", lambda c, n: _year(c, str(n)), "<whole>")
rules.add("year", lambda c, a, b: _year(c, f"{a}{b}") if b > 9 else None, "<century> <whole>")
rules.words("century", {"nineteen": 19, "twenty": 20})
rules.add("year", lambda c, step: _relative(c, step, Grain.YEAR), "<step> year")
rules.add("year", lambda c, n: _year(c, str(stamps.full_year(c, n))), "' <digits>")
rules.add("period", same, "in|during <year-number> PAUSE", "in? the? year <year-number>")
rules.add("period", lambda c, n: periods.year(c.now, n), "in? <whole> ad", "in? <whole> a . d .?")
rules.add("year", lambda c, n: periods.relative(c.now, n, Grain.YEAR), "in <whole> year|years")
rules.add("year", lambda c, n: periods.relative(c.now, -n, Grain.YEAR), "<whole> year|years ago")
rules.add("month", same, "<month-name>")
rules.add("month", lambda c, step: _relative(c, step, Grain.MONTH), "<step> month")
rules.add("month", _within, "<month-name> ,|of|in? <year>")
rules.add("month", swapped(_within), "<year> in <month-name>")
rules.add("period", same, "<month>", "<quarter>", "the? <weekend>", "in|during the? <season>")
rules.add("period", same, "START the? <season> END", "in|during <month>|<quarter>")
rules.add("period", _within, "the? <season>|<quarter> of|in? <year>")


@rules.rule("month", "<digits> / <year-number>")
def _month_in_digits(context: Context, number: str, year: Time) -> Time | None:
    return periods.within(periods.month(int(number)), year) if 1 <= int(number) <= 12 else None


@rules.rule("quarter", "q <whole>", "the? <ordinal> quarter|qtr")
def _quarter(context: Context, number: int) -> Time | None:
    if not 1 <= number <= 4:
        return None
    return periods.month(3 * number - 2).map(lambda first: [Period(first.start, Grain.QUARTER)])


rules.add("period", swapped(_within), "<year> <quarter>")

# Days of the month.

_monthly = pure(lambda number: periods.day_of(periods.every(Grain.MONTH), number))
rules.add("nth", lambda c, n: n if 1 <= n <= 31 else None, "<ordinal>")
rules.add("day-number", lambda c, n: n if 1 <= n <= 31 else None, "<whole>|<ordinal>")
rules.add("day-of-month", _monthly, "the? <nth>")
rules.add("day", same, "on <day-of-month> PAUSE")
rules.add(
    "day", lambda c, n: _monthly(c, int(n)) if len(n) < 3 else None, "<digits> st|nd|rd|th END"
)
rules.add("month-day", pure(periods.day_of), "<month-name> .|-|the? <day-number>")
rules.add(
    "month-day",
    swapped(pure(periods.day_of)),
    "the? <day-number> -|/|of? <month-name>",
    "the? <nth> day? of|in <month>",
    "the? <day-number> of <month>",
)
rules.add("month-day", _within, "<month-day>|<holiday> ,|-|/|of|in? <year>")
rules.add("date", same, "<month-day>", "<holiday>")
rules.add("date", _within, "<weekday> ,? <day-of-month>")
rules.add("day", same, "<weekday>", "on <date>|<weekday>|<weekdays>")
rules.add("day", stamps.day_and_month, "on <digits> -|/ <digits>")
rules.add("stamp", stamps.full_date, "START <digits> <digits> <digits> END")


@rules.rule("date", "<day-number> -|/ <month-name> -|/ <digits>")
def _short_year(context: Context, day: int, month: Time, digits: str) -> Time | None:
    year = _year(context, str(stamps.full_year(context, digits)))
    return year and periods.within(periods.day_of(month, day), year)


@rules.rule("date", "<weekday> ,? <month-day>|<stamp>")
def _weekday_and_date(context: Context, weekday: Time, date: Time) -> Time:
    """The weekday chooses between the coming date and the last, if it fits either."""
    near = [*islice(date.ahead(context.now), 1), *islice(date.behind(context.now), 1)]
    return periods.nth(day for day in near if weekday.inside(day)) or date


# The first or last of its kind in a longer period.

rules.add("place", lambda c, n: n - 1, "the? <nth>")
rules.add("place", lambda c: -1, "the? last|final")
rules.add("place", lambda c, n: -n, "the? <nth> to? last")
rules.add("whole-period", same, "<period>", "<year-number>")
rules.add("whole-period", lambda c, g: _relative(c, 0, g), "the <unit>")


@rules.rule("date", "<place> <weekday> of|in <whole-period>")
@rules.rule("period", "<place> <weekend> of|in <whole-period>")
def _placed(context: Context, index: int, kind: Time, outer: Time) -> Time:
    return outer.map(lambda period: kind.inside(period)[index:][:1])


rules.add(
    "date",
    lambda c, index, outer: _placed(c, index, periods.every(Grain.DAY), outer),
    "<place> day of|in <whole-period>",
)


@rules.rule("period", "<place> <unit> of|in <whole-period>")
def _placed_unit(context: Context, index: int, grain: Grain, outer: Time) -> Time | None:
    plausible = Grain.DAY < grain < Grain.YEAR
    return _placed(context, index, periods.every(grain), outer) if plausible else None


@rules.rule("date", "<place> <weekday> after <date>")
def _weekday_after(context: Context, index: int, weekday: Time, date: Time) -> Time | None:
    if index < 0:
        return None
    return date.map(lambda day: list(islice(weekday.ahead(day.end), index, index + 1)))


rules.add(
    "date", lambda c, day, date: _weekday_after(c, 0, day, date), "the <weekday> after <date>"
)
rules.add("date", _monthly, "the? <nth> of the month")


def _days_on(date: Time, days: int) -> Time:
    moved = date.map(lambda day: [Period(day.start + timedelta(days), Grain.DAY)])
    return replace(moved, holiday=None)


rules.add("date", lambda c, date: _days_on(date, 1), "the day after <date>|<weekday>")
rules.add("date", lambda c, date: _days_on(date, -1), "the day before <date>|<weekday>")


@rules.rule("date", "in <count> week|weeks on <weekday>")
def _weeks_ahead(context: Context, weeks: float, day: Time) -> Time:
    return _weekday_of_week(context, day, int(weeks))


rules.add("date", swapped(_weeks_ahead), "<weekday> in <count> week|weeks")


@rules.rule("period", "the week of <date>")
def _week_of(context: Context, date: Time) -> Time:
    return date.map(lambda day: [Period(periods.floor(day.start, Grain.WEEK), Grain.WEEK)])


@rules.rule(
    "period", "the? <holiday> weekend", "the? <holiday> week -? end", "the? weekend of <date>"
)
def _weekend_of(context: Context, date: Time) -> Time:
    """The weekend of a date. If that is a Monday, it extends the weekend before it."""

    def around(day: Period) -> list[Period]:
        [weekend] = _weekend(periods.floor(day.start - timedelta(days=1), Grain.WEEK))
        return [weekend._replace(until=max(weekend.end, day.end))]

    return date.map(around)


rules.add("time", same, "<period>", "around|about <day>")
