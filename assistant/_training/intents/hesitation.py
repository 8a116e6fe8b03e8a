"""Gathers the examples that tell a yes or a no from a hesitation, out of the dialogue acts."""

import random
from collections.abc import Mapping, Sequence
from itertools import product

from assistant._nlu.intents.classifier import Classifier
from assistant._nlu.intents.ranker import HESITATION
from assistant._training.nlu.bundled_texts import Featurize
from assistant._training.repair.examples import read_sections

_SURE = 0.8
_PLAINEST = 10  # the first lines of an act, which are single words
_SHORT = 4  # words in an example
_OWN = 100  # of the author's examples of each answer


def answer_labels(classifier: Classifier, featurize: Featurize) -> dict[str, str]:
    """The labels that a plain "yes" and "no" get. Other languages rely on the encoder."""
    acts = ("yes", "no")
    best = (classifier.rank(doc)[0] for doc in featurize(acts))
    return {label: act for act, (label, p) in zip(acts, best, strict=True) if p >= _SURE}


def hesitation_examples(own: Mapping[str, Sequence[str]], language: str) -> dict[str, str]:
    """Texts with their labels. The author's `own` examples of "yes" and "no" prevail."""
    acts, rng = read_sections(f"acts.{language}") or read_sections("acts.en"), random.Random(0)
    pausing = acts["unsure"] + acts["wait"] + acts["filler"][:_PLAINEST]
    texts = {"yes": acts["yes"], "no": acts["no"], HESITATION: pausing + acts["repeat"]}
    examples = {text: label for label, lines in texts.items() for text in _short(lines, _SHORT)}
    # What follows an "ok" decides.
    for label, lines in (("yes", acts["yes"][::2]), (HESITATION, pausing)):
        for ending in _short(lines, 2):
            examples[f"{rng.choice(acts['yes'][:_PLAINEST])} {ending}"] = label
    # So does what follows an "um".
    for label in ("yes", "no"):
        pairs = product(acts["filler"][:_PLAINEST], acts[label][:3])
        examples |= {f"{filler} {answer}": label for filler, answer in pairs}
    for act, given in own.items():
        examples |= dict.fromkeys(rng.sample(given, min(len(given), _OWN)), act)
    return examples


def _short(lines: Sequence[str], words: int) -> list[str]:
    return [line for line in lines if len(line.split()) <= words]
