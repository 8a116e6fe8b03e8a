"""The tagger's network. `assistant._nlu.tagger` runs the same weights in NumPy."""

import torch
from torch import Tensor, nn

_TRAIT_SIZE = 48
_STATE_SIZE = 96


class TaggerNetwork(nn.Module):
    def __init__(self, vector_size: int, flag_count: int, trait_count: int, outputs: int) -> None:
        super().__init__()
        inputs = vector_size + flag_count + _TRAIT_SIZE
        self.traits = nn.Embedding(trait_count + 1, _TRAIT_SIZE, padding_idx=0)
        with torch.no_grad():
            self.traits.weight *= 0.2
        self.onward = nn.LSTM(inputs, _STATE_SIZE, batch_first=True)
        self.backward = nn.LSTM(inputs, _STATE_SIZE, batch_first=True)
        self.output = nn.Linear(2 * _STATE_SIZE + flag_count, outputs)
        self.dropout = nn.Dropout(0.3)

    def forward(self, vectors: Tensor, flags: Tensor, traits: Tensor, lengths: Tensor) -> Tensor:
        """Scores for each token. Whatever lies beyond a sequence's length has no effect on them."""
        embedded = self.traits(traits).sum(dim=2)
        inputs = torch.cat([self.dropout(vectors), flags, self.dropout(embedded)], dim=2)
        # Two plain LSTMs, each with the padding last, are much faster than a packed one.
        onward, _ = self.onward(inputs)
        backward, _ = self.backward(_reversed(inputs, lengths))
        states = self.dropout(torch.cat([onward, _reversed(backward, lengths)], dim=2))
        logits: Tensor = self.output(torch.cat([states, flags], dim=2))
        return logits


def _reversed(batch: Tensor, lengths: Tensor) -> Tensor:
    positions = torch.arange(batch.shape[1])
    mirrored = lengths[:, None] - 1 - positions
    sources = torch.where(mirrored >= 0, mirrored, positions)
    return batch.gather(1, sources[:, :, None].expand_as(batch))
