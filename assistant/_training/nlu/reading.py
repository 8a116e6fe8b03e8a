"""Reads training texts as the trained model will read messages, each text once."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace

from assistant._nlu.encoder import Encoder, Vectors
from assistant._nlu.message import Featurizer, Message
from assistant._nlu.patterns import Patterns
from assistant._training.nlu.cache import VectorCache, cache_folder
from assistant._training.nlu.download import fetch_encoder
from assistant._training.nlu.plan import NluPlan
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
        self._encoder: Encoder | None = None
        self._cache: VectorCache | None = None
        self._messages: dict[str, Message] = {}
        self.encoder_files: dict[str, bytes] = {}

    @property
    def has_encoder(self) -> bool:
        return bool(self.encoder_files)

    @property
    def degraded(self) -> bool:
        """The encoder was wanted and not to be had."""
        return bool(self._started and self._plan.encoder and not self.has_encoder)

    def read(self, texts: Sequence[str]) -> list[Message]:
        with self._lock:
            if not self._started:
                self._encoder = self._load_encoder()
                if self._encoder and (folder := cache_folder()):
                    self._cache = VectorCache(folder, self.encoder_files)
                self._started = True
            new = [text for text in dict.fromkeys(texts) if text not in self._messages]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
            for start in self._progress.track(range(0, len(new), _BATCH), "encoding"):
                with self._lock:  # a batch keeps every core busy, so callers may as well take turns
                    self._read_batch(new[start : start + _BATCH], pool)
        return [self._messages[text] for text in texts]

    def _read_batch(self, texts: list[str], pool: Executor) -> None:
        texts = [text for text in texts if text not in self._messages]
        messages = [self._featurizer.read(text) for text in texts]
        if self._encoder:
            found = self._vectors(self._encoder, messages, pool)
            messages = [replace(m, vectors=v) for m, v in zip(messages, found, strict=True)]
        self._messages.update(zip(texts, messages, strict=True))

    def _vectors(self, encoder: Encoder, messages: list[Message], pool: Executor) -> list[Vectors]:
        def encode(message: Message) -> Vectors:
            return encoder.encode(message.text, message.tokens)

        if self._cache is None:
            return list(pool.map(encode, messages))
        keys = [self._cache.key(message.text, message.tokens) for message in messages]
        known = self._cache.get(keys)
        missing = {key: m for key, m in zip(keys, messages, strict=True) if key not in known}
        fresh = dict(zip(missing, pool.map(encode, missing.values()), strict=True))
        self._cache.put(fresh)
        known |= fresh
        return [known[key] for key in keys]

    def _load_encoder(self) -> Encoder | None:
        if self._plan.encoder is None:
            return None
        try:
            files = fetch_encoder(self._plan.encoder, self._progress)
            encoder = Encoder(files)
        except Exception as error:  # the hub's client and ONNX Runtime share no narrower class
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            self._progress.warn(
                f"The sentence encoder {self._plan.encoder.repository} could not be downloaded or "
                f"loaded ({cause}). Training goes on with sparse features alone, which understand "
                "paraphrases less well. Train again once huggingface.co can be reached."
            )
            return None
        self.encoder_files = files
        return encoder
