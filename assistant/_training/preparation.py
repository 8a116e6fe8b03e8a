"""Reads and checks a project, so that every problem is known before any training."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from assistant._dialogue.model import CustomSettings, DialogueModel
from assistant._errors import AssistantError
from assistant._project.loading import load_project
from assistant._project.problems import Place, Problems
from assistant._project.project import Project
from assistant._runtime.custom_policy import CustomPolicy
from assistant._runtime.project_code import importable
from assistant._training.dialogue.compilation import compile_dialogue
from assistant._training.dialogue.plan import plan_dialogue
from assistant._training.nlu.plan import NluPlan, plan_nlu


@dataclass(frozen=True)
class Sources:
    """Where a project's files are. Leaving out `nlu` or `stories` leaves out that half."""

    folder: Path
    config: Path | None
    domain: Path | None
    nlu: Sequence[Path] = ()
    stories: Sequence[Path] = ()

    @classmethod
    def whole(
        cls, folder: Path, config: Path | None, domain: Path | None, data: Sequence[Path]
    ) -> "Sources":
        """Both halves, with the usual places for what is not given."""
        return cls(
            folder, config or usual_config(folder), domain or usual_domain(folder), data, data
        )


def usual_config(folder: Path) -> Path | None:
    """None where there is no config, since every setting has a default."""
    return _first_existing(folder, "config.yml", "config.yaml")


def usual_domain(folder: Path) -> Path | None:
    return _first_existing(folder, "domain.yml", "domain.yaml", "domain")


def _first_existing(folder: Path, *names: str) -> Path | None:
    return next((folder / name for name in names if (folder / name).exists()), None)


@dataclass(frozen=True)
class Prepared:
    project: Project
    nlu: NluPlan | None
    dialogue: DialogueModel | None
    notices: list[str]


def prepare(sources: Sources, problems: Problems) -> Prepared:
    project = load_project(
        problems,
        config=sources.config,
        domain=sources.domain,
        nlu=sources.nlu,
        stories=sources.stories,
    )
    nlu_plan, dialogue = None, None
    notices: list[str] = []
    with importable(sources.folder):
        if project.nlu.examples:
            annotated = {mark.entity for e in project.nlu.examples for mark in e.entities}
            unlearned = [name for name in project.domain.entities if name not in annotated]
            nlu_plan = plan_nlu(project.config, unlearned, sources.folder, problems)
            notices += nlu_plan.notices
        has_triggers = any(intent.triggers for intent in project.domain.intents.values())
        has_dialogue = sources.stories and (project.stories or project.rules or has_triggers)
        if has_dialogue and sources.domain is None:
            message = "not found, and stories need a domain. Write one, or name it with --domain."
            problems.error(Place(str(sources.folder / "domain.yml")), message)
        elif has_dialogue:
            plan = plan_dialogue(project, problems)
            notices += plan.notices
            dialogue = compile_dialogue(project, plan, problems)
            _check_custom_policies(project, dialogue, problems)
    if nlu_plan is None and dialogue is None and not problems.errors:
        wanted = ["NLU examples"] * bool(sources.nlu) + ["stories"] * bool(sources.stories)
        problems.error(
            Place(", ".join(map(str, dict.fromkeys([*sources.nlu, *sources.stories])))),
            f"no {' or '.join(wanted)} to train on. Write some, or start with 'assistant init'.",
        )
    return Prepared(project, nlu_plan, dialogue, notices)


def _check_custom_policies(project: Project, dialogue: DialogueModel, problems: Problems) -> None:
    places = {component.name: component.place for component in project.config.policies}
    for settings in dialogue.policies:
        if isinstance(settings, CustomSettings):
            try:
                CustomPolicy(settings)
            except AssistantError as error:
                problems.error(places[settings.name], str(error))
