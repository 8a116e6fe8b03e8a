"""Featurizes training texts as the trained model will featurize messages, each text once."""

import os
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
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
        preprocess = self._featurizer.preprocess
        new = [text for text in dict.fromkeys(texts) if text not in self._docs]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
            for start in self._progress.track(range(0, len(new), _BATCH), "encoding"):
                batch = new[start : start + _BATCH]
                docs = list(map(preprocess, batch))
                if self.encoder:
                    found = self._vectors(docs, pool)
                    docs = [replace(d, vectors=v) for d, v in zip(docs, found, strict=True)]
                self._docs.update(zip(batch, docs, strict=True))
        return [self._docs[text] for text in texts]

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

    def _vectors(self, docs: list[Doc], pool: Executor) -> list[Vectors]:
        encode = self._featurizer.vectors
        if self._cache is None:
            return list(pool.map(encode, docs))
        keys = [self._cache.key(doc.text, doc.tokens) for doc in docs]
        known = self._cache.get(keys)
        missing = {key: doc for key, doc in zip(keys, docs, strict=True) if key not in known}
        fresh = dict(zip(missing, pool.map(encode, missing.values()), strict=True))
        self._cache.put(fresh)
        known |= fresh
        return [known[key] for key in keys]
