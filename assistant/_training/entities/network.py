"""The tagger's network. `assistant._nlu.entities.tagger` runs the same weights in NumPy."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, layer_norm, linear, pad

from assistant._arrays import Array
from assistant._nlu.entities.tagger import CENTRING, DILATIONS, TaggerSpec

_DENSE_SIZE = 80
_LEXICAL_SIZE = 48
STATE_SIZE = _DENSE_SIZE + _LEXICAL_SIZE
_MASK_POOL = 2**19


class Linear(nn.Module):
    """A linear layer initialised from `rng`. torch's own would use the global generator."""

    def __init__(self, inputs: int, outputs: int, rng: np.random.Generator, gain: float = 1):
        super().__init__()
        bound = gain / max(inputs, 1) ** 0.5
        self.weight = _parameter(rng.uniform(-bound, bound, (outputs, inputs)))
        self.bias = _parameter(np.zeros(outputs))

    def forward(self, rows: Tensor) -> Tensor:
        return linear(rows, self.weight, self.bias)


class _Dropout(nn.Module):
    """Dropout that slices its masks from one long one, as drawing each costs a layer's time."""

    def __init__(self, rate: float, rng: np.random.Generator) -> None:
        super().__init__()
        self._rng = rng
        kept = rng.random(_MASK_POOL, np.float32) >= rate
        self._pool = torch.from_numpy(kept / np.float32(1 - rate))

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        start, count = int(self._rng.integers(_MASK_POOL)), values.numel()
        while len(self._pool) < start + count:
            self._pool = self._pool.repeat(2)
        return values * self._pool[start : start + count].view(values.shape)


class TaggerNetwork(nn.Module):
    """The entity tagger: two residual convolutions over contextual token vectors."""

    centre: Tensor
    scale: Tensor

    def __init__(self, spec: TaggerSpec, typical: Array, rng: np.random.Generator) -> None:
        """`typical` are some centred token vectors, by which all are standardised."""
        super().__init__()
        variances = typical.var(axis=0)
        shrunk = (variances + variances.sum() / max(len(variances), 1)) / 2 + 1e-6
        self.register_buffer("centre", torch.from_numpy(typical.mean(axis=0)))
        self.register_buffer("scale", torch.from_numpy(0.3 / np.sqrt(shrunk)))
        tags, *attributes = spec.output_sizes
        matched = spec.gazetteer.width + 2 * len(spec.patterns)
        lexical = rng.normal(0, 0.2, (len(spec.lexical) + 1, _LEXICAL_SIZE))
        lexical[0] = 0
        self.lexical = _parameter(lexical)
        self.matched = Linear(matched, _LEXICAL_SIZE, rng, gain=0.5 * matched**0.5)
        self.dense = Linear(typical.shape[1], _DENSE_SIZE, rng)
        self.layers = nn.ModuleList(Linear(3 * STATE_SIZE, STATE_SIZE, rng) for _ in DILATIONS)
        self.context = Linear(STATE_SIZE, STATE_SIZE, rng)
        self.tags = Linear(STATE_SIZE, tags, rng)
        self.attributes = Linear(2 * STATE_SIZE, sum(attributes), rng)
        self.transitions = _parameter(np.zeros((tags, tags)))
        self._dropout = _Dropout(0.3, rng)
        self._light_dropout = _Dropout(0.15, rng)

    def stored_arrays(self) -> dict[str, Array]:
        """The weights, by their keys in a model archive."""
        tensors: dict[str, Tensor] = {"traits": self.lexical, "transitions": self.transitions}
        tensors |= {"centre": self.centre, "scale": self.scale}
        layers: dict[str, Any] = {"clues": self.matched, "meaning": self.dense}
        layers |= {f"layers.{number}": layer for number, layer in enumerate(self.layers)}
        layers |= {"whole": self.context, "tags": self.tags, "attributes": self.attributes}
        for key, layer in layers.items():
            tensors |= {f"{key}.weight": layer.weight, f"{key}.bias": layer.bias}
        return {key: tensor.detach().numpy() for key, tensor in tensors.items()}

    def forward(self, vectors: Tensor, matched: Tensor, lexical: Tensor, lengths: Tensor) -> Tensor:
        """Returns each token's hidden state. Padding has no effect on them."""
        counts = lengths[:, None, None]
        present = torch.arange(lexical.shape[1])[:, None] < counts
        vectors = vectors.where(present, 0).float()
        vectors -= CENTRING * vectors.sum(dim=1, keepdim=True) / counts + self.centre
        dense = self.dense(self._dropout(vectors.mul_(self.scale)))
        numbers = (lexical * present).flatten(0, 1)
        sparse = embedding_bag(numbers, self.lexical, mode="sum", padding_idx=0)
        sparse = sparse.view(*lexical.shape[:2], -1) + self.matched(matched.where(present, 0))
        states = torch.cat([self._light_dropout(dense), self._dropout(sparse)], dim=2)
        mask = present.float()
        for number, (layer, dilation) in enumerate(zip(self.layers, DILATIONS, strict=True)):
            own = layer_norm(states, [STATE_SIZE]) * mask
            padded = pad(own, (0, 0, dilation, dilation))
            window = [padded[:, : -2 * dilation], own, padded[:, 2 * dilation :]]
            change = layer(torch.cat(window, dim=2))
            if number:
                change = change + self.context(own.sum(dim=1, keepdim=True) / counts)
            states = states + self._light_dropout(change.relu())
        dropped: Tensor = self._dropout(layer_norm(states, [STATE_SIZE]) * mask)
        return dropped

    def attribute_scores(self, states: Tensor) -> Tensor:
        # A group often depends on what came before, further back than the layers see.
        so_far = states.cumsum(dim=1) / torch.arange(1, states.shape[1] + 1)[:, None]
        scores: Tensor = self.attributes(torch.cat([states, so_far], dim=2))
        return scores


def _parameter(values: Array) -> nn.Parameter:
    return nn.Parameter(torch.from_numpy(values.astype(np.float32)))
