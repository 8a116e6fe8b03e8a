"""Adds to the domain the intents and entities that the data uses without declaring them."""

from collections.abc import Collection
from dataclasses import replace

from assistant._project.formatting import quoted
from assistant._project.model.domain import BUILT_IN_INTENTS, Domain, EntityType, Intent
from assistant._project.model.nlu_data import Example
from assistant._project.model.project import Project
from assistant._project.model.stories import UserStep, iter_steps
from assistant._project.problems import Place, Problems, suggest

_MAX_SUGGESTIONS = 20  # with more names missing than this, the cause is not a typo


def with_undeclared(project: Project, incomplete: Collection[str], problems: Problems) -> Domain:
    domain = project.domain
    intents: dict[str, Place] = {}
    entities: dict[str, Place] = {}
    steps = [s for s in iter_steps(project.stories_and_rules) if isinstance(s, UserStep)]
    messages: list[Example | UserStep] = [*project.nlu.examples, *steps]
    for message in messages:
        if message.intent:
            intents.setdefault(message.intent.partition("/")[0], message.place)
        for entity in message.entities:
            entities.setdefault(entity.entity, message.place)
    known = {*domain.intents, *BUILT_IN_INTENTS}
    intents = {name: place for name, place in intents.items() if name not in known}
    entities = {name: place for name, place in entities.items() if name not in domain.entities}
    if "intent" not in incomplete:
        _report(intents, known, "intent", "intents", problems)
    if "entity" not in incomplete:
        _report(entities, domain.entities, "entity", "entities", problems)
    return replace(
        domain,
        intents=domain.intents | {name: Intent(name, place=at) for name, at in intents.items()},
        entities=domain.entities | {n: EntityType(n, place=at) for n, at in entities.items()},
    )


def _report(
    missing: dict[str, Place], known: Collection[str], kind: str, section: str, problems: Problems
) -> None:
    unmatched = []
    for name, place in missing.items():
        if len(missing) <= _MAX_SUGGESTIONS and (advice := suggest(name, known)):
            problems.warn(place, f"{kind} '{name}' is not in the domain, so it was added. {advice}")
        else:
            unmatched.append(name)
    if unmatched:
        cause = (
            f"{kind} {quoted(unmatched)} is not in the domain, so it was added. List it"
            if len(unmatched) == 1
            else f"{section} {quoted(unmatched)} are not in the domain, so they were added. "
            "List them"
        )
        problems.warn(missing[unmatched[0]], f"{cause} under '{section}'.")
