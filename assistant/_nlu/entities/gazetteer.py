"""What the examples' annotations say of a message's words and phrases, as tagger features."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import msgspec

_LONGEST_PHRASE = 10  # tokens


class Span(NamedTuple):
    entity: int
    first: int
    stop: int


def kinds_of_words(length: int, spans: Collection[Span]) -> list[int]:
    """For each token, 0 outside entities, or else its entity's number plus 1."""
    kinds = [0] * length
    for entity, first, stop in spans:
        kinds[first:stop] = [entity + 1] * (stop - first)
    return kinds


class Gazetteer(msgspec.Struct, frozen=True):
    entity_count: int
    words: dict[str, dict[int, int]] = {}  # how often a word was of each kind
    phrases: dict[str, dict[int, int]] = {}  # how often each entity; their beginnings are keys too

    @property
    def width(self) -> int:
        """A column for each kind of word, then two an entity: its phrase begins, and goes on."""
        return 3 * self.entity_count + 1

    def add(self, words: Sequence[str], spans: Collection[Span]) -> None:
        for word, kind in zip(words, kinds_of_words(len(words), spans), strict=True):
            counts = self.words.setdefault(word, {})
            counts[kind] = counts.get(kind, 0) + 1
        for entity, first, stop in spans:
            if stop - first <= _LONGEST_PHRASE:
                for end in range(first + 1, stop + 1):
                    counts = self.phrases.setdefault(" ".join(words[first:end]), {})
                counts[entity] = counts.get(entity, 0) + 1

    def evidence(
        self, words: Sequence[str], own: Collection[Span] | None = None
    ) -> Iterator[tuple[int, int, float]]:
        """The cells that are not zero: token, column and value.

        A training example's `own` annotations are not counted, so that it looks as a new message
        will. Otherwise the tagger would learn that every entity is a known one.
        """
        own_kinds = [None] * len(words) if own is None else kinds_of_words(len(words), own)
        for first, (word, own_kind) in enumerate(zip(words, own_kinds, strict=True)):
            counts = self.words.get(word, {})
            total = sum(counts.values()) - (own_kind in counts) + 0.5
            for kind, count in counts.items():
                yield first, kind, (count - (kind == own_kind)) / total
            for stop in range(first + 1, len(words) + 1):
                if (entities := self.phrases.get(" ".join(words[first:stop]))) is None:
                    break
                for entity, count in entities.items():
                    if count > 1 or Span(entity, first, stop) not in (own or ()):
                        column = self.entity_count + 1 + 2 * entity
                        for position in range(first, stop):
                            yield position, column + (position > first), 1.0
