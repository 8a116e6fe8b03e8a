"""Trains the steps that find entities and settle their values."""

from dataclasses import replace

import msgspec

from assistant._nlu import entities as served
from assistant._nlu import settings
from assistant._nlu.patterns import PATTERNS
from assistant._training.nlu import tables
from assistant._training.nlu.annotations import remember_annotations
from assistant._training.nlu.augment import Augmenter
from assistant._training.nlu.job import Job, StepFiles


def entities(job: Job, step: settings.Entities) -> StepFiles:
    if not job.annotated:
        return None
    with job.progress.stage(f"Entities: {len(job.annotated)}"):
        from assistant._training.nlu.tagger import train_tagger  # torch is slow to import

        seed = job.seed if step.seed is None else step.seed % 2**32
        written = job.data.examples
        examples = [*written, *Augmenter(job.data, seed, job.reader.read).for_entities()]
        read = zip(job.reader.read([example.text for example in examples]), examples, strict=True)
        samples = [(message, example.entities) for message, example in read if message.tokens]
        files = train_tagger(samples, seed, job.progress)
        remembered = remember_annotations(written, job.progress)
        return files | {served.ANNOTATIONS: msgspec.json.encode(remembered)}


def matches(job: Job, step: settings.Matches) -> StepFiles:
    data = job.data
    # A regex may be there only to help the intents; an annotation shows that it is an entity.
    regexes = tuple(item for item in data.regexes if item.name in job.annotated)
    left_out = {item.name: item for item in data.regexes if item.name not in job.annotated}
    for item in left_out.values() if step.options.use_regexes else ():
        job.progress.warn(
            f"{item.place}: {step.name} does not extract the regex '{item.name}', since no "
            "example annotates an entity of that name. Annotate one if it should."
        )
    skipped = job.annotated if step.only_unannotated else set()
    lookups = tuple(lookup for lookup in data.lookups if lookup.name not in skipped)
    found = tables.pattern_data(replace(data, regexes=regexes, lookups=lookups), step.options)
    return {PATTERNS: msgspec.json.encode(found)} if found.regexes or found.lookups else None


def synonyms(job: Job, step: settings.Synonyms) -> StepFiles:
    found = tables.synonym_data(job.data, job.progress)
    return {served.SYNONYMS: msgspec.json.encode(found)} if found.general else None
