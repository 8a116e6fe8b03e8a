"""Looks up the words beside a phrase, and what the rules made of them."""

from collections import defaultdict
from collections.abc import Sequence

from assistant._nlu.quantities.grammar import CLAUSE_MARKS, Phrase, Words


class Neighbourhood:
    """The words of a text by index. Past either end of the text, a word is blank."""

    def __init__(self, words: Words, chart: Sequence[Phrase], pauses: frozenset[str]) -> None:
        self.words, self.spans, self._pauses = words.spelled, words.spans, pauses
        # By offset, the index of the word, and the symbols of the phrases, that start or end there.
        self.first = {start: i for i, (start, _) in reversed(list(enumerate(words.spans)))}
        self.last = {end: i for i, (_, end) in enumerate(words.spans)}
        self.starting: dict[int, set[str]] = defaultdict(set)
        self.ending: dict[int, set[str]] = defaultdict(set)
        for symbol, start, end, _ in chart:
            self.starting[start].add(symbol)
            self.ending[end].add(symbol)

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def edge(self, phrase: Phrase, step: int) -> int:
        """The phrase's last word, or with a `step` of -1, its first."""
        return self.last[phrase.end] if step > 0 else self.first[phrase.start]

    def symbols(self, at: int, step: int) -> set[str]:
        """Those of the phrases that start with the word, or with a `step` of -1, end with it."""
        if not 0 <= at < len(self.words):
            return set()
        start, end = self.spans[at]
        return self.starting[start] if step > 0 else self.ending[end]

    def between(self, first: Phrase, second: Phrase) -> list[str]:
        return self.words[self.last[first.end] + 1 : self.first[second.start]]

    def pauses_after(self, at: int) -> bool:
        following = self.word(at + 1)
        return following in CLAUSE_MARKS or following in self._pauses
