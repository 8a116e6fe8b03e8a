"""Cross-validation: each example is parsed by a model that was trained without it."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean, stdev
from typing import NamedTuple

import joblib

from assistant._errors import AssistantError
from assistant._evaluation.nlu_reports import ParsedExample, entity_f1
from assistant._evaluation.results import accuracy
from assistant._model.nlu import load_interpreter
from assistant._plugins.namespace import Namespace
from assistant._project.model.nlu_data import Example, NluData
from assistant._training.config.pipeline import NluPlan
from assistant._training.nlu.trainer import train_nlu
from assistant._training.progress import Progress


class FoldResult(NamedTuple):
    parses: list[ParsedExample]
    extractors: Sequence[str]


def cross_validate(data: NluData, plan: NluPlan, folds: int, folder: Path) -> list[FoldResult]:
    parts = stratified_folds(data.examples, folds, plan.seed)
    jobs = (
        joblib.delayed(_test_fold)(
            replace(data, examples=tuple(e for p in parts if p is not held_out for e in p)),
            held_out,
            plan,
            folder.resolve(),
        )
        for held_out in parts
    )
    return list(joblib.Parallel(n_jobs=min(folds, joblib.cpu_count()))(jobs))


def stratified_folds(examples: Sequence[Example], folds: int, seed: int) -> list[list[Example]]:
    """Splits the examples into folds, stratified by intent. Copies of a sentence stay together."""
    copies: dict[str, list[Example]] = {}
    for example in examples:
        copies.setdefault(example.text.casefold(), []).append(example)
    if not 2 <= folds <= len(copies):
        raise AssistantError(
            f"--folds is {folds}. Give at least 2, and at most the number of different "
            f"examples, which is {len(copies)}."
        )
    groups = random.Random(seed).sample(list(copies.values()), len(copies))
    groups.sort(key=lambda group: group[0].full_intent or "")
    return [[e for group in groups[first::folds] for e in group] for first in range(folds)]


def _test_fold(
    training: NluData, held_out: list[Example], plan: NluPlan, folder: Path
) -> FoldResult:
    namespace = Namespace(folder)
    files = train_nlu(training, plan, Progress(), namespace).files
    interpreter = load_interpreter(files, namespace)
    parses = [ParsedExample(example, interpreter.parse(example.text)) for example in held_out]
    return FoldResult(parses, interpreter.extractors)


def summarise_folds(folds: Sequence[FoldResult]) -> str:
    comparisons = [[r.intent for r in fold.parses if r.example.intent] for fold in folds]
    annotated = [fold.parses for fold in folds if any(r.marked for r in fold.parses)]
    figures = {
        "intent accuracy": [*map(accuracy, filter(None, comparisons))],
        "entity F1": [*map(entity_f1, annotated)],
    }
    parts = [
        f"{name} {mean(values):.1%} (standard deviation {stdev(values):.1%})"
        for name, values in figures.items()
        if len(values) > 1
    ]
    return f"Over {len(folds)} folds: {', '.join(parts) or 'too few examples to compare'}."
