"""Times and parts of the day. A "loose" clock, such as "seven", is a time only in context."""

from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import RuleSet, pure, same, swapped
from assistant._nlu.quantities.periods import Clock, Period, Time
from assistant._nlu.quantities.values import Grain

_ZONES = {
    "utc|gmt": 0,
    "bst|cet": 1,
    "cest|eet|sast": 2,
    "eest|msk": 3,
    "ist": 5.5,
    "sgt|hkt|awst": 8,
    "jst|kst": 9,
    "aest": 10,
    "aedt": 11,
    "nzst": 12,
    "nzdt": 13,
    "edt": -4,
    "est|cdt": -5,
    "cst|mdt": -6,
    "mst|pdt": -7,
    "pst": -8,
    "hst": -10,
}


class DayPart(NamedTuple):
    first: int  # hour
    end: int

    def daily(self) -> Time:
        def pick(day: datetime) -> list[Period]:
            start, end = (day + timedelta(hours=hour) for hour in self)
            return [Period(start, Grain.HOUR, end)]

        return Time(Grain.DAY, pick)


_MORNING, _AFTERNOON, _EVENING = DayPart(0, 12), DayPart(12, 19), DayPart(18, 24)

rules = RuleSet()
rules.words("zone", {name: timezone(timedelta(hours=hours)) for name, hours in _ZONES.items()})
rules.words("half", {"am, a .? m, a . m .": 0, "pm, p .? m, p . m .": 12})
rules.words(
    "clock", {"the? noon|midday, mid -? day, 12 noon": Clock(12), "12? midnight": Clock(24)}
)


@rules.rule("loose", "<whole>")
def _hour(context: Context, hour: int) -> Clock | None:
    return Clock(hour, twelve_hour=1 <= hour <= 12) if hour <= 24 else None


def _with_minutes(context: Context, hour: int, minute: int) -> Clock | None:
    valid = hour < 24 and minute < 60
    return Clock(hour, minute, 0, Grain.MINUTE, 1 <= hour <= 12) if valid else None


@rules.rule("loose", "<whole> -? <whole>")
def _spoken(context: Context, hour: int, minute: int) -> Clock | None:
    return _with_minutes(context, hour, minute) if minute > 12 or minute == 0 else None


@rules.rule("loose", "<digits>")
def _run_together(context: Context, digits: str) -> Clock | None:
    is_year = len(digits) == 4 and digits[:2] in ("19", "20") and digits[2:] not in ("00", "30")
    if len(digits) not in (3, 4) or is_year:
        return None
    return _with_minutes(context, *divmod(int(digits), 100))


rules.add("loose", _with_minutes, "<whole> o|oh <whole>")
rules.add("loose", lambda c, hour: _with_minutes(c, hour, 10), "<whole> ten")
rules.add("clock", same, "<loose> o '? clock", "<loose> oclock", "<loose>|<clock> -? ish")
rules.add("clock", same, "<loose>|<clock> sharp")
rules.add("clock", lambda c, h: Clock(h, grain=Grain.MINUTE) if h < 24 else None, "at <whole> h")


@rules.rule("clock", "<loose>|<clock> in? the? <half>")
def _in_half(context: Context, clock: Clock, half: int) -> Clock | None:
    if clock.hour > 12:
        return clock if half else None
    return clock._replace(hour=clock.hour % 12 + half, twelve_hour=False)


rules.add("clock", lambda c, clock: _in_half(c, clock, 0), "<clock> a END")
rules.add("clock", lambda c, clock: _in_half(c, clock, 12), "<clock> p", "at <loose> p")


@rules.rule("clock", "<clock> <zone>", "<clock> ( <zone> )", "<loose> h? <zone>")
def _zoned(context: Context, clock: Clock, zone: timezone) -> Clock:
    return clock._replace(zone=zone, grain=min(clock.grain, Grain.MINUTE))


def _past(context: Context, minutes: int, clock: Clock) -> Clock | None:
    return clock._replace(minute=minutes, grain=Grain.MINUTE) if clock.grain == Grain.HOUR else None


def _to(context: Context, minutes: int, clock: Clock) -> Clock | None:
    return _past(context, -minutes, clock)


