"""Trains the steps that decide what a message means."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from assistant._nlu import settings
from assistant._nlu.files import into
from assistant._nlu.intents import steps as served
from assistant._project.model.nlu_data import Example
from assistant._training.entities.augment import Augmenter
from assistant._training.intents import recipes
from assistant._training.intents.background import Background
from assistant._training.nlu import tables
from assistant._training.nlu.job import Job, StepFiles


def intents(job: Job, step: settings.Intents) -> StepFiles:
    examples = [example for example in job.data.examples if example.intent]
    if not examples:
        return None
    count = len({example.intent for example in examples})
    with job.progress.stage(f"Intents: {count}, from {len(examples):,} examples"):
        examples += Augmenter(job.data, job.seed, job.reader.read).for_intents()
        return _classifier(job, examples, [str(example.intent) for example in examples])


def keywords(job: Job, step: settings.Keywords) -> StepFiles:
    found = tables.keywords(job.data.examples, step.case_sensitive, job.progress)
    return {served.KEYWORDS: msgspec.json.encode(found)}


def responses(job: Job, step: settings.Responses) -> StepFiles:
    by_intent = defaultdict(list)
    for example in job.data.examples:
        if example.intent and example.response_key:
            by_intent[example.intent].append(example)
    if not by_intent:
        return None
    files = {served.RETRIEVAL_INTENTS: msgspec.json.encode(list(by_intent))}
    with job.progress.stage(f"Retrieval intents: {len(by_intent)}"):
        for index, examples in enumerate(by_intent.values()):
            keys = [str(example.full_intent) for example in examples]
            files |= into(str(index), _classifier(job, examples, keys))
    return files


def _classifier(job: Job, examples: Sequence[Example], labels: list[str]) -> dict[str, bytes]:
    from assistant._training.intents import classifier

    messages = job.reader.read([example.text for example in examples])
    background = None
    if job.plan.encoder is None or not job.reader.has_encoder:
        recipe = recipes.SPELLING_ONLY
    elif job.reader.knows_language:
        recipe, background = recipes.ENCODER_FIRST, Background(job.reader.read)
    else:
        recipe = recipes.SPELLING_FIRST
    return classifier.train_classifier(
        messages, labels, job.plan.words, recipe, background, job.seed
    )
