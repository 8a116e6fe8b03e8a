"""Actions for times and parts of the day."""

from datetime import datetime, timedelta, timezone, tzinfo
from typing import NamedTuple

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.periods import Clock, Period, Time
from assistant._nlu.quantities.values import Grain

NOON, MIDNIGHT = Clock(12, has_half=True), Clock(24)
_OFFSETS = {
    "utc|gmt": 0,
    "bst|cet|mez": 1,
    "cest|mesz|eet|sast": 2,
    "eest|msk": 3,
    "pkt": 5,
    "ist": 5.5,
    "sgt|hkt|awst": 8,
    "jst|kst": 9,
    "acst": 9.5,
    "aest": 10,
    "acdt": 10.5,
    "aedt": 11,
    "nzst": 12,
    "nzdt": 13,
    "brt|adt": -3,
    "edt|ast": -4,
    "est|cdt": -5,
    "cst|mdt": -6,
    "mst|pdt": -7,
    "pst|akdt": -8,
    "akst": -9,
    "hst": -10,
}
ZONES = {names: timezone(timedelta(hours=hours)) for names, hours in _OFFSETS.items()}


class DayPart(NamedTuple):
    first: int  # hour
    end: int
    dawn: int = 4  # in a part that lasts until midnight, the hours before this follow midnight

    def daily(self) -> Time:
        def pick(day: datetime) -> list[Period]:
            start, end = (day + timedelta(hours=hour) for hour in (self.first, self.end))
            return [Period(start, Grain.HOUR, end)]

        return Time(Grain.DAY, pick)


AFTERNOON, EVENING, NIGHT = DayPart(12, 19), DayPart(18, 24), DayPart(18, 24, dawn=6)
LUNCH, AFTER_LUNCH, AFTER_WORK = DayPart(12, 14), DayPart(13, 17), DayPart(17, 21)


def hour(context: Context, number: int) -> Clock | None:
    return Clock(number, twelve_hour=1 <= number <= 12) if number <= 24 else None


def with_minutes(context: Context, hours: int, minutes: int) -> Clock | None:
    valid = hours < 24 and minutes < 60
    return Clock(hours, minutes, 0, Grain.MINUTE, 1 <= hours <= 12) if valid else None


def minutes(context: Context, number: int) -> int | None:
    return number if 0 < number < 60 else None


def past(context: Context, number: int, clock: Clock) -> Clock | None:
    return clock._replace(minute=number, grain=Grain.MINUTE) if clock.grain == Grain.HOUR else None


def to(context: Context, number: int, clock: Clock) -> Clock | None:
    return past(context, -number, clock)


def in_half(context: Context, clock: Clock, half: int) -> Clock | None:
    """The time before noon if `half` is 0, and after it if that is 12."""
    if clock.hour > 12:
        return clock if half else None
    return clock._replace(hour=clock.hour % 12 + half, twelve_hour=False, has_half=True)


def in_part(clock: Clock, part: DayPart) -> Clock:
    if clock.has_half or not 1 <= clock.hour <= 12:
        return clock
    hours = clock.hour % 12
    if part.end >= 24 and hours < part.dawn:  # two at night
        hours += 24
    elif part.end > 12 and hours + 12 < part.end + 3:
        hours += 12
    elif not hours and (part.first or clock.minute < 0):  # a quarter to twelve in the morning
        hours = 12
    return clock._replace(hour=hours, twelve_hour=False, has_half=True)


def narrowed(context: Context, is_late: bool, part: DayPart) -> DayPart:
    """The early or the late hours of a part of the day."""
    if is_late:
        return part._replace(first=max(part.first, part.end - 3))
    return part._replace(end=9 if part.first < 9 else min(part.end, part.first + 3))


def middle(context: Context, part: DayPart) -> DayPart:
    """The two hours in the middle of a part of the day, of which a morning starts at eight."""
    first = 8 if part.first < 8 < part.end else part.first
    hour = (first + part.end) // 2
    return part._replace(first=hour - 1, end=hour + 1)


def early_or_late(context: Context, day: Time, is_late: bool) -> tuple[Time, DayPart]:
    return day, EVENING if is_late else DayPart(4, 9)


def narrowed_day(
    context: Context, is_late: bool, both: tuple[Time, DayPart]
) -> tuple[Time, DayPart]:
    return both[0], narrowed(context, is_late, both[1])


def zoned(context: Context, clock: Clock, zone: tzinfo) -> Clock:
    return clock._replace(zone=zone, grain=min(clock.grain, Grain.MINUTE))


def offset_zone(sign: int, offset: Clock) -> tzinfo | None:
    """The zone of "UTC+5:30"."""
    distance = timedelta(hours=offset.hour, minutes=offset.minute)
    return timezone(sign * distance) if offset.hour <= 14 else None


def this_second(context: Context) -> Time:
    return periods.relative(context.now, 0, Grain.SECOND)


def clock_in_part(context: Context, clock: Clock, part: DayPart) -> Time:
    return in_part(clock, part).daily()


def at_clock(context: Context, day: Time, clock: Clock) -> Time:
    return periods.on_day(day, clock.daily())


def at_this_time(context: Context, day: Time) -> Time:
    return at_clock(context, day, Clock(context.now.hour, context.now.minute, grain=Grain.MINUTE))


def day_part(context: Context, both: tuple[Time, DayPart]) -> Time:
    return periods.on_day(both[0], both[1].daily())


def clock_on_day_part(context: Context, both: tuple[Time, DayPart], clock: Clock) -> Time:
    return at_clock(context, both[0], in_part(clock, both[1]))


def on_each_day(context: Context, period: Time, hours: Time) -> Time | None:
    """The time of day on each day of a longer period, as in "next week at five"."""
    coming = periods.nth(period.candidates(context.now))
    if coming is None:
        return None
    days = periods.within(periods.every(Grain.DAY), coming)
    return periods.settled(periods.on_day(days, hours), context.now)
