"""Well-known days of the Western calendar."""

from collections.abc import Callable
from datetime import date, datetime, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import MO, SU, TH, relativedelta, weekday

from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import RuleSet
from assistant._nlu.quantities.periods import Period, Time
from assistant._nlu.quantities.values import Grain

_Finder = Callable[[int], date]

rules = RuleSet()


def _on(month: int, day: int, then: weekday | None = None, plus: int = 0) -> _Finder:
    """A date, or a weekday counted from it, and `plus` days more."""
    return lambda year: date(year, month, day) + relativedelta(weekday=then) + timedelta(plus)


def _easter(plus: int) -> _Finder:
    return lambda year: easter(year) + timedelta(plus)


def _holiday(name: str, patterns: str, usual: _Finder, **by_region: _Finder) -> None:
    def action(context: Context) -> Time:
        find = by_region.get(context.locale.region, usual)

        def pick(new_year: datetime) -> list[Period]:
            day = find(new_year.year)
            return [Period(new_year.replace(month=day.month, day=day.day), Grain.DAY)]

        return Time(Grain.YEAR, pick, holiday=name)

    rules.add("holiday", action, *patterns.split(", "))


def _whose(owner: str) -> str:
    return f"{owner}|{owner}s '? s?"


_holiday("New Year's Day", f"new {_whose('year')} day", _on(1, 1))
_holiday("New Year's Eve", f"new {_whose('year')} eve", _on(12, 31))
_holiday("Christmas", "christmas|xmas day?", _on(12, 25))
_holiday("Christmas Eve", "christmas|xmas eve", _on(12, 24))
_holiday("Boxing Day", "boxing day", _on(12, 26))
_holiday("Valentine's Day", f"st|saint? {_whose('valentine')} day", _on(2, 14))
_holiday("St Patrick's Day", f"st|saint .? {_whose('patrick')} day", _on(3, 17))
_holiday("April Fools", f"april {_whose('fool')} day?", _on(4, 1))
_holiday("May Day", "may day", _on(5, 1))
_holiday("Earth Day", "earth day", _on(4, 22))
_holiday("Halloween", "halloween", _on(10, 31))
_holiday("All Saints' Day", f"all {_whose('saint')} day", _on(11, 1))

_holiday("Shrove Tuesday", "shrove|pancake tuesday|day, mardi gras", _easter(-47))
_holiday("Ash Wednesday", "ash wednesday", _easter(-46))
_holiday("Palm Sunday", "palm sunday", _easter(-7))
_holiday("Maundy Thursday", "maundy|holy thursday", _easter(-3))
_holiday("Good Friday", "good friday", _easter(-2))
_holiday("Holy Saturday", "holy saturday", _easter(-1))
_holiday("Easter Sunday", "easter sunday?", _easter(0))
_holiday("Easter Monday", "easter monday|mon", _easter(1))
_holiday("Ascension Day", "ascension day|thursday", _easter(39))
_holiday("Pentecost", "pentecost|whitsunday, whit sunday", _easter(49))
_holiday("Whit Monday", "whit monday", _easter(50))
_holiday("Trinity Sunday", "trinity sunday", _easter(56))

_holiday("Thanksgiving Day", "thanksgiving day?", _on(11, 1, TH(4)), CA=_on(10, 1, MO(2)))
_holiday("Black Friday", "black friday", _on(11, 1, TH(4), plus=1))
_holiday("Cyber Monday", "cyber monday", _on(11, 1, TH(4), plus=4))
_holiday(
    "Mother's Day", f"{_whose('mother')} day", _on(5, 1, SU(2)), GB=_easter(-21), IE=_easter(-21)
)
_holiday(
    "Father's Day", f"{_whose('father')} day", _on(6, 1, SU(3)), AU=_on(9, 1, SU), NZ=_on(9, 1, SU)
)
_holiday("Independence Day", "independence day", _on(7, 4), IN=_on(8, 15), PH=_on(6, 12))
_holiday("Labor Day", "labor|labour day", _on(9, 1, MO), IN=_on(5, 1), NZ=_on(10, 1, MO(4)))
_holiday("Martin Luther King's Day", "mlk day, martin luther king jr? .? day", _on(1, 1, MO(3)))
_holiday("President's Day", f"{_whose('president')} day", _on(2, 1, MO(3)))
_holiday("Memorial Day", "memorial day", _on(5, 31, MO(-1)))
_holiday("Juneteenth", "juneteenth", _on(6, 19))
_holiday("Columbus Day", "columbus day", _on(10, 1, MO(2)))
_holiday("Veterans Day", f"{_whose('veteran')} day", _on(11, 11))
_holiday("Remembrance Day", "remembrance day", _on(11, 11))
_holiday("Guy Fawkes Day", "guy fawkes day|night, bonfire night", _on(11, 5))
_holiday("Canada Day", "canada day", _on(7, 1))
_holiday("Victoria Day", "victoria day", _on(5, 24, MO(-1)))
_holiday("Australia Day", "australia day", _on(1, 26))
_holiday("ANZAC Day", "anzac day", _on(4, 25))
