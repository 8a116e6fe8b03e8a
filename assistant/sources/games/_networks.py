"""The networks of DRRN and TDQN (Hausknecht et al., 2020), with a choice of text encoder."""

import re
import zlib

import torch
from torch import Tensor, nn

_HIDDEN = 128
_MAX_TOKENS = 96
_BUCKETS = 4096
_EMBEDDING_SIZE = 64
_FIELDS = 3  # narration, inventory and description

# For each attribute of a module here, its name in a checkpoint's keys, which must not change.
_STORED_NAMES = {
    "state": "state",
    "action": "action",
    "fields": "fields",
    "embedding": "embedding",
    "gru": "memory",
    "projection": "joint",
    "trunk": "trunk",
    "q_head": "value",
    "q_heads": "values",
    "validity_head": "validity",
}


def stored_weights(network: nn.Module) -> dict[str, Tensor]:
    """Returns the network's own tensors, not copies, by their keys in a checkpoint."""
    return {
        re.sub(r"[a-z_]+(?=\.)", lambda name: _STORED_NAMES[name[0]], key): tensor
        for key, tensor in network.state_dict().items()
    }


def _token_ids(text: str) -> list[int]:
    """Hashes each word. A last token hashes the whole text, to tell similar rooms apart."""
    words = re.findall(r"\w+", text.lower())
    tokens = [*words[: _MAX_TOKENS - 1], str(words)]
    return [1 + zlib.crc32(token.encode()) % (_BUCKETS - 1) for token in tokens]


class BagEncoder(nn.Module):
    """Encodes a text as the scaled sum of its embeddings, which is fast."""

    def __init__(self) -> None:
        super().__init__()
        self.size = _EMBEDDING_SIZE
        self.embedding = nn.EmbeddingBag(_BUCKETS, _EMBEDDING_SIZE, mode="sum")
        nn.init.normal_(self.embedding.weight, std=0.3)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        mask = torch.arange(tokens.shape[1]) < lengths[:, None]
        sums: Tensor = self.embedding(tokens[mask], lengths.cumsum(0) - lengths)
        return sums / lengths[:, None].sqrt()


class GruEncoder(nn.Module):
    """Encodes a text as a GRU's last state, as the paper does."""

    def __init__(self) -> None:
        super().__init__()
        self.size = _HIDDEN
        self.embedding = nn.Embedding(_BUCKETS, _EMBEDDING_SIZE)
        self.gru = nn.GRU(_EMBEDDING_SIZE, _HIDDEN, batch_first=True)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        states: Tensor = self.gru(self.embedding(tokens[:, : int(lengths.max())]))[0]
        return states[torch.arange(len(states)), lengths - 1]


ENCODERS: dict[str, type[BagEncoder] | type[GruEncoder]] = {"bag": BagEncoder, "gru": GruEncoder}


class TextTable:
    """Gives each text an id, so that it is tokenised only once, and encoded once a batch."""

    def __init__(self) -> None:
        self.ids: dict[str, int] = {}
        self._tokens = torch.zeros(1024, _MAX_TOKENS, dtype=torch.int32)
        self._lengths = torch.zeros(1024, dtype=torch.int32)

    def id_of(self, text: str) -> int:
        if text not in self.ids:
            at = self.ids[text] = len(self.ids)
            if at == len(self._tokens):
                self._tokens, self._lengths = self._tokens.repeat(2, 1), self._lengths.repeat(2)
            tokens = _token_ids(text)
            self._tokens[at, : len(tokens)], self._lengths[at] = torch.tensor(tokens), len(tokens)
        return self.ids[text]

    def encode(self, encoder: nn.Module, ids: Tensor) -> Tensor:
        distinct, inverse = torch.unique(ids, return_inverse=True)
        vectors = encoder(self._tokens[distinct].long(), self._lengths[distinct].long())
        return nn.functional.embedding(inverse, vectors)


class StateEncoder(nn.Module):
    def __init__(self, encoder: str) -> None:
        super().__init__()
        # GRUs differ by field, as in the paper. For bags, the next layer does that.
        fields = [ENCODERS[encoder]() for _ in range(1 if encoder == "bag" else _FIELDS)]
        self.fields = nn.ModuleList(fields)
        self.projection = nn.Linear(_FIELDS * fields[0].size, _HIDDEN)

    def forward(self, texts: TextTable, states: Tensor) -> Tensor:
        columns = states.chunk(len(self.fields), dim=1)
        vectors = [texts.encode(f, column) for f, column in zip(self.fields, columns, strict=True)]
        encoded: Tensor = self.projection(torch.cat(vectors, dim=1).flatten(1))
        return encoded


class DrrnNetwork(nn.Module):
    def __init__(self, encoder: str) -> None:
        super().__init__()
        self.state, self.action = StateEncoder(encoder), ENCODERS[encoder]()
        self.projection = nn.Linear(self.action.size, _HIDDEN, bias=False)
        self.q_head = nn.Sequential(
            nn.ReLU(), nn.Linear(_HIDDEN, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1)
        )

    def forward(
        self, texts: TextTable, states: Tensor, state_of: Tensor, actions: Tensor
    ) -> Tensor:
        """Returns the Q-value of each action, in the state that `state_of` gives it."""
        state_vectors = nn.functional.embedding(state_of, self.state(texts, states))
        action_vectors = self.projection(texts.encode(self.action, actions))
        values: Tensor = self.q_head(state_vectors + action_vectors)
        return values[:, 0]


class TdqnNetwork(nn.Module):
    def __init__(self, encoder: str, outputs: int) -> None:
        """`outputs` counts the templates, and the words twice: as first and as second object."""
        super().__init__()
        self.state = StateEncoder(encoder)
        self.trunk = nn.Sequential(nn.ReLU(), nn.Linear(_HIDDEN, _HIDDEN), nn.ReLU())
        self.q_heads, self.validity_head = nn.Linear(_HIDDEN, outputs), nn.Linear(_HIDDEN, outputs)
        nn.init.constant_(self.validity_head.bias, -3)

    def forward(self, texts: TextTable, states: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.trunk(self.state(texts, states))
        return self.q_heads(hidden), self.validity_head(hidden)
