"""Trains the intent classifier's step and the response selector's."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from assistant._model.archive import into
from assistant._nlu.steps.base import StepFiles
from assistant._nlu.steps.intents import IntentStep
from assistant._nlu.steps.responses import RETRIEVAL_INTENTS, ResponseStep
from assistant._project.model.nlu_data import Example
from assistant._training.entities.augment import Augmenter
from assistant._training.intents import hyperparameters
from assistant._training.intents.background import BackgroundCorpus
from assistant._training.nlu.trainer import NluTrainer


def train_intents(step: IntentStep, trainer: NluTrainer) -> StepFiles | None:
    examples = [example for example in trainer.data.examples if example.intent]
    if not examples:
        return None
    count = len({example.intent for example in examples})
    with trainer.progress.stage(f"Intents: {count}, from {len(examples):,} examples"):
        examples += Augmenter(trainer.data, trainer.seed, trainer.featurize).for_intents()
        return fit_classifier(trainer, examples, [str(example.intent) for example in examples])


def train_responses(step: ResponseStep, trainer: NluTrainer) -> StepFiles | None:
    by_intent = defaultdict(list)
    for example in trainer.data.examples:
        if example.intent and example.response_key:
            by_intent[example.intent].append(example)
    if not by_intent:
        return None
    files = {RETRIEVAL_INTENTS: msgspec.json.encode(list(by_intent))}
    with trainer.progress.stage(f"Retrieval intents: {len(by_intent)}"):
        for index, examples in enumerate(by_intent.values()):
            keys = [str(example.full_intent) for example in examples]
            files |= into(str(index), fit_classifier(trainer, examples, keys))
    return files


def fit_classifier(
    trainer: NluTrainer, examples: Sequence[Example], labels: list[str]
) -> StepFiles:
    from assistant._training.intents.classifier import train_classifier  # SciPy is slow to import

    docs = trainer.featurize([example.text for example in examples])
    params, background = hyperparameters.SPELLING_ONLY, None
    if encoder := trainer.featurizer.encoder:
        params = hyperparameters.SPELLING_FIRST
        if encoder.choice.knows_language:
            params, background = hyperparameters.ENCODER_FIRST, BackgroundCorpus(trainer.featurize)
    return train_classifier(docs, labels, trainer.plan.words, params, background, trainer.seed)
