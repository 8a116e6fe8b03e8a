"""Periods of time, and arithmetic on recurring ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import islice
from typing import Literal, NamedTuple

from dateutil.relativedelta import relativedelta

from assistant._nlu.quantities.values import Grain, Json

# How many cycles to search: enough for the next 29 February, or Friday the 13th.
_HORIZON = {Grain.YEAR: 9, Grain.MONTH: 15}
_USUAL_HORIZON = 5
_ALTERNATIVES = 3  # in the "values" of a time


def shift(moment: datetime, number: int, grain: Grain) -> datetime:
    if grain >= Grain.MONTH:
        return moment + relativedelta(months=number * (grain // Grain.MONTH))
    step = timedelta(seconds=number * grain)
    if grain >= Grain.DAY:
        return moment + step
    return (moment.astimezone(UTC) + step).astimezone(moment.tzinfo)  # the clocks may change


def floor(moment: datetime, grain: Grain) -> datetime:
    seconds = moment.hour * 3600 + moment.minute * 60 + moment.second
    spare = seconds % min(grain, Grain.DAY)
    start = (moment - timedelta(seconds=spare)).replace(microsecond=0, fold=moment.fold)
    if grain == Grain.WEEK:
        return start - timedelta(days=start.weekday())
    if grain >= Grain.MONTH:
        return start.replace(month=start.month - (start.month - 1) % (grain // Grain.MONTH), day=1)
    return start


class Period(NamedTuple):
    """One grain of time from `start`, or with `until`, an interval that stops short of that."""

    start: datetime
    grain: Grain
    until: datetime | None = None

    @property
    def end(self) -> datetime:
        return self.until or shift(self.start, 1, self.grain)


@dataclass(frozen=True, slots=True)
class Time:
    """A time expression: the periods that a phrase may mean.

    `pick` gives those of the `cycle` that begins at a given moment: for "Friday", one day of each
    week. With no cycle, it gives the same ones whatever the moment.
    """

    cycle: Grain | None
    pick: Callable[[datetime], Sequence[Period]]
    not_today: bool = False  # on a Friday, "Friday" is a week away
    side: Literal["from", "to"] | None = None  # of an interval that is open at the other
    holiday: str | None = None

    def map(self, change: Callable[[Period], Sequence[Period]]) -> "Time":
        return replace(self, pick=lambda at: [new for old in self.pick(at) for new in change(old)])

    def ahead(self, moment: datetime) -> Iterator[Period]:
        """The periods that are not over at `moment`, in order."""
        return (period for period in self._walk(moment, 1) if period.end > moment)

    def behind(self, moment: datetime) -> Iterator[Period]:
        """The periods that are over at `moment`, the latest first."""
        return (period for period in self._walk(moment, -1) if period.end <= moment)

    def inside(self, outer: Period) -> list[Period]:
        found: list[Period] = []
        at, end = floor(outer.start, self.cycle or Grain.DAY), outer.end
        while at < end:
            found += [p for p in self.pick(at) if outer.start <= p.start and p.end <= end]
            at = shift(at, 1, self.cycle) if self.cycle else end
        return found

    def candidates(self, now: datetime) -> Iterator[Period]:
        """The periods to come, or the past ones if there are none. The likeliest is first."""
        coming = False
        for period in self.ahead(now):
            if not (self.not_today and period.start.date() <= now.date()):
                coming = True
                yield period
        if not coming:
            yield from self.behind(now)

    def _walk(self, moment: datetime, direction: int) -> Iterator[Period]:
        if self.cycle is None:
            yield from self.pick(moment)[::direction]
            return
        origin = floor(moment, self.cycle)
        # A period may reach out of its cycle, as winter does.
        for step in range(-1, _HORIZON.get(self.cycle, _USUAL_HORIZON)):
            yield from self.pick(shift(origin, step * direction, self.cycle))[::direction]


def fixed(*periods: Period) -> Time:
    return Time(None, lambda at: periods)


def nth(periods: Iterator[Period], index: int = 0) -> Time | None:
    period = next(islice(periods, index, None), None)
    return period and fixed(period)


def settled(when: Time, now: datetime) -> Time | None:
    """The first few candidates, if there are any, so that longer phrases need not search again."""
    found = sorted(islice(when.candidates(now), _ALTERNATIVES))
    return fixed(*found) if found else None


def every(grain: Grain) -> Time:
    return Time(grain, lambda at: [Period(at, grain)])


def relative(now: datetime, steps: int, grain: Grain) -> Time:
    """The period `steps` grains from now: with weeks, 0 is this week and 1 is next week."""
    return fixed(Period(shift(floor(now, grain), steps, grain), grain))


def weekday(index: int) -> Time:
    return Time(Grain.WEEK, lambda at: [Period(at + timedelta(index), Grain.DAY)], not_today=True)


def month(number: int) -> Time:
    return Time(Grain.YEAR, lambda at: [Period(at.replace(month=number), Grain.MONTH)])


def year(now: datetime, number: int) -> Time:
    return fixed(Period(datetime(number, 1, 1, tzinfo=now.tzinfo), Grain.YEAR))


def day_of(months: Time, number: int) -> Time:
    def day(whole: Period) -> list[Period]:
        start = whole.start + timedelta(number - 1)
        return [Period(start, Grain.DAY)] if start.day == number else []

    return months.map(day)


def within(inner: Time, outer: Time) -> Time:
    return replace(outer.map(inner.inside), not_today=False, holiday=inner.holiday)


def through(first: Time, last: Time) -> Time:
    """The intervals from each period of `first` to the end of the next of `last`."""

    def join(opening: Period, closing: Period | None) -> list[Period]:
        if closing is None or closing.end <= opening.start:
            return []
        grain = min(opening.grain, closing.grain)
        # "3:30 to 6" takes in the minute of 6:00, not the whole of that hour.
        end = closing._replace(grain=grain).end if closing.grain < Grain.DAY else closing.end
        return [Period(opening.start, grain, end)]

    def forwards(opening: Period) -> list[Period]:
        later = (p for p in last.ahead(opening.start) if p.start > opening.start)
        closing = next(later, None)
        monthly = first.cycle == last.cycle == Grain.MONTH
        if closing and monthly and closing.start > shift(opening.start, 1, Grain.MONTH):
            return []  # "the 25th to the 30th" is not in February
        return join(opening, closing)

    def backwards(closing: Period) -> list[Period]:
        opening = next(first.behind(closing.start), None)
        return join(opening, closing) if opening else []

    # The end may say what both share: the year, or the month of "the 3rd to 5 May".
    from_end = not last.cycle or (first.cycle, last.cycle) == (Grain.MONTH, Grain.YEAR)
    joined = last.map(backwards) if first.cycle and from_end else first.map(forwards)
    return replace(joined, holiday=None)


class Clock(NamedTuple):
    hour: int  # 24 and over is in the night that follows the day
    minute: int = 0
    second: int = 0
    grain: Grain = Grain.HOUR
    twelve_hour: bool = False  # "at 5" may be 17:00
    zone: tzinfo | None = None
    has_half: bool = False  # words such as "pm" have placed it before or after noon

    def daily(self) -> Time:
        def pick(day: datetime) -> list[Period]:
            midnight = day.replace(tzinfo=self.zone or day.tzinfo, fold=0)
            hours = (self.hour, self.hour + 12) if self.twelve_hour else (self.hour,)
            moments = (
                midnight + timedelta(hours=hour, minutes=self.minute, seconds=self.second)
                for hour in hours
            )
            return [Period(m.astimezone(UTC).astimezone(day.tzinfo), self.grain) for m in moments]

        return Time(Grain.DAY, pick)


def on_day(day: Time, hours: Time) -> Time:
    """Puts a time of day, which recurs daily, on the day."""
    return day.map(lambda period: hours.pick(floor(period.start, Grain.DAY)))


def time_json(when: Time, now: datetime) -> Json | None:
    values = [
        _period_json(period, when.side) for period in islice(when.candidates(now), _ALTERNATIVES)
    ]
    if not values:
        return None
    holiday = {"holidayBeta": when.holiday} if when.holiday else {}
    first = {key: dict(part) if isinstance(part, dict) else part for key, part in values[0].items()}
    return {"values": values, **first, **holiday}


def _period_json(period: Period, side: str | None) -> Json:
    def instant(moment: datetime) -> Json:
        grain = period.grain.name.lower()
        return {"value": moment.isoformat(timespec="milliseconds"), "grain": grain}

    if side:
        return {"type": "interval", side: instant(period.start)}
    if period.until:
        return {"type": "interval", "from": instant(period.start), "to": instant(period.until)}
    return {"type": "value", **instant(period.start)}
