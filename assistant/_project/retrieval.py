"""The actions that answer retrieval intents: `utter_faq`, which was `respond_faq` in Rasa 1.x."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from assistant._project.model.domain import CustomAction, Domain
from assistant._project.model.nlu_data import NluData
from assistant._project.model.stories import ActionStep, Rule, Story

_Dialogue = TypeVar("_Dialogue", Story, Rule)


def old_retrieval_actions(domain: Domain, *, even_if_declared: bool) -> dict[str, str]:
    """Maps old names to new. Since 2.0, a declared `respond_faq` may be a custom action."""
    renamed = {f"respond_{intent}": name for name, intent in domain.retrieval_actions().items()}
    return {
        old: new for old, new in renamed.items() if even_if_declared or old not in domain.actions
    }


def rename_actions(dialogues: Iterable[_Dialogue], names: dict[str, str]) -> tuple[_Dialogue, ...]:
    return tuple(
        replace(
            dialogue,
            steps=tuple(
                replace(step, name=names[step.name])
                if isinstance(step, ActionStep) and step.name in names
                else step
                for step in dialogue.steps
            ),
        )
        for dialogue in dialogues
    )


def settle_actions(domain: Domain, names: dict[str, str]) -> Domain:
    """Renames triggers, and leaves under `actions` only what is not simply a response."""
    spoken = {*domain.responses, *domain.retrieval_actions()}
    actions = {
        name: action
        for name, action in domain.actions.items()
        # Without the prefix, a declared action is custom even if a response shares its name.
        if name not in names and not (name.startswith("utter_") and name in spoken)
    }
    intents = {
        name: replace(intent, triggers=names.get(intent.triggers or "", intent.triggers))
        for name, intent in domain.intents.items()
    }
    return replace(domain, actions=actions, intents=intents)


def with_unanswered_retrieval_actions(domain: Domain, nlu: NluData) -> Domain:
    """Declares `utter_faq` for examples of `faq/hours`, even if it has no response."""
    known = set(domain.action_names())
    implied = {f"utter_{e.intent}": e.place for e in reversed(nlu.examples) if e.response_key}
    added = {
        name: CustomAction(name, place=at) for name, at in implied.items() if name not in known
    }
    return replace(domain, actions=domain.actions | added)
