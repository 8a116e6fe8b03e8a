"""Actions for lengths of time, and for the moments that lie such a length away."""

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.periods import Period, Time
from assistant._nlu.quantities.values import Duration, Grain


def length(context: Context, number: float, grain: Grain) -> Duration | None:
    return Duration.of(number, grain) if number >= 0 else None


def total(context: Context, large: Duration, small: Duration) -> Duration | None:
    if large.grain <= small.grain:
        return None
    grain = Grain.DAY if large.grain > small.grain == Grain.WEEK else small.grain
    return Duration(sum(part.number * (part.grain // grain) for part in (large, small)), grain)


def hours_and_minutes(context: Context, hours: int, minutes: int) -> Duration | None:
    return Duration(hours * 60 + minutes, Grain.MINUTE) if minutes < 60 else None


def _offset(context: Context, distance: Duration, direction: int) -> Time:
    """The moment at that distance, one grain finer than the length: "in a week" is a day."""
    grain = distance.grain.finer
    moment = periods.shift(context.now, direction * distance.number, distance.grain)
    return periods.fixed(Period(periods.floor(moment, grain), grain))


def ahead(context: Context, distance: Duration) -> Time:
    return _offset(context, distance, 1)


def ago(context: Context, distance: Duration) -> Time:
    return _offset(context, distance, -1)


def moved(context: Context, distance: Duration, direction: int, anchor: Time) -> Time | None:
    """The moment at that distance after the anchor, or with a `direction` of -1, before it."""
    period = next(anchor.candidates(context.now), None)
    if period is None:
        return None
    if period == Period(periods.floor(context.now, Grain.SECOND), Grain.SECOND):
        return _offset(context, distance, direction)
    start = periods.shift(period.start, direction * distance.number, distance.grain)
    return periods.fixed(Period(start, min(period.grain, distance.grain)))


def moved_day(context: Context, distance: Duration, direction: int, day: Time) -> Time | None:
    return moved(context, distance, direction, day) if distance.grain >= Grain.DAY else None
