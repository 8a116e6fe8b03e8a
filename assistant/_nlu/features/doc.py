"""A featurized text, which is what every step reads."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from assistant._nlu.features.patterns import PatternMatch
from assistant._nlu.features.tokens import Token, fold

if TYPE_CHECKING:  # planning imports this module, and must not load ONNX Runtime
    from assistant._nlu.features.encoder import Vectors


@dataclass(frozen=True, slots=True)
class Doc:
    text: str
    tokens: list[Token]
    matches: list[PatternMatch]
    vectors: "Vectors | None"

    def words(self, cased: bool = False) -> list[str]:
        return [fold(token.text, cased) for token in self.tokens]
