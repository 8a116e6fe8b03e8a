"""Trains the steps that find entities and settle their values."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import msgspec

from assistant._nlu import settings
from assistant._nlu.entities import steps as served
from assistant._nlu.features.featurizer import Message
from assistant._nlu.features.patterns import PATTERNS, Hit, Patterns
from assistant._nlu.features.tokens import tokenize
from assistant._project.model.nlu_data import Annotation, Example, Lookup, Regex
from assistant._training.entities.annotations import remember_annotations
from assistant._training.entities.augment import Augmenter
from assistant._training.entities.common_words import LARGE_TABLE
from assistant._training.nlu import tables
from assistant._training.nlu.job import Job, StepFiles

_AGREEMENT = 0.9  # the share of a pattern's hits that examples must mark for all to be extracted


def entities(job: Job, step: settings.Entities) -> StepFiles:
    if not job.annotated:
        return None
    with job.progress.stage(f"Entities: {len(job.annotated)}"):
        from assistant._training.entities.tagger import export, fit  # torch is slow to import

        seed = job.seed if step.seed is None else step.seed % 2**32
        written = job.data.examples
        made_up = Augmenter(job.data, seed, job.reader.read).for_entities()
        files = export(*fit(_read(job, written), _read(job, made_up), seed, job.progress))
        remembered = remember_annotations(job.data, job.progress)
        return files | {served.ANNOTATIONS: msgspec.json.encode(remembered)}


def _read(job: Job, examples: Sequence[Example]) -> list[tuple[Message, Example]]:
    read = zip(job.reader.read([example.text for example in examples]), examples, strict=True)
    return [(message, example) for message, example in read if message.tokens]


def matches(job: Job, step: settings.Matches) -> StepFiles:
    data = job.data
    # A regex may be there only to help the intents; the domain or an annotation shows otherwise.
    known = job.annotated.union(job.plan.entities)
    regexes = tuple(item for item in data.regexes if item.name in known)
    lookups = data.lookups
    if step.cautious:
        regexes = tuple(item for item in regexes if not _left_to_tagger(item, job, step))
        lookups = tuple(item for item in lookups if not _left_to_tagger(item, job, step))
    elif step.options.use_regexes:
        for item in {item.name: item for item in data.regexes if item.name not in known}.values():
            job.progress.warn(
                f"{item.place}: {step.name} does not extract the regex '{item.name}', since no "
                "entity has that name. If it should, add one to the domain or annotate one."
            )
    found = tables.pattern_data(replace(data, regexes=regexes, lookups=lookups), step.options)
    if not found.regexes and not found.lookups:
        return None
    rivals = _rivals(Patterns(found), data.examples)
    return {PATTERNS: msgspec.json.encode(found), served.RIVALS: msgspec.json.encode(rivals)}


def _left_to_tagger(item: Regex | Lookup, job: Job, step: settings.Matches) -> bool:
    """Whether context must decide: the examples say so, or the table is too large to trust."""
    if item.name not in job.annotated:
        return False
    if isinstance(item, Regex):
        alone = replace(job.data, regexes=(item,), lookups=())
    elif len(item.entries) < LARGE_TABLE:
        alone = replace(job.data, regexes=(), lookups=(item,))
    else:
        return True
    patterns = Patterns(tables.pattern_data(alone, step.options))
    marked = [
        any(mark.entity == item.name for mark in _marks_on(hit, example))
        for example in job.data.examples
        for hit in patterns.find(example.text, tokenize(example.text))
        if served.stands_alone(hit, example.text)
    ]
    return sum(marked) < _AGREEMENT * len(marked)


def _rivals(patterns: Patterns, examples: Sequence[Example]) -> dict[str, list[str]]:
    rivals: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        for hit in patterns.find(example.text, tokenize(example.text)) if example.entities else ():
            rivals[hit.name].update(mark.entity for mark in _marks_on(hit, example))
    return {name: sorted(entities - {name}) for name, entities in rivals.items()}


def _marks_on(hit: Hit, example: Example) -> list[Annotation]:
    return [mark for mark in example.entities if mark.start < hit.end and hit.start < mark.end]


def synonyms(job: Job, step: settings.Synonyms) -> StepFiles:
    found = tables.synonym_data(job.data, job.progress)
    return {served.SYNONYMS: msgspec.json.encode(found)} if found.general else None
