"""What the parser knows of a language."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from assistant._nlu.features.tokens import strip_accents
from assistant._nlu.quantities.grammar import Phrase, RuleSet

_REACH = 24  # characters either side


class Surroundings:
    """Regular expressions, by symbol, for the text around a phrase, which itself is in «»."""

    def __init__(self, patterns: Mapping[str, Sequence[str]]) -> None:
        self._patterns = {symbol: "|".join(listed) for symbol, listed in patterns.items()}
        self._compiled: dict[str, re.Pattern[str]] = {}

    def fit(self, text: str, phrase: Phrase) -> bool:
        symbol, start, end, _ = phrase
        if symbol not in self._patterns:
            return False
        if symbol not in self._compiled:
            self._compiled[symbol] = re.compile(self._patterns[symbol])
        before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH]
        marked = "{}«{}»{}".format(*map(strip_accents, (before, text[start:end], after)))
        return bool(self._compiled[symbol].search(marked))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@dataclass(frozen=True)
class Links:
    """The words that may tie a quantity to the words beside it, by their nearest English."""

    the: frozenset[str] = frozenset()
    at: frozenset[str] = frozenset()  # and "on" and "in"
    of: frozenset[str] = frozenset()
    after: frozenset[str] = frozenset()  # and "before"
    to: frozenset[str] = frozenset()
    plus: frozenset[str] = frozenset()  # "and"
    either: frozenset[str] = frozenset()  # "or"


@dataclass(frozen=True)
class Language:
    rules: Sequence[RuleSet] = ()
    pauses: frozenset[str] = frozenset()  # words that are no noun, and may follow a phrase
    links: Links = Links()
    # Where a word for a quantity is used as an ordinary word.
    idioms: Surroundings = field(default_factory=lambda: Surroundings({}))
    # Where words that no rule reads change what a phrase means.
    modifiers: Surroundings = field(default_factory=lambda: Surroundings({}))
    # The words that a word stands for, in the rules and in a text alike.
    spell: Callable[[str], Sequence[str]] | None = None
    mend: Callable[[str], str] | None = None  # corrects a typo
