"""Ranks labels for a message: an exact match of an example first, kernel regression otherwise."""

import math
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import field

from assistant._arrays import Array, Files, unpack_arrays
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.options import WordOptions
from assistant._nlu.features.sparse import TermCounts, TfidfVectorizer
from assistant._nlu.intents.exact_match import ExactMatcher

SPEC = "classifier.json"
ARRAYS = "classifier.npz"
LEAST_SCORE = 0.02  # that other scores are scaled by

_TYPO_PROBABILITY = 0.8  # that a message one typo from an example was meant to be that example
_CLOSE = 0.7  # the cosine from which two texts say nearly the same

Ranking = list[tuple[str, float]]


class Kernel(msgspec.Struct, frozen=True):
    """The similarity of two messages: RBF on their dense cosine, linear on their sparse one."""

    dense_weight: float = field(name="dense_weight")
    sparse_weight: float = field(name="sparse_weight")
    gamma: float = field(name="gamma")

    def __call__(self, dense: Array, sparse: Array) -> Array:
        alike: Array = self.dense_weight * np.exp(self.gamma * (dense - 1))
        return alike + self.sparse_weight * sparse


class ScopeFeatures(NamedTuple):
    """Predict whether any label fits. Their weights are stored as a list, so keep the order."""

    score: float  # the best label's
    dense: float  # the cosine with the nearest example, by sentence vector
    sparse: float  # and by TF-IDF vector
    unrelated: float = 0  # the score of the examples that have no label
    excluded: float = 0  # by how much one of those is the closest; only older models weigh it
    length: float = 0  # the log of the word count, since a short message gives less evidence
    runner_up: float = 0  # the second label's score
    # How alike the best label's examples are. A narrow label asks for a closer match.
    cohesion: float = 0


class Logistic(msgspec.Struct, frozen=True):
    """A probability, by logistic regression on a message's features."""

    bias: float = field(name="bias")
    weights: ScopeFeatures = field(name="weights")
    floor: float = field(name="floor", default=0.0)

    def probability(self, scope: ScopeFeatures) -> float:
        odds = self.bias + np.dot(self.weights, scope)
        return float(self.floor + (1 - self.floor) / (1 + np.exp(-odds)))


class Calibration(Logistic, frozen=True, kw_only=True):
    """Turns scores into confidences. The rest, up to 1, is the probability that none fits.

    Its own probability is that the message is related to the examples at all.
    """

    sharpness: float = field(name="sharpness")
    damping: float = field(name="damping", default=0.65)
    # That a related message is one that some label covers, and no near miss.
    covered: Logistic | None = field(name="covered", default=None)

    def probs(self, scores: Array) -> Array:
        """Each label's probability, given that one fits. A lead counts more among low scores."""
        return softmax(self.sharpness * scores / max(scores.max(), LEAST_SCORE) ** self.damping)

    def in_scope(self, scope: ScopeFeatures) -> float:
        return self.probability(scope) * (self.covered.probability(scope) if self.covered else 1)


class ClassifierSpec(msgspec.Struct, frozen=True):
    labels: list[str] = field(name="labels")
    labelled: int = field(name="labelled")  # how many centres have a label; they come first
    term_counts: TermCounts = field(name="vocabulary")
    words: WordOptions = field(name="words")
    from_tokens: bool = field(name="from_tokens")
    kernel: Kernel = field(name="kernel")
    cosine_power: float = field(name="cosine_power")  # rescales cosines for the calibration
    calibration: Calibration = field(name="calibration")


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    probs: Array = powers / powers.sum(axis=-1, keepdims=True)
    return probs


def normalise(vectors: Array) -> Array:
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    scaled: Array = vectors / np.maximum(lengths, 1e-9)
    return scaled


class Embedder(NamedTuple):
    """Gives a message the centred sentence vector that the classifier compares."""

    origin: Array
    # Giving each token the same weight tells intents apart better than an encoder's plain mean.
    from_tokens: bool = False

    def embed(self, doc: Doc) -> Array:
        """The unit vector from the origin, shortened by the share of unknown word pieces."""
        if doc.vectors is None:
            return self.origin
        pooled = sentence = doc.vectors.sentence
        if self.from_tokens:  # the columns beyond the encoder's are spaCy's
            tokens = doc.vectors.tokens[:, : len(sentence)].astype(np.float32)
            pooled = normalise(tokens).sum(axis=0)
        direction: Array = normalise(normalise(pooled) - self.origin) * np.linalg.norm(sentence)
        return direction


