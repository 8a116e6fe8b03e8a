"""A featurized text, which is what every step reads."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from assistant._nlu.features.patterns import PatternMatch
from assistant._nlu.features.tokens import Token, fold

if TYPE_CHECKING:  # planning imports this module, and must not load ONNX Runtime
    from assistant._nlu.features.encoder import Vectors

Features = TypeVar("Features")


@dataclass(frozen=True, slots=True)
class Doc:
    text: str
    tokens: list[Token]
    matches: list[PatternMatch]
    vectors: "Vectors | None"
    _prefetched: dict[object, Any] = field(default_factory=dict, compare=False, repr=False)

    def prefetch(self, compute: Callable[["Doc"], object]) -> None:
        """Computes features that need no vectors, for `features` to find. Any thread may."""
        self._prefetched[compute] = compute(self)

    def features(self, compute: Callable[["Doc"], Features]) -> Features:
        found: Features | None = self._prefetched.get(compute)
        return compute(self) if found is None else found

    def words(self, cased: bool = False) -> list[str]:
        return [fold(token.text, cased) for token in self.tokens]
