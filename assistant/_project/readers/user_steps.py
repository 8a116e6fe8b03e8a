"""Reads a story's user steps, in the notations that Markdown and YAML share."""

import re
from typing import Any

from assistant._project.model.stories import StoryEntity, UserStep
from assistant._project.readers.annotations import read_annotated
from assistant._project.readers.json.inline import decode_json_at
from assistant._project.readers.source_file import SourceFile

_INTENT = re.compile(r"\s*/?([^{@]*)(?:@[0-9.]*\s*)?")
_NEXT_OPTION = re.compile(r"\sOR\s")


def entities_from(values: dict[str, Any]) -> tuple[StoryEntity, ...]:
    """Turns names and values into entities. A list gives several entities of one type."""
    return tuple(
        StoryEntity(name, each)
        for name, value in values.items()
        for each in (value if isinstance(value, list) else [value])
    )


def read_entity_values(
    text: str, start: int, source: SourceFile, line: int
) -> tuple[dict[str, Any], int]:
    """Returns the JSON at `start`, and its end. As in Rasa, broken JSON costs only the entities."""
    try:
        return decode_json_at(text, start)
    except ValueError as error:
        source.warn(line, f"the entities are ignored: {error}")
        following = _NEXT_OPTION.search(text, start)
        return {}, following.start() if following else len(text)


def read_payload(written: str, source: SourceFile, line: int) -> UserStep | None:
    """Reads `/intent{"entity": "value"}`."""
    head = _INTENT.match(written)
    if head is None or not head[1].strip():
        source.error(line, "the intent is missing. Write its name, as in '/greet'.")
        return None
    values: dict[str, Any] = {}
    if written.startswith("{", head.end()):
        values, _ = read_entity_values(written, head.end(), source, line)
    return UserStep(head[1].strip(), entities_from(values), place=source.at(line))


def read_user_text(
    intent: str, written: str, listed: tuple[StoryEntity, ...], source: SourceFile, line: int
) -> UserStep:
    """Builds a step with the user's text. Its annotations replace `listed` entities by name."""
    text = written.strip()
    if text.startswith("/"):
        payload = read_payload(text, source, line)
        found = payload.entities if payload else ()
    else:
        text, marked = read_annotated(text, source, line)
        found = tuple(
            StoryEntity(e.entity, e.value, e.role, e.group, e.start, e.end) for e in marked
        )
    named = {entity.entity for entity in found}
    others = tuple(entity for entity in listed if entity.entity not in named)
    return UserStep(intent, found + others, text or None, place=source.at(line))
