"""What every step reads from a message, worked out once, the same way in training and serving."""

from dataclasses import dataclass
from typing import Any, Protocol

from assistant._nlu.encoder import Encoder, Vectors
from assistant._nlu.patterns import Hit, Patterns
from assistant._nlu.tokens import Token, tokenize, without_surrogates

MAX_CHARACTERS = 20_000  # the rest of a longer message is not read

ParseData = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Message:
    text: str
    tokens: list[Token]
    hits: list[Hit]
    vectors: Vectors | None


class Step(Protocol):
    def process(self, message: Message, data: ParseData) -> None:
        """Adds to `data`. Called from several threads at once."""


@dataclass(frozen=True)
class Featurizer:
    encoder: Encoder | None = None
    patterns: Patterns | None = None

    def read(self, text: str) -> Message:
        text = without_surrogates(text[:MAX_CHARACTERS])
        tokens = tokenize(text)
        return Message(
            text,
            tokens,
            self.patterns.find(text, tokens) if self.patterns else [],
            self.encoder.encode(text, tokens) if self.encoder else None,
        )
