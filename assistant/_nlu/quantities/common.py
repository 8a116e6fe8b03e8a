"""The rules for times that hold no words, and so are the same in every language with a grammar."""

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.actions import days, hours, spans
from assistant._nlu.quantities.actions.hours import DayPart
from assistant._nlu.quantities.grammar import RuleSet, pure, same, swapped

rules = RuleSet()
rules.add("loose", hours.hour, "<whole>")
rules.add("minutes", hours.minutes, "<whole>")
rules.add("duration", same, "<length>")

rules.words("zone", hours.ZONES)
rules.add("zone", lambda c, offset: hours.offset_zone(1, offset), "utc|gmt + <loose>|<clock>")
rules.add(
    "zone", lambda c, offset: hours.offset_zone(-1, offset), "utc|gmt - <loose>|<clock> PAUSE"
)
rules.add("clock", hours.zoned, "<clock> <zone>", "<clock> ( <zone> )")

rules.add("hours", pure(DayPart.daily), "<in-part>")
rules.add("day-part", lambda c, day, part: (day, part), "<day> <part>", "<day> ,? <in-part>")
rules.add("day-part", lambda c, part, day: (day, part), "<in-part> <day>")
rules.add("day-part", hours.narrowed_day, "<lateness> <day-part>")
rules.add("day-part", swapped(hours.narrowed_day), "<day-part> <lateness> END")
rules.add("in-part", hours.narrowed, "<lateness> <in-part>")
rules.add("in-part", swapped(hours.narrowed), "<in-part> <lateness> END")
rules.add("day-part", hours.early_or_late, "<day>|<lead-day> <very>? <lateness> END")
rules.add("day-part", swapped(hours.early_or_late), "START <very>? <lateness> <day> END")
rules.add("in-part", same, "<entire> <part>")
rules.add("moment", hours.at_this_time, "<same-time> <day>", "<day>|<lead-day> <same-time>")
rules.add("moment", pure(periods.on_day), "<day>|<lead-day> ,? <hedge> <hours>")
rules.add("moment", hours.day_part, "<day-part>")
rules.add("moment", same, "<offset>", "<now>")
rules.add("moment", pure(periods.on_day), "<offset> ,? <hours>")
rules.add("moment", hours.on_each_day, "<period> ,? <hours>")
rules.add("moment", swapped(hours.on_each_day), "<hours> <period>")

# A "lead-day" is a day only before a time of day, as "Friday 13" and "in three days" are.
rules.add("lead-day", days.of_offset, "<offset>")
rules.add("moment", pure(periods.on_day), "<lead-day> ,? <hours>")
rules.add("day-part", lambda c, day, part: (day, part), "<lead-day> <in-part>")
rules.add("time", spans.open_on_day, "<lead-day> ,? <open-hours>")
rules.add("time", swapped(spans.open_on_day), "<open-hours> <lead-day> PAUSE")

rules.add("time", same, "<part-of-period>")
rules.add("open-hours", swapped(spans.open_ended), "<hours> <open-end>")
rules.add("time", spans.hours_in_day_part, "<day-part> ,? <open-hours>")
rules.add("time", swapped(spans.hours_in_day_part), "<open-hours> <day-part>")
rules.add("time", spans.open_on_day, "<day>|<lead-day> ,? <hedge> <open-hours>")
rules.add("time", swapped(spans.open_ended), "<end> <open-end> PAUSE")
rules.add("time", spans.open_on_day, "<day> ,? <open-hours>")
rules.add("time", swapped(spans.open_on_day), "<open-hours> <day>")
rules.add("time", same, "<day> ,? <all-day>", "<all-day> <day>")

rules.add("range-day", same, "<day>|<weekday-homonym>")
rules.add(
    "day-pair", lambda c, first, last: (first, last), "<from>? <range-day> <to>|- <range-day>"
)
rules.add("any-range", same, "<hour-range>|<loose-range>|<bare-range>")
rules.add(
    "time",
    spans.hours_on_days,
    "<day-pair> ,? <hour-range>",
    "<day-pair> ,? <loose-range>|<bare-range> PAUSE",
)
rules.add(
    "time",
    swapped(spans.hours_on_days),
    "<any-range> ,? <day-pair>",
)
