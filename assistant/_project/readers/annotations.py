"""Reads entity annotations in a sentence: `[Leeds](town)` and its longer forms."""

import re
from typing import Any

from assistant._project.model.nlu_data import Annotation
from assistant._project.problems import suggest
from assistant._project.readers.json.inline import decode_json_at
from assistant._project.readers.source_file import SourceFile, with_plain_spaces

_ANNOTATION = re.compile(
    r"\[(?P<text>[^\[\]]++)\]"
    r"(?:\((?P<entity>[^:()]++)(?::(?P<value>[^)]{1,1000}+))?\)|(?=\{|\[\s*+\{))"
)
_MALFORMED_ANNOTATION = re.compile(r"\[[^\[\]]*+\]\s*+[({]")
_KEYS = ("entity", "value", "role", "group")


def read_annotated(
    written: str, source: SourceFile, line: int
) -> tuple[str, tuple[Annotation, ...]]:
    """Returns the sentence without its markup, and the entities that were marked."""
    written = with_plain_spaces(written).strip()
    if "[" not in written:
        return written, ()
    pieces: list[str] = []
    spans: list[tuple[int, str, dict[str, Any]]] = []
    length = position = searched = 0
    while marked := _ANNOTATION.search(written, max(position, searched)):
        if not _is_complete(marked, written):
            searched = marked.end()
            continue
        try:
            labels, end = _labels(marked, written)
        except ValueError as error:
            source.error(line, f"cannot read the entity after [{marked['text'][:40]}]: {error}")
            return written, ()
        before, words = written[position : marked.start()], marked["text"]
        start = length + len(before) + len(words) - len(words.lstrip())
        spans += [(start, words.strip(), label) for label in labels if words.strip()]
        pieces += [before, words]
        length += len(before) + len(words)
        position = end
    text = "".join(pieces) + written[position:]
    if _MALFORMED_ANNOTATION.search(text):
        source.warn(
            line,
            "this looks like an entity, but was read as plain text. "
            'Write [words](entity) or [words]{"entity": "name"}, with no space between brackets.',
        )
    margin = len(text) - len(text.lstrip())
    for _, _, label in spans:
        for key in sorted(label.keys() - _KEYS):
            advice = suggest(key, _KEYS, f"The keys are: {', '.join(_KEYS)}.")
            source.warn(line, f"unknown key '{key}' in an entity is ignored. {advice}")
    return text.strip(), tuple(_annotation(at - margin, words, label) for at, words, label in spans)


def _is_complete(marked: re.Match[str], written: str) -> bool:
    """Returns False for markup that is blank or never closed, and so is plain text."""
    if marked["entity"] is not None:
        return bool(marked["entity"].strip())
    return written.find("}" if written[marked.end()] == "{" else "]", marked.end()) >= 0


def _labels(marked: re.Match[str], written: str) -> tuple[list[dict[str, Any]], int]:
    if marked["entity"] is not None:
        value = (marked["value"] or "").strip() or None
        labels, end = [{"entity": marked["entity"], "value": value}], marked.end()
    else:
        decoded, end = decode_json_at(written, marked.end())
        labels = decoded if isinstance(decoded, list) else [decoded]
    for label in labels:
        name = label.get("entity") if isinstance(label, dict) else None
        if not isinstance(name, str) or not name.strip():
            raise ValueError('it has no name. Write [words](name) or [words]{"entity": "name"}.')
    return labels, end


def _annotation(start: int, words: str, label: dict[str, Any]) -> Annotation:
    value, role, group = label.get("value"), label.get("role"), label.get("group")
    return Annotation(
        label["entity"].strip(),
        start,
        start + len(words),
        words if value is None else value,
        None if role is None else str(role),
        None if group is None else str(group),
    )
