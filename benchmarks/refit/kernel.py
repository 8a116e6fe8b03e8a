"""Chooses the kernel's settings by cross-validated accuracy, one setting at a time."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import structs

from assistant._training.intents.background import BackgroundCorpus
from assistant._training.intents.hyperparameters import Hyperparameters
from benchmarks.refit.episodes import Labelled, fit

_FOLDS = 5
_STEP = 1.5  # by which a setting is multiplied or divided
_WORTHWHILE = 0.004  # in accuracy; a smaller gain is within the noise of these samples


def best_kernel(
    sources: Sequence[Labelled], params: Hyperparameters, background: BackgroundCorpus | None
) -> tuple[Hyperparameters, float]:
    """Climbs from `params` while a neighbour is clearly better. Returns the accuracy too."""
    accuracy = _accuracy(sources, params, background)
    while True:
        tried = [(_accuracy(sources, each, background), each) for each in _neighbours(params)]
        best_accuracy, best = max(tried, key=lambda pair: pair[0])
        if best_accuracy < accuracy + _WORTHWHILE:
            return params, accuracy
        params, accuracy = best, best_accuracy


def _neighbours(params: Hyperparameters) -> Iterator[Hyperparameters]:
    for factor in (_STEP, 1 / _STEP):
        for name in ("ridge", "word_share", "prototype_weight"):
            if 0 < (value := round(getattr(params, name) * factor, 3)) < 1:
                yield structs.replace(params, **{name: value})
        for name in ("sparse_weight", "gamma") if params.kernel.dense_weight else ():
            value = round(getattr(params.kernel, name) * factor, 3)
            yield structs.replace(params, kernel=structs.replace(params.kernel, **{name: value}))


def _accuracy(
    sources: Sequence[Labelled], params: Hyperparameters, background: BackgroundCorpus | None
) -> float:
    right = []
    for examples in sources:
        for fold in range(_FOLDS):
            taught = [pair for at, pair in enumerate(examples) if at % _FOLDS != fold]
            classifier = fit(taught, params, background)
            held_out = examples[fold::_FOLDS]
            right += [classifier.rank(doc)[0][0] == label for doc, label in held_out]
    return float(np.mean(right))
