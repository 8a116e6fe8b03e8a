"""Trains the tagger's step, and the step that extracts regexes and lookup tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import msgspec

from assistant._nlu.features.doc import Doc
from assistant._nlu.features.patterns import PatternData, PatternMatch, Patterns
from assistant._nlu.features.tokens import tokenize
from assistant._nlu.steps.base import StepFiles
from assistant._nlu.steps.patterns import CONFLICTS, PATTERNS, PatternStep
from assistant._nlu.steps.tagger import ANNOTATIONS, TaggerStep
from assistant._project.model.nlu_data import Example, Lookup, Regex
from assistant._training.entities.annotations import collect_annotations
from assistant._training.entities.augment import Augmenter
from assistant._training.entities.common_words import LARGE_TABLE
from assistant._training.nlu import tables
from assistant._training.nlu.trainer import NluTrainer

_AGREEMENT = 0.9  # the share of a pattern's matches that must be annotated for all to be extracted

_Annotated = tuple[PatternMatch, str, set[str]]  # a match, its text, and the entities marked there


def train_tagger(step: TaggerStep, trainer: NluTrainer) -> StepFiles | None:
    if not trainer.annotated:
        return None
    with trainer.progress.stage(f"Entities: {len(trainer.annotated)}"):
        from assistant._training.entities.tagger import export, fit  # torch is slow to import

        seed = trainer.seed if step.seed is None else step.seed % 2**32
        synthetic = Augmenter(trainer.data, seed, trainer.featurize).for_entities()
        labelled = _labelled(trainer, trainer.data.examples), _labelled(trainer, synthetic)
        files = export(*fit(*labelled, seed, trainer.progress))
        annotations = collect_annotations(trainer.data, trainer.progress)
        return files | {ANNOTATIONS: msgspec.json.encode(annotations)}


def _labelled(trainer: NluTrainer, examples: Sequence[Example]) -> list[tuple[Doc, Example]]:
    docs = trainer.featurize([example.text for example in examples])
    return [(doc, example) for doc, example in zip(docs, examples, strict=True) if doc.tokens]


def train_patterns(step: PatternStep, trainer: NluTrainer) -> StepFiles | None:
    data = trainer.data
    # A regex may be there only to help the intents; the domain or an annotation shows otherwise.
    known = trainer.annotated.union(trainer.plan.entities)
    regexes = tuple(item for item in data.regexes if item.name in known)
    lookups = data.lookups
    if step.defers_to_tagger:
        regexes = tuple(item for item in regexes if not _left_to_tagger(item, trainer, step))
        lookups = tuple(item for item in lookups if not _left_to_tagger(item, trainer, step))
    elif step.options.use_regexes:
        for item in {item.name: item for item in data.regexes if item.name not in known}.values():
            trainer.progress.warn(
                f"{item.place}: {step.name} does not extract the regex '{item.name}', since no "
                "entity has that name. If it should, add one to the domain or annotate one."
            )
    found = tables.pattern_data(replace(data, regexes=regexes, lookups=lookups), step.options)
    if not found.regexes and not found.lookups:
        return None
    conflicts: dict[str, list[str]] = {}
    for (name, _, _), _, marked in _matches(found, (e for e in data.examples if e.entities)):
        conflicts[name] = sorted(marked.union(conflicts.get(name, ())) - {name})
    return {PATTERNS: msgspec.json.encode(found), CONFLICTS: msgspec.json.encode(conflicts)}


def _left_to_tagger(item: Regex | Lookup, trainer: NluTrainer, step: PatternStep) -> bool:
    """Whether the examples leave too many matches unmarked, or the table is too big to trust."""
    if item.name not in trainer.annotated:
        return False
    if isinstance(item, Regex):
        alone = replace(trainer.data, regexes=(item,), lookups=())
    elif len(item.entries) < LARGE_TABLE:
        alone = replace(trainer.data, regexes=(), lookups=(item,))
    else:
        return True
    matches = _matches(tables.pattern_data(alone, step.options), trainer.data.examples)
    marked = [item.name in marks for match, text, marks in matches if not match.cuts_word(text)]
    return sum(marked) < _AGREEMENT * len(marked)


def _matches(data: PatternData, examples: Iterable[Example]) -> Iterator[_Annotated]:
    patterns = Patterns(data)
    for example in examples:
        for match in patterns.find(example.text, tokenize(example.text)):
            marks = (m for m in example.entities if m.start < match.end and match.start < m.end)
            yield match, example.text, {mark.entity for mark in marks}
