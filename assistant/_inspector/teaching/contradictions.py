"""Finds the stories and rules that a new story contradicts, and how to make them agree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from assistant._dialogue.model import DialogueModel, LearnedSettings, MemoizationSettings
from assistant._dialogue.policies.rules import RuleIndex
from assistant._dialogue.rules import Pattern, RuleStep
from assistant._dialogue.states import State
from assistant._dialogue.story_graph import StoryGraph, StoryNode
from assistant._errors import AssistantError
from assistant._project.formatting import quoted
from assistant._project.model import stories as st
from assistant._project.model.domain import LISTEN
from assistant._project.model.project import Project
from assistant._project.problems import Place, Problems
from assistant._training.config.policies import plan_dialogue
from assistant._training.stories.compilation import compile_dialogue
from assistant._training.stories.contradictions import find_conflicts
from assistant._training.stories.rule_checks import describe, rules_in_stories

Dialogue = st.Story | st.Rule

_MOST_ROUNDS = 20
_ENDS_TURN = (st.UserStep, st.Choice, st.Checkpoint)


@dataclass(frozen=True)
class Revision:
    """A change to `project.stories_and_rules[number]`, after which it does as the lesson does."""

    number: int
    span: slice
    steps: Sequence[st.Step]
    description: str  # of the contradiction


class Reconciled(NamedTuple):
    revisions: list[Revision]  # in order
    dialogues: list[Dialogue]  # the project's, with those changes
    duplicates: list[Dialogue | None]  # for each lesson, a story that then goes the same way


def reconcile(project: Project, lessons: Sequence[st.Story]) -> Reconciled:
    """Finds the changes after which nothing contradicts `lessons`.

    In each story or rule, only what the bot does in the contradicted turn is replaced.
    """
    dialogues, revisions = project.stories_and_rules, list[Revision]()
    first = len(dialogues)  # the number of the first lesson
    for _ in range(_MOST_ROUNDS):  # once a turn agrees, a later one may be found not to
        model, found = _compiled(project, [*dialogues, *lessons]), dict[int, Revision]()
        for taught, rival in _contradictions(model, first):
            if rival.number not in found:
                lesson = lessons[taught.number - first]
                found[rival.number] = _revision(dialogues[rival.number], rival, lesson, taught)
        if not found:
            duplicates = (
                _find_duplicate(model.graph, first + at, first) for at in range(len(lessons))
            )
            told = [None if number is None else dialogues[number] for number in duplicates]
            return Reconciled(revisions, dialogues, told)
        for number, revision in sorted(found.items()):
            steps = list(dialogues[number].steps)
            steps[revision.span] = revision.steps
            dialogues[number] = replace(dialogues[number], steps=tuple(steps))
            revisions.append(revision)
    raise AssistantError(f"{revisions[0].description} Change it in that file, and save again.")


@dataclass(frozen=True)
class _Step:
    """An action, with its dialogue's number and its step's position."""

    number: int
    position: int
    action: str
    before: State | Pattern

    @classmethod
    def of(cls, action: StoryNode | RuleStep, graph: StoryGraph) -> "_Step":
        before = action.tail[0] if isinstance(action, RuleStep) else graph.states[action.state]
        place = action.origin.place
        return cls(int(place.path), place.line, action.action, before)


def _compiled(project: Project, dialogues: Sequence[Dialogue]) -> DialogueModel:
    numbered = [_numbered(dialogue, number) for number, dialogue in enumerate(dialogues)]
    project = replace(
        project,
        stories=tuple(d for d in numbered if isinstance(d, st.Story)),
        rules=tuple(d for d in numbered if isinstance(d, st.Rule)),
    )
    return compile_dialogue(project, plan_dialogue(project, Problems()), Problems())


def _contradictions(model: DialogueModel, first_lesson: int) -> Iterator[tuple[_Step, _Step]]:
    """Yields each action of a lesson with one that a story or rule has in its place."""
    graph = model.graph
    for node, rule in rules_in_stories(graph, RuleIndex(model.rules, model.digressions)):
        if (taught := _Step.of(node, graph)).number >= first_lesson and rule.action != node.action:
            yield taught, _Step.of(rule, graph)
    learners = (p for p in model.policies if isinstance(p, MemoizationSettings | LearnedSettings))
    histories = [policy.max_history for policy in learners]
    longest = None if None in histories else max(filter(None, histories), default=None)
    for conflict in find_conflicts(graph.nodes, longest):
        steps = [_Step.of(graph.nodes[index], graph) for index in sorted(conflict)]
        rivals = [step for step in steps if step.number < first_lesson]
        for taught in [step for step in steps if step.number >= first_lesson][:1]:
            yield from ((taught, rival) for rival in rivals if rival.action != taught.action)


def _find_duplicate(graph: StoryGraph, lesson: int, first_lesson: int) -> int | None:
    """Finds a path with the lesson's states and actions, and returns the story that it ends in."""
    numbers = [int(node.origin.place.path) for node in graph.nodes]
    own = [node for node, number in zip(graph.nodes, numbers, strict=True) if number == lesson]
    trails = {(number, at) for at, number in enumerate(numbers) if number < first_lesson}
    node = own[-1] if own else None
    while node:
        alike = (
            (story, other)
            for story, at in trails
            if ((other := graph.nodes[at]).state, other.action) == (node.state, node.action)
        )
        if not node.parents:
            return min((story for story, _ in alike), default=None)
        trails = {(story, parent) for story, other in alike for parent in other.parents}
        node = graph.nodes[node.parents[0]]
    return None


