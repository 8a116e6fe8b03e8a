"""Fits a classifier: kernel ridge regression on sentence vectors and TF-IDF vectors."""

from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np
import scipy.sparse

from assistant._arrays import Array, pack_arrays
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.options import WordOptions
from assistant._nlu.features.sparse import Analyzer, TermCounts, TfidfVectorizer
from assistant._nlu.intents.classifier import ARRAYS, SPEC, ClassifierSpec, Embedder, normalise
from assistant._nlu.intents.exact_match import exact_keys
from assistant._training.intents.background import BackgroundCorpus
from assistant._training.intents.hyperparameters import BotFeatures, Hyperparameters
from assistant._training.intents.ridge import KernelMatrix, fit_dual_coef

_BLOCK = 4096  # examples that are compared with the prototypes at once
_HARD_SHARE = 0.5  # of the centres, where not every example can be one
_USUAL_COHESION = 0.4
_COHESION_PRIOR = 2  # the number of examples that the usual value counts for
_MAX_COHESION = 0.65  # beyond it, the examples are copies of each other, and users' words are not


def train_classifier(
    docs: Sequence[Doc],
    labels: Sequence[str],
    words: WordOptions,
    params: Hyperparameters,
    background: BackgroundCorpus | None,
    seed: int,
) -> dict[str, bytes]:
    names = sorted(set(labels))
    label_ids = {name: number for number, name in enumerate([*names, None])}
    examples: list[tuple[Doc, str | None]] = list(zip(docs, labels, strict=True))
    keys = (exact_keys(doc.words(cased=not words.lowercase)) for doc in docs)
    exact = sorted({(k, label_ids[n]) for pair, n in zip(keys, labels, strict=True) for k in pair})
    width = len(docs[0].vectors.sentence) if docs[0].vectors else 0
    embedder = background.embedder if background else Embedder(np.zeros(width, np.float32))
    dense = np.array([embedder.embed(doc) for doc in docs])
    if background and (synthetic := background.examples(docs, labels, dense)):
        examples += synthetic
        dense = np.vstack([dense, [embedder.embed(doc) for doc, _ in synthetic]])
    y = np.array([label_ids[label] for _, label in examples])

    prototypes = np.zeros((len(names) + 1, dense.shape[1]), np.float32)
    np.add.at(prototypes, y, dense)
    prototypes = normalise(prototypes)
    cosine_power = background.cosine_power if background else 1.0
    cohesion = label_cohesion(dense[: len(docs)], y[: len(docs)], cosine_power)
    centres = _choose_centres(dense, y, prototypes, params.max_centres, seed)
    centres = centres[np.argsort(y[centres], kind="stable")]  # those with no label last
    order = np.concatenate([centres, np.setdiff1d(np.arange(len(y)), centres)])
    ordered, y = [examples[index][0] for index in order], y[order]
    term_counts = _count_terms(ordered[: len(centres)], words, params.word_share)
    dense, sparse = dense[order], _sparse_rows(ordered, TfidfVectorizer(term_counts, words))
    kernel = KernelMatrix(params.kernel, dense, sparse, len(centres))

    spec = ClassifierSpec(
        names,
        int(np.sum(y[: len(centres)] < len(names))),
        term_counts,
        words,
        embedder.from_tokens,
        params.kernel,
        cosine_power,
        params.calibration_for(BotFeatures.of(len(names), len(docs), cohesion.mean())),
    )
    by_term = sparse[: len(centres)].T.tocsr()
    arrays = {
        "exact_keys": np.array([key for key, _ in exact], np.int64),
        "exact_labels": np.array([number for _, number in exact], np.int32),
        "origin": embedder.origin,
        "centres": dense[: len(centres)],
        "votes": fit_dual_coef(kernel, y, len(label_ids), params.ridge),
        "prototypes": params.prototype_weight * prototypes[:-1],
        "cohesion": cohesion,
        "starts": by_term.indptr,
        "holders": by_term.indices,
        "weights": by_term.data,
    }
    return {SPEC: msgspec.json.encode(spec), ARRAYS: pack_arrays(arrays)}


def label_cohesion(dense: Array, y: Array, cosine_power: float) -> Array:
    """The mean cosine between each label's examples. With few, it is drawn to the usual value."""
    sums = np.zeros((y.max() + 1, dense.shape[1]))
    np.add.at(sums, y, dense)
    counts, squares = np.bincount(y), np.bincount(y, (dense * dense).sum(axis=1))
    cosines = ((sums * sums).sum(axis=1) - squares) / np.maximum(counts * (counts - 1), 1)
    cosines = np.maximum(cosines, 0) ** cosine_power
    trust = (counts - 1) / (counts - 1 + _COHESION_PRIOR)
    shrunk = trust * cosines + (1 - trust) * _USUAL_COHESION
    cohesion: Array = np.minimum(shrunk, _MAX_COHESION).astype(np.float32)
    return cohesion


def _count_terms(centres: Sequence[Doc], words: WordOptions, word_share: float) -> TermCounts:
    """Counts only the centres' terms, since no others can match. That bounds the model's size."""
    analyzer = Analyzer(words)
    # Not through sets, whose order differs from run to run.
    terms = Counter(term for doc in centres for term in dict.fromkeys(analyzer.word_terms(doc)))
    ngrams = Counter(n for doc in centres for n in dict.fromkeys(analyzer.character_terms(doc)))
    return TermCounts(len(centres), dict(terms), dict(ngrams), word_share)


def _sparse_rows(docs: Sequence[Doc], vectorizer: TfidfVectorizer) -> scipy.sparse.csr_matrix:
    columns, values = zip(*map(vectorizer.transform, docs), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    cells = np.concatenate(values), np.concatenate(columns), starts
    return scipy.sparse.csr_matrix(cells, shape=(len(docs), vectorizer.width))


def _choose_centres(dense: Array, y: Array, prototypes: Array, limit: int, seed: int) -> Array:
    """Picks at most `limit` examples: some of each label in turn, then the most confusable."""
    if len(y) <= limit:
        return np.arange(len(y))
    order = np.random.default_rng(seed).permutation(len(y))
    order = order[np.argsort(y[order], kind="stable")]
    turns = np.arange(len(order)) - np.searchsorted(y[order], y[order])
    order = order[np.argsort(turns, kind="stable")]
    leads = np.empty(len(y))
    for start in range(0, len(y), _BLOCK):
        block = slice(start, start + _BLOCK)
        cosines = dense[block] @ prototypes.T
        own = np.arange(len(cosines)), y[block]
        leads[block], cosines[own] = cosines[own], -1
        leads[block] -= cosines.max(axis=1)
    in_turn, rest = np.split(order, [max(int(limit * (1 - _HARD_SHARE)), len(prototypes))])
    hard = rest[np.argsort(leads[rest], kind="stable")[: max(limit - len(in_turn), 0)]]
    return np.concatenate([in_turn, hard])
