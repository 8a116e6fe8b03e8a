"""Splits NLU data for training and testing."""

import random
from dataclasses import replace

from assistant._errors import AssistantError
from assistant._project.nlu_data import NluData


def split_nlu(
    nlu: NluData, training_fraction: float = 0.8, seed: int = 0
) -> tuple[NluData, NluData]:
    """Training and test data, each with about its share of every intent.

    An intent with two different sentences or more is on both sides; with one, it is trained on.
    Copies of a sentence stay together, so that no test example of an intent was also taught.
    Synonyms, regexes and lookups go with the training data.
    """
    if not 0 < training_fraction < 1:
        raise AssistantError(
            f"The training fraction is {training_fraction}. Give one between 0 and 1, such as 0.8."
        )
    sentences: dict[str | None, set[str]] = {}
    for example in nlu.examples:
        sentences.setdefault(example.full_intent, set()).add(example.text.casefold())
    held_out: set[tuple[str | None, str]] = set()
    for intent, texts in sentences.items():
        count = min(max(round(len(texts) * (1 - training_fraction)), 1), len(texts) - 1)
        # Each intent draws for itself, so that editing one leaves the split of the others alone.
        drawn = random.Random(f"{seed} {intent}").sample(sorted(texts), count)
        held_out.update((intent, text) for text in drawn)
    training, test = [], []
    for example in nlu.examples:
        if (example.full_intent, example.text.casefold()) in held_out:
            test.append(example)
        else:
            training.append(example)
    return replace(nlu, examples=tuple(training)), NluData(tuple(test))
