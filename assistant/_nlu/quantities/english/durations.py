"""Lengths of time, and the moments that lie such a length away."""

from datetime import datetime

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import Rules, same
from assistant._nlu.quantities.periods import Period, When
from assistant._nlu.quantities.values import Duration, Grain

rules = Rules()
rules.words(
    "unit",
    {
        "second|seconds|sec|secs": Grain.SECOND,
        "minute|minutes|min|mins": Grain.MINUTE,
        "hour|hours|hr|hrs": Grain.HOUR,
        "day|days": Grain.DAY,
        "week|weeks|wk|wks": Grain.WEEK,
        "month|months": Grain.MONTH,
        "quarter|quarters|qtr|qtrs": Grain.QUARTER,
        "year|years|yr|yrs": Grain.YEAR,
    },
)


@rules.rule("length", "<count> more|extra|additional? <unit>")
def _length(context: Context, number: float, grain: Grain) -> Duration | None:
    return Duration.of(number, grain) if number >= 0 else None


rules.add("length", lambda c, n: _length(c, n, Grain.HOUR), "<number> h")
rules.add("length", lambda c, n: _length(c, n * 14, Grain.DAY), "<count> fortnight|fortnights")
rules.add("length", lambda c, n, unit: _length(c, n + 0.5, unit), "<count> <unit> and a half")
rules.add("duration", same, "<length>", "about|around|roughly|approximately|exactly <duration>")


@rules.rule("duration", "<duration> ,? and? <length>")
def _sum(context: Context, large: Duration, small: Duration) -> Duration | None:
    if large.grain <= small.grain:
        return None
    grain = Grain.DAY if large.grain > small.grain == Grain.WEEK else small.grain
    return Duration(sum(part.number * (part.grain // grain) for part in (large, small)), grain)


@rules.rule("duration", "<whole> hour|hours|hr|hrs|h and? <whole> END", "<whole> h <whole> m")
def _hours_and_minutes(context: Context, hours: int, minutes: int) -> Duration | None:
    return Duration(hours * 60 + minutes, Grain.MINUTE) if minutes < 60 else None


def away(origin: datetime, length: Duration, direction: int) -> Period:
    """A moment that is known one grain more finely than the way to it: in a week is a day."""
    grain = length.grain.finer
    moment = periods.shift(origin, direction * length.number, length.grain)
    return Period(periods.floor(moment, grain), grain)


@rules.rule(
    "offset",
    "in <duration>",
    "in <duration> '? s? time",
    "in? <duration> from now",
    "<duration> hence|later",
)
def _ahead(context: Context, length: Duration) -> When:
    return periods.fixed(away(context.now, length, 1))


@rules.rule("offset", "<duration> ago|back")
def _ago(context: Context, length: Duration) -> When:
    return periods.fixed(away(context.now, length, -1))


def _moved(context: Context, anchor: When, length: Duration, direction: int) -> When | None:
    steps = direction * length.number
    return periods.nth(
        Period(periods.shift(period.start, steps, length.grain), min(period.grain, length.grain))
        for period in anchor.meant(context.now)
    )


@rules.rule("moment", "<duration> after|from <moment>")
def _after(context: Context, length: Duration, anchor: When) -> When | None:
    now = Period(periods.floor(context.now, Grain.SECOND), Grain.SECOND)
    if next(anchor.meant(context.now), None) == now:
        return _ahead(context, length)
    return _moved(context, anchor, length, 1)


@rules.rule("moment", "<duration> before <moment>")
def _before(context: Context, length: Duration, anchor: When) -> When | None:
    return _moved(context, anchor, length, -1)


rules.add("moment", same, "today? <offset>")
rules.add("offset", lambda c, n: _ahead(c, Duration(n, Grain.MINUTE)), "START in <minutes> '? END")
rules.add("minutes", lambda c, n: n if 0 < n < 60 else None, "<whole>")
