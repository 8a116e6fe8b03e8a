"""The shared rules for times and parts of the day. A "loose" clock is a time only in context."""

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.actions import days, hours
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import RuleSet, pure, same, swapped
from assistant._nlu.quantities.periods import Clock
from assistant._nlu.quantities.values import Grain

rules = RuleSet()
_daily = pure(Clock.daily)
_on_day = pure(periods.on_day)

rules.add("loose", hours.hour, "<numeral>")
rules.add("hour", same, "<the-hour>? <loose>|<clock>")
rules.add("clock", same, "<loose>|<clock> <o-clock>|<sharp>", "<stamped-clock> h")
rules.add("clock", lambda c, clock: clock._replace(twelve_hour=False), "<loose> h")
rules.words("half", {"am END, a . m .?": 0, "pm, p . m .?": 12})
rules.add("clock", hours.in_half, "<loose>|<clock> <half>")
rules.add("clock", hours.zoned, "<loose> <zone>")

# Minutes, which are counted in words such as "quarter" or else in a "minute-count".

rules.add(
    "minute-count", lambda c, n, unit: n if unit == Grain.MINUTE else None, "<minutes> <unit>"
)
rules.add("round-minutes", lambda c, n: None if n % 5 or n > 25 else n, "<minutes>")
rules.add(
    "clock", swapped(hours.past), "<clock> <and>? <minutes> PAUSE", "<clock> <and>? <minute-count>"
)
rules.add(
    "clock",
    lambda c, clock, n, part: (exact := hours.past(c, n, clock)) and hours.in_part(exact, part),
    "<clock> <and>? <minutes> <in-part>",
)


@rules.rule("clock", "<past>|<minute-count>|<round-minutes> <minutes-side> <hour>")
def _minutes_from(context: Context, minutes: int, direction: int, clock: Clock) -> Clock | None:
    """Also reads "fünf vor halb neun"."""
    if clock.minute not in (0, -30):
        return None
    return clock._replace(minute=clock.minute + direction * minutes, grain=Grain.MINUTE)


rules.add(
    "clock",
    _minutes_from,
    "<at> <minutes> <minutes-side> <hour> PAUSE",
    "ALONE <minutes> <minutes-side> <hour>",
)


@rules.rule("clock", "<at> <whole> <whole> PAUSE")
def _unjoined(context: Context, hour: int, minute: int) -> Clock | None:
    return hours.with_minutes(context, hour, minute) if minute >= 10 else None


# A second number that may be the hour is no minutes: "para 4 10 de la noche", "für 4 19 Uhr".
rules.add("unjoined", lambda c, h, m: _unjoined(c, h, m) if m > 12 else None, "<whole> <whole>")
rules.add("unjoined", _unjoined, "<at> <whole> <whole>")
rules.add("clock", lambda c, clock: clock if clock.minute > 24 else None, "<unjoined> <o-clock>")
rules.add("clock", hours.in_half, "<unjoined> <half>")
rules.add("clock", pure(hours.in_part), "<unjoined> <in-part>")
rules.add("at-clock", same, "<at>|<near> <roughly>? <clock>")
rules.add("at-hour", same, "<at-clock>", "<at> <roughly>? <loose>", "<roughly>|<sharp> <at-hour>")
rules.add("hours", _daily, "<at-clock>", "<at-hour> PAUSE", "<the-hour>|<sharp>|<roughly> <clock>")
rules.add("hours", _daily, "ALONE <the-hour> <loose>|<unjoined>")
rules.add("hours", _daily, "<roughly>|<sharp> <at-clock>")
rules.add("hours", same, "<hours> <roughly>|<sharp> PAUSE")
rules.add("clock", same, "<clock> <roughly> PAUSE")
rules.add("hours", _daily, "<at-hour> <roughly> PAUSE")

# Parts of the day.

rules.add("in-part", same, "<during> <part>")
rules.add("day-part", lambda c, part: (days.from_today(c, 0), part), "<this> <part>")
rules.add("day-part", lambda c, part, day: (day, part), "<during>|<the>? <part> <of> <day>")
rules.add("day-part", lambda c, day, part: (day, part), "<day-of-month> <in-part>")
rules.add("hours", hours.clock_in_part, "<at-hour>|<hour> <in-part>", "<at-hour>|<clock> <part>")
rules.add(
    "hours",
    swapped(hours.clock_in_part),
    "<in-part> ,? <at-hour> PAUSE",
    "<in-part> ,? <at-clock>|<clock>",
)
rules.add(
    "moment",
    hours.clock_on_day_part,
    "<day-part> ,? <at-hour>",
    "<day-part> ,? <clock>",
    "<day-part> <loose> END",
)
rules.add(
    "moment",
    swapped(hours.clock_on_day_part),
    "<at-hour> ,|<of>? <day-part>",
    "<the-hour>? <clock> ,|<of>? <day-part>",
    "START <the-hour>? <loose> <of>? <day-part>",
)

# A day with a time.

rules.add("moment", _on_day, "<day> - <hours>", "<day-of-month> ,? <hours>")
rules.add("moment", swapped(_on_day), "<hours> ,|<of>? <day>|<offset>")
rules.add("moment", hours.at_clock, "<day>|<day-of-month> ,? <at-hour>", "<day> <dotted> PAUSE")
rules.add("moment", swapped(hours.at_clock), "<at-hour> <of>? <day>")
rules.add("moment", hours.at_clock, "START <weekday-homonym> <at-clock>|<clock>")
rules.add("lead-day", same, "<the-day>|<on>? <short-stamp>")
