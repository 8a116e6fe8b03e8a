"""Finds and clusters similar texts, by the model's sentence vectors."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from assistant._arrays import Array
from assistant._project.model.nlu_data import Example
from assistant._runtime.model import Model

_TRIGRAM_BUCKETS = 1024
_MOST_COMPARED = 2000  # examples, since each is encoded when first needed
_SAME_TOPIC = 0.45  # the mean cosine with a group's members


class SimilarityIndex:
    def __init__(self, model: Model, examples: Iterable[Example] = ()) -> None:
        self._interpreter = model.interpreter
        self._vector = lru_cache(20_000)(self._encode)
        self._examples: dict[str | None, list[Example]] = defaultdict(list)
        for example in examples:
            self._examples[example.intent].append(example)

    def nearest(self, text: str, intents: Sequence[str], count: int) -> list[tuple[Example, float]]:
        """The examples of these intents that are most like `text`, with their cosines."""
        share = _MOST_COMPARED // max(len(intents), 1)
        pool = [
            example
            for intent in intents
            for example in self._sharing_most_words(text, intent, share)
        ]
        cosines = [float(self._vector(example.text) @ self._vector(text)) for example in pool]
        return sorted(zip(pool, cosines, strict=True), key=lambda pair: -pair[1])[:count]

    def groups(self, texts: Sequence[str]) -> list[list[str]]:
        """Clusters texts by average linkage. Each group begins with its most typical text."""
        if not texts:
            return []
        vectors = np.stack([self._vector(text) for text in texts])
        cosines = vectors @ vectors.T
        np.fill_diagonal(cosines, -np.inf)
        members = {index: [index] for index in range(len(texts))}
        while cosines.max() >= _SAME_TOPIC:
            kept, joined = divmod(int(cosines.argmax()), len(texts))
            sizes = len(members[kept]), len(members[joined])
            mean = (sizes[0] * cosines[kept] + sizes[1] * cosines[joined]) / sum(sizes)
            cosines[kept] = cosines[:, kept] = mean
            cosines[joined] = cosines[:, joined] = -np.inf
            members[kept] += members.pop(joined)
        return [
            [texts[group[at]] for at in np.argsort(-vectors[group] @ vectors[group].sum(axis=0))]
            for group in members.values()
        ]

    def _sharing_most_words(self, text: str, intent: str, count: int) -> list[Example]:
        """At most `count` examples of `intent`: those that share the most words with `text`."""
        examples, words = self._examples.get(intent, []), set(text.lower().split())
        if len(examples) <= count:
            return examples
        return sorted(examples, key=lambda e: -len(words & set(e.text.lower().split())))[:count]

    def _encode(self, text: str) -> Array:
        vector = self._interpreter.sentence_vector(text) if self._interpreter else None
        if vector is None:  # with no encoder, count character trigrams
            padded = f" {text.lower()} ".encode(errors="replace")
            runs = [zlib.crc32(padded[at : at + 3]) for at in range(len(padded) - 1)]
            vector = np.bincount(np.array(runs) % _TRIGRAM_BUCKETS, minlength=_TRIGRAM_BUCKETS)
            vector = (vector / np.linalg.norm(vector)).astype(np.float32)
        return vector
