"""The shared rules for intervals: between two ends, open at one, or a share of a period."""

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.actions import days, hours, lengths, spans
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import RuleSet, pure, same, swapped
from assistant._nlu.quantities.periods import Clock, Time
from assistant._nlu.quantities.values import Grain

rules = RuleSet()


def _between(first: str, last: str) -> tuple[str, ...]:
    return (f"<from> {first} <to>|- {last}", f"<between> {first} <and>|- {last}")


rules.add("sure-hour", same, "<the-hour>? <clock>")
rules.add("sure-hour", pure(hours.in_part), "<hour> <in-part>")
rules.add("sure-edge", same, "<sure-hour>", "<the-hour> <loose> PAUSE")
rules.add(
    "hour-range",
    spans.hour_range,
    "<loose>|<clock> - <clock>",
    "<clock> <to> <sure-edge>",
    "<clock> -|<to> <loose> END",
    *_between("<hour>|<sure-hour>", "<sure-edge>"),
    *_between("<sure-hour>", "<loose> PAUSE"),
)


@rules.rule(
    "hour-range",
    "<side> <hour> <and>|<but> <side> <sure-hour>",
    "<side> <hour> <and>|<but> <side> <hour> PAUSE",
)
def _after_and_before(
    context: Context, side: str, first: Clock, other: str, last: Clock
) -> Time | None:
    return spans.hour_range(context, first, last) if (side, other) == ("from", "to") else None


rules.add("loose-range", spans.hour_range, *_between("<hour>", "<hour>"))
rules.add("bare-range", spans.loose_range, "<loose> -|<to> <loose>")
rules.add("hours", same, "<at>|<near>? <hour-range>", "<loose-range> PAUSE")
rules.add("hours", spans.hours_in_part, "<loose-range>|<bare-range> <in-part>")
rules.add("hours", swapped(spans.hours_in_part), "<in-part> <hour-range>|<loose-range>")
rules.add(
    "moment", swapped(pure(periods.on_day)), "<loose-range> <of>? <day>", "START <bare-range> <day>"
)
rules.add("moment", pure(periods.on_day), "<day> ,? <bare-range> END")
rules.add(
    "moment",
    spans.hours_in_day_part,
    "<day-part> ,? <hour-range>",
    "<day-part> ,? <loose-range> PAUSE",
)
rules.add("moment", swapped(spans.hours_in_day_part), "<hour-range>|<loose-range> <of>? <day-part>")

rules.add("end", same, "<moment>|<period>|<part-of-period>")
rules.add("near-end", same, "<end>|<day-of-month>", "<the>? <year-number>|<short-stamp>")
rules.add("far-end", same, "<end>", "<the>? <year-number>|<short-stamp> PAUSE")
rules.add("last-day", same, "<the>|<the-day>? <month-day>|<stamp>|<short-stamp>")
rules.add("last-day", lambda c, weekday, date: date, "<the>? <weekday> ,? <month-day>")
rules.add("first-day", same, "<the>|<the-day>? <day-number>")
rules.add("first-day", lambda c, weekday, n: n, "<the>? <weekday> ,? <the-day>? <day-number>")
rules.add(
    "time",
    spans.days_up_to,
    "<on>? <first-day> -|<to> <last-day>",
    *_between("<first-day>", "<last-day>"),
)
rules.add("day-range", spans.day_numbers, *_between("<first-day>", "<first-day>"))
rules.add("time", spans.days_of_month, "<in>? <the>? <month> <day-range> PAUSE")
rules.add("time", swapped(spans.days_of_month), "<day-range> <of>? <the>? <month>")
rules.add(
    "time",
    lambda c, month, *ends: spans.days_of_month(c, month, ends) if ends[0] < ends[1] else None,
    "<month-name> <day-number> - <day-number> PAUSE",
)
rules.add(
    "time",
    lambda c, *ends: spans.between(c, *(days.monthly(c, number) for number in ends)),
    *_between("<the>? <nth>", "<the>? <nth> PAUSE"),
)


@rules.rule(
    "time",
    "<end>|<day-of-month> -|<to> <end>",
    "<year-number> - <year-number> PAUSE",
    *_between("<near-end>", "<far-end>"),
)
def _range(context: Context, first: Time, last: Time) -> Time | None:
    """The word for "to" may also be that for "at", as in "lundi à 11h"."""
    opening = next(first.candidates(context.now), None)
    is_now = opening and opening.grain == Grain.SECOND
    return spans.between(context, first, last) if is_now or last.cycle != Grain.DAY else None


