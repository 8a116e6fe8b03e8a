"""The rules that Spanish, French, Portuguese and Italian share beyond those of all six."""

from assistant._nlu.quantities import periods, stamps
from assistant._nlu.quantities.actions import days, hours, spans
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import RuleSet, pure, same, swapped
from assistant._nlu.quantities.periods import Clock, Time

_NEAR = 62  # days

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
def _alone(context: Context, clock: Clock) -> Time | None:
    """Unlike "3 y 20", "3 y 4" is two numbers."""
    return clock.daily() if clock.minute % 5 == 0 and abs(clock.minute) > 5 else None


rules.words("half", {"am": 0})
rules.add("moment", pure(periods.on_day), "START <weekday-homonym> <hours>")
rules.add("date", days.weekday_and_number, "<weekday> <day-number> PAUSE")
rules.add("moment", hours.at_clock, "<numbered-weekday> <stamped-clock>")
rules.add("moment", pure(periods.on_day), "<numbered-weekday> <hour-range>")


@rules.rule("time", "<weekday> <whole> <to> <clock>")
def _hours_of_weekday(context: Context, day: Time, number: int, last: Clock) -> Time | None:
    """In "vendredi 14 à 16h", 14 is an hour if no Friday the 14th is near."""
    first, dated = hours.hour(context, number), days.weekday_and_number(context, day, number)
    date = next(dated.candidates(context.now), None)
    if not first or number >= last.hour or (date and (date.start - context.now).days < _NEAR):
        return None
    return periods.on_day(day, spans.hour_range(context, first, last))


rules.add("numbered-weekday", days.weekday_and_number, "<weekday> <day-number>")
# Up to 12, the number may be an hour: "viernes 6 de la tarde".
rules.add(
    "lead-day",
    lambda c, day, n: days.weekday_and_number(c, day, n) if n > 12 else None,
    "<weekday> <day-number>",
)
rules.add("date", stamps.day_and_month, "<the-day> <digits> <of> <the> <digits> PAUSE")
