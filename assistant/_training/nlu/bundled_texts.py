"""Reads the model-written lists in `texts/`, which supplement a small bot's examples.

Eight towns do not tell a tagger what a town looks like, nor what a sentence without one does.
"""

from collections.abc import Callable, Sequence
from importlib.resources import files

import numpy as np

from assistant._arrays import Array
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.tokens import fold

Featurize = Callable[[Sequence[str]], list[Doc]]

_KINDS = ("places", "people")
_ALIKE = 0.5  # the cosine from which two values are of a kind
_COMPARED = 40  # values of an entity


def bundled_texts(name: str) -> list[str]:
    return files(__package__).joinpath(f"texts/{name}.txt").read_text("utf-8").splitlines()


def value_type(values: Sequence[str], featurize: Featurize) -> str | None:
    """Returns "places" or "people" if most of the values resemble that list."""
    values = [value for value in values if any(map(str.isalpha, value))][:_COMPARED]
    if not values:
        return None
    own = _vectors(values, featurize)
    if not own.size:  # with no encoder, only the very same names tell
        folded = set(map(fold, values))
        shared = {kind: folded.intersection(map(fold, bundled_texts(kind))) for kind in _KINDS}
        return next((kind for kind in _KINDS if len(shared[kind]) >= len(folded) / 5), None)
    lists = (*_KINDS, "unrelated")
    cosines = (own @ _vectors(bundled_texts(name), featurize).T for name in lists)
    nearest = np.array([each.max(axis=1) for each in cosines])
    best = nearest.argmax(axis=0)[nearest.max(axis=0) >= _ALIKE]
    return next((kind for n, kind in enumerate(_KINDS) if sum(best == n) > len(values) / 2), None)


def _vectors(texts: Sequence[str], featurize: Featurize) -> Array:
    return np.array([doc.vectors.sentence for doc in featurize(texts) if doc.vectors])
