"""The tagger's network. `assistant._nlu.entities.tagger` runs the same weights in NumPy."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, layer_norm, linear, pad

from assistant._nlu.entities.tagger import CENTRING, REACHES, Vocabulary
from assistant._nlu.files import Array

_MEANING_SIZE = 80
_TRAIT_SIZE = 48
STATE_SIZE = _MEANING_SIZE + _TRAIT_SIZE
_MASK_POOL = 2**19


class Linear(nn.Module):
    """As torch's, which would draw on the global generator."""

    def __init__(self, inputs: int, outputs: int, chance: np.random.Generator, gain: float = 1):
        super().__init__()
        bound = gain / max(inputs, 1) ** 0.5
        self.weight = _parameter(chance.uniform(-bound, bound, (outputs, inputs)))
        self.bias = _parameter(np.zeros(outputs))

    def forward(self, rows: Tensor) -> Tensor:
        return linear(rows, self.weight, self.bias)


class _Dropout(nn.Module):
    """Cuts its masks from one long one, since drawing each takes as long as a layer."""

    def __init__(self, rate: float, chance: np.random.Generator) -> None:
        super().__init__()
        self._chance = chance
        kept = chance.random(_MASK_POOL, np.float32) >= rate
        self._pool = torch.from_numpy(kept / np.float32(1 - rate))

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        start, count = int(self._chance.integers(_MASK_POOL)), values.numel()
        while len(self._pool) < start + count:
            self._pool = self._pool.repeat(2)
        return values * self._pool[start : start + count].view(values.shape)


class TaggerNetwork(nn.Module):
    """Two residual convolutions. The vectors have their context already, so more adds nothing."""

    centre: Tensor
    scale: Tensor

    def __init__(self, vocabulary: Vocabulary, typical: Array, chance: np.random.Generator) -> None:
        """`typical` are some centred token vectors, by which all are standardised."""
        super().__init__()
        variances = typical.var(axis=0)
        shrunk = (variances + variances.sum() / max(len(variances), 1)) / 2 + 1e-6
        self.register_buffer("centre", torch.from_numpy(typical.mean(axis=0)))
        self.register_buffer("scale", torch.from_numpy(0.3 / np.sqrt(shrunk)))
        tags, *attributes = vocabulary.output_sizes
        clues = vocabulary.gazetteer.width + 2 * len(vocabulary.patterns)
        traits = chance.normal(0, 0.2, (len(vocabulary.traits) + 1, _TRAIT_SIZE))
        traits[0] = 0
        self.traits = _parameter(traits)
        self.clues = Linear(clues, _TRAIT_SIZE, chance, gain=0.5 * clues**0.5)
        self.meaning = Linear(typical.shape[1], _MEANING_SIZE, chance)
        self.layers = nn.ModuleList(Linear(3 * STATE_SIZE, STATE_SIZE, chance) for _ in REACHES)
        self.whole = Linear(STATE_SIZE, STATE_SIZE, chance)
        self.tags = Linear(STATE_SIZE, tags, chance)
        self.attributes = Linear(2 * STATE_SIZE, sum(attributes), chance)
        self.transitions = _parameter(np.zeros((tags, tags)))
        self._dropout = _Dropout(0.3, chance)
        self._light_dropout = _Dropout(0.15, chance)

    def forward(self, vectors: Tensor, clues: Tensor, traits: Tensor, lengths: Tensor) -> Tensor:
        """Scores for each token. Whatever lies beyond a sequence's length has no effect on them."""
        states = self.states(vectors, clues, traits, lengths)
        scores = torch.cat([self.tags(states), self.attribute_scores(states)], dim=2)
        return scores * _present(lengths, states.shape[1])

    def states(self, vectors: Tensor, clues: Tensor, traits: Tensor, lengths: Tensor) -> Tensor:
        present, counts = _present(lengths, traits.shape[1]), lengths[:, None, None]
        vectors = vectors.where(present, 0).float()
        vectors -= CENTRING * vectors.sum(dim=1, keepdim=True) / counts + self.centre
        meaning = self.meaning(self._dropout(vectors.mul_(self.scale)))
        numbers = (traits * present).flatten(0, 1)
        spelled = embedding_bag(numbers, self.traits, mode="sum", padding_idx=0)
        spelled = spelled.view(*traits.shape[:2], -1) + self.clues(clues.where(present, 0))
        states = torch.cat([self._light_dropout(meaning), self._dropout(spelled)], dim=2)
        mask = present.float()
        for number, (layer, reach) in enumerate(zip(self.layers, REACHES, strict=True)):
            own = layer_norm(states, [STATE_SIZE]) * mask
            padded = pad(own, (0, 0, reach, reach))
            change = layer(torch.cat([padded[:, : -2 * reach], own, padded[:, 2 * reach :]], dim=2))
            if number:
                change = change + self.whole(own.sum(dim=1, keepdim=True) / counts)
            states = states + self._light_dropout(change.relu())
        dropped: Tensor = self._dropout(layer_norm(states, [STATE_SIZE]) * mask)
        return dropped

    def attribute_scores(self, states: Tensor) -> Tensor:
        # A group often depends on what came before, further back than the layers see.
        so_far = states.cumsum(dim=1) / torch.arange(1, states.shape[1] + 1)[:, None]
        scores: Tensor = self.attributes(torch.cat([states, so_far], dim=2))
        return scores


def _present(lengths: Tensor, longest: int) -> Tensor:
    return (torch.arange(longest) < lengths[:, None])[:, :, None]


def _parameter(values: Array) -> nn.Parameter:
    return nn.Parameter(torch.from_numpy(values.astype(np.float32)))
