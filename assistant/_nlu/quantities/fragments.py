"""Tells a whole quantity from a part of a longer one that the rules could not read.

A phrase is such a fragment if something that belongs in a quantity of its kind is left over
beside it: a unit, a fraction, digits or another such phrase. What is left over must touch the
phrase, or be tied to it by words such as "of", so the rest of a sentence does not matter.
A time is also a fragment if `strays` finds any other word of the calendar attached to it.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from assistant._nlu.quantities.grammar import Phrase, Words
from assistant._nlu.quantities.language import Language
from assistant._nlu.quantities.neighbours import Neighbourhood
from assistant._nlu.quantities.strays import StrayFinder
from assistant._nlu.quantities.values import Grain

_MOST_LINKS = 3  # words
_AMOUNTS = frozenset({"amount-of-money", "distance", "temperature", "volume"})
_SUBDIVIDED = frozenset({"distance", "duration", "volume"})
_FRACTIONS = frozenset({"fraction", "denominator"})
_ORDINALS = frozenset({"ordinal", "marked-ordinal"})
# What a time may be a part of, or be counted from: "the last 5 days of", "the Monday before".
_CALENDAR = frozenset({"unit", "share", "part", "weekday", "weekdays", "season", "weekend"})
# What is no time by itself, but is part of one that it touches: "Friday week 60".
_LATENT = frozenset({"week", "quarter", "half-past"})
_EXACT = frozenset({"clock", "at-hour", "hour-range"})
_AFTER_HOUR = frozenset({"half", "o-clock"})
# Two times side by side are a list if they both end in one of these, as in "Monday Tuesday".
_LISTED = ("clock", "day", "month-name")
# By how often a time recurs, the symbols that say no more than it does.
_RECURRING = {Grain.DAY: ("clock", "hours"), Grain.MONTH: ("day-number", "day-of-month")}
# By dimension, the marks that join digits into one token, if not only those of a number.
_JOINING = {"time": "-/.:+", "duration": ".,':/"}
# A list, as "1,2,3" is, or one number, as "10 000" is.
_RUN = re.compile(
    r"\b(?:\d\d?(?:,\d\d?){2,}|(?P<thousands>\d{1,3}(?:(?: \d{3})* 0\d\d|(?: \d{3}){2,})))\b"
)
_UNREAD_DATE = re.compile(r"\d[-/.]\d+[-/.]\d+\s*$")
_REACH = 16  # characters either side


class Fragment(NamedTuple):
    dimension: str
    spares_day: bool = False  # only a time of day is left over


class _Neighbour(NamedTuple):
    links: frozenset[str]  # the words between it and the phrase
    word: int
    symbols: set[str]  # of the phrases that it is the near end of


class FragmentFinder:
    def __init__(
        self, text: str, words: Words, phrases: Sequence[Phrase], language: Language
    ) -> None:
        self._text, self._language, self._links = text, language, language.links
        self._around = around = Neighbourhood(words, phrases, language.pauses)
        self._starting, self._ending = around.starting, around.ending

    def find(self, chosen: Sequence[Phrase]) -> dict[int, Fragment]:
        """The fragments among the phrases of one dimension, which are in order, by index."""
        found = {}
        for index, phrase in enumerate(chosen):
            if fragment := self._cut_digits(phrase) or self._left_over(phrase):
                found[index] = fragment
            if index and self._are_one(before := chosen[index - 1], phrase):
                spares_day = self._is_hours(before) or self._is_hours(phrase)
                if "now" not in self._starting[phrase.start] | self._ending[before.end]:
                    found[index - 1] = found[index] = Fragment(phrase.symbol, spares_day)
            elif index and phrase.symbol == "time" and self._are_alternatives(before, phrase):
                if self._borrows(before, phrase, self._starting[phrase.start]):
                    found.setdefault(index - 1, Fragment("time", spares_day=True))
                elif self._borrows(phrase, before, self._ending[before.end]):
                    found.setdefault(index, Fragment("time", spares_day=True))
        if chosen[0].symbol == "time":
            strays = StrayFinder(self._text, self._around, chosen, self._language)
            for index, phrase in enumerate(chosen):
                if index not in found and (stray := strays.find(phrase)):
                    found[index] = Fragment("time", stray.spares_day)
        return found

    def _are_alternatives(self, first: Phrase, second: Phrase) -> bool:
        between = self._around.between(first, second)
        return len(between) == 1 and between[0] in self._links.plus | self._links.either

    def _borrows(self, bare: Phrase, other: Phrase, near_end: set[str]) -> bool:
        """Whether it takes its day or month from the other, as "5pm" in "5pm or 6pm Friday"."""
        cycle = bare.value.cycle
        return cycle != other.value.cycle and not near_end.isdisjoint(_RECURRING.get(cycle, ()))

    def _cut_digits(self, phrase: Phrase) -> Fragment | None:
        """The fragment that the "7" of "7:75" or the "Mar-14" of "21-21-Mar-14" is."""
        dimension, start, end, _ = phrase
        text, marks = self._text, _JOINING.get(dimension, ".,'^")
        is_time = dimension == "time"
        for run in () if is_time else _RUN.finditer(text, max(start - _REACH, 0), end + _REACH):
            if run.start() < start < run.end() or run.start() < end < run.end():
                return Fragment(dimension) if run["thousands"] else None
        # Any other quantity is cut only between digits: "5 km,3 km" is two.
        if start > 1 and text[start - 1] in marks and text[start - 2].isdigit():
            return Fragment(dimension) if is_time or text[start].isdigit() else None
        if text[end + 1 : end + 2].isdigit() and text[end] in marks:
            spares_day = is_time and text[end] == ":"
            return Fragment(dimension, spares_day) if is_time or text[end - 1].isdigit() else None
        return None

    def _neighbours(self, phrase: Phrase, step: int) -> Iterator[_Neighbour]:
        """The word beside the phrase, and each further one that only links lie in front of."""
        links = self._links
        linking = (
            links.the | links.at | links.of | links.after | links.to | links.plus | links.either
        )
        at = self._around.edge(phrase, step)
        between: frozenset[str] = frozenset()
        if step < 0 and self._around.word(at) in links.after:  # "after Friday" links itself
            between = frozenset({self._around.word(at)})
        for _ in range(_MOST_LINKS + 1):
            at += step
            if not self._around.word(at):
                return
            yield _Neighbour(between - links.the, at, self._around.symbols(at, step))
            if self._around.word(at) not in linking:
                return
            between |= {self._around.word(at)}

    def _left_over(self, phrase: Phrase) -> Fragment | None:
        dimension = phrase.symbol
        if self._language.modifiers.fit(self._text, phrase):
            return Fragment(dimension)
        for step in (-1, 1):
            for near in self._neighbours(phrase, step):
                if dimension != "time":
                    if self._continues_quantity(phrase, near, step):
                        return Fragment(dimension)
                elif self._continues_day(phrase, near, step):
                    return Fragment(dimension)
                elif self._continues_clock(phrase, near, step):
                    return Fragment(dimension, spares_day=True)
        return None

    def _continues_day(self, phrase: Phrase, near: _Neighbour, step: int) -> bool:
        links, symbols = self._links, near.symbols
        if not near.links and symbols & _LATENT and "time" not in symbols:
            return True
        if not near.links and self._is_qualified(phrase, near, step):
            return True
        if "offset" in self._starting[phrase.start] and self._has_rival(phrase, near, step):
            return True
        if step > 0:
            has_month = bool(self._ending[phrase.end] & {"month-name", "month-day"})
            if near.links and near.links <= links.of:  # "Monday of week 60"
                return "unit" in symbols or (has_month and self._is_loose_end(near))
            return has_month and not near.links and self._is_loose_end(near)  # "May 32"
        if near.links and near.links <= links.of | links.after and symbols & _CALENDAR:
            return True
        inside = self._starting[phrase.start]
        if near.links and near.links <= links.plus | links.either:
            return self._shares_month(phrase, near)
        if near.links:  # "the 35th of next month"
            is_ordinal = symbols & _ORDINALS or ("number" in symbols and "month" in inside)
            return near.links <= links.of and bool(is_ordinal)
        lacks_day = {"month", "month-name"} <= inside and not inside & {"month-day", "days"}
        return lacks_day and bool(symbols & {"number", *_ORDINALS})  # "32 May"

    def _shares_month(self, phrase: Phrase, near: _Neighbour) -> bool:
        """Whether a bare day is listed before the date, as in "the 10th or the 11th of June"."""
        around, articles = self._around, self._links.the
        first = around.edge(phrase, -1)
        if around.word(first) in articles and around.word(near.word - 1) in articles:
            first += 1
        are_days = "day-number" in near.symbols & around.symbols(first, 1)
        return are_days and near.symbols.isdisjoint({"month-day", "clock", "stamp", "slashed"})

    def _is_qualified(self, phrase: Phrase, near: _Neighbour, step: int) -> bool:
        """Whether the word that touches a time changes it, as in "weekdays at 9"."""
        if step > 0:
            return "working" in near.symbols and "unit" in self._ending[phrase.end]
        return "recurring-days" in near.symbols and self._is_hours(phrase)

    def _continues_clock(self, phrase: Phrase, near: _Neighbour, step: int) -> bool:
        links = self._links
        is_tied = near.links <= links.at | links.after | links.to if step > 0 else not near.links
        if is_tied and "vague-hour" in near.symbols and not self._ending[phrase.end] & _EXACT:
            return True  # "tomorrow at dawn"
        if step < 0 and not near.links and self._is_hours(phrase):  # "2021-33-14 7pm"
            start = self._around.spans[near.word][0]
            return bool(_UNREAD_DATE.search(self._text, max(start - _REACH, 0), phrase.start))
        if step < 0:  # "half to 7pm"
            is_tied = bool(near.links) and near.links <= links.after | links.to
            is_clock = self._ending[phrase.end] & {"clock", "loose"}
            return is_tied and "past" in near.symbols and bool(is_clock)
        ending = self._ending[phrase.end]
        if not near.links and "part" in near.symbols and "time" not in near.symbols:
            return (
                self._around.pauses_after(near.word) and "clock" not in ending
            )  # "weekend mornings"
        ends_in_clock = "clock" in ending or ("loose" in ending and "date" not in ending)
        if near.links <= links.plus and near.symbols & _FRACTIONS:
            return bool(near.links) and (ends_in_clock or "unit" in ending)  # "at 7 and a third"
        if ends_in_clock and not near.links:  # "at 13 am"
            return "half" in near.symbols and "loose" in ending
        return near.links <= links.at | links.to and self._is_loose_end(near)  # "Friday at 25"

    def _continues_quantity(self, phrase: Phrase, near: _Neighbour, step: int) -> bool:
        links, symbols, dimension = self._links, near.symbols, phrase.symbol
        if dimension == "ordinal":
            return False
        if step > 0 and not near.links:
            is_share = dimension == "number" and "denominator" in symbols and "unit" not in symbols
            is_rest = dimension in _SUBDIVIDED and self._is_loose_end(near)
            is_working = dimension == "duration" and "working" in symbols
            # "two thirds", "2 days 30", "3 días hábiles"
            return "scale" in symbols or is_share or is_rest or is_working
        if dimension == "number":  # "five-eighths"
            return step > 0 and near.links == {"-"} and "denominator" in symbols
        if step > 0 and near.links <= links.plus and "fraction" in symbols:  # "$5 and a third"
            return self._around.pauses_after(near.word) or self._around.pauses_after(near.word + 1)
        if step < 0 and near.links <= links.of and symbols & _FRACTIONS and "unit" not in symbols:
            return True
        return self._has_rival(phrase, near, step)

    def _has_rival(self, phrase: Phrase, near: _Neighbour, step: int) -> bool:
        """Whether another number shares its unit, as in "two or three days" and "a day or two"."""
        if "number" not in near.symbols or near.symbols & {"time", phrase.symbol}:
            return False
        if step > 0:
            return (
                bool(near.links)
                and near.links <= self._links.either
                and self._around.pauses_after(near.word)
            )
        if "number" not in self._starting[phrase.start]:
            return False
        if near.links:
            return near.links <= self._links.to | self._links.either
        is_spelled = self._around.word(near.word).isalpha() and self._text[phrase.start].isalpha()
        return is_spelled and phrase.symbol == "amount-of-money"  # "twelve fifty dollars"

    def _is_loose_end(self, near: _Neighbour) -> bool:
        """Whether it is digits that count nothing, and start no other quantity."""
        if not self._around.word(near.word).isdecimal() or "time" in near.symbols:
            return False
        following = self._around.symbols(near.word + 1, 1)
        if self._around.word(near.word + 1) == "h" or following & _AFTER_HOUR:
            return bool(near.links) or "duration" not in near.symbols
        return near.symbols.isdisjoint({"duration", *_AMOUNTS}) and self._around.pauses_after(
            near.word
        )

    def _is_hours(self, phrase: Phrase) -> bool:
        return all(
            "hours" in symbols
            for symbols in (self._starting[phrase.start], self._ending[phrase.end])
        )

    def _are_one(self, first: Phrase, second: Phrase) -> bool:
        """Whether two phrases of a dimension are parts of one."""
        links, start = self._links, self._around.edge(second, -1)
        between = self._around.between(first, second)
        if len(between) > _MOST_LINKS:
            return False
        tie = set(between) - links.the
        if first.symbol == "number":  # "two fifty", "3万5"
            is_spelled = self._text[first.start].isalpha() and self._text[second.start].isalpha()
            is_scaled = "scale" in self._ending[first.end] and not self._language.rules
            return not between and (is_scaled or (is_spelled and second.value >= 10))
        if first.symbol != "time":
            return not between and first.symbol in _SUBDIVIDED
        if not tie and self._around.word(start) not in links.after | links.of:
            both = self._ending[first.end] & self._ending[second.end]
            is_dated = "day-number" in self._ending[first.end]  # "the 25th Tuesday"
            return both.isdisjoint(_LISTED) or (is_dated and "weekday" in self._ending[second.end])
        if tie & links.to:  # "1pm - 25 tomorrow"
            tie = {word for word in tie if not word.isdecimal()}
        return tie <= links.at | links.of | links.after | links.to
