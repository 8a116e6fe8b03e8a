"""Trains the intent classifier's step and the response selector's."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from assistant._model.archive import into
from assistant._nlu.intents.classifier import Classifier
from assistant._nlu.intents.negation import LANGUAGES, NegationFinder
from assistant._nlu.intents.ranker import HESITATION, RANKER, RankerSpec
from assistant._nlu.steps.base import StepFiles
from assistant._nlu.steps.intents import IntentStep
from assistant._nlu.steps.responses import RETRIEVAL_INTENTS, ResponseStep
from assistant._project.model.nlu_data import Example
from assistant._training.entities.augment import Augmenter
from assistant._training.intents.background import BackgroundCorpus
from assistant._training.intents.hesitation import answer_labels, hesitation_examples
from assistant._training.intents.hyperparameters import recipes
from assistant._training.intents.judgements import find_judgements
from assistant._training.nlu.trainer import NluTrainer


def train_intents(step: IntentStep, trainer: NluTrainer) -> StepFiles | None:
    examples = [example for example in trainer.data.examples if example.intent]
    if not examples:
        return None
    count = len({example.intent for example in examples})
    with trainer.progress.stage(f"Intents: {count}, from {len(examples):,} examples"):
        examples += Augmenter(trainer.data, trainer.seed, trainer.featurize).for_intents()
        # As one label, FAQs on many topics would attract any message.
        labels = [str(example.full_intent) for example in examples]
        return fit_classifier(trainer, examples, labels, hesitation=True)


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
    trainer: NluTrainer, examples: Sequence[Example], labels: list[str], hesitation: bool = False
) -> StepFiles:
    """Returns the files of a `Ranker`. With `hesitation`, it doubts an unclear yes or no."""
    from assistant._training.intents.classifier import train_classifier  # SciPy is slow to import

    docs, plan = trainer.featurize([example.text for example in examples]), trainer.plan
    params, background = recipes()["spelling_only"], None
    if encoder := trainer.featurizer.encoder:
        params = recipes()["spelling_first"]
        if encoder.choice.knows_language:
            params, background = recipes()["encoder_first"], BackgroundCorpus(trainer.featurize)
    files = train_classifier(docs, labels, plan.words, params, background, trainer.seed)
    answers = answer_labels(Classifier(files), trainer.featurize) if hesitation else {}
    texts = defaultdict(list)
    for example, label in zip(examples, labels, strict=True):
        texts[label].append(example.text)
    if answers:
        own = {act: texts[label] for label, act in answers.items()}
        labelled = hesitation_examples(own, plan.language)
        known, names = trainer.featurize(list(labelled)), list(labelled.values())
        files |= into(HESITATION, train_classifier(known, names, plan.words, params, background, 0))
    finder = NegationFinder(plan.language) if plan.language in LANGUAGES else None
    spec = RankerSpec(
        plan.language if finder else None,
        find_judgements(docs, labels, background) if background else {},
        list(answers),
        [label for label in texts if finder and finder.are_reports(texts[label])],
    )
    return files | {RANKER: msgspec.json.encode(spec)}
