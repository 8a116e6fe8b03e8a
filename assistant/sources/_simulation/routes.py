"""Ways through a project's stories and rules, as a user would take them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from assistant._errors import AssistantError
from assistant._project.loading import load_project
from assistant._project.model.domain import LISTEN
from assistant._project.model.project import Project
from assistant._project.model.stories import (
    ActionStep,
    Checkpoint,
    Choice,
    LoopStep,
    Rule,
    SlotStep,
    Step,
    Story,
    UserStep,
)
from assistant._project.problems import Problems
from assistant._training.preparation import usual_config, usual_domain

_MOST_LINKS = 6  # checkpoints can form cycles


def read_project(folder: Path) -> Project:
    data, problems = [folder / "data"], Problems()
    if (domain := usual_domain(folder)) is None:
        raise AssistantError(
            f"{folder.absolute()}: there is no domain. Run this in a bot's folder."
        )
    project = load_project(
        problems,
        config=usual_config(folder),
        domain=domain,
        nlu=data,
        stories=data,
        expand_variables=False,
    )
    problems.raise_errors()
    return project


@dataclass
class Stop:
    """A message, and what the story has the bot do about it."""

    step: UserStep
    loop: str | None  # the form that is active when it is sent
    actions: list[str] = field(default_factory=list)
    slots: dict[str, Any] = field(default_factory=dict)  # as they are set afterwards


class Routes:
    def __init__(self, stories: Sequence[Story], rules: Sequence[Rule]) -> None:
        self._leading_to: dict[str, list[Story]] = defaultdict(list)
        self._going_on: dict[str, list[Story]] = defaultdict(list)
        for story in stories:
            for name in _checkpoints(story.steps):
                self._going_on[name].append(story)
            for name in _checkpoints(story.steps[::-1]):
                self._leading_to[name].append(story)
        spoken = [r for r in rules if r.steps and isinstance(r.steps[0], UserStep | Choice)]
        self.goals: list[Story | Rule] = [*stories, *(r for r in spoken if not _needs(r))]
        self.conditional = [rule for rule in spoken if _needs(rule)]

    def through(self, goal: Story | Rule, rng: random.Random) -> tuple[list[Stop], list[str]]:
        """From a conversation's start to its end, and the places of the stories that it uses."""
        chain = [goal]
        for links, side in ((self._leading_to, 0), (self._going_on, -1)):
            for _ in range(_MOST_LINKS):
                steps = chain[side].steps[:: side or 1]
                options = [story for name in _checkpoints(steps) for story in links.get(name, ())]
                if not options:
                    break
                chain.insert(len(chain) if side else 0, rng.choice(options))
        steps = (*getattr(goal, "conditions", ()), *(s for story in chain for s in story.steps))
        return _stops(steps, rng), [str(story.place) for story in chain]


def _needs(rule: Rule) -> bool:
    """Whether it applies only once a slot is set or a form is active."""
    return any(
        step.name is not None if isinstance(step, LoopStep) else step.bare or step.value is not None
        for step in rule.conditions
    )


def _checkpoints(steps: Sequence[Step]) -> Iterator[str]:
    for step in steps:
        if not isinstance(step, Checkpoint):
            return
        yield step.name


def _stops(steps: Sequence[Step], rng: random.Random) -> list[Stop]:
    stops: list[Stop] = []
    loop = None
    for written in steps:
        chosen = rng.choice(written.options) if isinstance(written, Choice) else (written,)
        for step in [*chosen, *getattr(written, "conditions", ())]:
            match step:
                case UserStep():
                    stops.append(Stop(step, loop))
                case LoopStep():
                    loop = step.name
                case ActionStep() if stops and step.name != LISTEN:
                    stops[-1].actions.append(step.name)
                case SlotStep() if stops:
                    stops[-1].slots[step.name] = "filled" if step.bare else step.value
    return stops
