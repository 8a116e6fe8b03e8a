"""Keeps reports short, by cutting long lists of names and merging repeated problems."""

from collections.abc import Iterable

from assistant._project.problems import Place, Problem

_NAMES_SHOWN = 8
_PLACES_SHOWN = 4


def join_names(names: Iterable[str], shown: int = _NAMES_SHOWN) -> str:
    every = list(names)
    more = f" and {len(every) - shown} more" if len(every) > shown else ""
    return ", ".join(every[:shown]) + more


def quoted(names: Iterable[str]) -> str:
    return join_names(f"'{name}'" for name in names)


def merge_duplicates(problems: Iterable[Problem]) -> list[Problem]:
    """Returns one problem for each message, at its first place, and names the other places."""
    places: dict[str, dict[Place, None]] = {}
    for problem in problems:
        places.setdefault(problem.message, {})[problem.place] = None
    merged = []
    for message, (first, *others) in places.items():
        where = (f"line {p.line}" if p.path == first.path and p.line else str(p) for p in others)
        also = f" (Also at {join_names(where, _PLACES_SHOWN)}.)" if others else ""
        merged.append(Problem(first, message + also))
    return merged