class Classifier:
    """Kernel ridge regression over stored examples, the centres, plus a prototype per label."""

    def __init__(self, files: Files, prefix: str = "") -> None:
        self._spec = spec = msgspec.json.decode(files[prefix + SPEC], type=ClassifierSpec)
        self.labels = spec.labels
        self._vectorizer = TfidfVectorizer(spec.term_counts, spec.words)
        arrays = unpack_arrays(files[prefix + ARRAYS])
        known_words = spec.term_counts.words
        self._exact = ExactMatcher(arrays["exact_keys"], arrays["exact_labels"], known_words)
        self._embedder = Embedder(arrays["origin"], spec.from_tokens)
        self._centres = arrays["centres"]
        self._dual_coef = arrays["votes"]  # a column per label, and a last one for none
        self._prototypes = arrays["prototypes"]
        self.cohesion = arrays.get("cohesion", np.zeros(len(spec.labels)))  # older models lack it
        # The centres' TF-IDF vectors, as a CSR matrix with a row per term.
        self._indptr, self._indices = arrays["starts"], arrays["holders"]
        self._tfidf = arrays["weights"]

    def prefetch(self, doc: Doc) -> None:
        doc.prefetch(self._sparse_cosines)
        doc.prefetch(self._matches)

    def _matches(self, doc: Doc) -> tuple[list[int], list[int]]:
        """The labels of the examples that it equals, or else of those that are a typo away."""
        words = doc.words(cased=not self._spec.words.lowercase)
        exact = self._exact.labels(words)
        return exact, [] if exact else self._exact.labels_if_mistyped(words)

    def rank(self, doc: Doc) -> Ranking:
        """Every label with its confidence, best first."""
        spec, calibration = self._spec, self._spec.calibration
        scores, scope = self.score(doc)
        exact, mistyped = doc.features(self._matches)
        if exact:
            confidences = np.zeros_like(scores)
            confidences[exact] = calibration.probs(scores[exact])
        else:
            confidences = calibration.probs(scores) * calibration.in_scope(scope)
            if mistyped:
                confidences *= 1 - _TYPO_PROBABILITY
                confidences[mistyped] += _TYPO_PROBABILITY * calibration.probs(scores[mistyped])
        order = np.lexsort((-scores, -confidences))
        return [(spec.labels[index], float(confidences[index])) for index in order]

    def is_example(self, doc: Doc) -> bool:
        return bool(self._exact.labels(doc.words(cased=not self._spec.words.lowercase)))

    def score(self, doc: Doc) -> tuple[Array, ScopeFeatures]:
        """Returns each label's score, and the features that predict whether any fits."""
        spec, vector = self._spec, self._embedder.embed(doc)
        dense, sparse, outputs = self._regress(doc, vector)
        scores = outputs[:-1] + np.einsum("ld,d->l", self._prototypes, vector)
        nearest, unlabelled = (
            float(part.max(initial=0)) ** spec.cosine_power
            for part in (dense[: spec.labelled], dense[spec.labelled :])
        )
        excluded = max(unlabelled - max(nearest, _CLOSE), 0)
        spelled = sparse[: spec.labelled].max()
        words = max(len(doc.text.split()), len(doc.tokens) / 2)  # some scripts lack spaces
        length = math.log(min(max(words, 2), 12))
        best = scores.argmax()
        runner_up = np.delete(scores, best).max(initial=0)
        nearness = scores[best], nearest, spelled, outputs[-1], excluded
        return scores, ScopeFeatures(*nearness, length, runner_up, self.cohesion[best])

    def own_score(self, doc: Doc, label: str) -> float:
        """The label's regression against all others: about 1 for its examples, and 0 for theirs."""
        return float(self._regress(doc, self._embedder.embed(doc))[2][self.labels.index(label)])

    def _regress(self, doc: Doc, vector: Array) -> tuple[Array, Array, Array]:
        """The dense and the sparse cosine with each centre, and the output for each label."""
        # One matrix product would start BLAS threads to fight with those of other messages.
        # A product per row starts none, nor does einsum, which is slower on long rows.
        dense = (self._centres[:, None] @ vector)[:, 0]
        sparse = doc.features(self._sparse_cosines)
        kernel = self._spec.kernel(dense, sparse)
        return dense, sparse, np.einsum("c,cl->l", kernel, self._dual_coef).astype(float)

    def _sparse_cosines(self, doc: Doc) -> Array:
        columns, values = self._vectorizer.transform(doc)
        starts = self._indptr[columns]
        lengths = self._indptr[columns + 1] - starts
        cells = np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
        products = self._tfidf[cells] * np.repeat(values, lengths)
        return np.bincount(self._indices[cells], products, len(self._dual_coef)).astype(np.float32)
