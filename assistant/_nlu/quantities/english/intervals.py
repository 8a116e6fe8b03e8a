"""Intervals of time: between two ends, open at one, or a share of a period."""

from dataclasses import replace

from assistant._nlu.quantities import periods, stamps
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.english import durations
from assistant._nlu.quantities.english.clocks import DayPart, this_second
from assistant._nlu.quantities.grammar import RuleSet, pure, same, swapped
from assistant._nlu.quantities.periods import Clock, Period, Time
from assistant._nlu.quantities.values import Duration, Grain

_TO = "-|to|till|til|until|untill|through|thru"
# The beginning, middle and end of a period, as steps of a finer grain from its start.
_SHARES = {
    Grain.DAY: (Grain.HOUR, ((0, 9), (11, 14), (17, None))),
    Grain.WEEK: (Grain.DAY, ((0, 3), (1, 4), (4, None))),
    Grain.MONTH: (Grain.DAY, ((0, 10), (10, 20), (20, None))),
    Grain.QUARTER: (Grain.MONTH, ((0, 1), (1, 2), (2, None))),
    Grain.YEAR: (Grain.MONTH, ((0, 3), (4, 8), (8, None))),
}

rules = RuleSet()


def _between(first: str, last: str) -> tuple[str, ...]:
    return (f"from {first} {_TO} {last}", f"in? between {first} and|to|- {last}")


@rules.rule(
    "hour-range",
    f"<loose>|<clock> {_TO} <clock>",
    "<clock> - <loose> PAUSE",
    *_between("<loose>|<clock>", "<clock>"),
    *_between("<clock>", "<loose> PAUSE"),
    "later than <clock> but|and before <clock>",
    "after <clock> but|and before <clock>",
)
def _hour_range(context: Context, first: Clock, last: Clock) -> Time:
    if first.twelve_hour and not last.twelve_hour:  # "3 to 4pm", but "11 to 1pm"
        afternoon = (first.hour % 12 + 12, first.minute) < (last.hour, last.minute)
        hour = first.hour % 12 + 12 if afternoon else first.hour
        first = first._replace(hour=hour, twelve_hour=False)
    return periods.through(first._replace(zone=first.zone or last.zone).daily(), last.daily())


@rules.rule("loose-range", *_between("<loose>", "<loose>"))
def _loose_range(context: Context, first: Clock, last: Clock) -> Time | None:
    # "From 100 to 200" is hardly a time.
    return _hour_range(context, first, last) if first.grain == last.grain == Grain.HOUR else None


rules.add("hours", same, "at|around|about? <hour-range>", "<loose-range> PAUSE")
rules.add("moment", swapped(pure(periods.on_day)), "<loose-range> <day>")


@rules.rule("moment", "<day-part> <hour-range>", "<day-part> <loose-range> PAUSE")
def _range_in_part(context: Context, both: tuple[Time, DayPart], hours: Time) -> Time:
    day, part = both
    return periods.on_day(day, hours).map(
        lambda period: [period] if part.first <= period.start.hour < part.end else []
    )


rules.add("end", same, "<moment>|<period>")
rules.add("slashed", stamps.day_and_month, "<digits> / <digits>")
rules.add("far-end", same, "<end>", "<year-number>|<day-of-month> PAUSE")


@rules.rule(
    "time",
    f"<end> {_TO} <end>",
    f"<day> {_TO} <day-of-month> PAUSE",
    "from? <slashed> - <end>",
    *_between("<end>|<year-number>|<day-of-month>", "<far-end>"),
)
def _range(context: Context, first: Time, last: Time) -> Time | None:
    if first.cycle == last.cycle == Grain.DAY:  # two times of day have a rule of their own
        return None
    joined = periods.through(first, last)
    return joined if next(joined.candidates(context.now), None) else None


@rules.rule("day-range", f"the? <day-number> {_TO} the? <day-number>")
def _day_numbers(context: Context, first: int, last: int) -> tuple[int, int] | None:
    return (first, last) if first < last else None


@rules.rule("days", "from|between? <month-name> <day-range>")
def _days_of_month(context: Context, month: Time, days: tuple[int, int]) -> Time:
    return periods.through(*(periods.day_of(month, day) for day in days))


rules.add("days", swapped(_days_of_month), "from? <day-range> of? <month>")
rules.add(
    "days",
    lambda c, first, last, month: _days_of_month(c, month, (first, last)) if first < last else None,
    "between the? <day-number> and the? <day-number> of? <month>",
)
rules.add("days", pure(periods.within), "<days> ,? <year>")
rules.add("time", same, "<days>")


@rules.rule("time", "from? <moment> for <duration>")
def _lasting(context: Context, start: Time, length: Duration) -> Time:
    def stretch(period: Period) -> list[Period]:
        grain = min(period.grain, length.grain)
        last = periods.shift(period.start, length.number, length.grain)
        return [Period(period.start, grain, Period(last, grain).end)]

    return start.map(stretch)


rules.add("time", swapped(_lasting), "for <duration> from|starting <moment>")


