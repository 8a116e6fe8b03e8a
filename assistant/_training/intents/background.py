"""Adds synthetic examples for the classifier: intents' names and everyday text.

The same model-written texts calibrate the encoder, since each has its own spread of cosines.
"""

import math
from collections.abc import Sequence

import numpy as np

from assistant._arrays import Array
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.tokens import fold
from assistant._nlu.intents.classifier import Embedder, normalise
from assistant._repair.words import name_in_words
from assistant._training.nlu.bundled_texts import Featurize, bundled_texts

_Synthetic = list[tuple[Doc, str | None]]  # None is for a text that no label fits

# Cosines here are on the scale on which the pairs in paraphrases.txt have this mean.
_PARAPHRASE = 0.46
_RELATED = 0.45  # above this, an everyday text may well be something that the bot is for
_MEAN_POOLED = 0.9  # cosine of tokens' mean and sentence vector that shows mean pooling


def everyday_texts() -> list[str]:
    return [*bundled_texts("unrelated"), *bundled_texts("requests")]


def _embedder(everyday: Sequence[Doc]) -> Embedder:
    """Centres on everyday text, which makes unrelated sentences orthogonal in any encoder."""
    vectors = [doc.vectors for doc in everyday if doc.vectors]
    pooled = np.array([vector.sentence for vector in vectors])
    if vectors[0].tokens.shape[1] >= pooled.shape[1]:
        uncentred = Embedder(np.zeros_like(pooled[0]), from_tokens=True)
        from_tokens = np.array([uncentred.embed(doc) for doc in everyday])
        if np.mean(np.sum(from_tokens * pooled, axis=1)) >= _MEAN_POOLED:
            return Embedder(from_tokens.mean(axis=0), from_tokens=True)
    return Embedder(pooled.mean(axis=0))


class BackgroundCorpus:
    def __init__(self, featurize: Featurize, everyday: Sequence[str] | None = None) -> None:
        self._featurize = featurize
        self._everyday = featurize(everyday or everyday_texts())
        self.embedder = _embedder(self._everyday)
        first, second = self._pairs("paraphrases")
        alike = np.mean(np.sum(first * second, axis=1))
        self.cosine_power = math.log(_PARAPHRASE) / math.log(np.clip(alike, 0.2, 0.95))

    def examples(self, docs: Sequence[Doc], labels: Sequence[str], dense: Array) -> _Synthetic:
        """Returns examples to learn from beside the author's, whose vectors are `dense`."""
        written = {fold(doc.text) for doc in docs}
        named = {label: name_in_words(label) for label in sorted(set(labels))}
        named = {label: name for label, name in named.items() if name}
        synthetic: _Synthetic = list(zip(self._featurize(list(named.values())), named, strict=True))
        cosines = self._vectors([doc.text for doc in self._everyday]) @ dense.T
        nearest = cosines.max(axis=1, initial=0) ** self.cosine_power
        synthetic += [(self._everyday[index], None) for index in np.flatnonzero(nearest < _RELATED)]
        return [(doc, label) for doc, label in synthetic if fold(doc.text) not in written]

    def valence_axis(self) -> Array:
        """The direction from blame to praise."""
        positive, negative = self._pairs("valence")
        return normalise((positive - negative).mean(axis=0))

    def _pairs(self, name: str) -> tuple[Array, Array]:
        first, second = zip(*(line.split(" | ") for line in bundled_texts(name)), strict=True)
        return self._vectors(first), self._vectors(second)

    def _vectors(self, texts: Sequence[str]) -> Array:
        return np.array([self.embedder.embed(doc) for doc in self._featurize(texts)])
