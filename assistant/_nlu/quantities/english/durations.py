"""Lengths of time, and the moments that lie such a length away."""

from assistant._nlu.quantities.actions import days, lengths
from assistant._nlu.quantities.grammar import RuleSet, same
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
        "month|months|mth|mths": Grain.MONTH,
        "quarter|quarters|qtr|qtrs": Grain.QUARTER,
        "year|years|yr|yrs": Grain.YEAR,
    },
)
rules.add("length", lengths.length, "<count> more|extra|additional|full|whole|calendar? <unit>")
rules.add(
    "length", lambda c, n: lengths.length(c, n * 14, Grain.DAY), "<count> fortnight|fortnights"
)
rules.add("length", lambda c, n: lengths.length(c, n, Grain.HOUR), "<number> h")
rules.add(
    "length",
    lambda c, n, unit, part: lengths.length(c, n + part, unit),
    "<count> <unit> and <fraction> PAUSE",
)
rules.add(
    "length", lambda c, n, unit: lengths.length(c, n + 0.5, unit), "<count> <unit> and a half"
)
rules.add("duration", same, "about|around|roughly|approximately|exactly <duration>")
rules.add("duration", lengths.total, "<duration> ,? and? <length>")
rules.add(
    "duration",
    lengths.hours_and_minutes,
    "<whole> hour|hours|hr|hrs|h and? <whole> END",
    "<whole> h <whole> m",
)
rules.add(
    "duration",
    lambda c, minutes, seconds: Duration(minutes * 60 + seconds, Grain.SECOND),
    "<whole> minute|minutes|min|mins and? <minutes> END",
)

rules.add(
    "offset",
    lengths.ahead,
    "in <duration>",
    "in <duration> '? s? time",
    "in? <duration> from right? now",
    "<duration> hence|later",
)
rules.add("offset", lengths.ago, "<duration> ago|back")
rules.add(
    "offset", lambda c, n: lengths.ahead(c, Duration(n, Grain.MINUTE)), "START in <minutes> '? END"
)
rules.words("short-unit", {'s, "': Grain.SECOND, "m END": Grain.MINUTE, "d": Grain.DAY})
rules.add(
    "offset",
    lambda c, n, unit: lengths.ahead(c, Duration(n, unit)),
    "START in <whole> <short-unit>",
)
rules.add("moment", lengths.moved, "in? <duration> <direction> <moment>|<day-of-month>")
rules.add(
    "moment",
    lambda c, length, anchor: lengths.moved(c, length, 1, anchor),
    "in? <duration> from <moment>",
)
rules.add("moment", same, "today <offset>")
rules.add(
    "moment",
    lambda c, day, length: lengths.moved_day(c, length, 1, day),
    "<near-day> in <duration>",
)
rules.add(
    "moment",
    lambda c, length, day: lengths.moved_day(c, length, -1, day),
    "<duration> ago <near-day>",
)
# As in Duckling, this is the one period that is so many away.
rules.add("time", days.relative, "START upcoming <whole> <unit>", "<whole> upcoming <unit>")
