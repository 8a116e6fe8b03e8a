"""Reads the `policies` of a config. Rasa's names are aliases for a few policies of ours."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from assistant._dialogue import model as settings
from assistant._dialogue.two_stage import Doubt
from assistant._project.config import Component, Config
from assistant._project.domain import DEFAULT_FALLBACK, OUT_OF_SCOPE
from assistant._project.problems import Problems, suggest
from assistant._project.project import Project

# The learned policy is right more often than a short memory is, and its confidence is often split
# between actions that would all do. So these leave it more of the choices than Rasa's defaults.
DEFAULT_POLICIES = (
    Component("MemoizationPolicy", {"max_history": None}),
    Component("RulePolicy", {"core_fallback_threshold": 0.1}),
    Component("TEDPolicy"),
)
DEFAULT_LEARNED_HISTORY = 32

Value = TypeVar("Value")


@dataclass(frozen=True)
class DialoguePlan:
    policies: list[settings.AnySettings]
    notices: list[str]


class _Options:
    """A policy's options. Those that nobody asks for are the ones that we ignore."""

    def __init__(self, component: Component, project: Project, problems: Problems) -> None:
        self.name = component.name
        self.config: Config = project.config
        self.unread = dict(component.options)
        self._place = component.place
        self._actions = project.domain.action_names()
        self._problems = problems

    def _get(self, key: str, kind: type[Value], default: Value, expected: str) -> Value:
        value = self.unread.pop(key, None)
        try:
            return default if value is None else msgspec.convert(value, kind, strict=False)
        except msgspec.ValidationError:
            self._refuse(key, value, f"Give {expected}.")
            return default

    def _refuse(self, key: str, value: object, fix: str) -> None:
        self._problems.error(self._place, f"{self.name} has '{key}: {value}'. {fix}")

    def integer(self, key: str, default: int) -> int:
        return self._get(key, int, default, "a whole number")

    def number(self, key: str, default: float) -> float:
        return self._get(key, float, default, "a number")

    def flag(self, key: str) -> bool:
        return self._get(key, bool, True, "true or false")

    def text(self, key: str, default: str) -> str:
        return self._get(key, str, default, "a name")

    def history(self) -> int | None:
        length = self.integer("max_history", 0)
        if length < 0:
            self._refuse("max_history", length, "Give a number above 0.")
        return length or None

    def action(self, key: str) -> str:
        name = self.text(key, DEFAULT_FALLBACK)
        if name not in self._actions:
            self._refuse(key, name, suggest(name, self._actions, "Add that action to the domain."))
        return name

    def common(self, priority: int) -> dict[str, Any]:
        return {"name": self.name, "priority": self.integer("priority", priority)}


def _memoization(options: _Options) -> settings.AnySettings:
    unlimited = "max_history" in options.unread and options.unread["max_history"] is None
    return settings.MemoizationSettings(
        options.history() or (None if unlimited else options.config.memoization_history),
        forgetful=options.name.endswith("AugmentedMemoizationPolicy"),
        **options.common(3),
    )


def _learned(options: _Options) -> settings.AnySettings:
    featurizers = options.unread.get("featurizer")
    if isinstance(featurizers, list) and featurizers and isinstance(featurizers[0], dict):
        options.unread.setdefault("max_history", featurizers[0].get("max_history"))
    return settings.LearnedSettings(
        options.history() or DEFAULT_LEARNED_HISTORY,
        options.integer("random_seed", options.config.random_seed),
        **options.common(1),
    )


def _rules(options: _Options) -> settings.AnySettings:
    options.flag("restrict_rules")  # the readers have applied it
    falls_back = options.flag("enable_fallback_prediction")
    action = options.action("core_fallback_action_name") if falls_back else None
    options.unread.pop("core_fallback_action_name", None)
    return settings.RuleSettings(
        action,
        options.number("core_fallback_threshold", 0.3),
        options.flag("check_for_contradictions"),
        **options.common(6),
    )


