"""Lengths of time, and the moments that lie such a length away."""

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import RuleSet, same
from assistant._nlu.quantities.periods import Period, Time
from assistant._nlu.quantities.values import Duration, Grain

rules = RuleSet()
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


def _offset(context: Context, length: Duration, direction: int) -> Time:
    """The moment at that distance, one grain finer than the length: "in a week" is a day."""
    grain = length.grain.finer
    moment = periods.shift(context.now, direction * length.number, length.grain)
    return periods.fixed(Period(periods.floor(moment, grain), grain))


@rules.rule(
    "offset",
    "in <duration>",
    "in <duration> '? s? time",
    "in? <duration> from now",
    "<duration> hence|later",
)
def ahead(context: Context, length: Duration) -> Time:
    return _offset(context, length, 1)


rules.add("offset", lambda c, length: _offset(c, length, -1), "<duration> ago|back")


def _moved(context: Context, anchor: Time, length: Duration, direction: int) -> Time | None:
    steps = direction * length.number
    return periods.nth(
        Period(periods.shift(period.start, steps, length.grain), min(period.grain, length.grain))
        for period in anchor.candidates(context.now)
    )


@rules.rule("moment", "<duration> after|from <moment>")
def _after(context: Context, length: Duration, anchor: Time) -> Time | None:
    now = Period(periods.floor(context.now, Grain.SECOND), Grain.SECOND)
    if next(anchor.candidates(context.now), None) == now:
        return ahead(context, length)
    return _moved(context, anchor, length, 1)


@rules.rule("moment", "<duration> before <moment>")
def _before(context: Context, length: Duration, anchor: Time) -> Time | None:
    return _moved(context, anchor, length, -1)


rules.add("moment", same, "today? <offset>")
rules.add("offset", lambda c, n: ahead(c, Duration(n, Grain.MINUTE)), "START in <minutes> '? END")
rules.add("minutes", lambda c, n: n if 0 < n < 60 else None, "<whole>")
