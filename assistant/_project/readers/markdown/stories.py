"""Reads stories and test stories in Markdown."""

import re
from typing import Any

from assistant._project.model import stories as st
from assistant._project.readers.json.inline import decode_json_at
from assistant._project.readers.markdown.lines import Line
from assistant._project.readers.source_file import SourceFile, with_plain_spaces
from assistant._project.readers.user_steps import entities_from, read_entity_values, read_user_text

UNNAMED = "unnamed story"
EVENTS = (
    "action_execution_rejected",
    "agent",
    "bot",
    "cancel_reminder",
    "export",
    "followup",
    "loop_interrupted",
    "pause",
    "reminder",
    "reset_slots",
    "restart",
    "resume",
    "rewind",
    "session_started",
    "undo",
)

_INTENT_END = re.compile(r"[{:]|\sOR(?=\s|$)|$")
_OR = re.compile(r"\s*OR(?=\s|$)")
_CONFIDENCE = re.compile(r"@[0-9.]+$")


def read_markdown_stories(lines: list[Line], source: SourceFile) -> list[st.Story]:
    blocks: list[tuple[Line, list[Line]]] = []
    for line in lines:
        if line.is_heading:
            blocks.append((line, []))
        elif line.marker in ("", "+"):
            source.warn(
                line.number,
                "this line is ignored. Start what the user says with '* ', what the bot does "
                "with '- ' and a checkpoint with '> ', or put a note in <!-- -->.",
            )
        elif blocks:
            blocks[-1][1].append(line)
        else:
            blocks.append((Line(line.number, "##", ""), [line]))
    stories = []
    for heading, body in blocks:
        name = with_plain_spaces(heading.text).strip("# ") or UNNAMED
        steps = tuple(step for line in body for step in _steps(line, source))
        if steps:
            stories.append(st.Story(name, steps, place=source.at(heading.number)))
        elif not body and heading.marker == "##":  # other levels title groups of stories
            source.warn(heading.number, "this story has no steps. Add some, or remove it.")
    return stories


def _steps(line: Line, source: SourceFile) -> list[st.Step]:
    text = with_plain_spaces(line.text)
    if line.marker != ">" and text.startswith("form:"):
        return []  # a turn inside a form, which is never trained on
    if line.marker == "*" and not text:
        source.warn(line.number, "this line is ignored. Write an intent, as in '* greet'.")
        return []
    try:
        if line.marker == "*":
            return [_user_turn(text, source, line.number)]
        name, values = _name_and_values(text)
        if line.marker == "-":
            return _bot_steps(name, values, source, line.number)
    except ValueError as error:
        source.fail(line.number, f"cannot read this step: {error}")
        return []
    place = source.at(line.number)
    conditions = tuple(st.SlotStep(slot, value, place=place) for slot, value in values.items())
    return [st.Checkpoint(name, conditions, place=place)]


def _name_and_values(text: str) -> tuple[str, dict[str, Any]]:
    name, brace, _ = text.partition("{")
    if not name.strip():
        raise ValueError("it has no name. Write one, or remove the line.")
    values, end = decode_json_at(text, len(name)) if brace else ({}, len(text))
    if text[end:].strip():
        raise ValueError("text follows the closing brace. Remove it, or put it in <!-- -->.")
    return name.strip(), values


def _bot_steps(name: str, values: dict[str, Any], source: SourceFile, line: int) -> list[st.Step]:
    place = source.at(line)
    if name == "slot":
        if not values:
            raise ValueError('it names no slot. Write slot{"name": "value"}.')
        return [st.SlotStep(slot, value, place=place) for slot, value in values.items()]
    if name in ("form", "active_loop"):
        loop = values.get("name", False)
        if loop == "null":
            source.warn(line, 'this was read as the end of the form. Write null, not "null".')
            loop = None
        if not isinstance(loop, str | None):
            raise ValueError(f'it names no form. Write {name}{{"name": "my_form"}}, or null.')
        return [st.LoopStep(loop or None, place=place)]
    if name == "form_validation":
        fields = {"is_interrupted": not values.get("validate", True)}
        return [st.EventStep("loop_interrupted", fields, place=place)]
    if name in EVENTS:
        return [st.EventStep(name, values, place=place)]
    if values:
        source.warn(line, 'an action takes no values, so these are ignored. Use slot{"a": "b"}.')
    return [st.ActionStep(name, place=place)]


def _user_turn(text: str, source: SourceFile, line: int) -> st.Step:
    options: list[st.UserStep] = []
    position = 0
    while end := _INTENT_END.search(text, position):
        intent = _CONFIDENCE.sub("", text[position : end.start()].strip().removeprefix("/"))
        if not intent:
            raise ValueError("an intent is missing. Write its name, as in '* greet'.")
        values: dict[str, Any] = {}
        position = end.start()
        if end[0] == "{":
            values, position = read_entity_values(text, position, source, line)
        if separator := _OR.match(text, position):
            options.append(st.UserStep(intent, entities_from(values), place=source.at(line)))
            position = separator.end()
            continue
        rest = text[position:].strip()
        if rest and not rest.startswith(":"):
            source.warn(line, "the text after the brace is ignored. Join intents with ' OR '.")
            rest = ""
        options.append(read_user_text(intent, rest[1:], entities_from(values), source, line))
        break
    if len(options) == 1:
        return options[0]
    return st.Choice(tuple((option,) for option in options), place=source.at(line))
