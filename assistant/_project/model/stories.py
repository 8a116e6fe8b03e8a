"""Stories and rules, as they were written: choices and checkpoints are not yet expanded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from assistant._project.problems import Placed


@dataclass(frozen=True)
class StoryEntity:
    entity: str
    value: Any = None  # None where the story gives only the name
    role: str | None = None
    group: str | None = None
    start: int | None = None  # offsets into `UserStep.text`
    end: int | None = None


@dataclass(frozen=True)
class UserStep(Placed):
    intent: str  # as written, so `faq/hours` is possible
    entities: tuple[StoryEntity, ...] = ()
    text: str | None = None  # the user's words, without markup, in a test story


@dataclass(frozen=True)
class ActionStep(Placed):
    name: str


@dataclass(frozen=True)
class SlotStep(Placed):
    name: str
    value: Any = None
    bare: bool = False  # only the name was given, so the slot's type decides the value


@dataclass(frozen=True)
class LoopStep(Placed):
    name: str | None


@dataclass(frozen=True)
class EventStep(Placed):
    """Any other event, such as `restart` or `reset_slots`, under its name in event JSON."""

    event: str
    fields: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Choice(Placed):
    """An OR. Each option is one user step, or one or more slot steps."""

    options: tuple[tuple[UserStep | SlotStep, ...], ...]


@dataclass(frozen=True)
class Checkpoint(Placed):
    name: str
    conditions: tuple[SlotStep, ...] = ()


Step = UserStep | ActionStep | SlotStep | LoopStep | EventStep | Choice | Checkpoint


@dataclass(frozen=True)
class Story(Placed):
    name: str
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Rule(Placed):
    name: str
    steps: tuple[Step, ...]
    conditions: tuple[SlotStep | LoopStep, ...] = ()
    conversation_start: bool = False
    wait_for_user_input: bool = True


def iter_steps(dialogues: Iterable[Story | Rule]) -> Iterator[Step]:
    """Yields every step, including conditions and the options of each OR."""
    for dialogue in dialogues:
        if isinstance(dialogue, Rule):
            yield from dialogue.conditions
        for step in dialogue.steps:
            yield step
            if isinstance(step, Choice):
                for option in step.options:
                    yield from option
            elif isinstance(step, Checkpoint):
                yield from step.conditions


def user_steps(step: Step) -> list[UserStep]:
    """Returns the step itself if it is a user step, or the user steps among an OR's options."""
    options = step.options if isinstance(step, Choice) else [[step]]
    return [each for option in options for each in option if isinstance(each, UserStep)]
