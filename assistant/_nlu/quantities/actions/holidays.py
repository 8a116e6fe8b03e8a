"""The dates of well-known days of the Western calendar."""

from collections.abc import Callable
from datetime import date, datetime, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta, weekday

from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import RuleSet
from assistant._nlu.quantities.periods import Period, Time
from assistant._nlu.quantities.values import Grain

Finder = Callable[[int], date]  # from a year


def on(month: int, day: int, then: weekday | None = None, plus: int = 0) -> Finder:
    """A date, or a weekday counted from it, and `plus` days more."""
    return lambda year: date(year, month, day) + relativedelta(weekday=then) + timedelta(plus)


def from_easter(plus: int) -> Finder:
    return lambda year: easter(year) + timedelta(plus)


# Those that fall on the same day in every country.
_COMMON = {
    "New Year's Day": on(1, 1),
    "Epiphany": on(1, 6),
    "Valentine's Day": on(2, 14),
    "May Day": on(5, 1),
    "Assumption": on(8, 15),
    "Halloween": on(10, 31),
    "All Saints' Day": on(11, 1),
    "All Souls' Day": on(11, 2),
    "Immaculate Conception": on(12, 8),
    "Christmas Eve": on(12, 24),
    "Christmas": on(12, 25),
    "Boxing Day": on(12, 26),
    "New Year's Eve": on(12, 31),
    "Shrove Tuesday": from_easter(-47),
    "Ash Wednesday": from_easter(-46),
    "Palm Sunday": from_easter(-7),
    "Maundy Thursday": from_easter(-3),
    "Good Friday": from_easter(-2),
    "Holy Saturday": from_easter(-1),
    "Easter Sunday": from_easter(0),
    "Easter Monday": from_easter(1),
    "Ascension Day": from_easter(39),
    "Pentecost": from_easter(49),
    "Whit Monday": from_easter(50),
    "Trinity Sunday": from_easter(56),
    "Corpus Christi": from_easter(60),
}


def add_holiday(
    rules: RuleSet, name: str, patterns: str, usual: Finder | None = None, **by_region: Finder
) -> None:
    """Adds the rule for a holiday. One that is on the same day everywhere needs only its name."""
    default = usual or _COMMON[name]

    def action(context: Context) -> Time:
        find = by_region.get(context.locale.region, default)

        def pick(new_year: datetime) -> list[Period]:
            day = find(new_year.year)
            return [Period(new_year.replace(month=day.month, day=day.day), Grain.DAY)]

        return Time(Grain.YEAR, pick, holiday=name)

    rules.add("holiday", action, *patterns.split(", "))
