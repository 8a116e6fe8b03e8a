"""Finds a word of the calendar that is attached to a time, but that the time does not take in.

This knows no wordings, only the kinds of words, so it holds for phrases that no rule foresaw.
A stray is the nearest word that is no link, if it is of such a kind and nothing else claims it.
An ordinary word on its far side does: "good morning", "for 4", "2 adults", "first class".
"""

from collections.abc import Sequence
from typing import NamedTuple

from assistant._nlu.quantities.grammar import CLAUSE_MARKS, Phrase
from assistant._nlu.quantities.language import Language, word_set
from assistant._nlu.quantities.neighbours import Neighbourhood

_MOST_LINKS = 4  # words
_LONGEST_END = 8  # words between "between" and its "and"

# The kinds of words, as symbols of the grammar.
_LINKS = word_set("from during at the-hour")
_OF_HOURS = word_set("part in-part clock half o-clock vague-hour lateness past minus")
_NOUNS = (_OF_HOURS - {"lateness", "past", "minus"}) | word_set(
    "unit weekday weekdays month-name near-day weekend holiday stamp year-number week unread"
)
_NUMBERS = word_set("whole loose short-stamp slashed")
_ORDINALS = word_set("ordinal marked-ordinal nth place")
_PREPOSITIONS = word_set("side since by until within starting between rest")
_LEADING = word_set("step share share-adjective lateness later qualifier past minus")
_TRAILING = word_set("share lateness later open-end past minus fraction side between step season")
_ADJECTIVES = word_set("post-step qualifier")
_CALENDAR = _NOUNS | _ORDINALS | _PREPOSITIONS | _LEADING | _TRAILING | _ADJECTIVES
_COUNTS = word_set("count numeral number")
_NAMED = word_set("weekday month-name unit weekend")  # what an ordinal picks one of


class Stray(NamedTuple):
    at: int
    symbols: set[str]
    tie: frozenset[str]  # the links between it and the time, but for articles

    @property
    def spares_day(self) -> bool:
        """Whether it may say no more than the time of day, or a length."""
        if "duration" in self.symbols or self.symbols & _OF_HOURS:
            return True
        return bool(self.symbols & _NUMBERS) and self.symbols.isdisjoint(_NOUNS)


