"""Fits a classifier: kernel ridge regression on sentence vectors and TF-IDF vectors."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import msgspec
import numpy as np
import scipy.linalg
import scipy.sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from assistant._nlu.classifier import (
    ARRAYS,
    DESCRIPTION,
    Description,
    exact_keys,
)
from assistant._nlu.files import Array, pack_arrays
from assistant._nlu.message import Message
from assistant._nlu.settings import WordOptions
from assistant._nlu.sparse import Analyzer
from assistant._training.nlu.recipes import Recipe

_BLOCK = 2048  # rows of the kernel matrix in memory at once


def train_classifier(
    messages: Sequence[Message],
    labels: Sequence[str],
    words: WordOptions,
    recipe: Recipe,
    seed: int,
) -> dict[str, bytes]:
    names = sorted(set(labels))
    numbers = np.searchsorted(names, labels)
    analyzer = Analyzer(words)
    word_terms, word_idf, word_rows = fit_tfidf(analyzer.word_terms, messages)
    run_terms, run_idf, run_rows = fit_tfidf(analyzer.character_terms, messages)
    sparse = scipy.sparse.hstack([word_rows, run_rows], format="csr")
    dense = np.array([m.vectors.sentence if m.vectors else () for m in messages], np.float32)

    centres = _choose_centres(numbers, recipe.max_centres, seed)
    by_term = sparse[centres].T.tocsr()

    def kernel_rows(rows: slice | Array) -> Array:
        return recipe.kernel(dense[rows] @ dense[centres].T, (sparse[rows] @ by_term).toarray() / 2)

    exact: dict[str, set[int]] = defaultdict(set)
    for message, number in zip(messages, numbers.tolist(), strict=True):
        for key in exact_keys(message, words):
            exact[key].add(number)
    description = Description(
        names,
        {key: sorted(found) for key, found in exact.items()},
        words,
        word_terms,
        run_terms,
        recipe.kernel,
        recipe.calibration_for(len(names), len(messages)),
    )
    arrays = {
        "word_idf": word_idf,
        "character_idf": run_idf,
        "centres": dense[centres],
        "votes": _solve(kernel_rows, centres, numbers, recipe.ridge).astype(np.float32),
        "starts": by_term.indptr,
        "holders": by_term.indices,
        "weights": by_term.data,
    }
    return {DESCRIPTION: msgspec.json.encode(description), ARRAYS: pack_arrays(arrays)}


def fit_tfidf(
    analyze: Callable[[Message], list[str]], messages: Sequence[Message]
) -> tuple[list[str], Array, scipy.sparse.csr_matrix]:
    """The terms, their inverse document frequencies, and a row for each message."""
    if not any(map(analyze, messages)):  # nothing but stop words
        return [], np.zeros(0), scipy.sparse.csr_matrix((len(messages), 0), dtype=np.float32)
    vectorizer = TfidfVectorizer(analyzer=analyze, sublinear_tf=True, dtype=np.float32)
    rows = vectorizer.fit_transform(messages)
    return vectorizer.get_feature_names_out().tolist(), vectorizer.idf_, rows


def _choose_centres(numbers: Array, limit: int, seed: int) -> Array:
    """Every example, or `limit` of them taken from each label in turn, so that none is left out."""
    if len(numbers) <= limit:
        return np.arange(len(numbers))
    order = np.random.default_rng(seed).permutation(len(numbers))
    order = order[np.argsort(numbers[order], kind="stable")]
    turns = np.arange(len(order)) - np.searchsorted(numbers[order], numbers[order])
    return np.sort(order[np.argsort(turns, kind="stable")[: max(limit, numbers.max() + 1)]])


def _solve(
    kernel_rows: Callable[[slice | Array], Array], centres: Array, numbers: Array, ridge: float
) -> Array:
    """Each centre's vote on each label: exact if all examples are centres, else by Nyström."""
    one_hot = np.eye(numbers.max() + 1)
    among_centres = kernel_rows(centres).astype(np.float64)
    diagonal = np.diag_indices(len(centres))
    if len(centres) == len(numbers):
        system, targets = among_centres, one_hot[numbers]
        system[diagonal] += ridge
    else:
        system, targets = ridge * among_centres, np.zeros((len(centres), len(one_hot)))
        for start in range(0, len(numbers), _BLOCK):
            rows = slice(start, start + _BLOCK)
            block = kernel_rows(rows).astype(np.float64)
            system += block.T @ block
            targets += block.T @ one_hot[numbers[rows]]
        system[diagonal] += 1e-3  # repeated examples make the system singular
    votes: Array = scipy.linalg.cho_solve(scipy.linalg.cho_factor(system), targets)
    return votes
