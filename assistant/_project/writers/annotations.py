"""Marks entities in a sentence."""

import re
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from assistant._project.model.nlu_data import Annotation
from assistant._project.model.stories import StoryEntity, UserStep
from assistant._project.problems import Place, Problems
from assistant._project.readers.annotations import read_annotated
from assistant._project.readers.source_file import SourceFile
from assistant._project.writers.markdown_text import inline_json
from assistant._project.writers.yaml_text import without_blanks


def annotated(text: str, entities: Iterable[Annotation], place: Place, problems: Problems) -> str:
    ordered = tuple(sorted(entities, key=lambda entity: (entity.start, entity.end)))
    written, position = "", 0
    for (start, end), same_span in groupby(ordered, lambda entity: (entity.start, entity.end)):
        words = text[start:end]
        if start >= position and "[" not in words and "]" not in words:
            written += f"{text[position:start]}[{words}]{_labels(words, list(same_span))}"
            position = end
    written += text[position:]
    if read_annotated(written, SourceFile(Path(), Problems()), 0) != (text, ordered):
        problems.warn(
            place,
            "the entities of this sentence cannot be written exactly, since they overlap or "
            "the text has square brackets. Check it in the new file.",
        )
    return written


def annotate_step(step: UserStep, problems: Problems) -> tuple[str | None, list[StoryEntity]]:
    """Returns the user's annotated text, if any, and the entities that it does not show."""
    if not step.text or step.text.startswith("/"):
        return step.text or None, list(step.entities)
    marked = [
        Annotation(e.entity, e.start, e.end, e.value, e.role, e.group)
        for e in step.entities
        if e.start is not None and e.end is not None
    ]
    others = [entity for entity in step.entities if entity.start is None]
    return annotated(step.text, marked, step.place, problems), others


def _labels(words: str, entities: list[Annotation]) -> str:
    labels = []
    for entity in entities:
        label = without_blanks(entity=entity.entity, role=entity.role, group=entity.group)
        labels.append(label if entity.value in (None, words) else label | {"value": entity.value})
    if len(labels) > 1:
        return inline_json(labels)
    if len(labels[0]) == 1 and not re.search("[:()]", entities[0].entity):
        return f"({entities[0].entity})"
    return inline_json(labels[0])
