"""Intervals of time: between two ends, open at one, or a share of a period."""

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.actions import hours, lengths, spans
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import RuleSet, pure, same, swapped
from assistant._nlu.quantities.periods import Period, Time
from assistant._nlu.quantities.values import Grain

rules = RuleSet()
rules.markers(
    {
        "from": "from",
        "to": "-|~|to|till|til|until|untill|through|thru, up to|until, through to, - -",
        "between": "between",
    }
)


def _between(first: str, last: str) -> tuple[str, ...]:
    return (f"from {first} <to> {last}", f"in? between {first} and|to|- {last}")


# In a range, even "9a" and "18h" are times.
rules.add("edge", same, "<clock>|<in-h>")
rules.add("edge", lambda c, clock: hours.in_half(c, clock, 0), "<loose> a PAUSE")
rules.add("edge", lambda c, clock: hours.in_half(c, clock, 12), "<loose> p")
rules.add(
    "hour-range",
    spans.hour_range,
    "<loose>|<clock> <to> <clock>",
    "<clock> <to> <edge>",
    "<clock> - <loose> PAUSE",
    "<clock> <to> <loose> END",
    *_between("<loose>|<edge>", "<edge>"),
    *_between("<clock>", "<loose> PAUSE"),
    *_between("<dotted>", "<loose> PAUSE"),
    "later than <clock> but|and before <clock>",
    "after <clock> but|and before <clock>",
)
rules.add("loose-range", spans.loose_range, *_between("<loose>", "<loose>"))
rules.add("hours", same, "at|around|about? <hour-range>", "<loose-range> PAUSE")
rules.add("hours", spans.hours_in_part, "<hour-range>|<loose-range> <in-part>")
rules.add(
    "moment", swapped(pure(periods.on_day)), "<loose-range> <day>", "START <bare-range> <day>"
)
rules.add(
    "moment",
    lambda c, first, last, day: periods.on_day(day, spans.hour_range(c, first, last)),
    "<clock> <to> <loose> <day>",
)
rules.add("bare-range", spans.loose_range, "<loose> <to> <loose>")
rules.add("moment", pure(periods.on_day), "<day> ,|at? <bare-range> END")
rules.add("hours", spans.hours_in_part, "<bare-range> <in-part>")
rules.add(
    "moment",
    spans.hours_in_day_part,
    "<day-part> ,? <hour-range>",
    "<day-part> ,? <loose-range>|<bare-range> PAUSE",
)
rules.add("moment", swapped(spans.hours_in_day_part), "<hour-range>|<loose-range> <day-part>")

rules.add("end", same, "<moment>|<period>|<part-of-period>")
rules.add("far-end", same, "<end>", "<year-number>|<day-of-month> PAUSE")
rules.add(
    "time",
    spans.between,
    "<end> <to> <end>",
    "<day> <to> <day-of-month> PAUSE",
    "from? <slashed> - <end>",
    "<year-number> <to> <year-number> PAUSE",
    "<day-of-month> <to> <day-of-month> END",
    "starting|beginning <end> and? ending <far-end>",
    *_between("<end>|<year-number>|<day-of-month>", "<far-end>"),
)

rules.add("day-range", spans.day_numbers, "the? <day-number> <to> the? <day-number>")
rules.add("days-between", spans.day_numbers, *_between("the? <day-number>", "the? <day-number>"))
rules.add("time", spans.days_of_month, "in? <month> <days-between> PAUSE")
rules.add("time", swapped(spans.days_of_month), "<days-between> of? <month>")
rules.add("days", spans.days_of_month, "from|between|on? <month-name> .? <day-range>")
rules.add("days", swapped(spans.days_of_month), "from|on? <day-range> of? <month>")
rules.add("days", spans.days_up_to, "between the? <day-number> and <month-day>")
rules.add(
    "days",
    lambda c, month, first, last: spans.days_up_to(c, first, periods.day_of(month, last)),
    "between <month-name> <day-number> and the? <day-number>",
)
rules.add("days", pure(periods.within), "<days> ,|of? <year>")
rules.add("time", same, "<days>")

rules.add(
    "time",
    spans.lasting,
    "from|starting? <moment> for <duration>",
    "starting from <moment> for <duration>",
)
rules.add("time", swapped(spans.lasting), "for <duration> from|starting|beginning <moment>")
rules.add("time", swapped(spans.lasting), "for? <duration> starting|beginning from|at? <moment>")
rules.add("time", spans.several, "in|over|during|within? <step> <count> <unit>")
rules.add(
    "time", lambda c, n, step, unit: spans.several(c, step, n, unit), "the <whole> <step> <unit>"
)

# Shares of a period.


def _share_of_this(context: Context, share: spans.Share, grain: Grain) -> Time:
    return spans.share(context, share, periods.relative(context.now, 0, grain))


