"""The shared rules for durations, days, and longer periods of the calendar."""

from assistant._nlu.quantities import numerals, periods, stamps
from assistant._nlu.quantities.actions import days, lengths
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import RuleSet, SemanticAction, pure, same, swapped
from assistant._nlu.quantities.periods import Time
from assistant._nlu.quantities.values import Amount, Duration, Grain

rules = RuleSet()
_within = pure(periods.within)

# Numbers and durations. A "numeral" may be a word that is also an article, such as "una".

rules.add("numeral", same, "<whole>")
rules.add("number", numerals.scaled_sum, "<scaled> <number>")
rules.add("scaled", lambda c, n, scale: (n * scale, scale), "<numeral> <scale>")
rules.add("money", lambda c, scaled, unit: Amount(scaled[0], unit), "<scaled> <of> <currency>")
rules.add("count", same, "<number>|<numeral>|<fraction>")
rules.add("count", lambda c, n, part: n + part, "<numeral> <and> <fraction>")
rules.add("length", lengths.length, "<count> <unit>")
rules.add("length", lengths.length, "<fraction> <of> <unit>")
rules.add(
    "length",
    lambda c, n, unit, part: lengths.length(c, n + part, unit),
    "<count> <unit> <and> <fraction>",
)
rules.add(
    "length",
    lambda c, unit, part: lengths.length(c, 1 + part, unit),
    "<unit> <and> <fraction> PAUSE",
)
rules.add("length", lambda c, n: lengths.length(c, n, Grain.HOUR), "<number> h")
rules.add("duration", lengths.total, "<duration> ,? <and>? <length>")
rules.add("duration", lengths.hours_and_minutes, "<whole> h <whole> PAUSE")
rules.add("duration", same, "<roughly> <duration>")


@rules.rule("duration", "<length> <and>? <minutes> END")
def _and_minutes(context: Context, length: Duration, minutes: int) -> Duration | None:
    is_hours = length.grain == Grain.HOUR
    return lengths.hours_and_minutes(context, length.number, minutes) if is_hours else None


rules.add("offset", lengths.ahead, "<hence> <duration>")
rules.add(
    "day",
    lambda c, length: lengths.moved_day(c, length, 1, days.from_today(c, 0)),
    "<duration> <later> PAUSE",
)
rules.add(
    "offset",
    lambda c, length: lengths.ahead(c, length) if length.grain < Grain.DAY else None,
    "<duration> <later> PAUSE",
)
rules.add("offset", lengths.ago, "<ago> <duration>", "<ago>? <duration> <earlier>")
rules.add("moment", lengths.moved, "<duration> <direction> <moment>")
rules.add("day", lengths.moved_day, "<duration> <direction> <anchor>")
rules.add(
    "day",
    lambda c, day, length: lengths.moved_day(c, length, 1, day),
    "<near-day> <hence> <duration>",
)
rules.add(
    "day",
    lambda c, day, length: lengths.moved_day(c, length, -1, day),
    "<near-day> <ago> <duration>",
)

# This, next and last. A "step" stands before its noun, and a "post-step" after it.


def _add_stepped(symbol: str, action: SemanticAction, noun: str) -> None:
    rules.add(symbol, action, f"<step> {noun}")
    rules.add(symbol, swapped(action), f"<this>? {noun} <post-step>")


rules.add("date", lambda c, day: days.stepped(c, 1, day), "<coming> <weekday>")
_add_stepped("period", days.relative, "<unit>")
_add_stepped("date", days.stepped_weekday, "<weekday>")
_add_stepped("date", days.stepped, "<holiday>|<month-day>|<day-of-month>")
_add_stepped("month", days.stepped, "<full-month>")
_add_stepped("period", days.stepped, "<season>|<weekend>")
for _symbol, _grain in (("month", Grain.MONTH), ("year", Grain.YEAR), ("week", Grain.WEEK)):
    _add_stepped(
        _symbol,
        lambda c, step, unit, grain=_grain: days.relative(c, step, unit) if unit == grain else None,
        "<unit>",
    )
rules.add("month", days.stepped, "<step> <month-word> <of> <full-month>")
rules.add("date", days.stepped, "<hence> <whole> <weekday>")
rules.add("period", same, "<entire> <period>")
rules.add("day", same, "<near-day>", "<weekday>", "ALONE <weekday-homonym>")
rules.add("date", same, "<on> <date>|<weekday>")
rules.add("period", same, "<the>|<in> <period>")


