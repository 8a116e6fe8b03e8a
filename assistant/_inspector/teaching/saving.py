"""Adds a lesson to the project's files, once the author has settled its conflicts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Literal

from msgspec import Struct

from assistant._conversation.serialisation import Json
from assistant._errors import AssistantError
from assistant._inspector.examples import describe_mark
from assistant._inspector.review.facts import normalised
from assistant._inspector.teaching.answers import (
    Answer,
    add_answer,
    check_response_key,
    check_selectable,
)
from assistant._inspector.teaching.cases import add_case
from assistant._inspector.teaching.contradictions import Dialogue, reconcile, title_of
from assistant._project.editing.additions import Additions
from assistant._project.editing.steps import replace_steps
from assistant._project.model import stories as st
from assistant._project.model.nlu_data import Example

Decision = Literal["replace", "keep"]

_STORY = "story"  # the key of its conflict
_LISTED = 5


class Conflict(Struct):
    """What the project has against a lesson, and the wording of each decision."""

    key: str
    reasons: list[str]
    replace: str
    keep: str


class UndecidedError(Exception):
    def __init__(self, conflicts: list[Conflict]) -> None:
        self.conflicts = conflicts


@dataclass
class LessonData:
    """What a lesson is to add."""

    examples: list[Example]
    stories: list[st.Story] = field(default_factory=list)
    test_stories: list[st.Story] = field(default_factory=list)
    test_case: Json | None = None
    answer: Answer | None = None


@dataclass
class Saved:
    """What the project now has of a lesson, whether it was added or was there."""

    examples: list[Example] = field(default_factory=list)
    has_story: bool = False
    has_test: bool = False
    action: str | None = None  # that answers the examples' intent
    notes: list[str] = field(default_factory=list)  # on what was not simply added


def save(edit: Additions, data: LessonData, decisions: dict[str, Decision]) -> Saved:
    """Makes the edits. Raises `UndecidedError` if there is a conflict that has no decision."""
    for example in data.examples:
        check_response_key(edit.project, example)
        check_selectable(edit.project, example, data.answer)
    saver = _Saver(edit, decisions)
    saver.add_examples(data.examples)
    stories = saver.add_stories(data.stories)
    if saver.conflicts:
        raise UndecidedError(saver.conflicts)
    saved = saver.saved
    saved.has_test = bool(data.test_stories or data.test_case)
    if data.answer and saved.examples:
        saved.action = add_answer(edit, data.answer)
    for story in saver.unknown(data.test_stories, edit.test_stories()):
        edit.add_story(story, as_test=True)
    if data.test_case and (same := add_case(edit, data.test_case)):
        saved.notes.append(
            f"The test '{same.name}' ({same.place}) has this chat, so it was not added."
        )
    edit.declare(saved.examples, [*stories, *data.test_stories])
    return saved


class _Saver:
    def __init__(self, edit: Additions, decisions: dict[str, Decision]) -> None:
        self.saved = Saved()
        self.conflicts: list[Conflict] = []
        self._edit, self._decisions = edit, decisions

    def _decide(self, conflict: Conflict) -> Decision | None:
        if conflict.key not in self._decisions:
            self.conflicts.append(conflict)
        return self._decisions.get(conflict.key)

    def add_examples(self, examples: Sequence[Example]) -> None:
        known, given = defaultdict(list), dict[str, Example]()
        for example in self._edit.project.nlu.examples:
            known[normalised(example.text)].append(example)
        for example in examples:
            other = given.get(key := normalised(example.text), example)
            if other.full_intent != example.full_intent:
                raise AssistantError(
                    f"“{example.text}” is ticked as both {other.full_intent} and "
                    f"{example.full_intent}. A message can be an example of only one."
                )
            given[key] = example
        for key, example in given.items():
            self._add_example(example, known[key])

    def _add_example(self, example: Example, alike: list[Example]) -> None:
        same = [other for other in alike if _labels(other) == _labels(example)]
        if rivals := [other for other in alike if other not in same]:
            reasons = [f"“{r.text}” is {_described(r)} ({r.place})." for r in rivals[:_LISTED]]
            replacing = f"Make it {_described(example)}"
            conflict = Conflict(f"example {example.text}", reasons, replacing, "Keep it as it is")
            if self._decide(conflict) != "replace":
                self.saved.notes.append(f"“{example.text}” stays {_described(rivals[0])}.")
                return
            for rival in rivals:
                self._edit.remove_example(rival)
                self.saved.notes.append(f"“{rival.text}” is no longer {_described(rival)}.")
        if same:
            self.saved.notes.append(f"“{example.text}” was an example already ({same[0].place}).")
        else:
            self._edit.add_example(example)
        self.saved.examples.append(example)

    def add_stories(self, stories: Sequence[st.Story]) -> list[st.Story]:
        """Returns those that it has added."""
        if not stories:
            return []
        project = self._edit.project
        revisions, dialogues, duplicates = reconcile(project, stories)
        if revisions:
            reasons = [revision.description for revision in revisions]
            more = [f"And {len(reasons) - _LISTED} more."] * (len(reasons) > _LISTED)
            them = "it" if len({revision.number for revision in revisions}) == 1 else "them"
            replacing = f"Change {them} to do as this chat does"
            keeping = f"Keep {them}, and do not save this chat as a story"
            conflict = Conflict(_STORY, [*reasons[:_LISTED], *more], replacing, keeping)
            if self._decide(conflict) != "replace":
                self.saved.notes.append("The story was not saved, as you chose.")
                return []
            for revision in revisions:
                replace_steps(
                    project, self._edit.edits, revision.number, revision.span, revision.steps
                )
            changed = dict.fromkeys(title_of(dialogues[revision.number]) for revision in revisions)
            self.saved.notes.append(f"Changed to agree: {', '.join(changed)}.")
        added = self.unknown(stories, [d for d in dialogues if isinstance(d, st.Rule)], duplicates)
        for story in added:
            self._edit.add_story(story, as_test=False)
        self.saved.has_story = True
        return added

    def unknown(
        self,
        stories: Sequence[st.Story],
        known: Sequence[Dialogue],
        duplicates: Sequence[Dialogue | None] = (),
    ) -> list[st.Story]:
        """The stories that have no duplicate, and that none of `known` begins with."""
        unknown = []
        for story, duplicate in zip_longest(stories, duplicates):
            if same := duplicate or next((d for d in known if _begins_with(d, story)), None):
                note = f"The {title_of(same)} ({same.place}) has this chat, so it was not added."
                self.saved.notes.append(note)
            else:
                unknown.append(story)
        return unknown


def _labels(example: Example) -> object:
    marks = ((m.entity, normalised(str(m.value)), m.role, m.group) for m in example.entities)
    return example.full_intent, [*marks]


def _described(example: Example) -> str:
    marks = [describe_mark(mark, example.text) for mark in example.entities]
    with_marks = f", with {' and '.join(marks)}" if marks else ""
    return f"an example of {example.full_intent or 'no intent'}{with_marks}"


def _begins_with(story: Dialogue, start: st.Story) -> bool:
    if isinstance(story, st.Rule) and (story.conditions or not story.wait_for_user_input):
        return False
    count = len(start.steps)
    goes_on = any(isinstance(step, st.ActionStep) for step in story.steps[count : count + 1])
    return not goes_on and [*map(_without_values, story.steps[:count])] == [
        *map(_without_values, start.steps)
    ]


def _without_values(step: st.Step) -> object:
    """A step without its entities' values, which differ between chats that go the same way."""
    if isinstance(step, st.UserStep):
        return step.intent, step.text, {(e.entity, e.role, e.group) for e in step.entities}
    return step
