"""Centres an encoder's vectors, so that its cosines have the spread that the classifier expects.

Some encoders, such as E5, put all sentences close together. Unrelated ones would then pass for
paraphrases, unless the part that all vectors share is taken away.
"""

import numpy as np

from assistant._arrays import Array
from assistant._nlu.features.encoder import Encoder

_USUAL_COSINE = 0.1  # between unrelated sentences, for the default encoder
_TOLERATED_COSINE = 0.25
_FIRST_LOOK = 6
_UNRELATED = """\
what time does the museum open
My printer keeps jamming.
play some jazz
I'd like to cancel my insurance
how tall is a giraffe?
thanks, that's all
The recipe calls for two eggs.
is it going to snow this weekend
send fifty euros to my brother
who won the match last night
my knee hurts when I run
Turn off the kitchen lights
no, the other one
Where can I park near the station?
tell me a story about pirates
I forgot my password
these shoes are too small
Can you translate this into Greek?
the rent went up again
remind me to water the plants
Good evening!
when is the next election
she teaches chemistry at a college
find a cheap hotel by the sea""".splitlines()


def common_component(encoder: Encoder) -> Array | None:
    """Returns the vector to subtract from each sentence vector, or None if none is needed."""
    rows = [encoder.encode(text, []).sentence for text in _UNRELATED[:_FIRST_LOOK]]
    if _mean_cosine(rows) < _TOLERATED_COSINE:
        return None
    rows += [encoder.encode(text, []).sentence for text in _UNRELATED[_FIRST_LOOK:]]
    cosine = np.clip(_mean_cosine(rows), _USUAL_COSINE, 1)
    left = np.sqrt(_USUAL_COSINE * (1 - cosine) / (cosine * (1 - _USUAL_COSINE)))
    return np.asarray((1 - left) * np.mean(rows, axis=0), np.float32)


def _mean_cosine(rows: list[Array]) -> float:
    return float(np.inner(rows, rows)[np.triu_indices(len(rows), 1)].mean())
