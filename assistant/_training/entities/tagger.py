"""Trains the entity tagger with torch."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from assistant._arrays import Array, pack_arrays
from assistant._nlu.entities import tagger as served
from assistant._nlu.entities.crf import forward_backward
from assistant._nlu.entities.tagger import TaggerSpec
from assistant._training.entities import batches
from assistant._training.entities.batches import BATCH, UNSCORED, Batch, Instance, Sample
from assistant._training.entities.network import STATE_SIZE, Linear, TaggerNetwork
from assistant._training.fitting import AdamW, one_thread
from assistant._training.progress import Progress

_EPOCHS = 8
_MIN_STEPS = 160
_MAX_STEPS = 3000  # unless two epochs take more
_LEARNING_RATE = 1e-2  # for the fewest steps; a longer run does better with a little less
_WEIGHT_DECAY = 0.1
_TYPICAL = 1000  # messages


def export(network: TaggerNetwork, spec: TaggerSpec) -> dict[str, bytes]:
    arrays = pack_arrays(network.stored_arrays())
    return {served.SPEC: msgspec.json.encode(spec), served.ARRAYS: arrays}


def fit(
    real: Sequence[Sample], synthetic: Sequence[Sample], seed: int, progress: Progress
) -> tuple[TaggerNetwork, TaggerSpec]:
    samples = [*real, *synthetic]
    spec = batches.build_spec(real, synthetic)
    names = sorted({example.intent for _, example in samples if example.intent})
    intents: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    rows = [batches.make_instance(s, spec, intents.get(s[1].intent, UNSCORED)) for s in samples]
    epoch = math.ceil(len(rows) / BATCH)
    steps = max(_MIN_STEPS, min(_EPOCHS * epoch, _MAX_STEPS), 2 * epoch)
    rate = _LEARNING_RATE * (_MIN_STEPS / steps) ** 0.15
    rng = np.random.default_rng(seed)
    source = batches.endless(rows, spec.gazetteer.width, rng)
    with one_thread():
        network = TaggerNetwork(spec, _typical_vectors(rows), rng)
        loss = _Loss(network, spec, max(len(intents), 1), rng)
        optimizer = AdamW(loss, max_norm=5.0, weight_decay=_WEIGHT_DECAY)
        for step in progress.track(range(steps), "entities"):
            warmed, left = (step + 1) / 20, 1.5 * (1 - step / steps)
            optimizer.step(loss(next(source)), rate * min(warmed, left, 1))
    return network.eval(), spec


def _typical_vectors(rows: list[Instance]) -> Array:
    docs = (row.vectors.astype(np.float32) for row in rows[:: len(rows) // _TYPICAL + 1])
    return np.concatenate([each - served.CENTRING * each.mean(axis=0) for each in docs])


class _Loss(nn.Module):
    """Adds intents as an auxiliary task, which teaches what entities go with which intent."""

    def __init__(self, network: TaggerNetwork, spec: TaggerSpec, intents: int, rng: Generator):
        super().__init__()
        self.network = network
        self.intents = Linear(STATE_SIZE, intents, rng)
        self._sizes = spec.output_sizes[1:]  # of the attributes

    def forward(self, batch: Batch) -> Tensor:
        network = self.network
        vectors, matched, lexical, lengths, targets, intents = map(torch.from_numpy, batch)
        states = network(vectors, matched, lexical, lengths)
        loss = crf_loss(network.tags(states), network.transitions, batch.targets[:, :, 0])
        heads = [(self.intents(states.sum(dim=1) / lengths[:, None]), intents)]
        if max(self._sizes) > 1:
            parts = torch.split(network.attribute_scores(states).flatten(0, 1), self._sizes, 1)
            heads += zip(parts, targets.flatten(0, 1).T[1:], strict=True)
        else:  # nothing to learn, but the optimizer wants a gradient for every weight
            loss = loss + 0 * (network.attributes.weight.sum() + network.attributes.bias.sum())
        for logits, expected in heads:
            loss = loss + cross_entropy(logits, expected, ignore_index=UNSCORED, reduction="sum")
        return loss / BATCH


def crf_loss(scores: Tensor, transitions: Tensor, tags: Array) -> Tensor:
    """A surrogate loss with the gradient of the tags' negative log-likelihood.

    That gradient is expected counts less true ones, which NumPy finds far sooner than autograd.
    """
    present = tags != UNSCORED
    by_position = scores.detach().numpy().swapaxes(0, 1)
    by_tag, by_transition = forward_backward(by_position, transitions.detach().numpy(), present.T)
    by_tag = by_tag.swapaxes(0, 1)
    by_tag[(*present.nonzero(), tags[present])] -= 1
    follows = present[:, 1:]
    np.subtract.at(by_transition, (tags[:, :-1][follows], tags[:, 1:][follows]), 1)
    of_tags = (scores * torch.from_numpy(by_tag)).sum()
    return of_tags + (transitions * torch.from_numpy(by_transition)).sum()
