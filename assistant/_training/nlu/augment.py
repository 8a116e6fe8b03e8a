"""Makes more examples for the tagger, so that it learns contexts and not a few names."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from assistant._nlu.tokens import fold
from assistant._project.nlu_data import Annotation, Example, NluData
from assistant._training.nlu.tables import spellings_by_value

_ENOUGH_EXAMPLES = 1500  # with this many annotated ones, only lookup tables have more to teach
_MAX_VARIANTS = 12  # of one example
_LOOKUP_VARIANTS = 300
_LOOKUP_SAMPLE = 200


def augment(examples: Sequence[Example], data: NluData, seed: int) -> list[Example]:
    """Variants of the annotated examples with other values, and some values on their own."""
    chance = random.Random(seed)
    annotated = [example for example in examples if example.entities]
    values = _values(annotated, data, chance)
    count = min(_MAX_VARIANTS * len(annotated), max(_ENOUGH_EXAMPLES - len(annotated), 0))
    sources = chance.choices(annotated, k=count)
    listed = {lookup.name for lookup in data.lookups}
    if with_table := [e for e in annotated if any(m.entity in listed for m in e.entities)]:
        sources += chance.choices(with_table, k=min(_LOOKUP_VARIANTS, 30 * len(with_table)))
    variants = [_with_other_values(source, values, chance) for source in sources]
    # People answer a question with a bare value.
    for source in sources[::10]:
        mark = chance.choice(source.entities)
        value = chance.choice(values[mark.entity])
        variants.append(Example(value, None, (Annotation(mark.entity, 0, len(value), value),)))
    written = {fold(example.text) for example in examples}
    return [variant for variant in variants if fold(variant.text) not in written]


def _values(
    annotated: Sequence[Example], data: NluData, chance: random.Random
) -> dict[str, list[str]]:
    values: dict[str, list[str]] = defaultdict(list)
    for example in annotated:
        for mark in example.entities:
            values[mark.entity].append(example.text[mark.start : mark.end])
    for lookup in data.lookups:
        if lookup.name in values:
            size = min(len(lookup.entries), _LOOKUP_SAMPLE)
            values[lookup.name] += chance.sample(lookup.entries, size)
    spellings = spellings_by_value(data)
    for example in annotated:
        for mark in example.entities:
            values[mark.entity] += spellings.get(fold(str(mark.value)), ())
    for known in values.values():
        known += [other for value in known for other in spellings.get(fold(value), ())]
    return {
        entity: [value for value in dict.fromkeys(map(str.strip, known)) if value]
        for entity, known in values.items()
    }


def _with_other_values(
    example: Example, values: dict[str, list[str]], chance: random.Random
) -> Example:
    text, marks, copied = "", [], 0
    for mark in sorted(example.entities, key=lambda mark: mark.start):
        if mark.start < copied:  # a second annotation of the same words
            continue
        value = chance.choice(values[mark.entity])
        text += example.text[copied : mark.start]
        marks.append(replace(mark, start=len(text), end=len(text) + len(value), value=value))
        text += value
        copied = mark.end
    return Example(text + example.text[copied:], example.intent, tuple(marks))
