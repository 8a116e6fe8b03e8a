"""Tagger features from how the examples annotate a message's words and phrases."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct, field

_LONGEST_PHRASE = 10  # tokens


class Span(NamedTuple):
    entity: int
    first: int
    stop: int


def token_classes(length: int, spans: Collection[Span]) -> list[int]:
    """For each token, 0 outside entities, or else its entity's number plus 1."""
    classes = [0] * length
    for entity, first, stop in spans:
        classes[first:stop] = [entity + 1] * (stop - first)
    return classes


class Gazetteer(Struct, frozen=True):
    """Counts each word's classes and each phrase's entities. A phrase's prefixes are keys too."""

    entity_count: int = field(name="entity_count")
    words: dict[str, dict[int, int]] = field(name="words", default_factory=dict)
    phrases: dict[str, dict[int, int]] = field(name="phrases", default_factory=dict)

    @property
    def width(self) -> int:
        """A column per token class, then two per entity: a known phrase begins, or continues."""
        return 3 * self.entity_count + 1

    def add(self, words: Sequence[str], spans: Collection[Span]) -> None:
        for word, label in zip(words, token_classes(len(words), spans), strict=True):
            counts = self.words.setdefault(word, {})
            counts[label] = counts.get(label, 0) + 1
        for entity, first, stop in spans:
            if stop - first <= _LONGEST_PHRASE:
                for end in range(first + 1, stop + 1):
                    counts = self.phrases.setdefault(" ".join(words[first:end]), {})
                counts[entity] = counts.get(entity, 0) + 1

    def features(
        self, words: Sequence[str], own: Collection[Span] | None = None
    ) -> Iterator[tuple[int, int, float]]:
        """Yields the cells that are not zero: token, column and value.

        A training example's `own` annotations are not counted, so that it looks as a new message
        will. Otherwise the tagger would learn that every entity is a known one.
        """
        own_classes = [None] * len(words) if own is None else token_classes(len(words), own)
        for first, (word, own_class) in enumerate(zip(words, own_classes, strict=True)):
            counts = self.words.get(word, {})
            total = sum(counts.values()) - (own_class in counts) + 0.5
            for label, count in counts.items():
                yield first, label, (count - (label == own_class)) / total
            for stop in range(first + 1, len(words) + 1):
                if (entities := self.phrases.get(" ".join(words[first:stop]))) is None:
                    break
                for entity, count in entities.items():
                    if count > 1 or Span(entity, first, stop) not in (own or ()):
                        column = self.entity_count + 1 + 2 * entity
                        for position in range(first, stop):
                            yield position, column + (position > first), 1.0
