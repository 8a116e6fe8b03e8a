"""Replaces the policies that 3.x lacks with RulePolicy, rules and FallbackClassifier."""

from dataclasses import replace
from typing import Any

from assistant._project.conversion.pipeline import convert_pipeline
from assistant._project.model import domain as dm
from assistant._project.model import stories as st
from assistant._project.model.config import Component, Config
from assistant._project.model.project import Project
from assistant._project.problems import Problems

_LEARNED = ("KerasPolicy", "EmbeddingPolicy", "SklearnPolicy")
_FALLBACKS = ("FallbackPolicy", "TwoStageFallbackPolicy")
_REPLACED_BY_RULES = ("MappingPolicy", "FormPolicy", *_FALLBACKS)


def convert_policies(project: Project, notes: Problems) -> Project:
    """Returns the project with a 3.x config. New rules and stories have an empty `place`."""
    config = project.config
    pipeline = convert_pipeline(config, notes)
    old = {policy.name.rpartition(".")[2]: policy for policy in config.policies}
    policies: dict[str, Component] = {}
    for policy in config.policies:
        if policy.name not in _REPLACED_BY_RULES:
            new = _policy(policy, config, notes)
            policies.setdefault(new.name, new)

    rules, stories = list(project.rules), list(project.stories)
    for intent in project.domain.intents.values():
        if intent.triggers and old and "MappingPolicy" not in old:
            notes.warn(
                intent.place, "'triggers' is left out: it did nothing without MappingPolicy."
            )
        elif intent.triggers:
            _add_trigger(intent, intent.triggers, rules, stories, notes)

    rule_options: dict[str, Any] = {"enable_fallback_prediction": False}
    if fallback := next((old[name] for name in _FALLBACKS if name in old), None):
        rule, rule_options = _fallback(fallback, notes)
        rules.append(rule)
        _add_fallback_classifier(fallback, pipeline, notes)
    if old.keys() & _REPLACED_BY_RULES:
        policies.setdefault("RulePolicy", Component("RulePolicy", rule_options))
    converted = replace(
        config,
        pipeline=tuple(pipeline),
        policies=tuple(policies.values()),
        memoization_history=None,
    )
    return replace(project, config=converted, rules=tuple(rules), stories=tuple(stories))


def _policy(policy: Component, config: Config, notes: Problems) -> Component:
    options = dict(policy.options)
    if config.memoization_history is not None and options.pop("priority", None) is not None:
        notes.warn(policy.place, "'priority' is left out, since its scale has changed.")
    if policy.name in _LEARNED:
        featurizer = options.get("featurizer")
        if isinstance(featurizer, list) and featurizer and isinstance(featurizer[0], dict):
            options = featurizer[0] | options
        kept = {k: v for k, v in options.items() if k in ("max_history", "epochs", "random_seed")}
        return Component("TEDPolicy", {"max_history": 5, "epochs": 100} | kept, place=policy.place)
    if policy.name.endswith("MemoizationPolicy") and config.memoization_history is not None:
        options.setdefault("max_history", config.memoization_history)
    if "." in policy.name:
        notes.warn(policy.place, f"custom policy '{policy.name}' is kept as it is. Port its code.")
    return replace(policy, options=options)


def _add_trigger(
    intent: dm.Intent, action: str, rules: list[st.Rule], stories: list[st.Story], notes: Problems
) -> None:
    steps = (st.UserStep(intent.name), st.ActionStep(action))
    name = f"{intent.name} triggers {action}"
    # A story used to outrank a trigger, but may not contradict a rule.
    other = next((s for s in stories if _contradicts_trigger(s, intent.name, action)), None)
    if other is None:
        rules.append(st.Rule(name, steps))
        return
    stories.append(st.Story(name, steps))
    notes.warn(
        intent.place,
        f"the trigger of '{intent.name}' became a story, not a rule, because the story at "
        f"{other.place} answers that intent differently.",
    )


def _contradicts_trigger(story: st.Story, intent: str, action: str) -> bool:
    turns: list[tuple[bool, list[str]]] = []
    for step in story.steps:
        if messages := st.user_steps(step):
            turns.append((any(message.intent == intent for message in messages), []))
        elif isinstance(step, st.ActionStep) and step.name != dm.LISTEN and turns:
            turns[-1][1].append(step.name)
    return any(has_intent and actions != [action] for has_intent, actions in turns)


def _fallback(policy: Component, notes: Problems) -> tuple[st.Rule, dict[str, Any]]:
    options = policy.options
    steps: tuple[st.Step, ...]
    if policy.name.endswith("TwoStageFallbackPolicy"):
        action = options.get("fallback_core_action_name", dm.DEFAULT_FALLBACK)
        steps = (st.ActionStep(dm.TWO_STAGE_FALLBACK), st.LoopStep(dm.TWO_STAGE_FALLBACK))
        fixed = {
            "fallback_nlu_action_name": dm.DEFAULT_FALLBACK,
            "deny_suggestion_intent_name": dm.OUT_OF_SCOPE,
        }
        for key, value in fixed.items():
            if options.get(key, value) != value:
                notes.warn(policy.place, f"'{key}' is left out: 3.x always uses '{value}'.")
    else:
        action = str(options.get("fallback_action_name", dm.DEFAULT_FALLBACK))
        steps = (st.ActionStep(action),)
    rule = st.Rule("the message is not understood", (st.UserStep(dm.NLU_FALLBACK), *steps))
    threshold = options.get("core_threshold", 0.3)
    return rule, {"core_fallback_threshold": threshold, "core_fallback_action_name": action}


def _add_fallback_classifier(policy: Component, pipeline: list[Component], notes: Problems) -> None:
    options = {
        "threshold": policy.options.get("nlu_threshold", 0.3),
        "ambiguity_threshold": policy.options.get("ambiguity_threshold", 0.1),
    }
    if pipeline and all(component.name != "FallbackClassifier" for component in pipeline):
        pipeline.append(Component("FallbackClassifier", options))
    elif policy.options.keys() & {"nlu_threshold", "ambiguity_threshold"}:
        notes.warn(
            policy.place,
            "the NLU thresholds of this policy are left out. Set them on FallbackClassifier, "
            "in the pipeline.",
        )
