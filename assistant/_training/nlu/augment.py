"""Makes more examples, so that the model learns contexts and kinds of value, not a few names."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from assistant._nlu.patterns import find_phrases
from assistant._nlu.tokens import fold, tokenize
from assistant._project.nlu_data import Annotation, Example, NluData
from assistant._training.nlu.samples import Reader, kind_of, sample
from assistant._training.nlu.tables import spellings_by_value

_ENOUGH_ANNOTATED = 1200  # with this many examples, only lookup tables have more to teach
_SMALL_BOT = 1500  # examples; a larger one has enough of its own in which nothing is an entity
_VARIANTS_EACH = 12
_MIN_VARIANTS = 120
_LOOKUP_VARIANTS = 300
_LOOKUP_SAMPLE = 200
_BORROWED_VARIANTS = 160
_BORROWED_SHARE = 0.7
_BARE_VALUES = 40

# How people answer a question with a value.
_ANSWERS = ("{}",) * 6 + ("{} please", "it's {}", "{}.", "maybe {}", "{}, thanks")


class Augmenter:
    def __init__(self, data: NluData, seed: int, read: Reader) -> None:
        self._data = data
        self._read = read
        self._chance = random.Random(seed)
        self._annotated = [example for example in data.examples if example.entities]
        self._values = _values(self._annotated, data, self._chance)

    def for_intents(self) -> list[Example]:
        """Where a bare place or name is an example of an intent, other places or names."""
        bare: dict[str, list[Example]] = defaultdict(list)
        for example in self._annotated:
            mark = example.entities[0]
            if example.intent and example.text[mark.start : mark.end] == example.text:
                bare[mark.entity].append(example)
        variants = []
        for examples in bare.values():
            if len(examples) < _BARE_VALUES and len({e.intent for e in examples}) == 1:
                kind = kind_of([example.text for example in examples], self._read)
                texts = self._chance.sample(sample(kind), _BARE_VALUES) if kind else []
                variants += [Example(text, examples[0].intent) for text in texts]
        return self._new(variants)

    def for_entities(self) -> list[Example]:
        """Annotated examples with other values, values on their own, and unrelated sentences."""
        chance, annotated = self._chance, self._annotated
        count = max(_VARIANTS_EACH * len(annotated), _MIN_VARIANTS)
        count = min(count, max(_ENOUGH_ANNOTATED - len(annotated), 0))
        sources = chance.choices(annotated, k=count)
        if with_table := self._showing({lookup.name for lookup in self._data.lookups}):
            sources += chance.choices(with_table, k=min(_LOOKUP_VARIANTS, 30 * len(with_table)))
        borrowed = self._borrowed_values() if count else {}
        answered = [chance.choice(source.entities).entity for source in sources[::8]]
        for entity in borrowed:
            sources += chance.choices(self._showing({entity}), k=_BORROWED_VARIANTS)
            answered += [entity] * _BORROWED_VARIANTS
        for entity in answered:
            before, _, after = chance.choice(_ANSWERS).partition("{}")
            mark = Annotation(entity, len(before), len(before), "")
            sources.append(Example(before + after, None, (mark,)))
        variants = [self._with_other_values(source, borrowed) for source in sources]
        if len(self._data.examples) < _SMALL_BOT:
            variants += self._unrelated()
        return self._new(variants)

    def _new(self, variants: list[Example]) -> list[Example]:
        """Nothing that is made up may contradict what the author wrote."""
        written = {fold(example.text) for example in self._data.examples}
        return [variant for variant in variants if fold(variant.text) not in written]

    def _showing(self, entities: set[str]) -> list[Example]:
        return [e for e in self._annotated if any(mark.entity in entities for mark in e.entities)]

    def _borrowed_values(self) -> dict[str, list[str]]:
        by_kind = defaultdict(list)
        for entity, values in self._values.items():
            if kind := kind_of(values, self._read):
                by_kind[kind].append(entity)
        borrowed: dict[str, list[str]] = {}
        for kind, entities in by_kind.items():
            # An origin and a destination share values. A city and a country do not, and lending
            # both the same places would blur them.
            shared = set.intersection(*(set(map(fold, self._values[e])) for e in entities))
            borrowed |= dict.fromkeys(entities, sample(kind)) if shared else {}
        return borrowed

    def _with_other_values(self, example: Example, borrowed: dict[str, list[str]]) -> Example:
        text, marks, copied = "", [], 0
        for mark in sorted(example.entities, key=lambda mark: mark.start):
            if mark.start < copied:  # a second annotation of the same words
                continue
            value = self._chance.choice(self._values[mark.entity])
            if mark.entity in borrowed and self._chance.random() < _BORROWED_SHARE:
                value = self._chance.choice(borrowed[mark.entity])
            text += example.text[copied : mark.start]
            marks.append(replace(mark, start=len(text), end=len(text) + len(value), value=value))
            text += value
            copied = mark.end
        return Example(text + example.text[copied:], example.intent, tuple(marks))

    def _unrelated(self) -> list[Example]:
        """Everyday sentences with no entity, less any that mention a value of this bot's."""
        known = {fold(value) for values in self._values.values() for value in values}
        known.update(fold(entry) for lookup in self._data.lookups for entry in lookup.entries)
        phrases = sorted(known)
        return [
            Example(line, None)
            for line in sample("unrelated")
            if not any(find_phrases(phrases, line, tokenize(line), cased=False))
        ]


def _values(
    annotated: Sequence[Example], data: NluData, chance: random.Random
) -> dict[str, list[str]]:
    """For each entity, the ways it is written: in examples, in its lookup table, as synonyms."""
    spellings = spellings_by_value(data)
    values: dict[str, list[str]] = defaultdict(list)
    meanings: dict[str, list[str]] = defaultdict(list)
    for example in annotated:
        for mark in example.entities:
            values[mark.entity].append(example.text[mark.start : mark.end])
            meanings[mark.entity].append(str(mark.value))
    for lookup in data.lookups:
        if lookup.name in values:
            entries = chance.sample(lookup.entries, min(len(lookup.entries), _LOOKUP_SAMPLE))
            values[lookup.name] += entries
            meanings[lookup.name] += entries
    for entity, meant in meanings.items():
        for meaning in dict.fromkeys(map(fold, meant)):
            values[entity] += spellings.get(meaning, ())
    return {
        entity: [value for value in dict.fromkeys(map(str.strip, known)) if value]
        for entity, known in values.items()
    }
