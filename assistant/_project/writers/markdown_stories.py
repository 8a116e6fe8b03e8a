"""Writes stories and test stories as Markdown."""

from collections.abc import Iterable
from typing import Any

from assistant._project.model import stories as st
from assistant._project.problems import Problems
from assistant._project.writers.annotations import annotate_step
from assistant._project.writers.markdown_text import escape_line, inline_json


def stories_to_markdown(stories: Iterable[st.Story], problems: Problems) -> str:
    """Returns the Markdown. Steps that have the user's text are written as in a test story."""
    blocks = []
    for story in stories:
        lines = [f"## {story.name}", *(_line(step, problems) for step in story.steps)]
        blocks.append(
            "".join(f"{escape_line(line, story.place, problems)}\n" for line in lines if line)
        )
    return "\n".join(blocks)


def _line(step: st.Step, problems: Problems) -> str:
    match step:
        case st.UserStep():
            return f"* {_message(step, problems)}"
        case st.ActionStep():
            return f"  - {step.name}"
        case st.SlotStep():
            return f"  - slot{_slots([step], problems)}"
        case st.LoopStep():
            return f"  - form{inline_json({'name': step.name})}"
        case st.EventStep():
            return f"  - {step.event}{inline_json(step.fields)}"
        case st.Checkpoint():
            return f"> {step.name}{_slots(step.conditions, problems)}"
        case st.Choice():
            return _choice(step, problems)


def _choice(choice: st.Choice, problems: Problems) -> str:
    messages = st.user_steps(choice)
    if len(messages) < len(choice.options) or any(step.text for step in messages):
        problems.warn(
            choice.place,
            "in Markdown, OR only joins plain intents: the rest is left out. Use YAML.",
        )
    options = (st.UserStep(s.intent, s.entities, place=s.place) for s in messages)
    return "* " + " OR ".join(_message(step, problems) for step in options) if messages else ""


def _message(step: st.UserStep, problems: Problems) -> str:
    words, listed = annotate_step(step, problems)
    if any(entity.role or entity.group for entity in listed):
        problems.warn(step.place, "Markdown stories cannot hold roles or groups. Use YAML.")
    by_entity: dict[str, list[Any]] = {}
    for entity in listed:
        by_entity.setdefault(entity.entity, []).append(entity.value)
    values = {
        name: found[0] if len(found) == 1 and not isinstance(found[0], list) else found
        for name, found in by_entity.items()
    }
    return f"{step.intent}{inline_json(values)}" + (f": {words}" if words else "")


def _slots(steps: Iterable[st.SlotStep], problems: Problems) -> str:
    values = {}
    for step in steps:
        values[step.name] = "filled" if step.bare else step.value
        if step.bare:
            problems.warn(step.place, "Markdown needs a value for a slot, so 'filled' was written.")
    return inline_json(values)