@rules.rule("time", "in|over|during|within? <step> <count> <unit>")
def _several(context: Context, step: int, number: float, grain: Grain) -> Time | None:
    """Resolves "the last three days" and the like, which leave the current one out."""
    if step == 0 or number < 1 or number % 1:
        return None
    steps = (1, int(number) + 1) if step > 0 else (-int(number), 0)
    start, end = (periods.shift(periods.floor(context.now, grain), n, grain) for n in steps)
    return periods.fixed(Period(start, grain, end))


# Shares of a period.

rules.words("share", {"beginning|start": 0, "middle": 1, "end": 2})
rules.words("share-adjective", {"early": 0, "mid -?": 1, "late": 2})


@rules.rule(
    "part-of-period",
    "at? the? <share> of <whole-period>|<date>",
    "in? <share-adjective> <period>|<year-number>",
)
def _share(context: Context, index: int, whole: Time) -> Time:
    def part(period: Period) -> list[Period]:
        if period.until or period.grain not in _SHARES:
            return [period]
        grain, shares = _SHARES[period.grain]
        first, last = shares[index]
        end = period.end if last is None else periods.shift(period.start, last, grain)
        return [Period(periods.shift(period.start, first, grain), grain, end)]

    return whole.map(part)


@rules.rule("part-of-period", "at? the? <share> of <unit>")
def _share_of_this(context: Context, index: int, grain: Grain) -> Time:
    return _share(context, index, periods.relative(context.now, 0, grain))


rules.words("end-of", {"eod": Grain.DAY, "eow": Grain.WEEK, "eom": Grain.MONTH, "eoy": Grain.YEAR})
rules.add("part-of-period", lambda c, grain: _share_of_this(c, 2, grain), "at? the? <end-of>")
rules.add(
    "part-of-period", lambda c, day: _share(c, 2, day), "the? end of the? day <day>", "eod <day>"
)
rules.add("time", same, "<part-of-period>")

# From now, and with an open end.


def _from_now(context: Context, ends: Time, *, inclusive: bool) -> Time | None:
    now = periods.floor(context.now, Grain.SECOND)
    later = (period.end if inclusive else period.start for period in ends.ahead(now))
    return periods.nth(Period(now, Grain.SECOND, end) for end in later if end > now)


rules.add("time", lambda c, end: _from_now(c, end, inclusive=False), "by <far-end>")
rules.add("time", lambda c, end: _from_now(c, end, inclusive=True), "by <part-of-period>")
rules.add("time", lambda c, end: _from_now(c, end, inclusive=True), "the? rest of <whole-period>")


@rules.rule("time", "<day> by <clock>")
def _by_on_day(context: Context, day: Time, clock: Clock) -> Time | None:
    return _from_now(context, periods.on_day(day, clock.daily()), inclusive=False)


@rules.rule("time", "<unit> -? to -? date")
def _to_date(context: Context, grain: Grain) -> Time:
    tomorrow = periods.shift(periods.floor(context.now, Grain.DAY), 1, Grain.DAY)
    return periods.fixed(Period(periods.floor(context.now, grain), Grain.DAY, tomorrow))


@rules.rule("time", "within <duration>")
def _within(context: Context, length: Duration) -> Time | None:
    return _from_now(context, durations.ahead(context, length), inclusive=False)


rules.words("side", {"after|from|starting, starting from, later than": "from"})
rules.words("side", {"before|until|till|til|through, up to, no later than, earlier than": "to"})
rules.add("bound", same, "<far-end>|<part-of-period>")


@rules.rule("time", "sometime|sometimes|anytime? <side> <bound>")
def _open(context: Context, side: str, when: Time) -> Time:
    return replace(when, side="from" if side == "from" else "to")


@rules.rule("open-hours", "<side> <clock>", "<side> <loose> PAUSE")
def _open_hours(context: Context, side: str, clock: Clock) -> Time:
    return _open(context, side, clock.daily())


@rules.rule("time", "since <bound>")
def _since(context: Context, when: Time) -> Time | None:
    """Unlike "after Monday", this looks back."""
    now = context.now
    if when.cycle and when.cycle > Grain.DAY:
        begun = [p for p in when.ahead(now) if p.start <= now] or when.behind(now)
        when = periods.nth(iter(begun)) or when
    return _open(context, "from", when)


rules.add("time", lambda c, clock: _open_hours(c, "from", clock), "after <loose> END")
rules.add("time", lambda c, clock: _open_hours(c, "to", clock), "before|until|till <loose> END")


@rules.rule("time", "<day> <open-hours>")
def _open_on_day(context: Context, day: Time, hours: Time) -> Time:
    return replace(periods.on_day(day, hours), side=hours.side)


rules.add("time", swapped(_open_on_day), "<open-hours> <day>")
rules.add("time", lambda c, d: _open(c, "from", durations.ahead(c, d)), "after <duration>")
rules.add("time", lambda c: _open(c, "from", this_second(c)), "asap", "as soon as possible")
