"""Actions for days, and for longer periods of the calendar."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from assistant._nlu.quantities import periods, stamps
from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.periods import Period, Time
from assistant._nlu.quantities.values import Grain

_SEASON_STARTS = [
    periods.day_of(periods.month(m), d) for m, d in ((3, 20), (6, 21), (9, 23), (12, 21))
]
# From spring to winter. As in Duckling, each takes in the first day of the next.
SEASONS = [periods.through(_SEASON_STARTS[i], _SEASON_STARTS[(i + 1) % 4]) for i in range(4)]
# Duckling ends "last season" on the eve of the next.
ANY_SEASON = Time(
    Grain.YEAR,
    lambda at: [p._replace(until=p.end - timedelta(2)) for one in SEASONS for p in one.pick(at)],
)


def _weekend(monday: datetime) -> list[Period]:
    return [Period(monday + timedelta(days=4, hours=18), Grain.HOUR, monday + timedelta(days=7))]


WEEKEND = Time(Grain.WEEK, _weekend)
WORKING_WEEK = Time(Grain.WEEK, lambda monday: [Period(monday, Grain.DAY, monday + timedelta(5))])

# This, next and last.


def from_today(context: Context, days: int) -> Time:
    return periods.relative(context.now, days, Grain.DAY)


def relative(context: Context, step: int, grain: Grain) -> Time | None:
    return periods.relative(context.now, step, grain) if grain > Grain.MINUTE else None


def unnamed(context: Context, grain: Grain) -> Time:
    """What "the month" is in "the start of the month": this one, or if that is over, the next."""
    return periods.every(grain) if grain <= Grain.MONTH else periods.relative(context.now, 0, grain)


def stepped(context: Context, step: int, when: Time) -> Time | None:
    """Picks an occurrence: for step 0 the current or else the next, 1 the next, -1 the last."""
    now = context.now
    if step < 0:
        chosen = periods.nth(when.behind(now), -step - 1)
    elif step == 0:
        chosen = periods.nth(when.candidates(now))
    else:
        chosen = periods.nth((p for p in when.ahead(now) if p.start > now), step - 1)
    return chosen and Time(None, chosen.pick, holiday=when.holiday)


def weekday_of_week(context: Context, day: Time, weeks: float) -> Time | None:
    """The weekday in the week that is so many from this one."""
    week = periods.relative(context.now, int(weeks), Grain.WEEK)
    return None if weeks % 1 else periods.within(day, week)


def stepped_weekday(context: Context, step: int, day: Time) -> Time | None:
    """As `stepped`, but "next Friday" is in next week."""
    return weekday_of_week(context, day, step) if step > 0 else stepped(context, step, day)


# Years, quarters, months and weeks.


def year(context: Context, digits: str | int) -> Time | None:
    plausible = len(str(digits)) == 4 and 1900 <= int(digits) < 2100
    return periods.year(context.now, int(digits)) if plausible else None


def short_year(context: Context, digits: str) -> Time | None:
    return year(context, stamps.full_year(context, digits))


def in_short_year(context: Context, when: Time, digits: str) -> Time | None:
    whole = short_year(context, digits)
    return periods.within(when, whole) if whole and when.cycle == Grain.YEAR else None


def in_early_year(context: Context, date: Time, digits: str) -> Time | None:
    """The date in a year that is a year only after a date, as 1776 is."""
    if len(digits) != 4 or not 1000 <= int(digits) < 1900 or date.cycle != Grain.YEAR:
        return None
    return periods.within(date, periods.year(context.now, int(digits)))


def month_in_digits(context: Context, number: str, whole: Time) -> Time | None:
    return periods.within(periods.month(int(number)), whole) if 1 <= int(number) <= 12 else None


def quarter(context: Context, number: int) -> Time | None:
    if not 1 <= number <= 4:
        return None
    return periods.month(3 * number - 2).map(lambda first: [Period(first.start, Grain.QUARTER)])


def numbered_week(context: Context, number: int) -> Time | None:
    """The week with that number in ISO 8601."""

    def pick(new_year: datetime) -> list[Period]:
        monday = periods.floor(new_year.replace(day=4), Grain.WEEK) + timedelta(weeks=number - 1)
        return [Period(monday, Grain.WEEK)] if monday.isocalendar().week == number else []

    return Time(Grain.YEAR, pick) if 1 <= number <= 53 else None


def of_year(context: Context, when: Time, whole: Time) -> Time | None:
    """The occurrence in that year, even if it runs into another, as winter does."""
    if when.cycle != Grain.YEAR:
        return periods.within(when, whole)
    return replace(whole.map(lambda period: when.pick(period.start)), holiday=when.holiday)


def week_of(context: Context, date: Time) -> Time:
    weeks = date.map(lambda day: [Period(periods.floor(day.start, Grain.WEEK), Grain.WEEK)])
    return replace(weeks, not_today=False)


def weekend_of(context: Context, date: Time) -> Time:
    """The weekend of a date. If that is a Monday, it extends the weekend before it."""

    def around(day: Period) -> list[Period]:
        [weekend] = _weekend(periods.floor(day.start - timedelta(days=1), Grain.WEEK))
        return [weekend._replace(until=max(weekend.end, day.end))]

    return date.map(around)


# Days.


def day_number(context: Context, number: int) -> int | None:
    return number if 1 <= number <= 31 else None


def monthly(context: Context, number: int) -> Time:
    return periods.day_of(periods.every(Grain.MONTH), number)


def weekday_and_date(context: Context, weekday: Time, date: Time) -> Time:
    """The weekday chooses between the coming date and the last, if it fits either."""
    near = [*islice(date.ahead(context.now), 1), *islice(date.behind(context.now), 1)]
    return periods.nth(day for day in near if weekday.inside(day)) or date


def intersection(context: Context, inner: Time, outer: Time) -> Time | None:
    """The periods of `inner` that lie in `outer`, if there are any."""
    return periods.settled(periods.within(inner, outer), context.now)


def days_on(date: Time, days: int) -> Time:
    moved = date.map(lambda day: [Period(day.start + timedelta(days), Grain.DAY)])
    return replace(moved, holiday=None)


def of_offset(context: Context, offset: Time) -> Time | None:
    """The day that "in three days" is, unlike "in three hours"."""
    [period] = offset.pick(context.now)
    day = Period(periods.floor(period.start, Grain.DAY), Grain.DAY)
    return periods.fixed(day) if period.grain in (Grain.HOUR, Grain.DAY) else None


def weekday_and_number(context: Context, weekday: Time, number: int) -> Time:
    return periods.within(weekday, monthly(context, number))


def in_a_week_or_two(context: Context, day: Time, number: int) -> Time | None:
    """Resolves "lundi en huit" and "de hoy en quince", which count the first day too."""
    coming = stepped(context, 0, day)
    return coming and days_on(coming, number - 1) if number in (8, 15) else None


# The first or last of its kind in a longer period, or beside a date. An index counts from 0, or
# backwards from -1.


def placed(context: Context, index: int, kind: Time, outer: Time) -> Time:
    def pick(period: Period) -> list[Period]:
        found = kind.inside(period)
        return [found[index]] if -len(found) <= index < len(found) else []

    return outer.map(pick)


def placed_day(context: Context, index: int, outer: Time) -> Time:
    return placed(context, index, periods.every(Grain.DAY), outer)


def placed_unit(context: Context, index: int, grain: Grain, outer: Time) -> Time | None:
    plausible = Grain.DAY < grain < Grain.YEAR
    return placed(context, index, periods.every(grain), outer) if plausible else None


def placed_units(
    context: Context, index: int, number: float, grain: Grain, outer: Time
) -> Time | None:
    """The first or last few units of a period, as in "the last five days of May"."""
    if index not in (0, -1) or number < 1 or number % 1 or grain < Grain.HOUR:
        return None

    def part(period: Period) -> list[Period]:
        start, end = period.start, period.end
        if index:
            start = periods.shift(end, -int(number), grain)
        else:
            end = periods.shift(start, int(number), grain)
        fits = period.start <= start and end <= period.end
        return [Period(start, Grain.DAY if grain == Grain.WEEK else grain, end)] if fits else []

    return outer.map(part)


def beside(context: Context, index: int, kind: Time, direction: int, anchor: Time) -> Time | None:
    """The nth of a kind after the anchor, or with a `direction` of -1, before it."""
    if index < 0 and direction > 0:
        return None

    def pick(period: Period) -> list[Period]:
        later = (p for p in kind.ahead(period.end) if p.start >= period.end)
        found = later if direction > 0 else kind.behind(period.start)
        return list(islice(found, max(index, 0), max(index, 0) + 1))

    # "The week before Friday" is counted from the coming Friday, even if that week is over.
    coming = periods.nth(anchor.candidates(context.now))
    return coming and coming.map(pick)


def closest(context: Context, index: int, kind: Time, anchor: Time) -> Time | None:
    def pick(period: Period) -> list[Period]:
        near = [*kind.ahead(period.start), *kind.behind(period.start)]
        return sorted(near, key=lambda p: abs(p.start - period.start))[index : index + 1]

    coming = periods.nth(anchor.candidates(context.now))
    return coming.map(pick) if coming and index >= 0 else None
