"""Fits a classifier: kernel ridge regression on sentence vectors and TF-IDF vectors."""

from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np
import scipy.sparse

from assistant._nlu.features.featurizer import Message
from assistant._nlu.features.sparse import Analyzer, Spelling, Vocabulary
from assistant._nlu.files import Array, pack_arrays
from assistant._nlu.intents.classifier import ARRAYS, DESCRIPTION, Description, Space, unit
from assistant._nlu.intents.exact_match import exact_keys, spell
from assistant._nlu.settings import WordOptions
from assistant._training.intents.background import Background
from assistant._training.intents.recipes import Recipe
from assistant._training.intents.ridge import Rows, fit_votes

_BLOCK = 4096  # examples that are compared with the prototypes at once
_HARD_SHARE = 0.5  # of the centres, where not every example can be one


def train_classifier(
    messages: Sequence[Message],
    labels: Sequence[str],
    words: WordOptions,
    recipe: Recipe,
    background: Background | None,
    seed: int,
) -> dict[str, bytes]:
    names = sorted(set(labels))
    number_of = {name: number for number, name in enumerate([*names, None])}
    examples: list[tuple[Message, str | None]] = list(zip(messages, labels, strict=True))
    exact = sorted(
        {
            (key, number_of[label])
            for message, label in examples
            for key in exact_keys(spell(message, words))
        }
    )
    width = len(messages[0].vectors.sentence) if messages[0].vectors else 0
    space = background.space if background else Space(np.zeros(width, np.float32))
    dense = np.array([space.place(message) for message in messages])
    if background and (made_up := background.examples(messages, labels, dense)):
        examples += made_up
        dense = np.vstack([dense, [space.place(message) for message, _ in made_up]])
    numbers = np.array([number_of[label] for _, label in examples])

    prototypes = np.zeros((len(names) + 1, dense.shape[1]), np.float32)
    np.add.at(prototypes, numbers, dense)
    prototypes = unit(prototypes)
    centres = _choose_centres(dense, numbers, prototypes, recipe.max_centres, seed)
    centres = centres[np.argsort(numbers[centres], kind="stable")]  # those with no label last
    order = np.concatenate([centres, np.setdiff1d(np.arange(len(numbers)), centres)])
    ordered, numbers = [examples[index][0] for index in order], numbers[order]
    vocabulary = _vocabulary(ordered[: len(centres)], words, recipe.word_share)
    rows = Rows(dense[order], _sparse_rows(ordered, Spelling(vocabulary, words)))

    description = Description(
        names,
        int(np.sum(numbers[: len(centres)] < len(names))),
        vocabulary,
        words,
        space.from_tokens,
        recipe.kernel,
        background.cosine_power if background else 1.0,
        recipe.calibration_for(len(names), len(messages)),
    )
    by_term = rows.sparse[: len(centres)].T.tocsr()
    arrays = {
        "exact_keys": np.array([key for key, _ in exact], np.int64),
        "exact_labels": np.array([number for _, number in exact], np.int32),
        "origin": space.origin,
        "centres": rows.dense[: len(centres)],
        "votes": fit_votes(
            recipe.kernel, rows, len(centres), numbers, len(number_of), recipe.ridge
        ),
        "prototypes": recipe.prototype_weight * prototypes[:-1],
        "starts": by_term.indptr,
        "holders": by_term.indices,
        "weights": by_term.data,
    }
    return {DESCRIPTION: msgspec.json.encode(description), ARRAYS: pack_arrays(arrays)}


def _vocabulary(centres: Sequence[Message], words: WordOptions, word_share: float) -> Vocabulary:
    """Only the centres' terms can ever match, so the model stops growing when they do."""
    analyzer = Analyzer(words)
    word_counts: Counter[str] = Counter()
    run_counts: Counter[str] = Counter()
    for message in centres:  # not through sets, whose order differs from run to run
        word_counts.update(dict.fromkeys(analyzer.word_terms(message)).keys())
        run_counts.update(dict.fromkeys(analyzer.character_terms(message)).keys())
    return Vocabulary(len(centres), dict(word_counts), dict(run_counts), word_share)


def _sparse_rows(messages: Sequence[Message], spelling: Spelling) -> scipy.sparse.csr_matrix:
    columns, values = zip(*map(spelling.vector, messages), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    cells = np.concatenate(values), np.concatenate(columns), starts
    return scipy.sparse.csr_matrix(cells, shape=(len(messages), spelling.width))


def _choose_centres(
    dense: Array, numbers: Array, prototypes: Array, limit: int, seed: int
) -> Array:
    """Every example, or `limit` of them: some of each label in turn, then the most confusable."""
    if len(numbers) <= limit:
        return np.arange(len(numbers))
    order = np.random.default_rng(seed).permutation(len(numbers))
    order = order[np.argsort(numbers[order], kind="stable")]
    turns = np.arange(len(order)) - np.searchsorted(numbers[order], numbers[order])
    order = order[np.argsort(turns, kind="stable")]
    leads = np.empty(len(numbers))
    for start in range(0, len(numbers), _BLOCK):
        block = slice(start, start + _BLOCK)
        cosines = dense[block] @ prototypes.T
        own = np.arange(len(cosines)), numbers[block]
        leads[block], cosines[own] = cosines[own], -1
        leads[block] -= cosines.max(axis=1)
    in_turn, rest = np.split(order, [max(int(limit * (1 - _HARD_SHARE)), len(prototypes))])
    hard = rest[np.argsort(leads[rest], kind="stable")[: max(limit - len(in_turn), 0)]]
    return np.concatenate([in_turn, hard])