def _triggers(options: _Options) -> settings.AnySettings:
    return settings.TriggerSettings(**options.common(2))


def _fallback(options: _Options) -> settings.AnySettings:
    two_stage = options.name.endswith("TwoStageFallbackPolicy")
    action = options.action("fallback_core_action_name" if two_stage else "fallback_action_name")
    doubt = Doubt(
        options.number("nlu_threshold", 0.3),
        options.number("ambiguity_threshold", 0.1),
        options.text("deny_suggestion_intent_name", OUT_OF_SCOPE),
        options.action("fallback_nlu_action_name") if two_stage else action,
    )
    threshold = options.number("core_threshold", 0.3)
    return settings.FallbackSettings(doubt, two_stage, action, threshold, **options.common(4))


_ALIASES: dict[str, Callable[[_Options], settings.AnySettings] | None] = {
    "MemoizationPolicy": _memoization,
    "AugmentedMemoizationPolicy": _memoization,
    "TEDPolicy": _learned,
    "KerasPolicy": _learned,
    "EmbeddingPolicy": _learned,
    "SklearnPolicy": _learned,
    "RulePolicy": _rules,
    "MappingPolicy": _triggers,
    "FallbackPolicy": _fallback,
    "TwoStageFallbackPolicy": _fallback,
    "FormPolicy": None,  # an active form always goes on
    "UnexpecTEDIntentPolicy": None,
}


def plan_dialogue(project: Project, problems: Problems) -> DialoguePlan:
    plan = DialoguePlan([], [])
    components = project.config.policies or _default_policies(project)
    for component in components:
        name = component.name
        if name.startswith(("rasa.", "rasa_core.")):
            name = name.rpartition(".")[2]
        if name in _ALIASES:
            _add(plan, name, component, _Options(component, project, problems), problems)
        elif "." in name:
            options = dict(component.options)
            priority = _Options(component, project, problems).integer("priority", 1)
            plan.policies.append(settings.CustomSettings(options, name=name, priority=priority))
        else:
            fix = suggest(name, _ALIASES, f"Use one of: {', '.join(_ALIASES)}; or a class path.")
            problems.error(component.place, f"unknown policy '{name}'. {fix}")
    _warn_of_unused_data(plan, project, problems)
    return plan if project.config.policies else DialoguePlan(plan.policies, [])


def _default_policies(project: Project) -> list[Component]:
    has_triggers = any(intent.triggers for intent in project.domain.intents.values())
    return [*DEFAULT_POLICIES, *[Component("MappingPolicy")] * has_triggers]


def _add(
    plan: DialoguePlan, name: str, component: Component, options: _Options, problems: Problems
) -> None:
    if name == "UnexpecTEDIntentPolicy":
        plan.notices.append(f"{name} is left out: action_unlikely_intent is never predicted.")
    read = _ALIASES[name]
    if read is None:
        return
    policy = read(options)
    ignored = ", ".join(options.unread)
    if isinstance(policy, settings.LearnedSettings):
        if any(isinstance(other, settings.LearnedSettings) for other in plan.policies):
            plan.notices.append(f"{name} is left out: one learned policy is enough.")
            return
        plan.notices.append(f"{name} -> learned policy" + (ignored and f" (ignored: {ignored})"))
    elif ignored:
        problems.warn(component.place, f"{name} has no use for: {ignored}. Remove or respell it.")
    plan.policies.append(policy)


def _warn_of_unused_data(plan: DialoguePlan, project: Project, problems: Problems) -> None:
    kinds = {type(policy) for policy in plan.policies}
    if project.rules and settings.RuleSettings not in kinds:
        message = "no rule applies, since the config's policies lack RulePolicy. Add it."
        problems.warn(project.rules[0].place, message)
    triggering = [intent for intent in project.domain.intents.values() if intent.triggers]
    if triggering and settings.TriggerSettings not in kinds:
        message = "no trigger applies, since the config's policies lack MappingPolicy. Add it."
        problems.warn(triggering[0].place, message)