@rules.rule("week", "<hence> <duration>")
def _weeks_ahead(context: Context, length: Duration, direction: int = 1) -> Time | None:
    weeks = length.number * direction
    return days.relative(context, weeks, Grain.WEEK) if length.grain == Grain.WEEK else None


rules.add(
    "week",
    lambda c, length: _weeks_ahead(c, length, -1),
    "<ago> <duration>",
    "<duration> <earlier>",
)
rules.add("date", _within, "<weekday> ,? <of>|<in>? <the>? <week>")
rules.add("date", swapped(_within), "<in>? <the>? <week> ,? <on>|<of>? <weekday>")

# Years, quarters, months and weeks.

rules.add("year-number", days.year, "<whole>")
rules.add("year", same, "<year-number>", "<year-word> <year-number>")
rules.add("of-year", same, ",|-|/? <year>", "<of>|<in>|<the> <the>? <year>")
rules.add("period", same, "<in> <the>? <year-number> PAUSE", "<year-word> <year-number>")
rules.add("month-name", same, "<full-month>")
rules.add("month", same, "<full-month>", "<month-word> <of>? <month>")
rules.add("month", _within, "<month-name> <of-year>")
rules.add("month", swapped(_within), "<year> ,? <in> <the>? <full-month>")
rules.add("month", days.month_in_digits, "<digits> / <year-number>")
rules.add("quarter", days.quarter, "q <whole>")
rules.add(
    "quarter",
    lambda c, n, unit: days.quarter(c, n) if unit == Grain.QUARTER else None,
    "<nth> <unit>",
)
rules.add("numbered-week", days.numbered_week, "<week-word> <whole> PAUSE")
rules.add(
    "period",
    lambda c, n, year: (week := days.numbered_week(c, n)) and days.of_year(c, week, year),
    "<week-word> <whole> <of-year>",
)
rules.add("week", same, "<numbered-week>")
rules.add(
    "period",
    same,
    "<month>|<weekend>|<numbered-week>|<quarter>",
    "<in> <the>? <season>",
    "ALONE <the>? <season>",
)
rules.add("period", days.of_year, "<season>|<quarter> <of-year>")
rules.add("period", swapped(days.of_year), "<year-number> -|,|<the>? <quarter>")
rules.add("period", days.week_of, "<week-word> <of> <date>|<day-of-month>")
rules.add(
    "period",
    lambda c, weekend, date: days.weekend_of(c, date),
    "<weekend> <of> <date>|<day-of-month>",
)

# Days of the month.

rules.add("nth", days.day_number, "<ordinal>|<marked-ordinal>")
rules.add("day-number", days.day_number, "<whole>|<nth>")
rules.add("day-of-month", days.monthly, "<the-day> <day-number>", "<on> <marked-ordinal>")
rules.add("day", same, "<day-of-month> PAUSE")
rules.add(
    "month-day", swapped(pure(periods.day_of)), "<the-day>? <day-number> -|/|<of>? <month-name>"
)
rules.add("month-day", swapped(pure(periods.day_of)), "<the-day>? <day-number> <of> <the>? <month>")
rules.add("month-day", pure(periods.day_of), "<month-name> -|/? <day-number> PAUSE")
rules.add(
    "month-day",
    lambda c, month, day, year: periods.within(periods.day_of(month, day), year),
    "<month-name> <day-number> <of-year>",
)
rules.add("month-day", pure(periods.day_of), "<month> ,? <the-day> <day-number> PAUSE")
rules.add(
    "month-day", lambda c, day, month: periods.day_of(month, day), "<the-day>|<on> <nth> <month>"
)
rules.add(
    "month-day", swapped(_within), "<year-number> -|/ <month-day>", "<year> ,? <on> <month-day>"
)
rules.add("month-day", _within, "<month-day>|<holiday> <of-year>")
rules.add("month-day", days.in_early_year, "<month-day> <of>? <digits> PAUSE")
rules.add("month-day", days.in_short_year, "<month-day> -|/|' <digits> PAUSE")


@rules.rule("month-day", "<month-day> <of>? <the>? <digits> END")
def _in_short_year(context: Context, date: Time, digits: str) -> Time | None:
    """Up to 24, the digits may be an hour."""
    return days.in_short_year(context, date, digits) if int(digits) > 24 else None


