"""The rules that Spanish, French, Portuguese and Italian share beyond those of all six."""

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.actions import days, hours
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import RuleSet, pure, same, swapped
from assistant._nlu.quantities.periods import Clock

rules = RuleSet()

# Minutes follow the hour: "las tres y cuarto", "midi moins dix".
rules.add("clock", swapped(hours.past), "<loose>|<clock> <and> <past>|<minute-count>")
rules.add(
    "clock",
    swapped(hours.to),
    "<loose>|<clock> <minus> <past>|<minute-count>",
    "<clock> <minus> <minutes>",
)
rules.add("spoken", swapped(hours.past), "<loose> <and> <minutes>")
rules.add("spoken", swapped(hours.to), "<loose> <minus> <minutes>")
rules.add("loose", same, "<spoken>")
rules.add("hours", pure(Clock.daily), "<the-hour> <spoken> PAUSE")


def late_hour(context: Context, number: int) -> Clock | None:
    """Unlike "15 horas", "3 horas" is a duration."""
    return hours.hour(context, number) if number > 12 else None


@rules.rule("hours", "ALONE <spoken>")
def _alone(context: Context, clock: Clock) -> periods.Time | None:
    """Unlike "3 y 20", "3 y 4" is two numbers."""
    return clock.daily() if clock.minute % 5 == 0 and abs(clock.minute) > 5 else None


@rules.rule("at-hour", "<at> <whole> <whole> PAUSE")
def _unjoined(context: Context, hour: int, minute: int) -> Clock | None:
    return hours.with_minutes(context, hour, minute) if minute >= 10 else None


rules.words("half", {"am": 0})
rules.add("moment", pure(periods.on_day), "START <weekday-homonym> <hours>")
rules.add(
    "date",
    lambda c, day, n: periods.within(day, days.monthly(c, n)),
    "<weekday> <day-number> PAUSE",
)
