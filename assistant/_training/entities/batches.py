"""Turns examples into the tagger's vocabulary, and into noisy batches to learn from."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from assistant._nlu.entities import tagger as served
from assistant._nlu.entities.crf import OUTSIDE
from assistant._nlu.entities.gazetteer import Gazetteer, Span
from assistant._nlu.entities.tagger import ATTRIBUTES, Vocabulary
from assistant._nlu.features.featurizer import Message
from assistant._nlu.features.tokens import covering, fold
from assistant._nlu.files import Array
from assistant._project.model.nlu_data import Annotation, Example

Sample = tuple[Message, Example]

BATCH = 32
UNSCORED = -100
_MAX_TRAITS = 30_000
_SHAPE = 3  # the trait's column; those before it are the spelling
# How often training hides a word's spelling, shape or vector, or a message's capitals or evidence.
_HIDE_SPELLING = 0.3
_HIDE_SHAPE = 0.1
_HIDE_MEANING = 0.1
_LOWERCASE = 0.35
_HIDE_EVIDENCE = 0.2


class Row(NamedTuple):
    vectors: Array
    evidence: Array  # the gazetteer's cells
    flags: Array
    traits: Array
    lowercase_shapes: Array
    targets: Array  # a column each for tags, roles and groups
    intent: int


class Batch(NamedTuple):
    vectors: Array
    clues: Array
    traits: Array
    lengths: Array
    targets: Array
    intents: Array


def vocabulary_of(written: Sequence[Sample], made_up: Sequence[Sample]) -> Vocabulary:
    messages = [message for message, _ in (*written, *made_up)]
    counts = Counter(trait for m in messages for row in served.traits(m.tokens) for trait in row)
    counts[served.shape("a")] += len(messages)  # which every word has once it is in lower case
    marks = [mark for _, example in (*written, *made_up) for mark in example.entities]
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
    for message, example in written:
        gazetteer.add(_words(message), _spans(message, example, entities))
    return Vocabulary(
        {trait: n for n, (trait, _) in enumerate(counts.most_common(_MAX_TRAITS), start=1)},
        sorted({hit.name for message in messages for hit in message.hits}),
        entities,
        gazetteer,
        values,
        allowed,
    )


def _words(message: Message) -> list[str]:
    return [fold(token.text) for token in message.tokens]


def _spans(message: Message, example: Example, entities: list[str]) -> dict[Span, Annotation]:
    spans: dict[Span, Annotation] = {}
    taken: set[int] = set()
    for mark in example.entities:
        tokens = covering(message.tokens, mark.start, mark.end)
        if tokens and taken.isdisjoint(tokens):  # a token has one tag: the first
            taken.update(tokens)
            spans[Span(entities.index(mark.entity), tokens.start, tokens.stop)] = mark
    return spans


def row_of(sample: Sample, vocabulary: Vocabulary, intent: int) -> Row:
    message, example = sample
    targets = np.full((len(message.tokens), 1 + len(ATTRIBUTES)), UNSCORED, np.int32)
    targets[:, 0] = OUTSIDE
    spans = _spans(message, example, vocabulary.entities)
    for (entity, first, stop), mark in spans.items():
        attributes = [vocabulary.values[a].index(getattr(mark, a)) for a in ATTRIBUTES]
        targets[first:stop] = [2 * entity + 2, *attributes]
        targets[first, 0] -= 1
    cells = list(vocabulary.gazetteer.evidence(_words(message), spans))
    shapes = [vocabulary.traits.get(served.shape(t.text.lower()), 0) for t in message.tokens]
    return Row(
        served.token_vectors(message),
        np.array(cells, np.float32).reshape(-1, 3),
        served.pattern_flags(message, vocabulary),
        served.trait_numbers(message, vocabulary).astype(np.int32),
        np.array(shapes, np.int32),
        targets,
        intent,
    )


def batches(rows: list[Row], evidence_width: int, chance: np.random.Generator) -> Iterator[Batch]:
    """Endless batches of roughly equal lengths, which waste little on padding."""
    lengths = np.array([len(row.targets) for row in rows])
    while True:
        order = np.argsort(lengths * chance.uniform(0.75, 1.25, len(rows)), kind="stable")
        parts = np.array_split(order, math.ceil(len(rows) / BATCH))
        for part in chance.permutation(len(parts)):
            yield _collate([rows[index] for index in parts[part]], evidence_width, chance)


def _collate(rows: list[Row], evidence_width: int, chance: np.random.Generator) -> Batch:
    traits = _padded([row.traits for row in rows])
    tokens = traits.shape[:2]
    lowered = chance.random(len(rows)) < _LOWERCASE
    traits[lowered, :, _SHAPE] = _padded([row.lowercase_shapes for row in rows])[lowered]
    traits[chance.random(tokens) < _HIDE_SPELLING, :_SHAPE] = 0
    traits[chance.random(tokens) < _HIDE_SHAPE, _SHAPE] = 0
    vectors = _padded([row.vectors for row in rows])
    vectors[chance.random(tokens) < _HIDE_MEANING] = 0
    flags = _padded([row.flags for row in rows])
    clues = np.zeros((*tokens, evidence_width + flags.shape[2]), np.float32)
    clues[:, :, evidence_width:] = flags
    for index in np.flatnonzero(chance.random(len(rows)) >= _HIDE_EVIDENCE):
        positions, columns, values = rows[index].evidence.T
        clues[index, positions.astype(int), columns.astype(int)] = values
    return Batch(
        vectors,
        clues,
        traits,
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
