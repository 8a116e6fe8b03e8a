"""Converts between messages, training examples and the labelled texts that the page edits."""

import re
from collections.abc import Collection, Sequence
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec import Struct

from assistant._analysis.explanations import BY_HAND
from assistant._analysis.requests import full_intent
from assistant._conversation.events import UserUttered, entity_offsets
from assistant._conversation.serialisation import Json
from assistant._errors import AssistantError
from assistant._project.model.domain import NLU_FALLBACK
from assistant._project.model.nlu_data import Annotation, Example
from assistant._project.problems import Place, Problems
from assistant._project.readers.annotations import read_annotated
from assistant._project.readers.source_file import SourceFile
from assistant._project.writers.annotations import annotated
from assistant._text import without_surrogates

TAUGHT = "taught"  # the key, in a corrected message's metadata, of the intent that was given

_NAME = re.compile(r"\w[\w./+-]{0,99}")
_MARKUP = re.compile(r"\]\s*[({\[]")


class EntityMark(Struct, omit_defaults=True):
    """An entity annotation, as the page sends it. Its offsets count code points."""

    entity: str
    start: int
    end: int
    value: Any = None  # if it is not the marked words
    role: str | None = None
    group: str | int | None = None


class LabelledText(Struct):
    text: str
    intent: str = ""
    marks: list[EntityMark] = []


def checked_name(name: str, kind: str) -> str:
    if not _NAME.fullmatch(name):
        raise AssistantError(f"'{name}' cannot name {kind}. Use letters, digits and '_'.")
    return name


def example_from(labelled: LabelledText) -> Example:
    """The example as a training file would give it back."""
    text = _one_line(without_surrogates(labelled.text))
    if not text.strip():
        raise AssistantError("The message has no text.")
    if _MARKUP.search(text):
        raise AssistantError(
            f"'{text}' has brackets that would be read as an entity. Take them out, and select "
            "the words to mark them."
        )
    marks = sorted(labelled.marks, key=lambda mark: mark.start)
    if any(first.end > second.start for first, second in pairwise(marks)):
        raise AssistantError(f"Two entities of '{text}' overlap. A word can have only one.")
    annotations = [_annotation(mark, text) for mark in marks]
    line = " ".join(annotated(text, annotations, Place(), Problems()).split())
    plain, entities = read_annotated(line, SourceFile(Path(), Problems()), 0)
    if len(entities) != len(marks) or plain.split() != text.split():
        raise AssistantError(f"An entity of '{text}' cannot be written. Leave out its brackets.")
    name, _, key = checked_name(labelled.intent, "an intent").partition("/")
    if name == NLU_FALLBACK:
        raise AssistantError(f"{NLU_FALLBACK} is no intent to teach. Name what the message means.")
    return Example(plain, name, entities, key or None)


def _annotation(mark: EntityMark, text: str) -> Annotation:
    if not (0 <= mark.start < mark.end <= len(text) and text[mark.start : mark.end].strip()):
        raise AssistantError(f"The entity '{mark.entity}' marks no words of '{text}'.")
    group = None if mark.group is None else str(mark.group)
    entity = checked_name(mark.entity, "an entity")
    return Annotation(entity, mark.start, mark.end, mark.value, mark.role, group)


def labelled_from(
    text: str, intent: str | None, entities: Sequence[Json], extractors: Collection[str]
) -> LabelledText:
    """A message with those of its entities that are learned from examples."""
    learned = [e for e in entities if e.get("extractor") in (*extractors, BY_HAND, None)]
    marks = []
    for entity in _without_overlaps(learned, text):
        start, end, value = entity["start"], entity["end"], entity.get("value")
        synonym = None if value == text[start:end] else value
        labels = entity.get("role"), entity.get("group")
        marks.append(EntityMark(entity["entity"], start, end, synonym, *labels))
    return LabelledText(_one_line(text), intent or "", marks)


def labelled_message(message: UserUttered, extractors: Collection[str]) -> LabelledText:
    """A message with its intent and entities, as corrected if it has been."""
    intent = message.metadata.get(TAUGHT) or full_intent(message)
    return labelled_from(message.text or "", intent, message.entities, extractors)


def labelled_example(example: Example) -> LabelledText:
    entities = [asdict(annotation) for annotation in example.entities]
    return labelled_from(example.text, example.full_intent, entities, ())


def describe_mark(mark: EntityMark | Annotation, text: str) -> str:
    words = text[mark.start : mark.end]
    labels = {"role": mark.role, "group": mark.group, "value": mark.value != words and mark.value}
    details = ", ".join(f"{key} {label}" for key, label in labels.items() if label)
    return f"“{words}” as {mark.entity}" + (details and f" ({details})")


def segments(message: UserUttered) -> list[tuple[str, str | None]]:
    """The text in pieces, each with its entity or none."""
    text, position = message.text or "", 0
    pieces: list[tuple[str, str | None]] = []
    for entity in [] if text.startswith("/") else _without_overlaps(message.entities, text):
        pieces += [(text[position : entity["start"]], None)]
        pieces += [(text[entity["start"] : entity["end"]], entity["entity"])]
        position = entity["end"]
    return [*pieces, (text[position:], None)]


def _without_overlaps(entities: Sequence[Json], text: str) -> list[Json]:
    placed = (entity for entity in entities if entity_offsets(entity, text))
    kept: list[Json] = []
    for entity in sorted(placed, key=lambda entity: (entity["start"], -entity["end"])):
        if not kept or entity["start"] >= kept[-1]["end"]:
            kept.append(entity)
    return kept


def _one_line(text: str) -> str:
    return re.sub(r"\s", " ", text)
