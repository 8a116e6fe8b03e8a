"""Trains the entity tagger with torch."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from assistant._nlu import tagger as served
from assistant._nlu.files import Array, pack_arrays
from assistant._nlu.message import Message
from assistant._nlu.tagger import ATTRIBUTES, OUTSIDE, Vocabulary
from assistant._nlu.tokens import covering
from assistant._project.nlu_data import Annotation
from assistant._training.fitting import AdamW, one_thread, repeatable
from assistant._training.nlu.network import TaggerNetwork
from assistant._training.progress import Progress

Tagged = tuple[Message, Sequence[Annotation]]

_BATCH = 32
_EPOCHS = 8
_MIN_STEPS = 200
_MAX_STEPS = 2500  # unless two epochs take more
_LEARNING_RATE = 8e-3
_MAX_TRAITS = 30_000
_UNSCORED = -100
# How often training hides a word's spelling, shape or vector, or a message's capitals.
_HIDE_SPELLING = 0.3
_HIDE_SHAPE = 0.1
_HIDE_MEANING = 0.1
_LOWERCASE = 0.35


class _Row(NamedTuple):
    vectors: Array
    flags: Array
    traits: Array
    lowercase_traits: Array
    targets: Array  # a column each for tags, roles and groups


def train_tagger(samples: Sequence[Tagged], seed: int, progress: Progress) -> dict[str, bytes]:
    return export(*fit(samples, seed, progress))


def export(network: TaggerNetwork, vocabulary: Vocabulary) -> dict[str, bytes]:
    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    return {
        served.DESCRIPTION: msgspec.json.encode(vocabulary),
        served.ARRAYS: pack_arrays(weights),
    }


def fit(
    samples: Sequence[Tagged], seed: int, progress: Progress
) -> tuple[TaggerNetwork, Vocabulary]:
    vocabulary = _vocabulary(samples)
    rows = [_row(message, marks, vocabulary) for message, marks in samples]
    epoch = math.ceil(len(rows) / _BATCH)
    steps = max(_MIN_STEPS, min(_EPOCHS * epoch, _MAX_STEPS), 2 * epoch)
    chance = np.random.default_rng(seed)
    batches = _batches(rows, chance)
    sizes = vocabulary.output_sizes
    with one_thread(), repeatable(seed):
        network = TaggerNetwork(
            rows[0].vectors.shape[1], rows[0].flags.shape[1], len(vocabulary.traits), sum(sizes)
        )
        optimizer = AdamW(network, max_norm=5.0, weight_decay=0.05)
        for step in progress.track(range(steps), "entities"):
            *inputs, targets = _collate(next(batches), chance)
            heads = network(*inputs).flatten(0, 1).split(sizes, dim=1)
            wanted = targets.flatten(0, 1).unbind(dim=1)
            losses = [
                cross_entropy(logits, column, ignore_index=_UNSCORED, reduction="sum")
                for logits, column in zip(heads, wanted, strict=True)
            ]
            warmed, left = (step + 1) / 20, 2 * (1 - step / steps)
            rate = _LEARNING_RATE * min(warmed, left, 1)
            optimizer.descend(torch.stack(losses).sum() / _BATCH, rate)
    return network.eval(), vocabulary


def _vocabulary(samples: Sequence[Tagged]) -> Vocabulary:
    counts = Counter(
        trait
        for message, _ in samples
        for lowercase in (False, True)
        for row in served.traits(message.tokens, lowercase)
        for trait in row
    )
    marks = [mark for _, marks in samples for mark in marks]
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
    return Vocabulary(
        {trait: n for n, (trait, _) in enumerate(counts.most_common(_MAX_TRAITS), start=1)},
        sorted({hit.name for message, _ in samples for hit in message.hits}),
        entities,
        values,
        allowed,
    )


def _row(message: Message, marks: Sequence[Annotation], vocabulary: Vocabulary) -> _Row:
    targets = np.full((len(message.tokens), 1 + len(ATTRIBUTES)), _UNSCORED, np.int64)
    targets[:, 0] = OUTSIDE
    for mark in marks:
        span = covering(message.tokens, mark.start, mark.end)
        if span and (targets[span, 0] == OUTSIDE).all():  # a token has one tag: the first
            begins = 2 * vocabulary.entities.index(mark.entity) + 1
            attributes = [vocabulary.values[a].index(getattr(mark, a)) for a in ATTRIBUTES]
            targets[span] = [begins + 1, *attributes]
            targets[span.start, 0] = begins
    return _Row(
        served.token_vectors(message),
        served.pattern_flags(message, vocabulary),
        served.trait_numbers(message, vocabulary),
        served.trait_numbers(message, vocabulary, lowercase=True),
        targets,
    )


def _batches(rows: list[_Row], chance: np.random.Generator) -> Iterator[list[_Row]]:
    """Endless batches of roughly equal lengths, which waste little on padding."""
    lengths = np.array([len(row.targets) for row in rows])
    while True:
        order = np.argsort(lengths * chance.uniform(0.5, 1.5, len(rows)), kind="stable")
        for start in chance.permutation(np.arange(0, len(rows), _BATCH)):
            yield [rows[index] for index in order[start : start + _BATCH]]


def _collate(rows: list[_Row], chance: np.random.Generator) -> list[Tensor]:
    traits = _padded(
        [r.lowercase_traits if chance.random() < _LOWERCASE else r.traits for r in rows]
    )
    traits[chance.random(traits.shape[:2]) < _HIDE_SPELLING, :3] = 0
    traits[chance.random(traits.shape[:2]) < _HIDE_SHAPE, 3] = 0
    vectors = _padded([row.vectors for row in rows])
    vectors[chance.random(traits.shape[:2]) < _HIDE_MEANING] = 0
    return [
        torch.from_numpy(vectors).float(),
        torch.from_numpy(_padded([row.flags for row in rows])),
        torch.from_numpy(traits),
        torch.tensor([len(row.targets) for row in rows]),
        torch.from_numpy(_padded([row.targets for row in rows], _UNSCORED)),
    ]


def _padded(arrays: list[Array], filler: int = 0) -> Array:
    shape = (len(arrays), max(map(len, arrays)), arrays[0].shape[1])
    batch = np.full(shape, filler, arrays[0].dtype)
    for row, array in zip(batch, arrays, strict=True):
        row[: len(array)] = array
    return batch
