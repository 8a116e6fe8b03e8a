"""Makes scripts for the simulated user from a project's stories and rules."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from assistant._errors import AssistantError
from assistant._project.loading import load_project
from assistant._project.model import stories as st
from assistant._project.model.domain import LISTEN
from assistant._project.model.project import Project
from assistant._project.problems import Problems
from assistant._training.preparation import ProjectPaths

_MAX_LINKS = 6  # checkpoints can form cycles


def read_project(folder: Path) -> Project:
    paths, problems = ProjectPaths.whole(folder, None, None, [folder / "data"]), Problems()
    if paths.domain is None:
        raise AssistantError(
            f"{folder.absolute()}: there is no domain. Run this in a bot's folder."
        )
    config, domain, data = paths.config, paths.domain, paths.nlu
    project = load_project(
        problems, config=config, domain=domain, nlu=data, stories=data, expand_variables=False
    )
    problems.raise_errors()
    return project


@dataclass
class ScriptTurn:
    """A user's message in a story, with the actions and slots that follow it."""

    step: st.UserStep
    loop: str | None  # the form that is active when it is sent
    actions: list[str] = field(default_factory=list)
    slots: dict[str, Any] = field(default_factory=dict)  # as they are set afterwards


class Scripts:
    def __init__(self, stories: Sequence[st.Story], rules: Sequence[st.Rule]) -> None:
        self._leading_to: dict[str, list[st.Story]] = defaultdict(list)
        self._going_on: dict[str, list[st.Story]] = defaultdict(list)
        for story in stories:
            for name in _checkpoints(story.steps):
                self._going_on[name].append(story)
            for name in _checkpoints(story.steps[::-1]):
                self._leading_to[name].append(story)
        spoken = [r for r in rules if r.steps and isinstance(r.steps[0], st.UserStep | st.Choice)]
        self.goals: list[st.Story | st.Rule] = [*stories, *(r for r in spoken if not _needs(r))]
        self.conditional = [rule for rule in spoken if _needs(rule)]

    def through(
        self, goal: st.Story | st.Rule, rng: random.Random
    ) -> tuple[list[ScriptTurn], list[str]]:
        """A whole conversation that includes `goal`, and the places of the stories that it uses."""
        chain = [goal]
        for links, side in ((self._leading_to, 0), (self._going_on, -1)):
            for _ in range(_MAX_LINKS):
                steps = chain[side].steps[:: side or 1]
                options = [story for name in _checkpoints(steps) for story in links.get(name, ())]
                if not options:
                    break
                chain.insert(len(chain) if side else 0, rng.choice(options))
        steps = (*getattr(goal, "conditions", ()), *(s for story in chain for s in story.steps))
        return _stops(steps, rng), [str(story.place) for story in chain]


def _needs(rule: st.Rule) -> bool:
    """Whether it applies only once a slot is set or a form is active."""
    return any(
        step.name is not None
        if isinstance(step, st.LoopStep)
        else step.bare or step.value is not None
        for step in rule.conditions
    )


def _checkpoints(steps: Sequence[st.Step]) -> Iterator[str]:
    for step in steps:
        if not isinstance(step, st.Checkpoint):
            return
        yield step.name


def _stops(steps: Sequence[st.Step], rng: random.Random) -> list[ScriptTurn]:
    stops: list[ScriptTurn] = []
    loop = None
    for written in steps:
        chosen = rng.choice(written.options) if isinstance(written, st.Choice) else (written,)
        for step in [*chosen, *getattr(written, "conditions", ())]:
            match step:
                case st.UserStep():
                    stops.append(ScriptTurn(step, loop))
                case st.LoopStep():
                    loop = step.name
                case st.ActionStep() if stops and step.name != LISTEN:
                    stops[-1].actions.append(step.name)
                case st.SlotStep() if stops:
                    stops[-1].slots[step.name] = "filled" if step.bare else step.value
    return stops