rules.words("past", {"a? quarter": 15, "half": 30})
rules.add("past", same, "<minutes> minutes|mins|min")
rules.add("clock", _past, "<past> past|after <loose>|<clock>", "<minutes> past <loose>|<clock>")
rules.add("clock", _to, "<past> to|till|before <loose>|<clock>")
rules.add("loose", lambda c, clock: _past(c, 30, clock), "half <loose>")
rules.add("hours", pure(Clock.daily), "at|@ <loose> PAUSE", "at|@ <clock>")
rules.add("hours", pure(Clock.daily), "at? about|around|approximately|exactly <clock>")
rules.add("hours", pure(Clock.daily), "at about|around <loose> PAUSE")


@rules.rule("hours", "at <minutes> to <loose>|<clock>")
def _minutes_to(context: Context, minutes: int, clock: Clock) -> Time | None:
    plausible = minutes % 5 == 0 and minutes > clock.hour % 12
    earlier = _to(context, minutes, clock) if plausible else None
    return earlier and earlier.daily()


# Parts of the day.

rules.words(
    "part",
    {
        "morning|mornings": _MORNING,
        "early in? the? morning, early hours of the morning": DayPart(0, 9),
        "afternoon|afternoons": _AFTERNOON,
        "evening|evenings|night": _EVENING,
        "late at? night|evening": DayPart(21, 24),
        "lunch|lunchtime, lunch time": DayPart(12, 14),
    },
)
rules.add("in-part", same, "in|during the <part>", "at <part>")
rules.words(
    "in-part",
    {
        "early in the morning": DayPart(0, 9),
        "after lunch": DayPart(13, 17),
        "after school": DayPart(15, 21),
        "after work": DayPart(17, 21),
    },
)
rules.add("hours", pure(DayPart.daily), "<in-part>")


def in_part(clock: Clock, part: DayPart) -> Clock:
    if not clock.twelve_hour:
        return clock
    hour = clock.hour % 12
    if part.end == 24 and hour < 4:  # two at night
        hour += 24
    elif part.end > 12 and hour + 12 < part.end + 3:
        hour += 12
    return clock._replace(hour=hour, twelve_hour=False)


def this_second(context: Context) -> Time:
    return periods.relative(context.now, 0, Grain.SECOND)


def _day(context: Context, days: int) -> Time:
    return periods.relative(context.now, days, Grain.DAY)


rules.add("day-part", lambda c, day, part: (day, part), "<day> <part>|<in-part>")
rules.add("day-part", lambda c, part, day: (day, part), "the? <part> of <day>", "<in-part> <day>")
rules.add("day-part", lambda c, part: (_day(c, 0), part), "this <part>")
rules.add("day-part", lambda c: (_day(c, 0), _EVENING), "tonight|tonite")
rules.add("day-part", lambda c: (_day(c, 0), DayPart(21, 24)), "late tonight|tonite")
rules.add("day-part", lambda c: (_day(c, -1), _EVENING), "last night")
rules.add("moment", lambda c, both: periods.on_day(both[0], both[1].daily()), "<day-part>")


@rules.rule("hours", "at|around|about? <loose>|<clock> <in-part>")
def _clock_in_part(context: Context, clock: Clock, part: DayPart) -> Time:
    return in_part(clock, part).daily()


@rules.rule(
    "moment",
    "<day-part> ,? at|around|about? <clock>",
    "<day-part> ,? at|around|about <loose> PAUSE",
    "<day-part> <loose> END",
)
def _clock_on_day_part(context: Context, both: tuple[Time, DayPart], clock: Clock) -> Time:
    return periods.on_day(both[0], in_part(clock, both[1]).daily())


rules.add(
    "moment",
    swapped(_clock_on_day_part),
    "at|around|about? <clock> <day-part>",
    "at|around|about|by <loose> <day-part>",
    "START <loose> <day-part>",
)
rules.add("hours", swapped(_clock_in_part), "<in-part> at|around <loose>|<clock> PAUSE")

# A day with a time.

_on_day = pure(periods.on_day)
_at_clock = pure(lambda day, clock: periods.on_day(day, clock.daily()))
rules.add("moment", swapped(_on_day), "<hours> ,? <day>|<offset>")
rules.add("moment", _on_day, "<offset> <hours>")
rules.add("moment", _at_clock, "<day> for <clock>", "<day> around|about <loose> PAUSE")
rules.add("moment", swapped(_at_clock), "at|around <loose> <day>")
rules.add("moment", this_second, "right|just? now", "immediately", "at the moment")
