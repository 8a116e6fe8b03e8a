"""Tells which entries of a table of names are also everyday words, as Will and Mobile are."""

from collections import defaultdict
from collections.abc import Sequence

from assistant._nlu.features.tokens import fold, tokenize
from assistant._project.model.nlu_data import Example
from assistant._training.nlu.bundled_texts import bundled_texts

LARGE_TABLE = 1000  # entries; too many for the author to have checked each
_MOSTLY = 0.7
_WIDESPREAD = 3  # intents
_LONGEST = 24  # characters


def ambiguous_entries(entries: Sequence[str], examples: Sequence[Example]) -> set[str]:
    """Returns the folded entries that match only where they are written as names.

    A table of ordinary words, such as sizes or colours, has none: it is meant to match them.
    """
    large = len(entries) >= LARGE_TABLE
    if not large and sum(entry[:1].isupper() for entry in entries) < _MOSTLY * len(entries):
        return set()
    common = {word for line in bundled_texts("common") for word in line.split()}
    if large:
        common |= _widespread_words(examples)
    folded = (fold(entry) for entry in entries if len(entry) <= _LONGEST)
    ambiguous = {e for e in folded if common.issuperset(e.split()) or (large and len(e) == 1)}
    return ambiguous if large or len(ambiguous) <= len(entries) / 2 else set()


def _widespread_words(examples: Sequence[Example]) -> set[str]:
    """The everyday words of the bot's own language: unmarked, uncapitalised, in many intents."""
    intents: dict[str, set[str | None]] = defaultdict(set)
    for example in examples:
        for word, start, _ in tokenize(example.text):
            if word.islower() and not any(m.start <= start < m.end for m in example.entities):
                intents[word].add(example.intent)
    return {fold(word) for word, seen in intents.items() if len(seen) >= _WIDESPREAD}
