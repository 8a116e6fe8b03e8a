"""spaCy's tokens, vectors and entities. spaCy is imported only when a model uses it."""

import functools
import threading
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from assistant._errors import AssistantError
from assistant._nlu import settings
from assistant._nlu.features.encoder import by_token
from assistant._nlu.features.tokens import Token
from assistant._nlu.files import Array

FEATURES = "spacy.json"

_VECTOR_LENGTH = 3.0  # under that of the encoder's token vectors, which say more
_LOCK = threading.Lock()  # a pipeline adds to its vocabulary as it reads


class SpacyPipeline:
    def __init__(self, model: settings.SpacyModel) -> None:
        try:
            with _LOCK:
                self._nlp = _load(model)
        except Exception as error:  # spaCy and its models raise no narrower class
            cause = str(error).strip().partition("\n")[0]
            raise AssistantError(
                f"The spaCy model {model.name} cannot be loaded ({cause}). Install spaCy and "
                f"version {model.version} of that model, or train again without it."
            ) from error
        self.version = str(self._nlp.meta["version"])

    def words(self, text: str) -> Any:
        with _LOCK:
            return self._nlp.make_doc(text)

    def with_vectors(self, text: str) -> Any:
        """A small model has no table of vectors, but works them out from the context."""
        if self._nlp.vocab.vectors.size or not self._nlp.has_pipe("tok2vec"):
            return self.words(text)
        with _LOCK:
            return self._nlp.get_pipe("tok2vec")(self._nlp.make_doc(text))

    def entities(self, text: str) -> list[tuple[str, int, int]]:
        with _LOCK:
            return [(span.label_, span.start_char, span.end_char) for span in self._nlp(text).ents]


@functools.lru_cache(maxsize=2)
def _load(model: settings.SpacyModel) -> Any:
    import spacy

    return spacy.load(model.name, exclude=["parser"])


class SpacyFeatures:
    def __init__(self, options: settings.SpacyFeatures) -> None:
        self._options = options
        self._pipeline = SpacyPipeline(model := options.model)
        if options.vectors and self._pipeline.version != model.version:
            raise AssistantError(
                f"The model learned from the vectors of {model.name} {model.version}, but "
                f"{self._pipeline.version} is installed. Install the former, or train again."
            )

    @classmethod
    def load(cls, content: bytes) -> "SpacyFeatures":
        return cls(msgspec.json.decode(content, type=settings.SpacyFeatures))

    def split(self, text: str, tokens: list[Token]) -> list[Token]:
        """Also parts words where spaCy does. None are joined: an entity may end at any of ours."""
        if not self._options.tokens:
            return tokens
        starts = {word.idx for word in self._pipeline.words(text) if word.text[0].isalpha()}
        parts = []
        for _, start, end in tokens:
            cuts = [start, *(at for at in range(start + 1, end) if at in starts), end]
            parts += [Token(text[first:last], first, last) for first, last in pairwise(cuts)]
        return parts

    def widen(self, vectors: Array, text: str, tokens: list[Token]) -> Array:
        """Adds spaCy's vector to the end of each token's."""
        if not self._options.vectors:
            return vectors
        words = self._pipeline.with_vectors(text or " ")
        rows = np.array([word.vector for word in words], np.float32)
        rows *= _VECTOR_LENGTH / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
        spans = [(word.idx, word.idx + len(word)) for word in words]
        return np.hstack([vectors, by_token(rows, spans, tokens)])
