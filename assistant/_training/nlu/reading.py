"""Reads training texts as the trained model will read messages, each text once."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace

import msgspec

from assistant._nlu.features.encoder import Vectors
from assistant._nlu.features.featurizer import Featurizer, Message
from assistant._nlu.features.patterns import Patterns
from assistant._nlu.features.spacy import FEATURES, SpacyFeatures
from assistant._training.config.pipeline import NluPlan
from assistant._training.encoders.cache import VectorCache, cache_folder
from assistant._training.encoders.download import best_encoder
from assistant._training.progress import Progress

_MAX_THREADS = 8
_BATCH = 256  # texts for each visit to the cache


class TextReader:
    """Safe to call from several threads."""

    def __init__(self, plan: NluPlan, patterns: Patterns, progress: Progress) -> None:
        self._plan = plan
        self._progress = progress
        self._featurizer = Featurizer(patterns=patterns)
        self._lock = threading.Lock()
        self._started = False  # the encoder is loaded when a step first needs it
        self._cache: VectorCache | None = None
        self._messages: dict[str, Message] = {}
        self.encoder_files: dict[str, bytes] = {}
        self.degraded = False  # the encoder that was wanted was not to be had
        self.knows_language = False

    @property
    def has_encoder(self) -> bool:
        return self._featurizer.encoder is not None

    def read(self, texts: Sequence[str]) -> list[Message]:
        with self._lock:
            if not self._started:
                self._start()
            new = [text for text in dict.fromkeys(texts) if text not in self._messages]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
            for start in self._progress.track(range(0, len(new), _BATCH), "encoding"):
                with self._lock:  # a batch keeps every core busy, so callers may as well take turns
                    self._read_batch(new[start : start + _BATCH], pool)
        return [self._messages[text] for text in texts]

    def _start(self) -> None:
        if self._plan.encoder:
            fetched, self.degraded = best_encoder(self._plan.encoder, self._progress)
            if fetched:
                self._featurizer = replace(self._featurizer, encoder=fetched.encoder)
                self.encoder_files |= fetched.files
                self.knows_language = fetched.choice.knows_language
        if self._plan.spacy:
            self._featurizer = replace(self._featurizer, spacy=SpacyFeatures(self._plan.spacy))
            self.encoder_files[FEATURES] = msgspec.json.encode(self._plan.spacy)
        if self.has_encoder and (folder := cache_folder()):
            self._cache = VectorCache(folder, self.encoder_files)
        self._started = True

    def _read_batch(self, texts: list[str], pool: Executor) -> None:
        texts = [text for text in texts if text not in self._messages]
        messages = [self._featurizer.skim(text) for text in texts]
        if self.has_encoder:
            found = self._vectors(messages, pool)
            messages = [replace(m, vectors=v) for m, v in zip(messages, found, strict=True)]
        self._messages.update(zip(texts, messages, strict=True))

    def _vectors(self, messages: list[Message], pool: Executor) -> list[Vectors]:
        encode = self._featurizer.vectors
        if self._cache is None:
            return list(pool.map(encode, messages))
        keys = [self._cache.key(message.text, message.tokens) for message in messages]
        known = self._cache.get(keys)
        missing = {key: m for key, m in zip(keys, messages, strict=True) if key not in known}
        fresh = dict(zip(missing, pool.map(encode, missing.values()), strict=True))
        self._cache.put(fresh)
        known |= fresh
        return [known[key] for key in keys]
