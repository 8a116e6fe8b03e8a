"""The English names of well-known days of the Western calendar."""

from functools import partial

from dateutil.relativedelta import MO, SU, TH

from assistant._nlu.quantities.actions.holidays import add_holiday, from_easter, on
from assistant._nlu.quantities.grammar import RuleSet

rules = RuleSet()
_holiday = partial(add_holiday, rules)


def _whose(owner: str) -> str:
    return f"{owner}|{owner}s '? s?"


_holiday("New Year's Day", f"new {_whose('year')} day")
_holiday("New Year's Eve", f"new {_whose('year')} eve")
_holiday("Christmas", "christmas|xmas day?")
_holiday("Christmas Eve", "christmas|xmas eve")
_holiday("Boxing Day", "boxing day")
_holiday("Valentine's Day", f"st|saint? {_whose('valentine')} day")
_holiday("St Patrick's Day", f"st|saint .? {_whose('patrick')} day", on(3, 17))
_holiday("April Fools", f"april {_whose('fool')} day?", on(4, 1))
_holiday("May Day", "may day")
_holiday("Earth Day", "earth day", on(4, 22))
_holiday("Halloween", "halloween")
_holiday("All Saints' Day", f"all {_whose('saint')} day")

_holiday("Shrove Tuesday", "shrove|pancake tuesday|day, mardi gras")
_holiday("Ash Wednesday", "ash wednesday")
_holiday("Palm Sunday", "palm sunday")
_holiday("Maundy Thursday", "maundy|holy thursday")
_holiday("Good Friday", "good friday")
_holiday("Holy Saturday", "holy saturday")
_holiday("Easter Sunday", "easter sunday?")
_holiday("Easter Monday", "easter monday|mon")
_holiday("Ascension Day", "ascension day|thursday")
_holiday("Pentecost", "pentecost|whitsunday, whit sunday")
_holiday("Whit Monday", "whit monday")
_holiday("Trinity Sunday", "trinity sunday")

_holiday("Thanksgiving Day", "thanksgiving day?", on(11, 1, TH(4)), CA=on(10, 1, MO(2)))
_holiday("Black Friday", "black friday", on(11, 1, TH(4), plus=1))
_holiday("Cyber Monday", "cyber monday", on(11, 1, TH(4), plus=4))
_holiday(
    "Mother's Day",
    f"{_whose('mother')} day",
    on(5, 1, SU(2)),
    GB=from_easter(-21),
    IE=from_easter(-21),
)
_holiday(
    "Father's Day", f"{_whose('father')} day", on(6, 1, SU(3)), AU=on(9, 1, SU), NZ=on(9, 1, SU)
)
_holiday("Independence Day", "independence day", on(7, 4), IN=on(8, 15), PH=on(6, 12))
_holiday("Labor Day", "labor|labour day", on(9, 1, MO), IN=on(5, 1), NZ=on(10, 1, MO(4)))
_holiday("Martin Luther King's Day", "mlk day, martin luther king jr? .? day", on(1, 1, MO(3)))
_holiday("President's Day", f"{_whose('president')} day", on(2, 1, MO(3)))
_holiday("Memorial Day", "memorial day", on(5, 31, MO(-1)))
_holiday("Juneteenth", "juneteenth", on(6, 19))
_holiday("Columbus Day", "columbus day", on(10, 1, MO(2)))
_holiday("Veterans Day", f"{_whose('veteran')} day", on(11, 11))
_holiday("Remembrance Day", "remembrance day", on(11, 11))
_holiday("Guy Fawkes Day", "guy fawkes day|night, bonfire night", on(11, 5))
_holiday("Canada Day", "canada day", on(7, 1))
_holiday("Victoria Day", "victoria day", on(5, 24, MO(-1)))
_holiday("Australia Day", "australia day", on(1, 26))
_holiday("ANZAC Day", "anzac day", on(4, 25))
