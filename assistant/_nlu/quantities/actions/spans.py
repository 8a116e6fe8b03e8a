"""Actions for intervals of time: between two ends, open at one, or a share of a period."""

from collections.abc import Mapping
from dataclasses import replace

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.actions import days, hours, lengths
from assistant._nlu.quantities.actions.hours import DayPart
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.periods import Clock, Period, Time
from assistant._nlu.quantities.values import Duration, Grain

# By the grain of a period, where a share of it starts and ends, in steps of a finer grain.
Share = Mapping[Grain, tuple[int, int | None]]
_GRAINS = (Grain.DAY, Grain.WEEK, Grain.MONTH, Grain.QUARTER, Grain.YEAR)
BEGINNING: Share = dict(zip(_GRAINS, [(0, 9), (0, 3), (0, 10), (0, 1), (0, 3)], strict=True))
MIDDLE: Share = dict(zip(_GRAINS, [(11, 14), (1, 4), (10, 20), (1, 2), (4, 8)], strict=True))
END: Share = {grain: (at, None) for grain, at in zip(_GRAINS, [17, 4, 20, 2, 8], strict=True)}
FIRST_HALF: Share = {Grain.DAY: (0, 12), Grain.MONTH: (0, 15), Grain.YEAR: (0, 6)}
SECOND_HALF: Share = {Grain.DAY: (12, None), Grain.MONTH: (15, None), Grain.YEAR: (6, None)}

# Between two ends.


def hour_range(context: Context, first: Clock, last: Clock) -> Time:
    if first.twelve_hour and not last.twelve_hour:
        # "3 to 4pm" is in the afternoon, unlike "11 to 1pm" and "9 to 22", and so is "10 to 2am".
        late, end = (first.hour % 12 + 12, first.minute), (last.hour, last.minute)
        is_late = (late < end and last.has_half) or (first.hour % 12, first.minute) > end
        hour = late[0] if is_late else first.hour % 12 if last.hour < 12 else first.hour
        first = first._replace(hour=hour, twelve_hour=False)
    zone = first.zone or last.zone
    first, last = (end._replace(zone=end.zone or zone) for end in (first, last))
    return periods.through(first.daily(), last.daily())


def loose_range(context: Context, first: Clock, last: Clock) -> Time | None:
    # "From 100 to 200" is hardly a time.
    return hour_range(context, first, last) if first.grain == last.grain == Grain.HOUR else None


def hours_in_part(context: Context, clocks: Time, part: DayPart) -> Time:
    """Of the two readings of "from 3 to 5", the one in that part of the day."""
    return clocks.map(lambda p: [p] if part.first - 3 <= p.start.hour < part.end else [])


def hours_in_day_part(context: Context, both: tuple[Time, DayPart], clocks: Time) -> Time:
    day, part = both
    return replace(periods.on_day(day, hours_in_part(context, clocks, part)), side=clocks.side)


def between(context: Context, first: Time, last: Time) -> Time | None:
    if first.cycle == last.cycle == Grain.DAY:  # two times of day have a rule of their own
        return None
    joined = periods.through(first, last)
    return joined if next(joined.candidates(context.now), None) else None


def hours_on_days(context: Context, ends: tuple[Time, Time], clocks: Time) -> Time | None:
    """The same hours on each of several days, as in "Monday to Friday, 9 to 5"."""
    period = between(context, *ends)
    return period and hours.on_each_day(context, period, clocks)


def day_numbers(context: Context, first: int, last: int) -> tuple[int, int] | None:
    return (first, last) if first < last else None


def days_of_month(context: Context, month: Time, numbers: tuple[int, int]) -> Time:
    return periods.through(*(periods.day_of(month, day) for day in numbers))


def days_up_to(context: Context, number: int, last: Time) -> Time | None:
    """The days from that one of the same month, as in "3 to 5 May"."""

    def interval(day: Period) -> list[Period]:
        is_later = day.start.day > number
        return [Period(day.start.replace(day=number), Grain.DAY, day.end)] if is_later else []

    joined = last.map(interval)
    return joined if next(joined.candidates(context.now), None) else None


