"""Converts messages to and from the markup that the page edits: `[Leeds](town)`."""

import re
from collections.abc import Collection
from pathlib import Path

from assistant._analysis.explanations import BY_HAND
from assistant._conversation.events import UserUttered
from assistant._conversation.selection import selection_for
from assistant._conversation.serialisation import Json
from assistant._errors import AssistantError
from assistant._project.model.nlu_data import Annotation, Example
from assistant._project.problems import Place, Problems
from assistant._project.readers.annotations import read_annotated
from assistant._project.readers.source_file import SourceFile
from assistant._project.writers.annotations import annotated
from assistant._text import without_surrogates

_NAME = re.compile(r"\w[\w./+-]{0,99}")


def checked_name(name: str, kind: str) -> str:
    if not _NAME.fullmatch(name):
        raise AssistantError(f"'{name}' cannot name {kind}. Use letters, digits and '_'.")
    return name


def example_from(written: str, intent: str) -> Example:
    problems = Problems()
    line = " ".join(without_surrogates(written).split())
    text, entities = read_annotated(line, SourceFile(Path(), problems), 0)
    if problems.errors or not text:
        raise AssistantError(problems.errors[0].message if text else "The message has no text.")
    for mark in entities:
        checked_name(mark.entity, "an entity")
    name, _, key = checked_name(intent, "an intent").partition("/")
    return Example(text, name, entities, key or None)


def marked_up(message: UserUttered, extractors: Collection[str]) -> str | None:
    """The message with its learned entities marked. None if its own text looks like markup."""
    text, problems = re.sub(r"\s", " ", message.text or ""), Problems()
    marks = [
        Annotation(e["entity"], e["start"], e["end"], e.get("value"), e.get("role"), e.get("group"))
        for e in _placed(message)
        if e.get("extractor") in (*extractors, BY_HAND, None)
    ]
    written = annotated(text, marks, Place(), problems)
    is_faithful = read_annotated(written, SourceFile(Path(), problems), 0)[0] == text.strip()
    return written.strip() if is_faithful else None


def full_intent(message: UserUttered) -> str | None:
    """The intent with its response key, such as `faq/hours`."""
    selection = selection_for(message.parse_data, message.intent)
    return selection.key if selection else message.intent


def segments(message: UserUttered) -> list[tuple[str, str | None]]:
    """The text in pieces, each with its entity or none."""
    text, position = message.text or "", 0
    pieces: list[tuple[str, str | None]] = []
    for entity in [] if text.startswith("/") else _placed(message):
        if entity["start"] >= position:
            pieces += [(text[position : entity["start"]], None)]
            pieces += [(text[entity["start"] : entity["end"]], entity["entity"])]
            position = entity["end"]
    return [*pieces, (text[position:], None)]


def _placed(message: UserUttered) -> list[Json]:
    placed = (e for e in message.entities if type(e.get("start")) is type(e.get("end")) is int)
    return sorted(placed, key=lambda entity: (entity["start"], -entity["end"]))
