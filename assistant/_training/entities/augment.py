"""Makes more examples, so that the model learns contexts and kinds of value, not a few names.

Every choice follows from the seed and from what is being varied, so that after an edit most
variants are as they were, and their vectors are in the cache.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from zlib import crc32

import numpy as np

from assistant._nlu.features.patterns import find_phrases
from assistant._nlu.features.tokens import fold, tokenize
from assistant._project.model.nlu_data import Annotation, Example, NluData
from assistant._text import without_surrogates
from assistant._training.entities.common_words import ambiguous_entries
from assistant._training.nlu.bundled_texts import Featurize, bundled_texts, value_type
from assistant._training.nlu.tables import lookup_tables, spellings_by_value

_ENOUGH_ANNOTATED = 400  # with this many examples, only lookup tables have more to teach
_SMALL_BOT = 1500  # examples; a larger one has enough of its own in which nothing is an entity
_VARIANTS_EACH = 8
_MIN_VARIANTS = 100
_LOOKUP_SAMPLE = 120  # entries
_MIN_LOOKUP_VARIANTS = 30
_ANSWERED_VALUES = 20  # of an entity's own
_BARE_VALUES = 40

# How people answer a question with a value.
_ANSWERS = ("{}",) * 6 + ("{} please", "it's {}", "{}.", "maybe {}", "{}, thanks")


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


class _Sampler:
    """Shuffles by rendezvous hashing, so that adding a text leaves the order of the others."""

    def __init__(self, texts: Sequence[str], seed: int) -> None:
        self._seed = seed
        self._hashes = np.array([_hash(text) for text in texts], np.uint64)

    def order(self, key: str) -> list[int]:
        mixed = self._hashes ^ np.uint64(_hash(key) << 32 | self._seed)
        for _ in range(2):
            mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
        return list(mixed.argsort(kind="stable").tolist())


class Augmenter:
    def __init__(self, data: NluData, seed: int, featurize: Featurize) -> None:
        self._data = data
        self._featurize = featurize
        self._seed = seed
        self._annotated = [example for example in data.examples if example.entities]

    def for_intents(self) -> list[Example]:
        """Makes examples of other places or names, for an intent that has bare ones."""
        bare: dict[str, list[Example]] = defaultdict(list)
        for example in self._annotated:
            mark = example.entities[0]
            if example.intent and example.text[mark.start : mark.end] == example.text:
                bare[mark.entity].append(example)
        variants = []
        for entity, examples in bare.items():
            if len(examples) < _BARE_VALUES and len({e.intent for e in examples}) == 1:
                kind = value_type([example.text for example in examples], self._featurize)
                texts = self._sample(bundled_texts(kind), _BARE_VALUES, entity) if kind else []
                variants += [Example(text, examples[0].intent) for text in texts]
        return self._new(variants)

    def for_entities(self) -> list[Example]:
        """Makes annotated examples with other values, bare values, and unrelated sentences."""
        variants: list[Example] = []
        if len(self._annotated) < _ENOUGH_ANNOTATED:
            variants += self._swapped()
            for entity, values in self._values.items():
                answers = self._sample(values, _ANSWERED_VALUES, entity)
                variants += [self._answer(entity, value) for value in answers]
            for entity, values in self._borrowed_values().items():
                variants += self._inserted(entity, values, 1)
                variants += [self._answer(entity, value) for value in values]
        for entity, entries in self._entries.items():
            variants += self._inserted(entity, entries, _MIN_LOOKUP_VARIANTS // len(entries) + 1)
            variants += [self._answer(entity, entry) for entry in entries[:_ANSWERED_VALUES]]
        lines = bundled_texts("homonyms") if self._entries else []
        if len(self._data.examples) < _SMALL_BOT:
            lines += bundled_texts("unrelated")
        return self._new([*variants, *self._without_values(lines)])

    def _new(self, variants: list[Example]) -> list[Example]:
        """Drops the variants that equal an author's example, which they might contradict."""
        written = {fold(example.text) for example in self._data.examples}
        return [variant for variant in variants if fold(variant.text) not in written]

    def _sample(self, texts: Sequence[str], count: int, key: str) -> list[str]:
        return [texts[index] for index in _Sampler(texts, self._seed).order(key)[:count]]

    def _swapped(self) -> Iterator[Example]:
        total = len(self._annotated)
        each = max(min(_VARIANTS_EACH, _ENOUGH_ANNOTATED // total), _MIN_VARIANTS // total)
        samplers = {name: _Sampler(values, self._seed) for name, values in self._values.items()}
        for example in self._annotated:
            text = example.text
            orders = [samplers[m.entity].order(f"{text}{m.start}") for m in example.entities]
            for turn in range(each):
                values = [
                    self._values[mark.entity][order[turn % len(order)]]
                    for mark, order in zip(example.entities, orders, strict=True)
                ]
                yield _with_values(example, values)

    def _inserted(self, entity: str, values: Sequence[str], times: int) -> Iterator[Example]:
        """Puts each value in the place of one of the entity's own, in `times` examples."""
        places = [(e, m) for e in self._annotated for m in e.entities if m.entity == entity]
        sampler = _Sampler([f"{example.text}{mark.start}" for example, mark in places], self._seed)
        for value in values:
            for index in sampler.order(value)[:times]:
                example, chosen = places[index]
                yield _with_values(
                    example, [value if m is chosen else None for m in example.entities]
                )

    def _answer(self, entity: str, value: str) -> Example:
        before, _, after = _ANSWERS[(_hash(value) + self._seed) % len(_ANSWERS)].partition("{}")
        mark = Annotation(entity, len(before), len(before) + len(value), value)
        return Example(before + value + after, None, (mark,))

    def _borrowed_values(self) -> dict[str, list[str]]:
        by_kind = defaultdict(list)
        for entity, values in self._values.items():
            if kind := value_type(values, self._featurize):
                by_kind[kind].append(entity)
        borrowed: dict[str, list[str]] = {}
        for kind, entities in by_kind.items():
            # An origin and a destination share values. A city and a country do not, and lending
            # both the same places would blur them.
            shared = set.intersection(*(set(map(fold, self._values[e])) for e in entities))
            borrowed |= dict.fromkeys(entities, bundled_texts(kind)) if shared else {}
        return borrowed

    def _without_values(self, lines: list[str]) -> list[Example]:
        """Makes examples with no entity, from the lines that mention no value of this bot's."""
        known = {fold(value) for values in self._values.values() for value in values}
        phrases = sorted(known - set().union(*self._ambiguous.values()))
        lines = [x for x in lines if not any(find_phrases(phrases, x, tokenize(x), cased=False))]
        return [
            Example(doc.text, None)
            for doc in self._featurize(lines)
            if not any(match.name in self._entries for match in doc.matches)
        ]

    @cached_property
    def _tables(self) -> dict[str, list[str]]:
        """The entries of the lookup tables that are named after an annotated entity."""
        annotated = {mark.entity for example in self._annotated for mark in example.entities}
        return {name: t for name, t in lookup_tables(self._data).items() if name in annotated}

    @cached_property
    def _ambiguous(self) -> dict[str, set[str]]:
        return {name: ambiguous_entries(t, self._data.examples) for name, t in self._tables.items()}

    @cached_property
    def _entries(self) -> dict[str, list[str]]:
        """A sample of each of those tables."""
        samples = {}
        for name, entries in self._tables.items():
            some = _distinct(self._sample(entries, _LOOKUP_SAMPLE, name))
            if kept := [entry for entry in some if fold(entry) not in self._ambiguous[name]]:
                samples[name] = kept
        return samples

    @cached_property
    def _values(self) -> dict[str, list[str]]:
        """For each entity, the ways it is written: in examples, in its table, as synonyms."""
        spellings = spellings_by_value(self._data)
        values: dict[str, list[str]] = defaultdict(list)
        meanings: dict[str, list[str]] = defaultdict(list)
        for example in self._annotated:
            for mark in example.entities:
                values[mark.entity].append(example.text[mark.start : mark.end])
                meanings[mark.entity].append(str(mark.value))
        for entity, meant in meanings.items():
            entries = self._entries.get(entity, [])
            values[entity] += entries
            for meaning in dict.fromkeys(map(fold, meant + entries)):
                values[entity] += spellings.get(meaning, ())
        return {entity: _distinct(known) for entity, known in values.items()}


def _distinct(values: Iterable[str]) -> list[str]:
    cleaned = (without_surrogates(value).strip() for value in values)
    return [value for value in dict.fromkeys(cleaned) if value]


def _with_values(example: Example, values: Sequence[str | None]) -> Example:
    """The example with a value for each annotation, or None to keep what is written."""
    text, marks, copied = "", [], 0
    for mark, new in sorted(zip(example.entities, values, strict=True), key=lambda p: p[0].start):
        if mark.start < copied:  # a second annotation of the same words
            continue
        value = new or example.text[mark.start : mark.end]
        text += example.text[copied : mark.start]
        marks.append(replace(mark, start=len(text), end=len(text) + len(value), value=value))
        text += value
        copied = mark.end
    return Example(text + example.text[copied:], example.intent, tuple(marks))