def lasting(context: Context, start: Time, length: Duration) -> Time | None:
    """Declines "tomorrow for two hours", which does not say when those begin."""
    first = next(start.candidates(context.now), None)
    if length.grain < Grain.DAY and (not first or first.until or first.grain >= Grain.DAY):
        return None

    def stretch(period: Period) -> list[Period]:
        grain = min(period.grain, length.grain)
        last = periods.shift(period.start, length.number, length.grain)
        return [Period(period.start, grain, Period(last, grain).end)]

    return start.map(stretch)


def several(context: Context, step: int, number: float, grain: Grain) -> Time | None:
    """Resolves "the last three days" and the like, which leave the current one out."""
    if abs(step) != 1 or number < 1 or number % 1:
        return None
    steps = (1, int(number) + 1) if step > 0 else (-int(number), 0)
    start, end = (periods.shift(periods.floor(context.now, grain), n, grain) for n in steps)
    return periods.fixed(Period(start, grain, end))


# Shares of a period.


def share(context: Context, bounds: Share, whole: Time) -> Time:
    def part(period: Period) -> list[Period]:
        if period.until:  # a season or a weekend, which is cut as a year is
            first, last = bounds[Grain.YEAR]
            twelfth = (period.until - period.start) / 12
            ends = (period.start + n * twelfth for n in (first, last or 12))
            start, end = (periods.floor(moment, period.grain) for moment in ends)
            return [Period(start, period.grain, end)]
        if period.grain not in bounds:
            return []
        (first, last), grain = bounds[period.grain], period.grain.finer
        end = period.end if last is None else periods.shift(period.start, last, grain)
        return [Period(periods.shift(period.start, first, grain), grain, end)]

    return whole.map(part)


def is_end(bounds: Share) -> bool:
    return bounds[Grain.YEAR] == END[Grain.YEAR]


def share_of_part(context: Context, bounds: Share, part: DayPart) -> DayPart:
    """Resolves "the end of the afternoon" and the like."""
    first, end = bounds[Grain.YEAR]
    return hours.middle(context, part) if first and end else hours.narrowed(context, not end, part)


def share_of_day(context: Context, day: Time, bounds: Share, grain: Grain) -> Time | None:
    return share(context, bounds, day) if grain == Grain.DAY else None


def share_of_this(context: Context, bounds: Share, grain: Grain) -> Time:
    return share(context, bounds, days.unnamed(context, grain))


# From now, and with an open end.


def _from_now(context: Context, ends: Time, *, inclusive: bool) -> Time | None:
    now = periods.floor(context.now, Grain.SECOND)
    later = (period.end if inclusive else period.start for period in ends.ahead(now))
    return periods.nth(Period(now, Grain.SECOND, end) for end in later if end > now)


def up_to_start(context: Context, end: Time) -> Time | None:
    return _from_now(context, end, inclusive=False)


def up_to_end(context: Context, end: Time) -> Time | None:
    return _from_now(context, end, inclusive=True)


def within(context: Context, length: Duration) -> Time | None:
    return up_to_start(context, lengths.ahead(context, length))


def open_ended(context: Context, side: str, when: Time) -> Time:
    return replace(when, side="from" if side == "from" else "to")


def open_hours(context: Context, side: str, clock: Clock) -> Time:
    return open_ended(context, side, clock.daily())


def open_on_day(context: Context, day: Time, clocks: Time) -> Time:
    return replace(periods.on_day(day, clocks), side=clocks.side)


def until_over(context: Context, when: Time) -> Time:
    """Until the end of a period, which is the start of the next."""

    def following(period: Period) -> list[Period]:
        return [Period(period.end, Grain.HOUR if period.grain == Grain.DAY else period.grain)]

    return open_ended(
        context, "to", (periods.nth(when.candidates(context.now)) or when).map(following)
    )


def since(context: Context, when: Time) -> Time:
    """Unlike "after Monday", this looks back."""
    now = context.now
    if when.cycle and when.cycle > Grain.DAY:
        begun = [p for p in when.ahead(now) if p.start <= now] or when.behind(now)
        when = periods.nth(iter(begun)) or when
    return open_ended(context, "from", when)
