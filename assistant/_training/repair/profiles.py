"""Learns from the annotated examples what each entity's values and contexts are like."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import numpy as np

from assistant._nlu.features.doc import Doc
from assistant._nlu.features.tokens import covering, fold
from assistant._nlu.intents.classifier import softmax
from assistant._project.model.nlu_data import Annotation, Example, NluData
from assistant._repair.analysis.mentions import context_features
from assistant._repair.analysis.names import NameFinder
from assistant._repair.analysis.quantities import KINDS, QuantityFinder
from assistant._repair.model import EntityProfile
from assistant._repair.words import normalised, split_words
from assistant._training.nlu.tables import spellings_by_value

_SAMPLE = 40  # values, from which an entity's kind is told
_MOSTLY = 0.6
_ANY_DAY = datetime(2024, 1, 1, tzinfo=UTC)


def entity_kinds(examples: Sequence[Example], finder: QuantityFinder) -> dict[str, str]:
    values = defaultdict(list)
    for example in examples:
        for mark in example.entities:
            values[mark.entity].append(example.text[mark.start : mark.end])
    return {entity: _kind(written[:_SAMPLE], finder) for entity, written in values.items()}


def _kind(values: list[str], finder: QuantityFinder) -> str:
    votes = Counter[str]()
    for value in values:
        mentions = finder.find(value, split_words(value), _ANY_DAY)
        kinds = {m.kind for m in mentions if m.end - m.start > _MOSTLY * len(value)}
        # Any small number could be an hour, and any long one a phone's.
        votes.update({"number"} if "number" in kinds and "money" not in kinds else kinds)
    kind = max(KINDS, key=votes.__getitem__)
    if votes[kind] >= _MOSTLY * len(values):
        return kind
    named = sum(not value.islower() or any(map(str.isdigit, value)) for value in values)
    return "proper" if named >= _MOSTLY * len(values) else "term"


def entity_profiles(
    data: NluData, samples: Sequence[tuple[Doc, Example]], kinds: dict[str, str], names: NameFinder
) -> Iterator[EntityProfile]:
    values: dict[str, set[str]] = defaultdict(set)
    types = defaultdict(list)
    cues: dict[tuple[str, str | None, str | None], list[list[str]]] = defaultdict(list)
    for doc, example in samples:
        scores = names.logits(doc)[1] if example.entities else None
        for mark in example.entities:
            cues[mark.entity, mark.role, mark.group].append(_context(example, mark))
            if scores is not None and (span := covering(doc.tokens, mark.start, mark.end)):
                types[mark.entity].append(softmax(scores[span].mean(axis=0)))
    synonyms = spellings_by_value(data)
    for example in data.examples:
        for mark in example.entities:
            others = synonyms.get(fold(str(mark.value)), ())
            values[mark.entity].update(
                map(normalised, [example.text[mark.start : mark.end], *others])
            )
    for (entity, role, group), contexts in cues.items():
        is_quantity = kinds[entity] in KINDS
        yield EntityProfile(
            entity,
            role,
            group,
            kinds[entity],
            np.mean(types[entity], axis=0).tolist() if types[entity] else [],
            [] if is_quantity else sorted(values[entity] - {""}),
            len(contexts),
            dict(Counter(feature for context in contexts for feature in context)),
        )


def _context(example: Example, mark: Annotation) -> list[str]:
    start = max((other.end for other in example.entities if other.end <= mark.start), default=0)
    later = (other.start for other in example.entities if other.start >= mark.end)
    before, after = (
        example.text[start : mark.start],
        example.text[mark.end : min(later, default=None)],
    )
    for stop in ".,?!":
        before, after = before.rpartition(stop)[2], after.partition(stop)[0]
    return context_features(split_words(before), split_words(after))