rules.add(
    "date",
    same,
    "<month-day>",
    "<the>? <holiday>",
    "<the-day>|<on> <short-stamp> PAUSE",
    "<the-day> <stamp>",
)
rules.add("date", stamps.full_date, "START <on>? <digits> <digits> <digits> END")
rules.add("stamp", stamps.full_date, "<digits> .|/ <digits> .|/ <digits> PAUSE")
rules.add(
    "date",
    days.weekday_and_date,
    "<weekday>|<weekday-homonym> ,? <the>|<on>? <month-day>|<stamp>",
    "<weekday> ,? <the>|<on> <short-stamp>",
    "<weekday> ,? <short-stamp> PAUSE",
)
rules.add(
    "date",
    swapped(days.weekday_and_date),
    "<month-day>|<stamp> ,? <weekday> END",
    "<month-day>|<stamp> ( <weekday> )",
)
rules.add(
    "date",
    lambda c, step, day, date: days.weekday_and_date(c, day, date),
    "<step> <weekday> ,? <the>? <month-day>|<stamp>",
    "<step> <weekday> ,? <the>? <short-stamp> PAUSE",
)
rules.add("date", stamps.day_and_month, "START <the-day> <digits> <digits> END")
rules.add("date", same, "<day-of-month> <of> <the>? <month-word> PAUSE")
rules.add("date", _within, "<weekday> ,? <day-of-month> PAUSE")
rules.add("date", days.weekday_and_number, "<weekday> , <nth> END")
rules.add(
    "date",
    lambda c, day, step, date: days.weekday_and_date(c, day, date),
    "<weekday> <post-step> ,? <day-of-month>|<month-day> PAUSE",
)
rules.add(
    "day", lambda c, day, date: days.intersection(c, date, day), "<near-day> ,? <weekday>|<date>"
)
rules.add("date", days.intersection, "<weekday> <in> <the>? <month>")

# The first or last of its kind in a longer period, or beside a date.

rules.add("place", lambda c, n: n - 1, "<nth>")
rules.add("whole-period", same, "<period>", "<the>? <year-number>")
rules.add("whole-period", days.unnamed, "<the> <unit>")
rules.add("of-period", same, "<of>|<in> <whole-period>", "<year-number>|<month>")
rules.add("of-period", days.unnamed, "<of>|<in> <unit>")
rules.add("date", days.placed, "<place> <weekday> <of-period>")
rules.add("period", days.placed, "<place> <weekend> <of-period>")
rules.add(
    "date",
    lambda c, index, unit, outer: days.placed_day(c, index, outer) if unit == Grain.DAY else None,
    "<place> <unit> <of-period>",
)
rules.add("period", days.placed_unit, "<place> <unit> <of-period>")
rules.add("period", days.placed_units, "<place> <count> <unit> <of-period>")
rules.add(
    "period",
    lambda c, n, index, *rest: days.placed_units(c, index, n, *rest),
    "<count> <place> <unit> <of-period>",
)

rules.add("anchor", same, "<day>|<period>")
rules.add("kind", lambda c, grain: periods.every(grain) if grain > Grain.DAY else None, "<unit>")
for _symbol, _kind in (("date", "<weekday>"), ("period", "<kind>|<weekend>")):
    rules.add(_symbol, days.beside, f"<place> {_kind} <direction> <anchor>")
rules.add("date", lambda c, *beside: days.beside(c, 0, *beside), "<weekday> <direction> <date>")
rules.add(
    "period",
    lambda c, *beside: days.beside(c, 0, *beside),
    "<the>|<in> <kind>|<weekend> <direction> <anchor>",
)
rules.add(
    "day",
    lambda c, unit, by, day: days.days_on(day, by) if unit == Grain.DAY else None,
    "<on> <unit> <direction> <day>",
)

rules.add("time", same, "<period>", "<in>|<on> <the>? <weekend>")


@rules.rule("time", "<weekday>|<weekday-homonym> <short-stamp> PAUSE")
def _dated_weekday(context: Context, weekday: Time, date: Time) -> Time | None:
    """If the weekday fits it, "9-3" is a date and no range of hours."""
    coming = periods.nth(date.candidates(context.now))
    return coming and days.intersection(context, weekday, coming)
