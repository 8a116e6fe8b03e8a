"""Featurizes training texts as the trained model will featurize messages, each text once."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

import msgspec

from assistant._nlu.features.doc import Doc
from assistant._nlu.features.encoder import Vectors
from assistant._nlu.features.featurizer import Featurizer
from assistant._nlu.features.options import SpacyOptions
from assistant._nlu.features.patterns import PatternData, Patterns
from assistant._nlu.features.spacy import SpacyFeaturizer
from assistant._training.config.pipeline import NluPlan
from assistant._training.encoders.cache import VectorCache, cache_folder
from assistant._training.encoders.download import FetchedEncoder, best_encoder
from assistant._training.progress import Progress

_MAX_THREADS = 8
_BATCH = 256  # texts for each visit to the cache


class CachingFeaturizer:
    """Loads the encoder and spaCy on first use, so a model holds them only if it needs them."""

    def __init__(self, plan: NluPlan, patterns: PatternData, progress: Progress) -> None:
        self._plan, self._patterns, self._progress = plan, Patterns(patterns), progress
        self._cache: VectorCache | None = None
        self._docs: dict[str, Doc] = {}
        self.encoder: FetchedEncoder | None = None
        self.spacy: SpacyOptions | None = None
        self.degraded = False  # the chosen encoder was unavailable

    def featurize(self, texts: Sequence[str]) -> list[Doc]:
        featurizer = self._featurizer
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
            for batch in self._progress.track(self._new_batches(texts), "encoding"):
                self._add(batch, featurizer, pool)
        return [self._docs[text] for text in texts]

    @contextmanager
    def prefetching(self, texts: Sequence[str]) -> Iterator[None]:
        """Featurizes texts for later, on a core that the block leaves idle."""
        with ThreadPoolExecutor(1) as pool:
            jobs = [
                pool.submit(self._add, batch, self._featurizer, None)
                for batch in self._new_batches(texts)
            ]
            try:
                yield
            finally:
                for job in jobs:
                    job.cancel()

    def _new_batches(self, texts: Sequence[str]) -> list[list[str]]:
        new = [text for text in dict.fromkeys(texts) if text not in self._docs]
        return [new[start : start + _BATCH] for start in range(0, len(new), _BATCH)]

    def _add(self, texts: list[str], featurizer: Featurizer, pool: Executor | None) -> None:
        docs = list(map(featurizer.preprocess, texts))
        if self.encoder:
            docs = [
                replace(d, vectors=v) for d, v in zip(docs, self._vectors(docs, pool), strict=True)
            ]
        self._docs.update(zip(texts, docs, strict=True))

    @cached_property
    def _featurizer(self) -> Featurizer:
        if self._plan.encoder:
            self.encoder, self.degraded = best_encoder(self._plan.encoder, self._progress)
        self.spacy = spacy = self._plan.spacy
        if self.encoder and (folder := cache_folder()):
            appended = {"spacy": msgspec.json.encode(spacy)} if spacy else {}
            self._cache = VectorCache(folder, self.encoder.files | appended)
        encoder = self.encoder.encoder if self.encoder else None
        return Featurizer(encoder, self._patterns, SpacyFeaturizer(spacy) if spacy else None)

    def _vectors(self, docs: list[Doc], pool: Executor | None) -> list[Vectors]:
        def encode(some: Iterable[Doc]) -> Iterator[Vectors]:
            vectors = self._featurizer.vectors
            return pool.map(vectors, some) if pool else map(vectors, some)

        if self._cache is None:
            return list(encode(docs))
        keys = [self._cache.key(doc.text, doc.tokens) for doc in docs]
        known = self._cache.get(keys)
        missing = {key: doc for key, doc in zip(keys, docs, strict=True) if key not in known}
        fresh = dict(zip(missing, encode(missing.values()), strict=True))
        self._cache.put(fresh)
        known |= fresh
        return [known[key] for key in keys]
