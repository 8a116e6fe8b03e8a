"""Corrects typos in the English words for days and times."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from assistant._nlu.quantities.grammar import Phrase
from assistant._repair.words import Lexicon, Word, is_typo_of


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


class RewrittenText:
    def __init__(self, original: str, replacements: Iterable[Replacement]) -> None:
        self.text, copied = "", 0
        self._starts: list[int] = []  # in the original, for each character
        self._ends: list[int] = []
        for start, end, new in [*replacements, Replacement(len(original), len(original), "")]:
            self.text += original[copied:start] + new
            self._starts += [*range(copied, start), *[start] * len(new)]
            self._ends += [*range(copied + 1, start + 1), *[end] * len(new)]
            copied = end

    def in_original(self, phrase: Phrase) -> Phrase:
        return phrase._replace(start=self._starts[phrase.start], end=self._ends[phrase.end - 1])


def typos(words: Sequence[Word], lexicon: Lexicon) -> Iterator[Replacement]:
    """Corrects more than the parser does, since the lexicon tells which words are common."""
    names = lexicon["calendar"]
    for word, start, end in words:
        if len(word) < 5 or word in lexicon["common"] or word.rstrip("s") in names:
            continue
        if close := [name for name in names if is_typo_of(word, name)]:
            yield Replacement(start, end, min(close, key=lambda n: (len({*n} ^ {*word}), n)))
