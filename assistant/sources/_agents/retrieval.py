"""The retrieval agent: it ranks an example's candidates, or else its training replies."""

import re
import zlib
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import msgspec
import numpy as np

from assistant._arrays import Array, unpack_arrays
from assistant._errors import AssistantError
from assistant._model.archive import damaged, peek_at_manifest, read_archive, under
from assistant._nlu.features.encoder import Encoder
from assistant._text import without_surrogates
from assistant.sources._agent import HistoryAgent, Message

PART = "retrieval"
FORMAT_VERSION = 1
WORD_BUCKETS = 4096
VIEWS = 4  # embeddings of a history: its last three utterances, and the whole


class Metadata(msgspec.Struct):
    format_version: int = msgspec.field(name="format_version")
    replies: list[str] = msgspec.field(name="replies")


class Featurizer:
    """Turns a text into a sentence embedding and a TF-IDF vector, each of length 1."""

    def __init__(self, encoder: Mapping[str, bytes], idf: Array) -> None:
        self._encoder = Encoder(encoder)
        self._idf = idf
        self.embed = lru_cache(200_000)(self._encode)

    def _encode(self, text: str) -> Array:
        return self._encoder.encode(without_surrogates(text), []).sentence

    def views(self, history: Sequence[str]) -> Array:
        vectors = [self.embed(text) for text in history]
        recent = [*vectors[::-1], *[np.zeros_like(vectors[0])] * VIEWS][: VIEWS - 1]
        whole = np.sum(vectors, axis=0)
        return np.stack([*recent, whole / max(float(np.linalg.norm(whole)), 1e-6)])

    def tfidf(self, texts: Sequence[str]) -> Array:
        rows = np.zeros((len(texts), WORD_BUCKETS), np.float32)
        for row, text in zip(rows, texts, strict=True):
            present = word_buckets(text)
            row[present] = self._idf[present] / (np.linalg.norm(self._idf[present]) or 1)
        return rows


@lru_cache(200_000)
def word_buckets(text: str) -> list[int]:
    words = re.findall(r"\w+", text.casefold())
    return sorted({zlib.crc32(word.encode()) % WORD_BUCKETS for word in words})


def word_views(history: Sequence[str]) -> tuple[str, str]:
    return history[-1], " ".join(history[-12:])


class Retrieval(HistoryAgent):
    def __init__(self, model_file: str) -> None:
        path = Path(model_file)
        if path.is_file() and PART not in peek_at_manifest(path):
            raise AssistantError(f"{path}: not a retrieval model. Make one with train-model.")
        files = under(PART, read_archive(path).files)
        try:
            version = msgspec.json.decode(files["about.json"])["format_version"]
            if version > FORMAT_VERSION:
                raise AssistantError(f"{path}: its format, {version}, is newer. Upgrade assistant.")
            self._replies = msgspec.json.decode(files["about.json"], type=Metadata).replies
            self._weights = unpack_arrays(files["weights.npz"])
        except (KeyError, ValueError, msgspec.DecodeError) as error:
            raise damaged(path, str(error)) from None
        self._featurizer = Featurizer(under("encoder", files), self._weights["rarity"])

    def reply(self) -> Message:
        history = [*filter(None, [self.context]), *self.history] or [""]
        if candidates := [*map(str, self.observation.get("label_candidates") or ())]:
            embeddings = np.stack([self._featurizer.embed(text) for text in candidates])
            scores = self._scores(history, self._features(candidates, embeddings))
        else:
            candidates, scores = self._replies, self._scores(history, self._reply_features)
            said = set(self.history)  # penalised, or two such agents would loop
            scores -= 1000 * np.fromiter((text in said for text in candidates), bool)
        ranked = [candidates[at] for at in np.argsort(-scores, kind="stable")[:100]]
        has_labels = "eval_labels" in self.observation or "label_candidates" in self.observation
        return {"text": ranked[0]} | ({"text_candidates": ranked} if has_labels else {})

    @cached_property
    def _reply_features(self) -> tuple[Array, Array, Array]:
        return self._features(self._replies, self._weights["replies"].astype(np.float32))

    def _features(self, texts: Sequence[str], embeddings: Array) -> tuple[Array, Array, Array]:
        return self._tower("reply", embeddings), embeddings, self._featurizer.tfidf(texts).T.copy()

    def _scores(self, history: Sequence[str], features: tuple[Array, Array, Array]) -> Array:
        """Scores each candidate in NumPy, as `Ranker` does in torch."""
        towers, embeddings, tfidf = features
        views, mix = self._featurizer.views(history), self._weights["mix"]
        query = mix[VIEWS:] @ self._featurizer.tfidf(word_views(history))
        present = np.flatnonzero(query)
        scores: Array = towers @ self._tower("history", views.reshape(1, -1))[0]
        scores += embeddings @ (mix[:VIEWS] @ views) + query[present] @ tfidf[present]
        return scores

    def _tower(self, name: str, rows: Array) -> Array:
        def linear(layer: str, values: Array) -> Array:
            weights, prefix = self._weights, f"{name}.{layer}"
            result: Array = values @ weights[f"{prefix}.weight"].T + weights[f"{prefix}.bias"]
            return result

        rows = (rows - self._weights[f"{name}.centre"]) * self._weights[f"{name}.scale"]
        return linear("output", np.maximum(linear("hidden", rows), 0))
