"""Reads training texts as the trained model will read messages, each text once."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from assistant._nlu.encoder import Encoder
from assistant._nlu.message import Featurizer, Message
from assistant._nlu.patterns import Patterns
from assistant._training.nlu.download import fetch_encoder
from assistant._training.nlu.plan import NluPlan
from assistant._training.progress import Progress

_MAX_THREADS = 8


class TextReader:
    def __init__(self, plan: NluPlan, patterns: Patterns, progress: Progress) -> None:
        self._plan = plan
        self._patterns = patterns
        self._progress = progress
        self._featurizer: Featurizer | None = None  # made when a step first needs it
        self._messages: dict[str, Message] = {}
        self.encoder_files: dict[str, bytes] = {}

    @property
    def has_encoder(self) -> bool:
        return bool(self.encoder_files)

    @property
    def degraded(self) -> bool:
        """The encoder was wanted and not to be had."""
        return bool(self._featurizer and self._plan.encoder and not self.has_encoder)

    def read(self, texts: Sequence[str]) -> list[Message]:
        if self._featurizer is None:
            self._featurizer = Featurizer(self._load_encoder(), self._patterns)
        new = [text for text in dict.fromkeys(texts) if text not in self._messages]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
            messages = pool.map(self._featurizer.read, new)
            for text in self._progress.track(new, "encoding"):
                self._messages[text] = next(messages)
        return [self._messages[text] for text in texts]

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