rules.words(
    "share",
    {
        "very? beginning|start": spans.BEGINNING,
        "middle": spans.MIDDLE,
        "very? end": spans.END,
        "first half, 1 st half": spans.FIRST_HALF,
        "second|latter|last half, 2 nd half": spans.SECOND_HALF,
    },
)
rules.words(
    "share-adjective", {"early": spans.BEGINNING, "mid -?": spans.MIDDLE, "late": spans.END}
)
rules.add(
    "part-of-period",
    spans.share,
    "at|in|around|towards? the? <share> of <whole-period>|<date>|<weekday>",
    "at|in|around|towards? the? <share> of the? <season>",
    "in? <share-adjective> <period>|<year-number>|<season>",
    "<share-adjective> in <whole-period>",
)
rules.add("part-of-period", _share_of_this, "at? the? <share> of <unit>")
rules.add("part-of-period", spans.share_of_day, "<day> at|towards? the? <share> of the? <unit>")
rules.add("in-part", spans.share_of_part, "at|in|towards the <share> of the <part>")
rules.add(
    "part-of-period",
    lambda c, unit: _share_of_this(c, spans.MIDDLE, unit) if unit > Grain.DAY else None,
    "mid -? <unit>",
)
rules.words(
    "end-of",
    {
        "eod|cob": Grain.DAY,
        "eow": Grain.WEEK,
        "eom": Grain.MONTH,
        "eoq": Grain.QUARTER,
        "eoy": Grain.YEAR,
    },
)
rules.add("end-of", lambda c, grain: grain if grain > Grain.WEEK else None, "<unit> -? end")
rules.add(
    "part-of-period", lambda c, grain: _share_of_this(c, spans.END, grain), "at? the? <end-of>"
)
rules.add(
    "part-of-period",
    lambda c, day: spans.share(c, spans.END, day),
    "the? end of the? day <day>",
    "eod|cob <day>",
    "<day> eod|cob",
)

# From now, and with an open end.

rules.add("time", spans.up_to_end, "by <part-of-period>")
rules.add("time", lambda c, both: spans.up_to_end(c, hours.day_part(c, both)), "by <day-part>")
rules.add(
    "time", spans.until_over, "before|until|till|til|through the? end of <whole-period>|<day>"
)
rules.add(
    "time",
    lambda c, unit: spans.until_over(c, periods.relative(c.now, 0, unit)),
    "before|until|till|til|through the? end of <unit>",
)
rules.add("time", spans.up_to_start, "by <far-end>")
rules.add("time", spans.within, "within <duration>")
rules.add("time", spans.up_to_end, "for? the? rest|remainder of <whole-period>|<near-day>")
rules.add(
    "time",
    lambda c, unit: spans.up_to_end(c, periods.relative(c.now, 0, unit)),
    "for? the? rest|remainder of <unit>",
)
rules.add(
    "time",
    lambda c, day, clock: spans.up_to_start(c, hours.at_clock(c, day, clock)),
    "<day> by <clock>",
    "<day> by <loose> END",
)


@rules.rule("time", "<unit> -? to -? date")
def _to_date(context: Context, grain: Grain) -> Time:
    tomorrow = periods.shift(periods.floor(context.now, Grain.DAY), 1, Grain.DAY)
    return periods.fixed(Period(periods.floor(context.now, grain), Grain.DAY, tomorrow))


rules.words(
    "side",
    {
        "after|from|starting, starting from|at, later than, as from, as early as": "from",
        "no|not earlier|sooner than, not before, on|at or after": "from",
        "before|until|till|til|through, up to|until, earlier than, prior to, as late as": "to",
        "no|not later than, on|at or before": "to",
    },
)
rules.add(
    "open",
    spans.open_ended,
    "sometime|sometimes|anytime? <side> <far-end>",
    "any|some time <side> <far-end>",
)
rules.add("time", same, "<open>", "<open> onward|onwards", "<open> on END")
rules.add("open-hours", spans.open_hours, "<side> <clock>", "<side> <loose> PAUSE")
rules.add("open-hours", same, "from <open-hours>")
rules.add(
    "open-hours", lambda c, side, part: spans.open_ended(c, side, part.daily()), "<side> the <part>"
)
rules.add("open-hours", same, "sometime|anytime <open-hours>", "any|some time <open-hours>")
rules.words(
    "open-end",
    {"onward|onwards, or|and later|after": "from", "or earlier|before|sooner, at the latest": "to"},
)
rules.words("open-end", {"at the earliest": "from"})
rules.add("time", spans.since, "since <far-end>")
rules.add("time", lambda c, clock: spans.open_hours(c, "from", clock), "after <loose> END")
rules.add(
    "time", lambda c, clock: spans.open_hours(c, "to", clock), "before|until|till <loose> END"
)
rules.add("time", lambda c, d: spans.open_ended(c, "from", lengths.ahead(c, d)), "after <duration>")
rules.add(
    "time",
    lambda c: spans.open_ended(c, "from", hours.this_second(c)),
    "asap",
    "as soon as possible",
)
