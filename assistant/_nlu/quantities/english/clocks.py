"""Times and parts of the day. A "loose" clock, such as "seven", is a time only in context."""

from zoneinfo import ZoneInfo

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.actions import days, hours, lengths
from assistant._nlu.quantities.actions.hours import DayPart
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import RuleSet, pure, same, swapped
from assistant._nlu.quantities.periods import Clock, Time
from assistant._nlu.quantities.values import Duration, Grain

# Zones whose offset changes with the season.
_REGIONS = {
    "et, eastern standard|daylight? time, eastern END": "America/New_York",
    "ct, central standard|daylight? time, central END": "America/Chicago",
    "mountain standard|daylight? time": "America/Denver",
    "pt, pacific standard|daylight? time, pacific END": "America/Los_Angeles",
    "uk|british|london time": "Europe/London",
    "central european summer? time": "Europe/Berlin",
}
_MORNING = DayPart(0, 12)

rules = RuleSet()
_daily = pure(Clock.daily)
rules.add("zone", same, "<zone> time")
for _patterns, _name in _REGIONS.items():
    rules.add("zone", lambda c, name=_name: ZoneInfo(name), *_patterns.split(", "))
rules.words("half", {"am, a .? m, a . m .": 0, "pm, p .? m, p . m .": 12})
rules.words(
    "clock",
    {
        "the|12|twelve|high? noon|midday, mid -? day, noontime": hours.NOON,
        "12|twelve? midnight, mid -? night": hours.MIDNIGHT,
    },
)
rules.words("clock", {"noonish": hours.NOON})


@rules.rule("loose", "<whole> -? <whole>")
def _spoken(context: Context, hour: int, minute: int) -> Clock | None:
    return hours.with_minutes(context, hour, minute) if minute > 12 or minute == 0 else None


@rules.rule("loose", "<digits>")
def _run_together(context: Context, digits: str) -> Clock | None:
    is_year = len(digits) == 4 and digits[:2] in ("19", "20") and digits[2:] not in ("00", "30")
    if len(digits) not in (3, 4) or is_year:
        return None
    clock = hours.with_minutes(context, *divmod(int(digits), 100))
    return clock and clock._replace(twelve_hour=clock.twelve_hour and digits[0] != "0")


rules.add("loose", hours.with_minutes, "<whole> -? o|oh|zero -? <whole>")
rules.add("loose", lambda c, hour: hours.with_minutes(c, hour, 10), "<whole> ten")
rules.add("clock", same, "<loose> o '? clock", "<loose> oclock", "<loose>|<clock> -? ish")
rules.add("clock", same, "<loose>|<clock> sharp", "<loose>|<clock> on the dot")
rules.add(
    "clock",
    same,
    "<stamped-clock> h|hr|hrs|hours",
    "<clock> local time",
    "<clock> approximately|approx|exactly END",
    "<clock> or so",
)
rules.add("in-h", lambda c, h: Clock(h, grain=Grain.MINUTE) if h < 24 else None, "<whole> h")
rules.add("clock", same, "at <in-h>")
rules.add("clock", lambda c, clock: clock if clock.hour > 12 else None, "ALONE <in-h>")


@rules.rule("hours", "at <loose> h|hr|hrs|hours PAUSE", "ALONE <loose> hrs")
def _military(context: Context, clock: Clock) -> Time | None:
    return clock._replace(twelve_hour=False).daily() if clock.grain == Grain.MINUTE else None


rules.add("clock", hours.in_half, "<loose>|<clock> in? the? <half>")
rules.add("clock", lambda c, clock: hours.in_half(c, clock, 0), "<clock> a END")
rules.add("clock", lambda c, clock: hours.in_half(c, clock, 12), "<clock> p", "at <loose> p")
rules.add("clock", hours.zoned, "<loose> h? <zone>")

rules.words("past", {"a? quarter": 15, "half": 30})
rules.add("past", same, "<minutes> minutes|mins|min|minute")
rules.add(
    "clock", hours.past, "<past> -? past|after -? <loose>|<clock>", "<minutes> past <loose>|<clock>"
)
rules.add("clock", hours.to, "<past> -? to|till|til|before -? <loose>|<clock>")
rules.add(
    "clock",
    lambda c, clock: hours.to(c, 15, clock),
    "a? quarter of <clock>",
    "at a? quarter of <loose>",
)
rules.add("half-past", lambda c, clock: hours.past(c, 30, clock), "half <loose>")
rules.add("loose", same, "<half-past>")
rules.add("hours", _daily, "at|@ <loose> PAUSE", "at|@ <clock>", "<half-past> PAUSE")
rules.add("hours", _daily, "at? about|around|approximately|approx|exactly|roughly|circa <clock>")
rules.add("hours", _daily, "at about|around|exactly <loose> PAUSE")


@rules.rule("hours", "at <minutes> to <loose>|<clock>")
def _minutes_to(context: Context, minutes: int, clock: Clock) -> Time | None:
    plausible = minutes % 5 == 0 and minutes > clock.hour % 12
    earlier = hours.to(context, minutes, clock) if plausible else None
    return earlier and earlier.daily()


@rules.rule(
    "clock",
    "START <minutes> after <clock>",
    "at <minutes> after <loose>|<clock>",
    "ALONE <minutes> after <loose>",
)
def _minutes_after(context: Context, minutes: int, clock: Clock) -> Clock | None:
    return hours.past(context, minutes, clock) if minutes % 5 == 0 else None


