"""spaCy's tokens, vectors and entities. spaCy is imported only when a model uses it."""

import functools
import threading
from itertools import pairwise
from typing import Any

import numpy as np

from assistant._arrays import Array
from assistant._errors import AssistantError
from assistant._nlu.features.encoder import by_token
from assistant._nlu.features.options import SpacyModel, SpacyOptions
from assistant._nlu.features.tokens import Token

_VECTOR_LENGTH = 3.0  # under that of the encoder's token vectors, which say more
_LOCK = threading.Lock()  # a pipeline adds to its vocabulary as it reads


class SpacyPipeline:
    def __init__(self, model: SpacyModel) -> None:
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
        """Tokenizes, and runs tok2vec for a small model, which has no table of word vectors."""
        if self._nlp.vocab.vectors.size or not self._nlp.has_pipe("tok2vec"):
            return self.words(text)
        with _LOCK:
            return self._nlp.get_pipe("tok2vec")(self._nlp.make_doc(text))

    def entities(self, text: str) -> list[tuple[str, int, int]]:
        with _LOCK:
            return [(span.label_, span.start_char, span.end_char) for span in self._nlp(text).ents]


@functools.lru_cache(maxsize=2)
def _load(model: SpacyModel) -> Any:
    import spacy

    return spacy.load(model.name, exclude=["parser"])


class SpacyFeaturizer:
    def __init__(self, options: SpacyOptions) -> None:
        self._options = options
        self._pipeline = SpacyPipeline(model := options.model)
        if options.vectors and self._pipeline.version != model.version:
            raise AssistantError(
                f"The model learned from the vectors of {model.name} {model.version}, but "
                f"{self._pipeline.version} is installed. Install the former, or train again."
            )

    def split(self, text: str, tokens: list[Token]) -> list[Token]:
        """Also splits words where spaCy does. Joins none, as an entity may end at any token."""
        if not self._options.tokens:
            return tokens
        starts = {word.idx for word in self._pipeline.words(text) if word.text[0].isalpha()}
        parts = []
        for _, start, end in tokens:
            cuts = [start, *(at for at in range(start + 1, end) if at in starts), end]
            parts += [Token(text[first:last], first, last) for first, last in pairwise(cuts)]
        return parts

    def append_vectors(self, vectors: Array, text: str, tokens: list[Token]) -> Array:
        """Appends spaCy's vector to each token's."""
        if not self._options.vectors:
            return vectors
        words = self._pipeline.with_vectors(text or " ")
        rows = np.array([word.vector for word in words], np.float32)
        rows *= _VECTOR_LENGTH / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
        spans = [(word.idx, word.idx + len(word)) for word in words]
        return np.hstack([vectors, by_token(rows, spans, tokens)])
