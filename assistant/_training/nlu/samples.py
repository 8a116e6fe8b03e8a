"""Model-written samples that stand in for what a small bot's examples cannot show.

Eight towns do not tell a tagger what a town looks like, nor what a sentence without one does.
"""

from collections.abc import Callable, Sequence
from importlib.resources import files

import numpy as np

from assistant._nlu.features.featurizer import Message
from assistant._nlu.features.tokens import fold
from assistant._nlu.files import Array

Reader = Callable[[Sequence[str]], list[Message]]

_KINDS = ("places", "people")
_ALIKE = 0.5  # the cosine from which two values are of a kind
_COMPARED = 40  # values of an entity


def sample(name: str) -> list[str]:
    return files(__package__).joinpath(f"texts/{name}.txt").read_text("utf-8").splitlines()


def kind_of(values: Sequence[str], read: Reader) -> str | None:
    """The name of the sample that most of the values resemble: places, or people's names."""
    values = [value for value in values if any(map(str.isalpha, value))][:_COMPARED]
    if not values:
        return None
    own = _vectors(values, read)
    if not own.size:  # with no encoder, only the very same names tell
        folded = set(map(fold, values))
        shared = {kind: folded.intersection(map(fold, sample(kind))) for kind in _KINDS}
        return next((kind for kind in _KINDS if len(shared[kind]) >= len(folded) / 5), None)
    rivals = (*_KINDS, "unrelated")
    nearest = np.array([(own @ _vectors(sample(kind), read).T).max(axis=1) for kind in rivals])
    votes = nearest.argmax(axis=0)[nearest.max(axis=0) >= _ALIKE]
    return next((kind for n, kind in enumerate(_KINDS) if sum(votes == n) > len(values) / 2), None)


def _vectors(texts: Sequence[str], read: Reader) -> Array:
    return np.array([message.vectors.sentence for message in read(texts) if message.vectors])