@rules.rule("clock", "<minutes> to|till|til|before noon")
def _minutes_to_noon(context: Context, minutes: int) -> Clock | None:
    return hours.to(context, minutes, hours.NOON) if minutes > 12 else None


# Parts of the day.

rules.words(
    "part",
    {
        "morning|mornings|morn": _MORNING,
        "early in? the? morning, early - morning, early hours of the morning": DayPart(0, 9),
        "mid -? morning": DayPart(9, 11),
        "late -? morning": DayPart(9, 12),
        "afternoon|afternoons|arvo": hours.AFTERNOON,
        "early -? afternoon": DayPart(12, 15),
        "mid -? afternoon": DayPart(14, 16),
        "late -? afternoon": DayPart(16, 19),
        "evening|evenings": hours.EVENING,
        "early -? evening": DayPart(18, 21),
        "night|nite": hours.NIGHT,
        "late at|-? night|evening": DayPart(21, 24),
        "lunch|lunchtime, lunch time": hours.LUNCH,
    },
)
rules.add("in-part", same, "in|during the <part>", "at <part>")
rules.words(
    "in-part",
    {
        "before lunch": _MORNING,
        "after lunch": hours.AFTER_LUNCH,
        "after school": DayPart(15, 21),
        "after work": hours.AFTER_WORK,
    },
)
rules.add(
    "day-part",
    lambda c, part, day: (day, part),
    "the? <part> of|on <day>|<day-of-month>",
    "START <part> <day>",
)
rules.add("day-part", lambda c, part: (days.from_today(c, 0), part), "later? this <part>")
rules.add("day-part", lambda c: (days.from_today(c, 0), hours.EVENING), "later? tonight|tonite")
rules.add("day-part", lambda c: (days.from_today(c, -1), hours.NIGHT), "last night|evening")
rules.add("day-part", lambda c: (days.from_today(c, -2), hours.NIGHT), "the night before last")
rules.add("day-part", same, "<day-part> -? ish")
rules.words("lateness", {"early": False, "late": True})
rules.markers(
    {
        "hedge": "but|maybe|perhaps|preferably|ideally|say|sometime|just|shortly, let ' s say",
        "very": "very|really",
        "entire": "all, the whole",
        "all-day": "all day, during the day, in the? daytime",
        "unread": "fortnight|semester|decade|decades|century|workweek|eve, "
        "dawn|dusk|daybreak|nightfall|daytime|nighttime",
        "qualifier": "fiscal|financial|academic",
        "vague-hour": "at|around|before|after dawn|sunrise|sunset|dusk|breakfast|brunch|dinner"
        "|supper|bedtime|dark, before work|school, first thing, dinnertime|teatime",
    }
)
rules.add("day-part", lambda c, day: (day, hours.EVENING), "<weekday>|<near-day> eve")
rules.add("day-part", lambda c, day: (day, hours.AFTERNOON), "<weekday>|<near-day> aft")
rules.add("moment", swapped(hours.on_each_day), "<hours> sometime <period>")
rules.add("time", pure(periods.on_day), "<weekdays> ,? <hours>")
rules.add("day-part", lambda c, day, half: (day, DayPart(half, half + 12)), "<day> <half> END")
rules.add(
    "day-part",
    lambda c, part, by, day: (days.days_on(day, by), part),
    "the <part> <direction> <day>",
)
rules.add("hours", hours.clock_in_part, "at|around|about? <loose>|<clock> <in-part>")
rules.add("hours", hours.clock_in_part, "at? <clock> <part> END")
rules.add("hours", swapped(hours.clock_in_part), "START <part>|<in-part> at? <clock>")
rules.add("hours", swapped(hours.clock_in_part), "<in-part> ,? at|around <loose>|<clock> PAUSE")
rules.add(
    "moment",
    hours.clock_on_day_part,
    "<day-part> ,? at|@|around|about|for? <clock>",
    "<day-part> ,? at|@ <loose>",
    "<day-part> ,? around|about <loose> PAUSE",
    "<day-part> <loose> END",
)
rules.add(
    "moment",
    swapped(hours.clock_on_day_part),
    "at|around|about? <clock> ,|on? <day-part>",
    "at|around|about|by <loose> <day-part>",
    "START <loose> <day-part>",
)

# A day with a time.

rules.add(
    "moment", swapped(pure(periods.on_day)), "<hours> ,|of? <day>|<offset>|<day-of-month>|<slashed>"
)
rules.add(
    "moment",
    lambda c, clocks, n: periods.on_day(days.monthly(c, n), clocks),
    "<hours> on the <day-number> END",
)
rules.add(
    "moment",
    lambda c, date, clock, year: hours.at_clock(
        c, periods.within(date, year), clock._replace(twelve_hour=False)
    ),
    "<date> <stamped-clock> <year-number>",
)
rules.add("lead-day", same, "on? <day-of-month>|<slashed>")
rules.markers({"same-time": "at? this time, at? the? same time"})
rules.add(
    "moment",
    lambda c, step, unit: lengths.ahead(c, Duration(step, unit)),
    "<same-time> <step> <unit>",
)
rules.add("moment", hours.at_clock, "<day> for <clock>", "<day> around|about <loose> PAUSE")
rules.add("moment", hours.at_clock, "<day> ,? at|@ <loose>", "<day> <dotted> PAUSE")
rules.add(
    "moment",
    swapped(hours.at_clock),
    "at|around <loose> <day>",
    "START <dotted> <day>",
    "<half-past> <day>",
)
rules.add(
    "now",
    hours.this_second,
    "right|just? now",
    "immediately",
    "right|straight away",
    "at the moment",
    "atm",
)
