"""What every step reads from a message, worked out once, the same way in training and serving."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

from assistant._nlu.features.encoder import Encoder, Vectors
from assistant._nlu.features.patterns import Hit, Patterns
from assistant._nlu.features.spacy import SpacyFeatures
from assistant._nlu.features.tokens import Token, tokenize
from assistant._text import without_surrogates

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
    spacy: SpacyFeatures | None = None

    def read(self, text: str) -> Message:
        message = self.skim(text)
        return replace(message, vectors=self.vectors(message)) if self.encoder else message

    def skim(self, text: str) -> Message:
        """All but the vectors, which are the costly part."""
        text = without_surrogates(text[:MAX_CHARACTERS])
        tokens = tokenize(text)
        hits = self.patterns.find(text, tokens) if self.patterns else []
        return Message(text, self.spacy.split(text, tokens) if self.spacy else tokens, hits, None)

    def vectors(self, message: Message) -> Vectors:
        assert self.encoder
        sentence, tokens = self.encoder.encode(message.text, message.tokens)
        if self.spacy:
            tokens = self.spacy.widen(tokens, message.text, message.tokens)
        return Vectors(sentence, tokens)