class StrayFinder:
    def __init__(
        self, text: str, around: Neighbourhood, times: Sequence[Phrase], language: Language
    ) -> None:
        self._text, self._around, self._language = text, around, language
        self._links = links = language.links
        self._linking = links.the | links.at | links.of | links.after | links.to
        self._read = {
            at for time in times for at in range(around.edge(time, -1), around.edge(time, 1) + 1)
        }

    def find(self, time: Phrase) -> Stray | None:
        before, after = self._nearest(time, -1), self._nearest(time, 1)
        if before and self._leads(before, time):
            return before
        if after and self._trails(after, time):
            return after
        return self._open_range(time)

    def _is_link(self, at: int, step: int) -> bool:
        around = self._around
        return around.word(at) in self._linking or bool(around.symbols(at, step) & _LINKS)

    def _is_calendar(self, at: int, step: int) -> bool:
        return bool(self._around.symbols(at, step) & _CALENDAR)

    def _nearest(self, time: Phrase, step: int) -> Stray | None:
        """The first word on that side that is no link, unless it is part of another time."""
        around, links = self._around, self._links
        edge = around.edge(time, step)
        tie: set[str] = set()
        for at in range(edge + step, edge + step * (_MOST_LINKS + 2), step):
            word, symbols = around.word(at), around.symbols(at, step)
            if not word or at in self._read:
                return None
            is_joint = step > 0 and at == edge + 1 and word in {",", "'", *links.plus}
            is_possessive = tie == {"'"} and word == "s"
            if step < 0 and word in links.after:
                return Stray(at, {"side"}, frozenset())
            if not (is_joint or is_possessive or self._is_link(at, step)):
                is_idiom = "time" in symbols and self._language.idioms.fit(
                    self._text, Phrase("time", *around.spans[at], None)
                )
                return None if is_idiom else Stray(at, symbols, frozenset(tie - links.the))
            tie.add(word)
        return None

    def _opens_clause(self, at: int) -> bool:
        """Whether nothing but links and words of the calendar is before the word in its clause."""
        for before in range(at - 1, at - _LONGEST_END, -1):
            if self._around.word(before) in CLAUSE_MARKS:
                return True
            is_number = bool(self._around.symbols(before, -1) & _NUMBERS)
            if not (is_number or self._is_link(before, -1) or self._is_calendar(before, -1)):
                break
        return False

    def _leads(self, stray: Stray, time: Phrase) -> bool:
        around, links = self._around, self._links
        at, symbols, tie = stray
        inside, beyond = around.starting[time.start], around.symbols(at - 1, -1)
        if symbols & _PREPOSITIONS and tie <= links.of | links.at:
            return "between" in symbols or self._opens_clause(at) or not (tie or "on" in inside)
        if symbols & {"unit", "part"} and beyond & _COUNTS and "clock" not in symbols:
            # A length is no part of a time, unless it is counted from it.
            return "duration" in symbols and bool(inside & {"side", "starting"})
        is_free = self._opens_clause(at) or self._is_link(at - 1, -1) or bool(beyond & _CALENDAR)
        if symbols & _NOUNS == {"unit"} and not (tie & links.of or "side" in inside):
            return self._opens_clause(at)  # unlike "my last day on Friday"
        if symbols & _NOUNS and "year-number" not in symbols:
            return is_free or tie == {"-"} or (not tie and "clock" in inside)
        if symbols & _LEADING:
            is_direct = not tie and bool(inside & _NAMED) and "step" in symbols
            return (is_free and tie <= links.of | links.to) or tie == {"-"} or is_direct
        if symbols & _ORDINALS:
            return self._opens_clause(at) or (not tie and bool(inside & _NAMED))
        return bool(symbols & _NUMBERS) and self._number_leads(stray, time)

    def _number_leads(self, number: Stray, time: Phrase) -> bool:
        around = self._around
        opening = around.word(around.edge(time, -1))
        is_range = not self._links.to.isdisjoint({opening, *number.tie})
        if is_range and (number.tie or "from" in around.symbols(number.at - 1, -1)):
            return True
        if "year-number" in number.symbols and (is_range or "quarter" in around.ending[time.end]):
            return True
        if not self._opens_clause(number.at) or around.symbols(number.at - 1, -1) & {"place"}:
            return False
        # Before a day with its hour, as in "4 tomorrow at 7", it can only be a count.
        return "day" not in around.starting[time.start] or "hours" not in around.ending[time.end]

    def _trails(self, stray: Stray, time: Phrase) -> bool:
        around, links = self._around, self._links
        at, symbols, tie = stray
        following = around.symbols(at + 1, 1)
        ends_clause = around.word(at + 1) in CLAUSE_MARKS
        if "duration" in symbols and "clock" not in symbols:
            return bool(tie & (links.after | links.plus)) and "unit" in around.ending[time.end]
        if "," in tie:  # after a comma, only a few words that can be nothing else
            return ends_clause and bool(symbols & (_NOUNS - {"unit", "vague-hour"}))
        is_number = bool(symbols & _NUMBERS) and symbols.isdisjoint(_NOUNS)
        if is_number and tie and tie <= links.at and "hours" in around.ending[time.end]:
            return False  # "alle 8 in due"
        if is_number:
            goes_on = around.word(at + 1) in links.to | links.plus and bool(
                around.symbols(at + 2, 1) & _NUMBERS
            )
            is_counted = bool(following & {"unit", "part", *_ORDINALS}) and "clock" not in symbols
            is_free = ends_clause or goes_on or bool(following & (_NOUNS | _NUMBERS))
            is_free |= around.word(at + 1) == "h"
            is_free |= around.word(at + 1) in links.of and self._goes_on(at + 1)
            return is_free and not is_counted and (bool(tie) or self._may_take(time, at))
        if tie & links.plus:
            return bool(symbols & {"later", "open-end", "past"}) and ends_clause
        is_free = around.pauses_after(at) or self._is_link(at + 1, 1) or bool(following & _CALENDAR)
        if symbols & _NOUNS:
            is_name = "month-name" in symbols and around.word(at - 1) in links.the  # "en el mar"
            return is_free and not is_name
        if tie & links.of and "unit" in following and not symbols & _COUNTS:
            return around.pauses_after(at + 1)  # "Monday of the other week"
        if symbols & _ADJECTIVES and not tie:
            return is_free
        if symbols & _ORDINALS and around.word(at - 1) in links.the:
            return ends_clause or bool(following & _NOUNS)
        if symbols & (_TRAILING | _ORDINALS):
            goes_on = self._goes_on(at + 1)
            return goes_on or (ends_clause and self._opens_clause(around.edge(time, -1)))
        return False

    def _may_take(self, time: Phrase, number: int) -> bool:
        """Whether the number that touches the time may belong to it, unlike "the Friday one"."""
        around = self._around
        is_first = around.word(around.edge(time, -1) - 1) in CLAUSE_MARKS
        return is_first or not around.word(number).isalpha() or "clock" in around.ending[time.end]

    def _goes_on(self, start: int) -> bool:
        """Whether the next word that is no link belongs in a time, as after "tomorrow before"."""
        around = self._around
        for at in range(start, start + _MOST_LINKS):
            if not self._is_link(at, 1):
                symbols = around.symbols(at, 1)
                is_number = bool(symbols & _NUMBERS) and around.pauses_after(at)
                return is_number or bool(symbols & _NOUNS)
        return False

    def _open_range(self, time: Phrase) -> Stray | None:
        """The "between" of a range that the time ends, if no rule could read the two together."""
        around = self._around
        joint = around.edge(time, -1) - 1
        if around.word(joint) in self._links.the:
            joint -= 1
        if around.word(joint) in self._links.plus:
            for at in range(joint - 2, joint - _LONGEST_END, -1):
                if around.word(at) in CLAUSE_MARKS or around.word(at) in self._links.plus:
                    break
                if "between" in around.symbols(at, -1) and at not in self._read:
                    return Stray(at, around.symbols(at, -1), frozenset())
        return None
