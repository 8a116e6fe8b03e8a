"""Finds a listed value or a button's title in a clause: whole, in part or mistyped."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from assistant._repair.words import Lexicon, Word, is_typo_of


class OptionMatch(NamedTuple):
    option: str
    words: range
    is_whole: bool


def match_options(
    options: Collection[str], words: Sequence[Word], lexicon: Lexicon
) -> Iterator[OptionMatch]:
    """`options` are normalised. A part of one counts only if no other has it."""
    counts = Counter(part for option in options for part in set(option.split()))
    typed = [_meant(word.text, counts, lexicon) for word in words] if counts else []
    for option in options:
        parts = set(option.split())
        if parts.isdisjoint(typed):
            continue
        for is_inside, run in groupby(enumerate(typed), key=lambda item: item[1] in parts):
            positions, found = zip(*run, strict=True)
            is_telling = any(counts[p] == 1 and p not in lexicon["carrier"] for p in found)
            if is_inside and (is_telling or set(found) == parts):
                yield OptionMatch(
                    option, range(positions[0], positions[-1] + 1), set(found) == parts
                )


def _meant(word: str, parts: Collection[str], lexicon: Lexicon) -> str:
    """The one part that the word is a typo, plural or start of, unless it is an everyday word."""
    if word in parts or word in lexicon["common"]:
        return word
    close = [p for p in parts if is_typo_of(word, p) or f"{p}s" == word or f"{word}s" == p]
    close = close or [part for part in parts if len(word) > 3 and part.startswith(word)]
    return close[0] if len(close) == 1 else word
