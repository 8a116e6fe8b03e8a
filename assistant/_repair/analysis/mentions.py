"""Mentions: the parts of a message that may be values, and the words around them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from assistant._repair.words import Word, stem

_REACH = 5  # words before a value


@dataclass(frozen=True)
class Mention:
    """One reading of a span. Those of different kinds may overlap."""

    kind: str  # a quantity such as "date", "proper" for a name, "match" for a regex's, and so on
    start: int
    end: int
    value: Any = None
    is_weak: bool = False  # it counts only where it is expected, as "3" does for a time
    confidence: float = 1.0
    name_types: Sequence[float] = ()
    days: Callable[[], Iterator[date]] | None = None  # each that a date such as "Monday" may be

    def overlaps(self, other: "Mention | Word") -> bool:
        return self.start < other.end and other.start < self.end

    def covers(self, other: "Mention | Word") -> bool:
        return self.start <= other.start and other.end <= self.end


def mention_of(entity: Mapping[str, Any]) -> Mention:
    """The span of an entity. It is empty if the extractor gave none."""
    return Mention("entity", entity.get("start", 0), entity.get("end", 0))


class Surroundings(NamedTuple):
    before: list[Word]
    after: list[Word]


def surroundings(
    mention: Mention, words: Sequence[Word], values: Sequence[Mention]
) -> Surroundings:
    """The words before and after a mention, as far as the next of `values`."""
    start = max((value.end for value in values if value.end <= mention.start), default=0)
    end = min((value.start for value in values if value.start >= mention.end), default=math.inf)
    return Surroundings(
        [word for word in words if start <= word.start and word.end <= mention.start],
        [word for word in words if mention.end <= word.start and word.end <= end],
    )


def context_features(before: Sequence[Word], after: Sequence[Word]) -> list[str]:
    """Describes the words beside a value, which reach no further than the next value."""
    left = [stem(word.text) for word in before[-_REACH:] if word.text != "the"]
    right = [stem(word.text) for word in after[:2]]
    features = [*(f"near {word}" for word in left + right), *(f"before {w}" for w in left[-1:])]
    features += [f"after {word}" for word in right[:1]]
    features += [f"before {left[-2]} {left[-1]}"] if left[1:] else []
    return list(dict.fromkeys(features))
