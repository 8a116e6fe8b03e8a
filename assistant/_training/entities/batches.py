"""Turns examples into the tagger's vocabularies, and into noisy batches to learn from."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from assistant._arrays import Array
from assistant._nlu.entities import tagger as served
from assistant._nlu.entities.crf import OUTSIDE
from assistant._nlu.entities.entity import ATTRIBUTES
from assistant._nlu.entities.gazetteer import Gazetteer, Span
from assistant._nlu.entities.tagger import TaggerSpec
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.tokens import covering
from assistant._project.model.nlu_data import Annotation, Example

Sample = tuple[Doc, Example]

BATCH = 32
UNSCORED = -100
_MAX_LEXICAL = 30_000
_SHAPE = 3  # the column among the lexical features; those before it are the spelling
# How often training hides a word's spelling, shape or vector, or a text's capitals or gazetteer.
_HIDE_SPELLING = 0.3
_HIDE_SHAPE = 0.1
_HIDE_VECTOR = 0.1
_LOWERCASE = 0.35
_HIDE_GAZETTEER = 0.2


class Instance(NamedTuple):
    vectors: Array
    gazetteer: Array  # the cells that are not zero
    flags: Array
    lexical: Array
    lowercase_shapes: Array
    targets: Array  # a column each for tags, roles and groups
    intent: int


class Batch(NamedTuple):
    vectors: Array
    matched: Array
    lexical: Array
    lengths: Array
    targets: Array
    intents: Array


def build_spec(real: Sequence[Sample], synthetic: Sequence[Sample]) -> TaggerSpec:
    docs = [doc for doc, _ in (*real, *synthetic)]
    counts = Counter(f for doc in docs for row in served.lexical_features(doc.tokens) for f in row)
    counts[served.shape("a")] += len(docs)  # which every word has once it is in lower case
    marks = [mark for _, example in (*real, *synthetic) for mark in example.entities]
    entities = sorted({mark.entity for mark in marks})
    values: dict[str, list[str | None]] = {}
    allowed: dict[str, dict[str, list[int]]] = {}
    for attribute in ATTRIBUTES:
        pairs = {(mark.entity, getattr(mark, attribute)) for mark in marks}
        values[attribute] = [None, *sorted({value for _, value in pairs} - {None})]
        allowed[attribute] = {
            entity: [n for n, value in enumerate(values[attribute]) if (entity, value) in pairs]
            for entity in entities
        }
    gazetteer = Gazetteer(len(entities))
    for doc, example in real:
        gazetteer.add(doc.words(), _spans(doc, example, entities))
    return TaggerSpec(
        {feature: n for n, (feature, _) in enumerate(counts.most_common(_MAX_LEXICAL), start=1)},
        sorted({match.name for doc in docs for match in doc.matches}),
        entities,
        gazetteer,
        values,
        allowed,
    )


def _spans(doc: Doc, example: Example, entities: list[str]) -> dict[Span, Annotation]:
    spans: dict[Span, Annotation] = {}
    taken: set[int] = set()
    for mark in example.entities:
        tokens = covering(doc.tokens, mark.start, mark.end)
        if tokens and taken.isdisjoint(tokens):  # a token has one tag: the first
            taken.update(tokens)
            spans[Span(entities.index(mark.entity), tokens.start, tokens.stop)] = mark
    return spans


def make_instance(sample: Sample, spec: TaggerSpec, intent: int) -> Instance:
    doc, example = sample
    targets = np.full((len(doc.tokens), 1 + len(ATTRIBUTES)), UNSCORED, np.int32)
    targets[:, 0] = OUTSIDE
    spans = _spans(doc, example, spec.entities)
    for (entity, first, stop), mark in spans.items():
        attributes = [spec.values[a].index(getattr(mark, a)) for a in ATTRIBUTES]
        targets[first:stop] = [2 * entity + 2, *attributes]
        targets[first, 0] -= 1
    cells = list(spec.gazetteer.features(doc.words(), spans))
    shapes = [spec.lexical.get(served.shape(t.text.lower()), 0) for t in doc.tokens]
    return Instance(
        served.token_vectors(doc),
        np.array(cells, np.float32).reshape(-1, 3),
        served.pattern_flags(doc, spec),
        served.lexical_ids(doc, spec).astype(np.int32),
        np.array(shapes, np.int32),
        targets,
        intent,
    )


def endless(rows: list[Instance], gazetteer_width: int, rng: Generator) -> Iterator[Batch]:
    """Yields endless batches of roughly equal lengths, which waste little on padding."""
    lengths = np.array([len(row.targets) for row in rows])
    while True:
        order = np.argsort(lengths * rng.uniform(0.75, 1.25, len(rows)), kind="stable")
        parts = np.array_split(order, math.ceil(len(rows) / BATCH))
        for part in rng.permutation(len(parts)):
            yield _collate([rows[index] for index in parts[part]], gazetteer_width, rng)


def _collate(rows: list[Instance], gazetteer_width: int, rng: Generator) -> Batch:
    lexical = _padded([row.lexical for row in rows])
    tokens = lexical.shape[:2]
    lowered = rng.random(len(rows)) < _LOWERCASE
    lexical[lowered, :, _SHAPE] = _padded([row.lowercase_shapes for row in rows])[lowered]
    lexical[rng.random(tokens) < _HIDE_SPELLING, :_SHAPE] = 0
    lexical[rng.random(tokens) < _HIDE_SHAPE, _SHAPE] = 0
    vectors = _padded([row.vectors for row in rows])
    vectors[rng.random(tokens) < _HIDE_VECTOR] = 0
    flags = _padded([row.flags for row in rows])
    matched = np.zeros((*tokens, gazetteer_width + flags.shape[2]), np.float32)
    matched[:, :, gazetteer_width:] = flags
    for index in np.flatnonzero(rng.random(len(rows)) >= _HIDE_GAZETTEER):
        positions, columns, values = rows[index].gazetteer.T
        matched[index, positions.astype(int), columns.astype(int)] = values
    return Batch(
        vectors,
        matched,
        lexical,
        np.array([len(row.targets) for row in rows]),
        _padded([row.targets for row in rows], UNSCORED).astype(np.int64),
        np.array([row.intent for row in rows]),
    )


def _padded(arrays: list[Array], filler: int = 0) -> Array:
    shape = (len(arrays), max(map(len, arrays)), *arrays[0].shape[1:])
    batch = np.full(shape, filler, arrays[0].dtype)
    for row, array in zip(batch, arrays, strict=True):
        row[: len(array)] = array
    return batch
