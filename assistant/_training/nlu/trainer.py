"""Trains the steps of a plan and gathers their files."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import msgspec

from assistant._nlu import custom, settings
from assistant._nlu.features.featurizer import MAX_CHARACTERS
from assistant._nlu.features.patterns import PATTERNS, Patterns
from assistant._nlu.features.tokens import tokenize
from assistant._nlu.files import into
from assistant._plugins.namespace import Namespace
from assistant._project.model.nlu_data import Example, NluData
from assistant._text import without_surrogates
from assistant._training.config.pipeline import NluPlan
from assistant._training.entities import steps as entity_steps
from assistant._training.intents import steps as intent_steps
from assistant._training.nlu import tables
from assistant._training.nlu.job import Job, StepFiles
from assistant._training.nlu.reading import TextReader
from assistant._training.progress import Progress

_CLASSIFIERS = settings.Intents | settings.Keywords | settings.Custom


@dataclass(frozen=True)
class TrainedNlu:
    files: dict[str, bytes]
    degraded: bool  # the encoder was wanted and not to be had


def train_nlu(data: NluData, plan: NluPlan, progress: Progress, namespace: Namespace) -> TrainedNlu:
    examples = tuple(_usable(example, progress) for example in data.examples)
    data = replace(data, examples=tuple(example for example in examples if example))
    patterns = Patterns(tables.pattern_data(data, plan.patterns))
    reader = TextReader(plan, patterns, progress)
    job = Job(data, plan, reader, progress)
    trainers = _TRAINERS | {settings.Custom: partial(_custom, namespace=namespace)}
    files: dict[str, bytes] = {}
    steps: list[settings.AnySettings] = []
    for step in plan.steps:
        nothing_to_doubt = not any(isinstance(earlier, _CLASSIFIERS) for earlier in steps)
        if isinstance(step, settings.Fallback) and nothing_to_doubt:
            continue
        train = trainers.get(type(step))
        if (trained := train(job, step) if train else {}) is not None:
            files |= into(f"steps/{len(steps)}", trained)
            steps.append(step)
    manifest = settings.Manifest(settings.FORMAT, reader.has_encoder, tuple(steps))
    files[settings.MANIFEST] = msgspec.json.encode(manifest)
    files[PATTERNS] = msgspec.json.encode(patterns.data)
    return TrainedNlu(files | into("encoder", reader.encoder_files), reader.degraded)


def _usable(example: Example, progress: Progress) -> Example | None:
    text = without_surrogates(example.text)
    if not tokenize(text[:MAX_CHARACTERS]):
        progress.warn(f"{example.place}: this example has no text, so it is left out.")
        return None
    marks = tuple(mark for mark in example.entities if text[mark.start : mark.end].strip())
    if len(marks) < len(example.entities):
        progress.warn(f"{example.place}: an annotation here marks no text, so it is left out.")
    return replace(example, text=text, entities=marks)


def _custom(job: Job, step: settings.Custom, namespace: Namespace) -> StepFiles:
    component_class = custom.import_component(step.name, namespace)
    try:
        component = custom.construct(component_class, step)
        if not hasattr(component, "train"):
            return {}
        examples = [
            {
                "text": example.text,
                "intent": example.full_intent,
                "entities": [asdict(mark) for mark in example.entities],
                "metadata": dict(example.metadata),
            }
            for example in job.data.examples
        ]
        with job.progress.stage(step.name):
            return {custom.STATE: custom.to_json(component.train(examples))}
    except Exception as error:
        raise custom.component_failure(step.name, "__init__() or train()", error) from error


# The other kinds of step have nothing to learn.
_TRAINERS: dict[type, Callable[[Job, Any], StepFiles]] = {
    settings.Intents: intent_steps.intents,
    settings.Keywords: intent_steps.keywords,
    settings.Responses: intent_steps.responses,
    settings.Entities: entity_steps.entities,
    settings.Matches: entity_steps.matches,
    settings.Synonyms: entity_steps.synonyms,
}
