"""Replaces some steps of a story or rule in its file, and leaves every other line as it is."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from assistant._errors import AssistantError
from assistant._project.editing.additions import outline
from assistant._project.editing.edits import EditedFile, PendingEdits
from assistant._project.loading import load_project
from assistant._project.model.project import Project
from assistant._project.model.stories import ActionStep, Rule, Step, Story, UserStep
from assistant._project.problems import Problems
from assistant._project.readers.data_files import is_markdown
from assistant._project.writers.markdown_stories import stories_to_markdown
from assistant._project.writers.yaml_stories import story_item
from assistant._project.writers.yaml_text import dump

_NOTE = re.compile(r"\s*(#(?!#)|<!--|$)")  # a comment, or a blank line
_YAML_COMMENT, _MARKDOWN_COMMENT = re.compile(r"\s#\s"), re.compile("<!--.*-->")


def replace_steps(
    project: Project, edits: PendingEdits, number: int, span: slice, steps: Sequence[Step]
) -> None:
    """Puts `steps` in place of a span of the steps of `project.stories_and_rules[number]`."""
    every = project.stories_and_rules
    place = every[number].place
    in_file = sum(earlier.place.path == place.path for earlier in every[:number])
    draft = edits.of(Path(place.path))
    current = draft.read(_dialogues_in)[in_file]  # earlier edits may have moved its lines
    wanted = outline([*current.steps[: span.start], *steps, *current.steps[span.stop :]])

    def is_expected(old: list[Story | Rule], new: list[Story | Rule]) -> bool:
        if len(new) != len(old) or outline(new[in_file].steps) != wanted:
            return False
        old[in_file] = replace(old[in_file], steps=new[in_file].steps)
        return new == old

    if not draft.change(_candidates(draft, current.steps, span, steps), _dialogues_in, is_expected):
        raise AssistantError(
            f"{place}: '{current.name}' is written in a way that cannot be changed safely. "
            "Nothing was saved. Change it in that file, and save again."
        )


def _candidates(
    draft: EditedFile, old: Sequence[Step], span: slice, steps: Sequence[Step]
) -> Iterator[list[str]]:
    lines = draft.lines
    starts = [*(step.place.line - 1 for step in old), _end_of(lines, old[-1].place.line - 1)]
    start, stop = starts[span.start], starts[span.stop]
    kept = [line for line in lines[start:stop] if _NOTE.match(line)]
    ending = _MARKDOWN_COMMENT if is_markdown(draft.path) else _YAML_COMMENT
    for line in lines[start:stop]:
        if not _NOTE.match(line) and (comment := ending.search(line)):
            kept.append(" " * _margin(line) + line[comment.start() :].lstrip())
    written = ""
    if steps and is_markdown(draft.path):
        written = stories_to_markdown([Story("", tuple(steps))], Problems()).partition("\n")[2]
    elif steps:
        first = next((step for step in old if isinstance(step, ActionStep | UserStep)), old[0])
        items = dump(story_item(Story("", tuple(steps)), Problems())["steps"])
        written = textwrap.indent(items, " " * _margin(lines[first.place.line - 1]))
    after = len(lines) - start
    above = draft.inserted(start, written)[: -after or None] if written else lines[:start]
    yield [*above, *kept, *lines[stop:]]

    # A list in brackets, on one line, is written anew.
    every = story_item(Story("", (*old[: span.start], *steps, *old[span.stop :])), Problems())
    listed = f"steps: {dump(every['steps'], in_brackets=True).strip()}"
    at = old[0].place.line - 1
    yield [*lines[:at], re.sub(r"steps:\s*\[.*\]", lambda _: listed, lines[at]), *lines[at + 1 :]]


def _end_of(lines: Sequence[str], start: int) -> int:
    """The line after a step, whose further lines are indented more."""
    end = start + 1
    while end < len(lines) and lines[end].strip() and _margin(lines[end]) > _margin(lines[start]):
        end += 1
    return end


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip())


def _dialogues_in(path: Path) -> list[Story | Rule]:
    return load_project(Problems(), stories=[path]).stories_and_rules