def _numbered(dialogue: Dialogue, number: int) -> Dialogue:
    """The dialogue with its number and each step's position in place of files and lines."""

    def placed(step: st.Step, place: Place) -> st.Step:
        if isinstance(step, st.Choice):
            options = tuple(tuple(replace(s, place=place) for s in own) for own in step.options)
            step = replace(step, options=options)
        return replace(step, place=place)

    steps = (placed(step, Place(str(number), at)) for at, step in enumerate(dialogue.steps))
    return replace(dialogue, steps=tuple(steps))


def _revision(dialogue: Dialogue, rival: _Step, lesson: st.Story, taught: _Step) -> Revision:
    place, span = dialogue.steps[rival.position].place, _rest_of_turn(dialogue, rival)
    steps = lesson.steps[own := _rest_of_turn(lesson, taught)]
    heard = [step.intent for step in lesson.steps[: own.start] if isinstance(step, st.UserStep)]
    after = f"After '{heard[-1]}', the" if heard else "The"
    description = (
        f"{after} {title_of(dialogue)} ({place if place.path else dialogue.place}) "
        f"{describe(rival.action)} where this chat {describe(taught.action)}."
    )
    earlier = dialogue.steps[: span.start]
    options = (s for step in earlier if isinstance(step, st.Choice) for s in st.user_steps(step))
    if others := dict.fromkeys(option.intent for option in options if option.intent not in heard):
        description += f" A change would also hold after {quoted(others)}, by its OR."
    if checkpoints := [step.name for step in earlier if isinstance(step, st.Checkpoint)]:
        description += f" A change would hold for every story that leads to '{checkpoints[-1]}'."
    return Revision(rival.number, span, steps, description)


def title_of(dialogue: Dialogue) -> str:
    return f"{'rule' if isinstance(dialogue, st.Rule) else 'story'} '{dialogue.name}'"


def _rest_of_turn(dialogue: Dialogue, step: _Step) -> slice:
    steps, start = dialogue.steps, step.position
    if step.action == LISTEN and _closes(dialogue, step):
        start += 1
    ends = (at for at in range(start, len(steps)) if isinstance(steps[at], _ENDS_TURN))
    return slice(start, next(ends, len(steps)))


def _closes(dialogue: Dialogue, listen: _Step) -> bool:
    """Whether a listen comes after the step that it is placed at, as the one at the end does."""
    step, before = dialogue.steps[listen.position], listen.before
    if messages := st.user_steps(step):
        is_heard = before.intent in [message.intent.partition("/")[0] for message in messages]
        is_last = listen.position == len(dialogue.steps) - 1
        return is_last and is_heard and before.previous_action == LISTEN
    return not isinstance(step, _ENDS_TURN) and step != st.ActionStep(LISTEN)
