"""Trains the entity tagger with torch."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from assistant._nlu.entities import tagger as served
from assistant._nlu.entities.crf import Paths
from assistant._nlu.entities.tagger import Vocabulary
from assistant._nlu.files import Array, pack_arrays
from assistant._training.entities.batches import (
    BATCH,
    UNSCORED,
    Batch,
    Row,
    Sample,
    batches,
    row_of,
    vocabulary_of,
)
from assistant._training.entities.network import STATE_SIZE, Linear, TaggerNetwork
from assistant._training.fitting import AdamW, one_thread
from assistant._training.progress import Progress

_EPOCHS = 8
_MIN_STEPS = 160
_MAX_STEPS = 3000  # unless two epochs take more
_LEARNING_RATE = 1e-2  # for the fewest steps; a longer run does better with a little less
_WEIGHT_DECAY = 0.1
_TYPICAL = 1000  # messages


def export(network: TaggerNetwork, vocabulary: Vocabulary) -> dict[str, bytes]:
    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    return {
        served.DESCRIPTION: msgspec.json.encode(vocabulary),
        served.ARRAYS: pack_arrays(weights),
    }


def fit(
    written: Sequence[Sample], made_up: Sequence[Sample], seed: int, progress: Progress
) -> tuple[TaggerNetwork, Vocabulary]:
    samples = [*written, *made_up]
    vocabulary = vocabulary_of(written, made_up)
    names = sorted({example.intent for _, example in samples if example.intent})
    intents: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    rows = [row_of(s, vocabulary, intents.get(s[1].intent, UNSCORED)) for s in samples]
    epoch = math.ceil(len(rows) / BATCH)
    steps = max(_MIN_STEPS, min(_EPOCHS * epoch, _MAX_STEPS), 2 * epoch)
    rate = _LEARNING_RATE * (_MIN_STEPS / steps) ** 0.15
    chance = np.random.default_rng(seed)
    source = batches(rows, vocabulary.gazetteer.width, chance)
    with one_thread():
        network = TaggerNetwork(vocabulary, _typical_vectors(rows), chance)
        loss = _Loss(network, vocabulary, max(len(intents), 1), chance)
        optimizer = AdamW(loss, max_norm=5.0, weight_decay=_WEIGHT_DECAY)
        for step in progress.track(range(steps), "entities"):
            warmed, left = (step + 1) / 20, 1.5 * (1 - step / steps)
            optimizer.descend(loss(next(source)), rate * min(warmed, left, 1))
    return network.eval(), vocabulary


def _typical_vectors(rows: list[Row]) -> Array:
    messages = (row.vectors.astype(np.float32) for row in rows[:: len(rows) // _TYPICAL + 1])
    return np.concatenate([each - served.CENTRING * each.mean(axis=0) for each in messages])


class _Loss(nn.Module):
    """Guessing the intent too, though the guess is never used, teaches what goes with what."""

    def __init__(
        self,
        network: TaggerNetwork,
        vocabulary: Vocabulary,
        intent_count: int,
        chance: np.random.Generator,
    ) -> None:
        super().__init__()
        self.network = network
        self.intents = Linear(STATE_SIZE, intent_count, chance)
        self._sizes = vocabulary.output_sizes[1:]  # of the attributes

    def forward(self, batch: Batch) -> Tensor:
        network = self.network
        vectors, clues, traits, lengths, targets, intents = map(torch.from_numpy, batch)
        states = network.states(vectors, clues, traits, lengths)
        loss = crf_loss(network.tags(states), network.transitions, batch.targets[:, :, 0])
        guesses = [(self.intents(states.sum(dim=1) / lengths[:, None]), intents)]
        if max(self._sizes) > 1:
            heads = torch.split(network.attribute_scores(states).flatten(0, 1), self._sizes, 1)
            guesses += zip(heads, targets.flatten(0, 1).T[1:], strict=True)
        else:  # nothing to learn, but the optimizer wants a gradient for every weight
            loss = loss + 0 * (network.attributes.weight.sum() + network.attributes.bias.sum())
        for logits, wanted in guesses:
            loss = loss + cross_entropy(logits, wanted, ignore_index=UNSCORED, reduction="sum")
        return loss / BATCH


def crf_loss(scores: Tensor, transitions: Tensor, tags: Array) -> Tensor:
    """Has the gradient of the tags' negative log-likelihood, though not its value.

    That gradient is expected counts less true ones, which NumPy finds far sooner than autograd.
    """
    present = tags != UNSCORED
    paths = Paths(scores.detach().numpy().swapaxes(0, 1), transitions.detach().numpy(), present.T)
    by_tag, by_move = paths.tag_chances().swapaxes(0, 1), paths.expected_transitions()
    by_tag[(*present.nonzero(), tags[present])] -= 1
    follows = present[:, 1:]
    np.subtract.at(by_move, (tags[:, :-1][follows], tags[:, 1:][follows]), 1)
    of_tags = (scores * torch.from_numpy(by_tag)).sum()
    return of_tags + (transitions * torch.from_numpy(by_move)).sum()
