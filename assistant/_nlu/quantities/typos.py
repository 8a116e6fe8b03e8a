"""Corrects typos in the names of days and months, and in the words that go with them."""

from collections.abc import Callable, Iterable
from functools import lru_cache

_SHORTEST = 6  # letters in a name. Shorter ones have too many neighbours that are words.
_LONG = 7


def _shortened(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(1, len(word))]


def _is_slip(typed: str, name: str, *, any_edit: bool) -> bool:
    """Whether letters are swapped, doubled or left out, or else any one edit parts the words."""
    if len(typed) == len(name):
        wrong = [at for at, letter in enumerate(name) if typed[at] != letter]
        is_swap = len(wrong) == 2 and wrong[1] - wrong[0] == 1 and sorted(typed) == sorted(name)
        return is_swap or (any_edit and len(wrong) == 1)
    if len(typed) > len(name):
        return name in _shortened(typed) and (
            (any_edit and typed[:-1] != name) or {*typed} == {*name}
        )
    return typed in _shortened(name)


def mender(names: Iterable[str], words: frozenset[str], *, lenient: bool) -> Callable[[str], str]:
    """Makes a function that gives the name for a typo of it, and any other word as it is.

    `words` are never typos. Unless `lenient`, which needs those to be complete, only a long name
    may have a letter that is wrong or extra.
    """
    by_initial: dict[str, list[str]] = {}
    for name in names:
        words |= {name, f"{name}s"}
        if len(name) >= _SHORTEST:
            by_initial.setdefault(name[0], []).append(name)

    @lru_cache(maxsize=4096)
    def mend(word: str) -> str:
        if len(word) >= _SHORTEST - 1 and word not in words:
            for name in by_initial.get(word[0], ()):
                any_edit = lenient or len(name) >= _LONG
                if abs(len(word) - len(name)) < 2 and _is_slip(word, name, any_edit=any_edit):
                    return name
        return word

    return mend
