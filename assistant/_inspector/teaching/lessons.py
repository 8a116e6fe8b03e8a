"""Saves lessons, and after each training tells whether the bot has learned them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from assistant._analysis.explanations import BY_HAND
from assistant._analysis.requests import is_missed
from assistant._analysis.transcripts import as_stories
from assistant._conversation import events as ev
from assistant._conversation import history
from assistant._conversation.serialisation import Json
from assistant._errors import AssistantError
from assistant._inspector.chat import Chat
from assistant._inspector.examples import TAUGHT, LabelledText, example_from
from assistant._inspector.review.turn_tags import FAILED, FALLBACK, review_turns
from assistant._inspector.teaching import saving
from assistant._inspector.teaching.answers import Answer, answered_intents, check_answered
from assistant._inspector.teaching.cases import case_item
from assistant._inspector.teaching.replay import LessonReplayer
from assistant._inspector.teaching.saving import Decision, LessonData, Saved, UndecidedError
from assistant._inspector.workspace import Workspace
from assistant._project.editing.additions import Additions
from assistant._project.model.stories import Story, UserStep
from assistant._runtime.actions.errors import describe_failure
from assistant._runtime.inference import Inference

_KEPT = 50  # lessons
_MOST_FAULTS = 5


class SaveRequest(Struct):
    examples: list[LabelledText] = []
    answer: Answer | None = None
    chat: str | None = None  # the version that the page shows, if the lesson comes from the chat
    name: str = ""
    story: bool = False
    test_story: bool = False
    test_conversation: bool = False
    accepts_troubles: bool = False
    decisions: dict[str, Decision] = {}


@dataclass
class Lesson:
    title: str
    paths: list[str]
    saved: Saved
    events: Sequence[ev.Event]  # the part of the chat that the bot should now repeat
    faults: list[str] | None = None  # None until it has been replayed

    def as_json(self) -> Json:
        return {
            "title": self.title,
            "paths": self.paths,
            "notes": self.saved.notes,
            "has_actions": bool(self.events or self.saved.action),
            "faults": self.faults and self.faults[:_MOST_FAULTS],
        }


class Lessons:
    def __init__(self, workspace: Workspace, chat: Chat) -> None:
        self._workspace, self._chat = workspace, chat
        self._lessons: list[Lesson] = []
        self._inference = Inference()
        workspace.on_trained.append(self._replay_all)

    def as_json(self) -> list[Json]:
        return [lesson.as_json() for lesson in reversed(self._lessons)]

    async def clear(self) -> None:
        """Forgets the lessons that have been replayed."""
        self._lessons = [lesson for lesson in self._lessons if lesson.faults is None]

    async def save(self, request: SaveRequest) -> Json:
        """Saves a lesson, or returns the conflicts that the author must decide first."""
        events = [] if request.chat is None else await self._chat.events()
        self._chat.check_version(request.chat)
        is_whole = request.story or request.test_story or request.test_conversation
        if not (request.examples or is_whole):
            raise AssistantError("Nothing is ticked, so nothing was saved.")
        troubled = [t for t in review_turns(events) if {FAILED, FALLBACK} & {*t.troubles}]
        if is_whole and troubled and not request.accepts_troubles:
            message, trouble = troubled[0].message, troubled[0].troubles[0]
            fault = "was not understood" if is_missed(message) else f"led to a {trouble}"
            part = "intent" if is_missed(message) else "turn"
            raise AssistantError(
                f"Nothing was saved: “{message.text}” {fault}. Correct its {part} first."
            )
        name = " ".join(request.name.split()) or "taught in the inspector"
        data, notes = self._data(request, name, events)

        def change(edit: Additions) -> Saved:
            if request.chat is None:
                check_answered(edit.project, data.examples, request.answer)
            return saving.save(edit, data, request.decisions)

        try:
            paths, saved = await self._workspace.edit(change)
        except UndecidedError as error:
            return {"conflicts": error.conflicts}
        saved.notes += notes
        if saved.has_story:
            lost = (turn.message.text for turn in troubled if FALLBACK in turn.troubles)
            saved.notes += [f"“{text}” fell back, so no story teaches it." for text in lost]
        if data.test_case and any(FAILED in turn.troubles for turn in troubled):
            saved.notes.append("The test will fail for as long as its action does.")
        is_kept = saved.has_story or saved.has_test
        if not is_kept:
            events = _through_last_correction(events)
        if request.chat and (is_kept or (saved.examples and not any(map(_is_by_hand, events)))):
            self._chat.saved_version = request.chat
        if is_kept or saved.examples:
            await self._list(Lesson(name if is_kept else _title(saved), paths, saved, events))
        return {"paths": paths, "notes": saved.notes}

    async def _list(self, lesson: Lesson) -> None:
        self._lessons = [*self._lessons[1 - _KEPT :], lesson]
        if self._workspace.state == "ready":  # no training is due
            await self._replay(lesson)
        elif self._workspace.state == "stale":
            self._workspace.retrain()

    def _data(
        self, request: SaveRequest, name: str, events: Sequence[ev.Event]
    ) -> tuple[LessonData, list[str]]:
        data = LessonData([*map(example_from, request.examples)], answer=request.answer)
        notes, has_case = [], request.test_conversation
        if request.story:
            data.stories = self._stories(name, events, with_words=False)
        if request.test_story:
            stories = self._stories(name, events, with_words=True)
            told = sum(isinstance(step, UserStep) for story in stories for step in story.steps)
            if told >= sum(len(turn.intents) or 1 for turn in review_turns(events)):
                data.test_stories = stories
            else:
                has_case = True
                notes.append(
                    "A test story would leave out some messages: a form's answers, or what fell "
                    "back. So the test is a test conversation, which has them all."
                )
        if has_case:
            domain = self._workspace.engine.model.domain
            data.test_case = case_item(name, events, domain, self._chat.shift)
        return data, notes

    def _stories(self, name: str, events: Sequence[ev.Event], *, with_words: bool) -> list[Story]:
        model, parts = self._workspace.engine.model, history.sessions(events)
        stories = as_stories(
            name, parts, with_words=with_words, domain=model.domain, dialogue=model.dialogue
        )
        if not (stories or with_words):
            raise AssistantError("No turn is left for a story: a fallback forgets its message.")
        return stories

    async def _replay_all(self) -> None:
        for lesson in self._lessons:  # a later one can undo an earlier
            await self._replay(lesson)

    async def _replay(self, lesson: Lesson) -> None:
        workspace = self._workspace
        replayer = LessonReplayer(workspace.engine.model, workspace.similarity, self._inference)
        try:
            lesson.faults = await _faults(lesson, replayer, answered_intents(workspace.project))
        except Exception as error:  # as from the author's own component or policy
            lesson.faults = [f"The replay failed: {describe_failure(error, Path.cwd())}"]

    def close(self) -> None:
        self._inference.close()


async def _faults(lesson: Lesson, replayer: LessonReplayer, answered: set[str]) -> list[str]:
    saved = lesson.saved
    faults = [fault for e in saved.examples for fault in await replayer.example_faults(e)]
    if saved.action and not faults:
        answers = [await replayer.answer_fault(e.text, saved.action) for e in saved.examples]
        faults += filter(None, answers)
    unanswered = [example for example in saved.examples if example.intent not in answered]
    if unanswered and not (faults or lesson.events):
        faults = [
            f"It reads “{unanswered[0].text}” as {unanswered[0].intent}, but no story or rule has "
            "that intent. So it falls back, unless a form takes the message."
        ]
    if not faults and (fault := await replayer.chat_fault(lesson.events, is_test=saved.has_test)):
        is_untold = not saved.has_story and any(map(_is_by_hand, lesson.events))
        faults = [fault, *["The chat was not saved as a story to train on."] * is_untold]
    return faults


def _is_by_hand(event: ev.Event) -> bool:
    return isinstance(event, ev.ActionEvent) and event.policy == BY_HAND


def _through_last_correction(events: Sequence[ev.Event]) -> list[ev.Event]:
    ends = (
        stop
        for start, stop in history.turn_spans(events)
        if TAUGHT in events[start].metadata or any(map(_is_by_hand, events[start:stop]))
    )
    return list(events[: max(ends, default=0)])


def _title(saved: Saved) -> str:
    intents = dict.fromkeys(str(example.full_intent) for example in saved.examples)
    count = len(saved.examples)
    return f"{count} example{'s' * (count != 1)} of {', '.join(intents)}"
