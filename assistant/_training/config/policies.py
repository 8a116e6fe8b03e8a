"""Reads the `policies` of a config. Rasa's policy names are aliases for ours."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from assistant._dialogue import model as settings
from assistant._dialogue.loops.two_stage import NluFallback
from assistant._plugins.options import Options
from assistant._project.model.config import Component
from assistant._project.model.domain import DEFAULT_FALLBACK, OUT_OF_SCOPE
from assistant._project.model.project import Project
from assistant._project.problems import Problems, suggest

# The learned policy is right more often than a short memory is, and its confidence is often split
# between actions that would all do. So these leave it more of the choices than Rasa's defaults.
DEFAULT_POLICIES = (
    Component("MemoizationPolicy", {"max_history": None}),
    Component("RulePolicy", {"core_fallback_threshold": 0.1}),
    Component("TEDPolicy"),
)
DEFAULT_LEARNED_HISTORY = 32


@dataclass(frozen=True)
class DialoguePlan:
    policies: list[settings.AnySettings]
    notices: list[str]


def _memoization(options: Options, project: Project) -> settings.AnySettings:
    unlimited = options.given.get("max_history", 0) is None
    return settings.MemoizationSettings(
        _history(options) or (None if unlimited else project.config.memoization_history),
        augmented=options.name.endswith("AugmentedMemoizationPolicy"),
        **_common(options, 3),
    )


def _learned(options: Options, project: Project) -> settings.AnySettings:
    featurizers = options.given.get("featurizer")
    if isinstance(featurizers, list) and featurizers and isinstance(featurizers[0], dict):
        options.given = {"max_history": featurizers[0].get("max_history")} | options.given
    return settings.LearnedSettings(
        _history(options) or DEFAULT_LEARNED_HISTORY,
        options.get("random_seed", int, "a whole number", project.config.random_seed),
        **_common(options, 1),
    )


def _rules(options: Options, project: Project) -> settings.AnySettings:
    options.flag("restrict_rules")  # the readers have applied it
    options.accept("core_fallback_action_name")
    falls_back = options.flag("enable_fallback_prediction", True)
    return settings.RuleSettings(
        _action(options, "core_fallback_action_name", project) if falls_back else None,
        _threshold(options, "core_fallback_threshold", 0.3),
        options.flag("check_for_contradictions", True),
        **_common(options, 6),
    )


def _triggers(options: Options, _: Project) -> settings.AnySettings:
    return settings.TriggerSettings(**_common(options, 2))


def _fallback(options: Options, project: Project) -> settings.AnySettings:
    two_stage = options.name.endswith("TwoStageFallbackPolicy")
    key = "fallback_core_action_name" if two_stage else "fallback_action_name"
    action = _action(options, key, project)
    nlu = NluFallback(
        _threshold(options, "nlu_threshold", 0.3),
        _threshold(options, "ambiguity_threshold", 0.1),
        options.text("deny_suggestion_intent_name", OUT_OF_SCOPE),
        _action(options, "fallback_nlu_action_name", project) if two_stage else action,
    )
    threshold = _threshold(options, "core_threshold", 0.3)
    return settings.FallbackSettings(nlu, two_stage, action, threshold, **_common(options, 4))


def _common(options: Options, priority: int) -> dict[str, Any]:
    given = options.get("priority", int, "a whole number", priority)
    return {"name": options.name, "priority": given}


def _threshold(options: Options, key: str, default: float) -> float:
    return float(options.get(key, float, "a number", default))


def _history(options: Options) -> int | None:
    length = options.integer("max_history") or None
    if length and length < 0:
        options.refuse("max_history", "a number above 0")
    return length


def _action(options: Options, key: str, project: Project) -> str:
    name, known = options.text(key, DEFAULT_FALLBACK), project.domain.action_names()
    if name not in known:
        advice = suggest(name, known, "Add that action to the domain.")
        options.error(f"{options.name} has '{key}: {name}'. {advice}")
    return name


_ALIASES: dict[str, Callable[[Options, Project], settings.AnySettings] | None] = {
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
        options = Options(component, component.name, problems)
        if name in _ALIASES:
            _add(plan, name, options, project)
        elif "." in name:
            common: dict[str, Any] = _common(options, 1) | {"name": name}
            plan.policies.append(settings.CustomSettings(dict(options.given), **common))
        else:
            fix = suggest(name, _ALIASES, f"Use one of: {', '.join(_ALIASES)}; or a class path.")
            problems.error(component.place, f"unknown policy '{name}'. {fix}")
    _warn_of_unused_data(plan, project, problems)
    return plan if project.config.policies else DialoguePlan(plan.policies, [])


def _default_policies(project: Project) -> list[Component]:
    has_triggers = any(intent.triggers for intent in project.domain.intents.values())
    return [*DEFAULT_POLICIES, *[Component("MappingPolicy")] * has_triggers]


def _add(plan: DialoguePlan, name: str, options: Options, project: Project) -> None:
    if name == "UnexpecTEDIntentPolicy":
        plan.notices.append(f"{name} is left out: action_unlikely_intent is never predicted.")
    read = _ALIASES[name]
    if read is None:
        return
    policy = read(options, project)
    ignored = ", ".join(options.unread())
    if isinstance(policy, settings.LearnedSettings):
        if any(isinstance(other, settings.LearnedSettings) for other in plan.policies):
            plan.notices.append(f"{name} is left out: one learned policy is enough.")
            return
        plan.notices.append(f"{name} -> learned policy" + (ignored and f" (ignored: {ignored})"))
    elif ignored:
        options.warn(f"{name} has no use for: {ignored}. Remove or respell it.")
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
