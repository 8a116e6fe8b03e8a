"""Days, and longer periods of the calendar."""

from functools import partial

from assistant._nlu.quantities import periods, stamps
from assistant._nlu.quantities.actions import days
from assistant._nlu.quantities.grammar import RuleSet, pure, same, swapped
from assistant._nlu.quantities.values import Grain

WEEKDAYS = (
    "monday|mon",
    "tuesday|tue|tues",
    "wednesday|wed|weds|wensday|wendsday",
    "thursday|thu|thur|thurs",
    "friday|fri",
    "saturday|sat",
    "sunday|sun",
)
MONTHS = (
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
_NEAR_DAYS = {
    "yesterday|yday": -1,
    "today|todays|tdy": 0,
    "tomorrow|tomorrows|tommorow|tomoro|tomoz|tmrw|tmr|tmw|tmro|tmrow, 2 moro|morrow|mrw": 1,
    "overmorrow": 2,
}

rules = RuleSet()
_within = pure(periods.within)

for _index, _names in enumerate(WEEKDAYS):
    _full, _short = _names.split("|", 1)
    rules.words("weekday", {f"{_full}, {_short} .?": periods.weekday(_index)})
    rules.words("weekdays", {f"{_full}s": periods.weekday(_index)})
for _index, _names in enumerate(MONTHS, 1):
    rules.words("month-name", {_names: periods.month(_index)})
rules.words(
    "season", dict(zip(["spring", "summer", "autumn|fall", "winter"], days.SEASONS, strict=True))
)
rules.words("weekend", {"weekend|wkend|wknd, week -? end": days.WEEKEND})

rules.markers({"recurring-days": "weekday|weekdays|workdays|weekends"})

# This, next and last.

rules.words(
    "step",
    {
        "this, this|the? current, the present": 0,
        "this|the? next|nxt|coming|upcoming, the? following": 1,
        "this|the? last|past|previous, the? prior|preceding": -1,
        "next next": 2,
    },
)
rules.add("step", same, "around <step>")
for _patterns, _days in _NEAR_DAYS.items():
    rules.add("near-day", partial(days.from_today, days=_days), *_patterns.split(", "))
rules.add("date", same, "<near-day>")
rules.add("date", lambda c, by, day: days.days_on(day, by), "day <direction> <near-day>")
rules.add("period", days.relative, "in|during? <step> <unit>")
rules.add("period", lambda c, unit: days.relative(c, 2, unit), "the? <unit> after next")
rules.add("period", lambda c, unit: days.relative(c, -2, unit), "the? <unit> before last")
rules.add("period", lambda c, step: days.stepped(c, step, days.ANY_SEASON), "<step> season|seasons")

for _symbol, _name in (
    ("date", "<weekday>|<holiday>"),
    ("month", "<month-name>"),
    ("period", "<season>|<weekend>"),
):
    rules.add(_symbol, lambda c, when: days.stepped(c, 2, when), f"the? {_name} after next")
    rules.add(_symbol, lambda c, when: days.stepped(c, -2, when), f"the? {_name} before last")
rules.add("date", days.stepped, "<step> <holiday>|<month-day>")
rules.add("month", days.stepped, "<step> <month-name>")
rules.add("period", days.stepped, "<step> <season>|<weekend>")
rules.add(
    "date",
    lambda c, day: days.stepped(c, 1, day),
    "this|the? coming|upcoming <weekday>",
    "this next <weekday>",
    "this? <weekday> coming|next END",
)
rules.add("date", days.stepped_weekday, "<step> <weekday>")
rules.add("date", lambda c, day: days.stepped(c, -1, day), "<weekday> last|gone END")
rules.add(
    "date", days.stepped, "in? <whole> <weekdays>|<weekday> from now", "in <whole> <weekdays>"
)
rules.add(
    "date", lambda c, n, day: days.stepped(c, -n, day), "<whole> <weekdays>|<weekday> ago|back"
)

# A weekday of a certain week.

rules.add("weeks-away", same, "<step> week", "in <count> week|weeks")
rules.add("weeks-away", same, "in <count> week|weeks '? s? time", "<count> week|weeks from now")
rules.add("weeks-away", lambda c, n: -n, "<count> week|weeks ago|back")
rules.words("weeks-away", {"the? week after next": 2, "the? week before last": -2})
rules.add("date", days.weekday_of_week, "the|this? <weekday> ,|of|in|from? <weeks-away>")
rules.add(
    "date",
    swapped(days.weekday_of_week),
    "<weeks-away> ,|on? <weekday>",
    "<weeks-away> ' s <weekday>",
)
rules.add(
    "date", lambda c, day: days.days_on(day, 7), "<near-day> week PAUSE", "START a week <date>"
)
rules.add(
    "date",
    lambda c, day: (coming := days.stepped(c, 0, day)) and days.days_on(coming, 7),
    "<weekday> week PAUSE",
    "START a week on <weekday>",
)

# Years, quarters, months and weeks.

rules.add("year-number", days.year, "<digits>")
rules.add("year", same, "<year-number>")
rules.add("year", days.year, "<whole>", "the year <whole>")
rules.add("year", lambda c, a, b: days.year(c, f"{a}{b}") if b > 9 else None, "<century> <whole>")
rules.words("century", {"nineteen": 19, "twenty": 20})
rules.add("year", lambda c, step: days.relative(c, step, Grain.YEAR), "<step> year")
rules.add("year", days.short_year, "' <digits>")
rules.add("period", same, "in|during <year> PAUSE", "in? the? year <year>")
rules.add(
    "period",
    lambda c, n: periods.year(c.now, n),
    "in? <whole> ad",
    "in? <whole> a . d .?",
    "in ad <whole>",
)
rules.add("year", lambda c, n: periods.relative(c.now, n, Grain.YEAR), "in <whole> year|years")
rules.add("year", lambda c, n: periods.relative(c.now, -n, Grain.YEAR), "<whole> year|years ago")
rules.add("month", same, "<month-name>", "the? month of <month>")
rules.add("month", lambda c, step: days.relative(c, step, Grain.MONTH), "<step> month")
rules.add("month", _within, "<month-name> ,|.|-|/|of|in? <year>")
rules.add("month", swapped(_within), "<year> in|,|-|/? <month-name>", "<year> ' s <month-name>")
rules.add("month", days.month_in_digits, "<digits> /|- <year-number>")
rules.add("month", swapped(days.month_in_digits), "<year-number> /|- <digits> PAUSE")
rules.add("period", same, "<month>", "<quarter>", "the? <weekend>", "in|during|over the? <season>")
rules.add("period", same, "START the? <season> END", "in|during <month>|<quarter>")
rules.add("period", same, "at|on|over|during the <weekend>")
rules.add("period", days.of_year, "in? the? <season>|<quarter>|<week> ,|-|of|in? <year>")
rules.add("quarter", days.quarter, "q|quarter <whole>", "the? <ordinal> quarter|qtr")
rules.add("period", swapped(days.of_year), "<year> -? <quarter>|<season>|<week>")
rules.add("period", days.in_short_year, "<quarter> <digits> END")
rules.add("period", swapped(days.in_short_year), "START <digits> <quarter>")
rules.add(
    "period",
    lambda c, n, year: (q := days.quarter(c, n)) and days.in_short_year(c, q, year),
    "<whole> q <digits>",
)
rules.add("week", days.numbered_week, "calendar? week <whole>")
rules.add("period", same, "in <week> PAUSE", "ALONE <week>")
rules.add(
    "period",
    days.week_of,
    "the? week of|commencing|beginning|starting on? <date>|<day-of-month>",
    "w / c <date>|<day-of-month>",
)
rules.add("period", days.week_of, "the? <holiday> week PAUSE")
rules.add("period", days.weekend_of, "the? <holiday> weekend", "the? <holiday> week -? end")
rules.add("period", days.weekend_of, "the? weekend of <date>|<day-of-month>")

# Days of the month.

rules.add("nth", days.day_number, "<ordinal>")
rules.add("day-number", days.day_number, "<whole>|<ordinal>")
rules.add("day-of-month", days.monthly, "the? <nth>")
rules.add("day", same, "on <day-of-month> PAUSE")
rules.add(
    "day",
    lambda c, n: days.monthly(c, int(n)) if len(n) < 3 else None,
    "<digits> st|nd|rd|th END",
    "START the <digits> st|nd|rd|th END",
)
rules.add("month-day", pure(periods.day_of), "<month-name> .|-|/|the? <day-number>")
rules.add(
    "month-day",
    swapped(pure(periods.day_of)),
    "the? <day-number> .|-|/|of? <month-name>",
    "the? <nth> day? of|in <month>",
    "the? <nth> ,? <month>",
    "the? <day-number> of <month>",
)
rules.add("month-day", _within, "<month-day>|<holiday> ,|.|-|/|of|in|on? <year>")
rules.add("month-day", swapped(_within), "<year> ,|.|-|/|on? <month-day>")
rules.add("month-day", days.in_early_year, "<month-day> ,|-|/? <digits> PAUSE")
rules.add("month-day", days.in_short_year, "<month-day> -|/ <digits> PAUSE")
rules.add(
    "month-day",
    lambda c, day, month, year: days.in_short_year(c, periods.day_of(month, day), year),
    "ALONE <day-number> <month-name> <digits>",
)
rules.add("month-day", pure(periods.day_of), "<month> ,|on? the <nth> PAUSE", "<month> <nth> END")
rules.add("date", same, "<month-day>", "<holiday>")
rules.add("date", _within, "<weekday> ,? <day-of-month>")
rules.add("date", days.weekday_and_number, "<weekday> the <day-number> PAUSE")
rules.add("date", days.weekday_and_date, "<weekday> ,|-? the? <month-day>|<stamp>|<slashed>")
rules.add(
    "date",
    swapped(days.weekday_and_date),
    "<month-day>|<stamp> ( <weekday> )",
    "<month-day>|<stamp> ,? <weekday> END",
)
rules.add(
    "date",
    lambda c, day, date: days.intersection(c, date, day),
    "<near-day> ,? <weekday>|<month-day>|<day-of-month>",
)
rules.add(
    "date",
    lambda c, step, day, date: days.weekday_and_date(c, day, date),
    "<step> <weekday> ,? <month-day>|<day-of-month>|<stamp>|<slashed>",
    "<step> <weekday> ( <month-day>|<stamp>|<slashed> )",
)
rules.add("date", days.intersection, "a? <weekday>|<weekdays> in <period>")
# Up to 12, the number may be an hour.
rules.add(
    "time",
    lambda c, day, n: days.weekday_and_number(c, day, n) if n > 12 else None,
    "<weekday> <day-number> END",
)
rules.add("date", days.monthly, "the? <nth> of the|each|every month")
rules.add("day", same, "<weekday>", "on <date>|<weekday>|<weekdays>", "on a <weekday>")
rules.add("slashed", stamps.day_and_month, "<digits> / <digits>")
rules.add("day", stamps.day_and_month, "on <digits> -|/ <digits>")
rules.add("stamp", stamps.full_date, "START <digits> <digits> <digits> END")
rules.add("stamp", stamps.full_date, "<digits> / <digits> / <digits> PAUSE")

# The first or last of its kind in a longer period, or beside a date.

rules.add("place", lambda c, n: n - 1, "the? <nth>")
rules.words("place", {"the? last|final": -1, "the? penultimate, the? next to last": -2})
rules.add("place", lambda c, n: -n, "the? <nth> -? to? -? last")
rules.add("whole-period", same, "<period>", "<year-number>")
rules.add("whole-period", lambda c, grain: days.relative(c, 0, grain), "the <unit>")
rules.add("date", days.placed, "<place> <weekday> of|in <whole-period>")
rules.add("period", days.placed, "<place> <weekend> of|in <whole-period>")
rules.add("date", days.placed_day, "<place> day of|in <whole-period>")
rules.add("period", days.placed_unit, "<place> <unit> of|in <whole-period>")
rules.add("period", days.placed_unit, "<place> <unit> <year>")
rules.add(
    "period",
    days.placed_units,
    "in|during|over? <place> <count> <unit> of|in <whole-period>|<date>|<weekday>",
)

rules.words("direction", {"after|following": 1, "before|preceding, prior to": -1})
rules.add("anchor", same, "<date>|<weekday>|<period>|<day-of-month>|<year-number>")
rules.add("kind", lambda c, grain: periods.every(grain) if grain >= Grain.DAY else None, "<unit>")
for _symbol, _kind in (("date", "<weekday>|<holiday>"), ("period", "<kind>|<weekend>")):
    rules.add(_symbol, days.beside, f"<place> {_kind} <direction> <anchor>")
    rules.add(_symbol, days.closest, f"<place> closest|nearest {_kind} to <anchor>")
    rules.add(
        _symbol,
        lambda c, kind, anchor: days.closest(c, 0, kind, anchor),
        f"the? closest|nearest {_kind} to <anchor>",
        f"the {_kind} closest|nearest to? <anchor>",
    )
rules.add(
    "date", lambda c, *beside: days.beside(c, 0, *beside), "the? <weekday> <direction> <anchor>"
)
rules.add(
    "period",
    lambda c, *beside: days.beside(c, 0, *beside),
    "the <kind>|<weekend> <direction> <anchor>",
)
rules.add(
    "date", lambda c, by, date: days.days_on(date, by), "the day <direction> <date>|<weekday>"
)

rules.add("time", same, "<period>", "around|about <day>")
rules.add("time", same, "START earlier|later on? <near-day>|<period>")