rules.add("time", spans.lasting, "<from>? <moment> <lasting> <duration>")
rules.add("time", swapped(spans.lasting), "<lasting> <duration> <starting> <moment>")
rules.add("several", spans.several, "<step> <count> <unit>")
rules.add(
    "several", lambda c, n, step, unit: spans.several(c, step, n, unit), "<count> <step> <unit>"
)
rules.add(
    "several",
    lambda c, n, unit, step: spans.several(c, step, n, unit),
    "<count> <unit> <post-step>",
)
rules.add(
    "time",
    lambda c, step, unit: spans.several(c, step, 3, unit),
    "<in>? <the>? <step> <units>",
)
rules.add(
    "time",
    lambda c, unit, step: spans.several(c, step, 3, unit),
    "<in>? <the>? <units> <post-step>",
)
rules.add("time", same, "<in>|<within>|<lasting>? <the>|<this>? <several>")

# Shares of a period.

rules.add("shared", same, "<in>|<near>|<on>? <the>? <share>")
rules.add(
    "part-of-period",
    spans.share,
    "<shared> <of>? <whole-period>",
    "<shared> <of> <day>",
    "<shared> <of>? <the>? <season>",
)
rules.add("part-of-period", spans.share_of_this, "<shared> <of> <unit>")
rules.add("part-of-period", spans.share, "<shared> <kind>")
rules.add("part-of-period", spans.share_of_day, "<day> <shared> <of> <the>? <unit>")
rules.add("in-part", spans.share_of_part, "<shared> <of> <the>? <part>")

# From now, and with an open end.

rules.add(
    "ending",
    lambda c, share, whole: whole if spans.is_end(share) else None,
    "<the>? <share> <of>? <whole-period>",
)
rules.add(
    "ending",
    lambda c, share, unit: periods.relative(c.now, 0, unit) if spans.is_end(share) else None,
    "<the>? <share> <of>? <unit>",
)
rules.add(
    "time",
    lambda c, side, whole: spans.until_over(c, whole) if side == "to" else None,
    "<side> <ending>",
)
rules.add("time", spans.up_to_end, "<until> <ending>", "<rest> <of>? <whole-period>")
rules.add("time", spans.until_over, "<by>|<until> <day> <included>")
rules.add("time", same, "<time> <included> PAUSE")
rules.add("time", spans.up_to_start, "<until> <far-end>")
rules.add("time", spans.within, "<within> <duration>")
rules.add("time", spans.since, "<since> <far-end>")
rules.add(
    "time",
    lambda c, length: spans.open_ended(c, "from", lengths.ago(c, length)),
    "<since> <ago>? <duration>",
)
rules.words("side", {"<by>": "to", "<starting>": "from"})
rules.add("time", spans.open_ended, "<side> <far-end>")
rules.add("open-hours", spans.open_hours, "<side> <at>|<near>? <sure-hour>", "<side> <hour> PAUSE")
rules.add("open-hours", lambda c, clock: spans.open_hours(c, "to", clock), "<until> <sure-edge>")
rules.add("open-hours", lambda c, clock: spans.open_hours(c, "from", clock), "<since> <sure-edge>")
rules.add(
    "open-hours",
    lambda c, side, part: spans.open_ended(c, side, part.daily()),
    "<side> <the> <part>",
)
rules.add("time", spans.open_hours, "<side> <at>? <sure-edge>", "ALONE <side> <loose>")
rules.add("time", lambda c, clock: spans.open_hours(c, "from", clock), "<since> <sure-edge>")
rules.add("time", lambda c, clock: spans.up_to_start(c, clock.daily()), "<until> <sure-edge>")
rules.add(
    "time", lambda c, when: spans.open_ended(c, "from", when), "<from>|<starting> <end> <onwards>"
)
rules.add(
    "time",
    lambda c, clock: spans.open_hours(c, "from", clock),
    "<from>|<starting> <hour> <onwards>",
)
rules.add("time", swapped(spans.open_on_day), "<open-hours> <of> <day>")
rules.add("time", spans.open_on_day, "<day-of-month> <open-hours>")
rules.add(
    "time",
    lambda c, side, clock, day: spans.open_on_day(c, day, spans.open_hours(c, side, clock)),
    "<side> <hour> <of> <day>",
)
rules.add("time", same, "<slightly> <open-hours>")
