"""Finds references by position: "the second", "number 2", "the next one"."""

import re
from collections.abc import Iterator

from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.analysis.mentions import Mention
from assistant._repair.buttons import ORDINALS
from assistant._repair.knowledge import Knowledge
from assistant._repair.references.base import POSITION, Finder, Listing
from assistant._repair.words import Word, is_typo_of

_LONGEST_LIST = 20  # a greater number is no position
_NUMERAL = re.compile(r"1?[1-9]|[12]0")


class PositionFinder(Finder):
    def __init__(self, knowledge: Knowledge, analysis: Analysis, listing: Listing) -> None:
        super().__init__(knowledge, analysis, listing)
        self.words = [self._mended(at, word) for at, word in enumerate(self.words)]
        self._numbers = {
            at: int(mention.value)
            for mention in analysis.mentions
            if mention.kind == "number" and mention.value in range(1, _LONGEST_LIST + 1)
            for at, word in enumerate(self.words)
            if (mention.start, mention.end) == (word.start, word.end)
        } | {at: int(w.text) for at, w in enumerate(self.words) if _NUMERAL.fullmatch(w.text)}

    def _mended(self, at: int, word: Word) -> Word:
        """Turns "the secnd" into "the second", and "2's" into "2"."""
        if word.text.endswith("s") and _NUMERAL.fullmatch(word.text[:-1]):
            return word._replace(text=word.text[:-1])
        may_be_ordinal = self.is_in(at - 1, "definite") or self.is_in(at + 1, "for_noun")
        if not may_be_ordinal or self.is_in(at, "common", "seen", *ORDINALS):
            return word
        ordinals = (name for name in ORDINALS if name in self.lexicon[name])
        return word._replace(
            text=next((o for o in ordinals if is_typo_of(word.text, o)), word.text)
        )

    def relatives(self) -> Iterator[Mention]:
        """Finds "the next one", "the other one" and "the second to last"."""
        count, discussed = len(self.listing.values), self.listing.discussed
        indices = {"penultimate": -2}
        if discussed:
            others = discussed[1:] or [1 - discussed[0]] * (count == 2)
            indices |= {"following_item": discussed[0] + 1}
            indices |= {"preceding_item": discussed[0] - 1 if discussed[0] else count}
            indices |= {"other_item": others[0]} if others else {}
        for name, index in indices.items():
            for span in self.lexicon.find(name, self.words):
                yield self.reference(POSITION, span, index)

    def ordinals(self) -> Iterator[Mention]:
        """Finds "the second" and "the last two"."""
        idioms = {at for span in self.lexicon.find("not_a_position", self.words) for at in span}
        for index, name in [*enumerate(ORDINALS), (-1, "last")]:
            for span in self.lexicon.find(name, self.words):
                if span.start not in idioms and self._is_position(span, index):
                    count = self._numbers.get(span.stop, 1 + self.is_in(span.stop, "couple"))
                    count = count if index <= 0 else 1
                    whole = range(span.start, span.stop + (count > 1))
                    first = index if index >= 0 else -count
                    yield from (self.reference(POSITION, whole, first + n) for n in range(count))

    def _is_position(self, span: range, index: int) -> bool:
        """Whether an ordinal names an item, unlike in "my first", "a second" and "won't last"."""
        before, after = span.start - 1, span.stop
        if self.is_in(before, "possessive", "indefinite"):
            return False
        return (
            index > 0
            or before < 0
            or self.word(span.start)[0].isdigit()
            or (index == 0 and self.is_function_word(self.word(before)))
            or self.is_in(before, "definite", "demonstrative", "joining", "position")
            or self.is_in(after, "for_noun", "joining")
            or after in self._numbers
        )

    def numerals(self) -> Iterator[Mention]:
        """Finds "number 2", "2's", "1 and 3" and "is 2 open?", but not "2 miles" or "those two"."""
        for at, number in self._numbers.items():
            word, before = self.words[at], self.analysis.text[: self.words[at].start]
            is_possessive = word.end - word.start > len(word.text)
            is_marked = is_possessive or before.endswith("#") or self.is_in(at - 1, "numbering")
            is_first_of_two = self.is_in(at + 1, "joining") and at + 2 in self._numbers
            is_second = self.is_in(at - 1, "joining") and at - 2 in self._numbers
            is_bare = (is_second or self._stands_alone(at)) and not self.is_in(at, "for_noun")
            if is_marked or is_first_of_two or is_bare:
                yield self.reference(POSITION, range(at, at + 1), number - 1)

    def _stands_alone(self, at: int) -> bool:
        """Whether a number counts nothing and is no label, unlike in "room 4" and "at 5"."""
        is_place = self.is_in(at - 1, "locating") and not self.is_in(at - 2, "looking")
        if is_place or self.is_in(at - 1, "determiner", "demonstrative"):
            return False
        word = self.words[at]
        clause = next(clause for clause in self.analysis.clauses if word.start < clause.end)
        is_early = any(other.start == word.start for other in clause.words[:2])
        is_last = clause.end == word.end or self.is_function_word(self.word(at + 1))
        is_object = is_last and (is_early or self.is_function_word(self.word(at - 1)))
        return is_object or self.is_in(at - 1, "asking")
