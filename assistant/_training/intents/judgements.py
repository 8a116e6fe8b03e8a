"""Finds the labels that pass a judgement, such as praise or a yes, and pairs the opposite ones."""

from collections.abc import Sequence

import numpy as np

from assistant._nlu.features.doc import Doc
from assistant._nlu.intents.classifier import normalise
from assistant._training.intents.background import BackgroundCorpus

_JUDGING = 0.18  # the valence, of either sign, from which a label is a judgement
_APART = 0.3  # the least difference in valence between opposites
_SAME_TOPIC = 0.45  # their least cosine, valence aside


def find_judgements(
    docs: Sequence[Doc], labels: Sequence[str], background: BackgroundCorpus
) -> dict[str, str | None]:
    """Each such label, with its opposite if the bot has one."""
    names, y = np.unique(labels, return_inverse=True)
    axis = background.valence_axis()
    sums = np.zeros((len(names), len(axis)))
    np.add.at(sums, y, [background.embedder.embed(doc) for doc in docs])
    means = normalise(sums)
    valence = means @ axis
    topics = normalise(means - valence[:, None] * axis)
    alike = np.maximum(topics @ topics.T, 0) ** background.cosine_power
    is_judging = abs(valence) >= _JUDGING
    may_oppose = (abs(valence[:, None] - valence) >= _APART) & (valence[:, None] * valence < 0)
    alike *= may_oppose & (is_judging[:, None] | is_judging)
    return {
        str(name): str(names[row.argmax()]) if row.max() >= _SAME_TOPIC else None
        for name, row, judges in zip(names, alike, is_judging, strict=True)
        if judges or row.max() >= _SAME_TOPIC
    }
