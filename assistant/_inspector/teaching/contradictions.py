"""Finds the stories and rules that a new story contradicts, and how to make them agree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from assistant._dialogue.model import LearnedSettings, MemoizationSettings
from assistant._dialogue.policies.rules import RuleIndex
from assistant._dialogue.story_graph import Origin
from assistant._errors import AssistantError
from assistant._project.editing.steps import dialogues_of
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
    """A change to `dialogues_of(project)[number]`, after which it does as the lesson does."""

    number: int
    span: slice
    steps: Sequence[st.Step]
    description: str  # of the contradiction


def reconcile(
    project: Project, lessons: Sequence[st.Story]
) -> tuple[list[Revision], list[Dialogue]]:
    """The changes after which nothing contradicts `lessons`, and the changed stories and rules.

    In each story or rule, only what the bot does in the contradicted turn is replaced.
    """
    dialogues, revisions = dialogues_of(project), list[Revision]()
    for _ in range(_MOST_ROUNDS):  # once a turn agrees, a later one may be found not to
        found: dict[int, Revision] = {}
        for taught, rival in _contradictions(project, [*dialogues, *lessons], len(dialogues)):
            if rival.number not in found:
                lesson = lessons[taught.number - len(dialogues)]
                found[rival.number] = _revision(dialogues[rival.number], rival, lesson, taught)
        if not found:
            return revisions, dialogues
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

    @classmethod
    def at(cls, origin: Origin, action: str) -> "_Step":
        return cls(int(origin.place.path), origin.place.line, action)


def _contradictions(
    project: Project, dialogues: Sequence[Dialogue], first_lesson: int
) -> Iterator[tuple[_Step, _Step]]:
    """Yields each action of a lesson with one that a story or rule has in its place."""
    numbered = [_numbered(dialogue, number) for number, dialogue in enumerate(dialogues)]
    project = replace(
        project,
        stories=tuple(d for d in numbered if isinstance(d, st.Story)),
        rules=tuple(d for d in numbered if isinstance(d, st.Rule)),
    )
    model = compile_dialogue(project, plan_dialogue(project, Problems()), Problems())
    for node, rule in rules_in_stories(model.graph, RuleIndex(model.rules, model.digressions)):
        taught = _Step.at(node.origin, node.action)
        if taught.number >= first_lesson and rule.action != node.action:
            yield taught, _Step.at(rule.origin, rule.action)
    learners = (p for p in model.policies if isinstance(p, MemoizationSettings | LearnedSettings))
    histories = [policy.max_history for policy in learners]
    longest = None if None in histories else max(filter(None, histories), default=None)
    for conflict in find_conflicts(model.graph.nodes, longest):
        nodes = (model.graph.nodes[index] for index in sorted(conflict))
        steps = [_Step.at(node.origin, node.action) for node in nodes]
        rivals = [step for step in steps if step.number < first_lesson]
        for taught in [step for step in steps if step.number >= first_lesson][:1]:
            yield from ((taught, rival) for rival in rivals if rival.action != taught.action)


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
    place = dialogue.steps[rival.position].place
    messages = (s for step in lesson.steps[: taught.position + 1] for s in st.user_steps(step))
    heard = [*messages][: -1 if _listens_before(lesson, taught) else None]
    after = f"After '{heard[-1].intent}', the" if heard else "The"
    description = (
        f"{after} {title_of(dialogue)} ({place if place.path else dialogue.place}) "
        f"{describe(rival.action)} where this chat {describe(taught.action)}."
    )
    steps = lesson.steps[_rest_of_turn(lesson, taught)]
    return Revision(rival.number, _rest_of_turn(dialogue, rival), steps, description)


def title_of(dialogue: Dialogue) -> str:
    return f"{'rule' if isinstance(dialogue, st.Rule) else 'story'} '{dialogue.name}'"


def _listens_before(dialogue: Dialogue, step: _Step) -> bool:
    """Whether it is the listen that a message implies. Any other implied one ends the dialogue."""
    return step.action == LISTEN and isinstance(dialogue.steps[step.position], _ENDS_TURN)


def _rest_of_turn(dialogue: Dialogue, step: _Step) -> slice:
    steps, start = dialogue.steps, step.position
    if step.action == LISTEN and steps[start] != st.ActionStep(LISTEN):
        start += not _listens_before(dialogue, step)
    ends = (at for at in range(start, len(steps)) if isinstance(steps[at], _ENDS_TURN))
    return slice(start, next(ends, len(steps)))
