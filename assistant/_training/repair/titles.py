"""Chooses the titles of the buttons in a "Did you mean", for intents that the author gave none."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from assistant._arrays import Array
from assistant._nlu.features.doc import Doc
from assistant._project.model.nlu_data import Example
from assistant._training.nlu.bundled_texts import Featurize

_LONGEST = 48  # characters
_COMPARED = 50  # examples of an intent


def typical_examples(examples: Sequence[Example], featurize: Featurize) -> dict[str, str]:
    """Each full intent's most typical example, of those that are short and name no value."""
    by_intent = defaultdict[str, list[Example]](list)
    for example in examples:
        if example.full_intent:
            by_intent[example.full_intent].append(example)
    titles = {}
    for intent, own in by_intent.items():
        short = [e.text for e in own if not e.entities and len(e.text) <= _LONGEST][:_COMPARED]
        if short:
            mean = np.mean([*map(_vector, featurize([e.text for e in own[:_COMPARED]]))], axis=0)
            titles[intent] = max(featurize(short), key=lambda doc: _vector(doc) @ mean).text
    return titles


def _vector(doc: Doc) -> Array:
    return doc.vectors.sentence if doc.vectors else np.zeros(1)
