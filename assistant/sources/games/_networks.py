"""The networks of DRRN and TDQN (Hausknecht et al., 2020), with a choice of text encoder."""

import re
import zlib

import torch
from torch import Tensor, nn

WIDTH = 128
LONGEST = 96  # tokens
_BUCKETS = 4096
_EMBEDDED = 64
_FIELDS = 3  # narration, inventory and description


def tokens_of(text: str) -> list[int]:
    """Hashed words, and last a token for the whole text, which tells like rooms apart."""
    words = re.findall(r"\w+", text.lower())
    return [
        1 + zlib.crc32(w.encode()) % (_BUCKETS - 1) for w in [*words[: LONGEST - 1], str(words)]
    ]


class BagEncoder(nn.Module):
    """The fast one: a sum of embeddings."""

    def __init__(self) -> None:
        super().__init__()
        self.size = _EMBEDDED
        self.embedding = nn.EmbeddingBag(_BUCKETS, _EMBEDDED, mode="sum")
        nn.init.normal_(self.embedding.weight, std=0.3)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        present = torch.arange(tokens.shape[1]) < lengths[:, None]
        sums: Tensor = self.embedding(tokens[present], lengths.cumsum(0) - lengths)
        return sums / lengths[:, None].sqrt()


class GruEncoder(nn.Module):
    """The paper's."""

    def __init__(self) -> None:
        super().__init__()
        self.size = WIDTH
        self.embedding = nn.Embedding(_BUCKETS, _EMBEDDED)
        self.memory = nn.GRU(_EMBEDDED, WIDTH, batch_first=True)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        states: Tensor = self.memory(self.embedding(tokens[:, : int(lengths.max())]))[0]
        return states[torch.arange(len(states)), lengths - 1]


ENCODERS: dict[str, type[BagEncoder] | type[GruEncoder]] = {"bag": BagEncoder, "gru": GruEncoder}


class Texts:
    """Numbers each text, so that it is tokenised once, and encoded once a batch."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self._tokens = torch.zeros(1024, LONGEST, dtype=torch.int32)
        self._lengths = torch.zeros(1024, dtype=torch.int32)

    def number(self, text: str) -> int:
        if text not in self.numbers:
            at = self.numbers[text] = len(self.numbers)
            if at == len(self._tokens):
                self._tokens, self._lengths = self._tokens.repeat(2, 1), self._lengths.repeat(2)
            tokens = tokens_of(text)
            self._tokens[at, : len(tokens)], self._lengths[at] = torch.tensor(tokens), len(tokens)
        return self.numbers[text]

    def encoded(self, encoder: nn.Module, numbers: Tensor) -> Tensor:
        distinct, places = torch.unique(numbers, return_inverse=True)
        vectors = encoder(self._tokens[distinct].long(), self._lengths[distinct].long())
        return nn.functional.embedding(places, vectors)


class StateEncoder(nn.Module):
    def __init__(self, encoder: str) -> None:
        super().__init__()
        # GRUs differ by field, as in the paper. For bags, the next layer does that.
        fields = [ENCODERS[encoder]() for _ in range(1 if encoder == "bag" else _FIELDS)]
        self.fields = nn.ModuleList(fields)
        self.joint = nn.Linear(_FIELDS * fields[0].size, WIDTH)

    def forward(self, texts: Texts, states: Tensor) -> Tensor:
        columns = states.chunk(len(self.fields), dim=1)
        vectors = [texts.encoded(f, column) for f, column in zip(self.fields, columns, strict=True)]
        joint: Tensor = self.joint(torch.cat(vectors, dim=1).flatten(1))
        return joint


class DrrnNetwork(nn.Module):
    def __init__(self, encoder: str) -> None:
        super().__init__()
        self.state, self.action = StateEncoder(encoder), ENCODERS[encoder]()
        self.joint = nn.Linear(self.action.size, WIDTH, bias=False)
        self.value = nn.Sequential(
            nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1)
        )

    def forward(self, texts: Texts, states: Tensor, owners: Tensor, actions: Tensor) -> Tensor:
        """The value of each action, in the state that `owners` gives it."""
        situations = nn.functional.embedding(owners, self.state(texts, states))
        values: Tensor = self.value(situations + self.joint(texts.encoded(self.action, actions)))
        return values[:, 0]


class TdqnNetwork(nn.Module):
    def __init__(self, encoder: str, choices: int) -> None:
        """`choices` counts the templates, and the words twice: as first and as second object."""
        super().__init__()
        self.state = StateEncoder(encoder)
        self.trunk = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.values, self.validity = nn.Linear(WIDTH, choices), nn.Linear(WIDTH, choices)
        nn.init.constant_(self.validity.bias, -3)

    def forward(self, texts: Texts, states: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.trunk(self.state(texts, states))
        return self.values(hidden), self.validity(hidden)
