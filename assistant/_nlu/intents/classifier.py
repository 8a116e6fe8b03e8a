"""Ranks labels for a message: an exact match of an example first, kernel regression otherwise."""

import math
from typing import NamedTuple

import msgspec
import numpy as np

from assistant._nlu.features.featurizer import Message
from assistant._nlu.features.sparse import Spelling, Vocabulary
from assistant._nlu.files import Array, Files, unpack_arrays
from assistant._nlu.intents.exact_match import Examples, spell
from assistant._nlu.settings import WordOptions

DESCRIPTION = "classifier.json"
ARRAYS = "classifier.npz"

_TYPO_CHANCE = 0.8  # that a message one slip from an example was meant to be that example
_CLOSE = 0.7  # the cosine from which two texts say nearly the same


class Kernel(msgspec.Struct, frozen=True):
    """How alike two messages are, given the cosines of their dense and their sparse vectors."""

    dense_weight: float
    sparse_weight: float
    gamma: float

    def __call__(self, dense: Array, sparse: Array) -> Array:
        alike: Array = self.dense_weight * np.exp(self.gamma * (dense - 1))
        return alike + self.sparse_weight * sparse


class Evidence(NamedTuple):
    """What speaks for or against any label fitting a message."""

    score: float  # the best label's
    dense: float  # the cosine with the nearest example, by meaning
    sparse: float  # and by spelling
    unrelated: float = 0  # the score of the examples that have no label
    excluded: float = 0  # by how much one of those is closer than any with a label
    length: float = 0  # the log of the count of words: a short message shows less of its kind


class Calibration(msgspec.Struct, frozen=True):
    """Turns scores into confidences. What they lack to 1 is the chance that no label fits."""

    sharpness: float
    bias: float  # of the log-odds that some label fits
    weights: Evidence
    damping: float = 0.65
    floor: float = 0.0  # the chance of a fit with no evidence for one

    def shares(self, scores: Array) -> Array:
        """The chance of each label, given that one fits. A lead counts more among low scores."""
        return softmax(self.sharpness * scores / max(scores.max(), 0.02) ** self.damping)

    def in_scope(self, evidence: Evidence) -> float:
        odds = self.bias + np.dot(self.weights, evidence)
        return float(self.floor + (1 - self.floor) / (1 + np.exp(-odds)))


class Description(msgspec.Struct, frozen=True):
    labels: list[str]
    labelled: int  # how many centres have a label; the others follow them
    vocabulary: Vocabulary
    words: WordOptions
    from_tokens: bool
    kernel: Kernel
    cosine_power: float  # puts this encoder's cosines on the scale that the calibration expects
    calibration: Calibration


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Array = powers / powers.sum(axis=-1, keepdims=True)
    return shares


def unit(vectors: Array) -> Array:
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    scaled: Array = vectors / np.maximum(lengths, 1e-9)
    return scaled


class Space(NamedTuple):
    """Where messages are placed by their meaning."""

    origin: Array
    # Giving each token the same weight tells intents apart better than an encoder's plain mean.
    from_tokens: bool = False

    def place(self, message: Message) -> Array:
        """The direction from the origin, shorter by the share that the encoder cannot read."""
        if message.vectors is None:
            return self.origin
        pooled = sentence = message.vectors.sentence
        if self.from_tokens:  # the columns beyond the encoder's are spaCy's
            pooled = unit(message.vectors.tokens[:, : len(sentence)].astype(np.float32)).sum(axis=0)
        direction: Array = unit(unit(pooled) - self.origin) * np.linalg.norm(sentence)
        return direction


class Classifier:
    """Compares a message with stored examples, the centres, each of which votes on every label."""

    def __init__(self, files: Files) -> None:
        self._about = about = msgspec.json.decode(files[DESCRIPTION], type=Description)
        self._spelling = Spelling(about.vocabulary, about.words)
        arrays = unpack_arrays(files[ARRAYS])
        self._examples = Examples(
            arrays["exact_keys"], arrays["exact_labels"], about.vocabulary.words
        )
        self._space = Space(arrays["origin"], about.from_tokens)
        self._centres = arrays["centres"]
        self._votes = arrays["votes"]  # a column a label, and a last one for none
        self._prototypes = arrays["prototypes"]
        # The centres' sparse vectors, by term: which centres have it, and at what weight.
        self._starts, self._holders = arrays["starts"], arrays["holders"]
        self._weights = arrays["weights"]

    def rank(self, message: Message) -> list[tuple[str, float]]:
        """Every label with its confidence, best first."""
        about, calibration = self._about, self._about.calibration
        scores, evidence = self.judge(message)
        words = spell(message, about.words)
        if exact := self._examples.labels(words):
            confidences = np.zeros_like(scores)
            confidences[exact] = calibration.shares(scores[exact])
        else:
            confidences = calibration.shares(scores) * calibration.in_scope(evidence)
            if mistyped := self._examples.labels_if_mistyped(words):
                confidences *= 1 - _TYPO_CHANCE
                confidences[mistyped] += _TYPO_CHANCE * calibration.shares(scores[mistyped])
        order = np.lexsort((-scores, -confidences))
        return [(about.labels[index], float(confidences[index])) for index in order]

    def judge(self, message: Message) -> tuple[Array, Evidence]:
        """Each label's score, and the evidence on whether any fits."""
        about, vector = self._about, self._space.place(message)
        # einsum, unlike BLAS, starts no threads to fight with those of other messages.
        dense, sparse = np.einsum("cd,d->c", self._centres, vector), self._sparse_cosines(message)
        votes = np.einsum("c,cl->l", about.kernel(dense, sparse), self._votes).astype(np.float64)
        scores = votes[:-1] + np.einsum("ld,d->l", self._prototypes, vector)
        nearest, unlabelled = (
            float(part.max(initial=0)) ** about.cosine_power
            for part in (dense[: about.labelled], dense[about.labelled :])
        )
        excluded = max(unlabelled - max(nearest, _CLOSE), 0)
        spelled = sparse[: about.labelled].max()
        words = max(len(message.text.split()), len(message.tokens) / 2)  # some scripts lack spaces
        length = math.log(min(max(words, 2), 12))
        return scores, Evidence(scores.max(), nearest, spelled, votes[-1], excluded, length)

    def _sparse_cosines(self, message: Message) -> Array:
        columns, values = self._spelling.vector(message)
        starts = self._starts[columns]
        lengths = self._starts[columns + 1] - starts
        cells = np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
        products = self._weights[cells] * np.repeat(values, lengths)
        return np.bincount(self._holders[cells], products, len(self._votes)).astype(np.float32)
