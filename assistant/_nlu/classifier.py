"""Ranks labels for a message: an exact match of an example first, kernel regression otherwise."""

import msgspec
import numpy as np

from assistant._nlu.files import Array, Files, unpack_arrays
from assistant._nlu.message import Message
from assistant._nlu.settings import WordOptions
from assistant._nlu.sparse import Analyzer, TfIdf
from assistant._nlu.tokens import fold

DESCRIPTION = "classifier.json"
ARRAYS = "classifier.npz"


class Kernel(msgspec.Struct, frozen=True):
    """How alike two messages are, given the cosines of their dense and their sparse vectors."""

    dense_weight: float
    sparse_weight: float
    gamma: float

    def __call__(self, dense: Array, sparse: Array) -> Array:
        alike: Array = self.dense_weight * np.exp(self.gamma * (dense - 1))
        return alike + self.sparse_weight * sparse


class Calibration(msgspec.Struct, frozen=True):
    """Turns scores into confidences. What they lack to 1 is the chance that no label fits."""

    sharpness: float
    # The log-odds that some label fits: a bias, and weights for the best score and for the cosines
    # with the nearest example.
    bias: float
    score_weight: float
    dense_weight: float
    sparse_weight: float

    def shares(self, scores: Array) -> Array:
        """The chance of each label, given that one fits. A lead counts more among low scores."""
        return softmax(self.sharpness * scores / max(scores.max(), 0.02) ** 0.65)

    def in_scope(self, scores: Array, dense: Array, sparse: Array) -> float:
        odds = self.bias + self.score_weight * scores.max()
        odds += self.dense_weight * dense.max() + self.sparse_weight * sparse.max()
        return float(1 / (1 + np.exp(-odds)))


class Description(msgspec.Struct, frozen=True):
    labels: list[str]
    exact: dict[str, list[int]]  # the labels of each example, by its `exact_keys`
    words: WordOptions
    word_terms: list[str]
    character_terms: list[str]
    kernel: Kernel
    calibration: Calibration


def exact_keys(message: Message, words: WordOptions) -> list[str]:
    """The spellings under which a message is an example: as written, then less closing marks."""
    key = " ".join(fold(token.text, cased=not words.lowercase) for token in message.tokens)
    return [key, f"\n{key.rstrip(' .!?。') or key}"]


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Array = powers / powers.sum(axis=-1, keepdims=True)
    return shares


class Classifier:
    """Compares a message with stored examples, the centres, each of which votes on every label."""

    def __init__(self, files: Files) -> None:
        self._about = about = msgspec.json.decode(files[DESCRIPTION], type=Description)
        arrays = unpack_arrays(files[ARRAYS])
        self._words = TfIdf(about.word_terms, arrays["word_idf"])
        self._characters = TfIdf(about.character_terms, arrays["character_idf"])
        self._analyzer = Analyzer(about.words, self._words.columns)
        self._centres = arrays["centres"]
        self._votes = arrays["votes"]
        # The centres' sparse vectors, by term: which centres have it, and at what weight.
        self._starts, self._holders = arrays["starts"], arrays["holders"]
        self._weights = arrays["weights"]

    def rank(self, message: Message) -> list[tuple[str, float]]:
        """Every label with its confidence, best first."""
        about, calibration = self._about, self._about.calibration
        dense, sparse = self.cosines(message)
        scores = self.scores(dense, sparse).astype(np.float64)
        keys = exact_keys(message, about.words)
        if exact := next(filter(None, map(about.exact.get, keys)), None):
            confidences = np.zeros_like(scores)
            confidences[exact] = calibration.shares(scores[exact])
        else:
            confidences = calibration.shares(scores) * calibration.in_scope(scores, dense, sparse)
        order = np.lexsort((-scores, -confidences))
        return [(about.labels[index], float(confidences[index])) for index in order]

    def scores(self, dense: Array, sparse: Array) -> Array:
        # einsum, unlike BLAS, starts no threads to fight with those of other messages.
        scores: Array = np.einsum("c,cl->l", self._about.kernel(dense, sparse), self._votes)
        return scores

    def cosines(self, message: Message) -> tuple[Array, Array]:
        """With each centre: of the sentence vectors, and of the TF-IDF vectors."""
        word_columns, word_values = self._words.weigh(self._analyzer.word_terms(message))
        run_columns, run_values = self._characters.weigh(self._analyzer.character_terms(message))
        columns = np.concatenate([word_columns, run_columns + len(self._words.columns)])
        values = np.concatenate([word_values, run_values]) / 2  # the mean of the two cosines
        starts = self._starts[columns]
        lengths = self._starts[columns + 1] - starts
        cells = np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
        products = self._weights[cells] * np.repeat(values, lengths)
        sparse = np.bincount(self._holders[cells], products, len(self._votes)).astype(np.float32)
        if message.vectors is None:
            return np.zeros_like(sparse), sparse
        return np.einsum("cd,d->c", self._centres, message.vectors.sentence), sparse
