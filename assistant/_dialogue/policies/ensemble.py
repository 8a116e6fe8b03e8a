"""Chooses the next action: a forced one if there is one, or else the best policy's prediction."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from assistant._conversation.tracker import Tracker
from assistant._dialogue.loops.detours import without_detours
from assistant._dialogue.loops.interruptions import loop_action
from assistant._dialogue.model import CustomSettings, DialogueModel, RuleSettings, TriggerSettings
from assistant._dialogue.policies.memoization import MemoizationPolicy
from assistant._dialogue.policies.prediction import Policy, Prediction
from assistant._dialogue.states import state_of
from assistant._project.model.domain import BACK, DEFAULT_FALLBACK, LISTEN, RESTART, SESSION_START

_DEFAULT_INTENT_ACTIONS = {"restart": RESTART, "back": BACK, "session_start": SESSION_START}


class _SlowPolicyNeededError(Exception):
    pass


class Ensemble:
    def __init__(self, model: DialogueModel, policies: Iterable[Policy[Any]]) -> None:
        self._policies = sorted(policies, key=lambda policy: -policy.settings.priority)
        self.may_wait = any(isinstance(p, CustomSettings) for p in model.policies)
        self._digressions, self._graph = model.digressions, model.graph
        self._story_actions = {node.action for node in model.graph.nodes}
        self._has_rules = any(isinstance(p, RuleSettings) for p in model.policies)
        self._trigger_policies = {p.name for p in model.policies if isinstance(p, TriggerSettings)}

    def predict(self, tracker: Tracker, rejected: Collection[str] = ()) -> Prediction:
        """The next action. `rejected` are the actions that have just refused to run."""
        return self._decide(tracker, rejected, allow_slow=True)

    def look_up(self, tracker: Tracker, rejected: Collection[str] = ()) -> Prediction | None:
        """Like `predict`, but returns None if it needs a slow policy."""
        try:
            return self._decide(tracker, rejected, allow_slow=False)
        except _SlowPolicyNeededError:
            return None

    def predict_all(self, tracker: Tracker) -> list[Prediction]:
        """Every policy's predictions, the best first."""
        predictions = [found for policy in self._policies for found in policy.predict(tracker)]
        return sorted(predictions, key=lambda p: (-p.confidence, -p.priority))

    def recall_without_detours(
        self, tracker: Tracker, rejected: Collection[str]
    ) -> Prediction | None:
        """What a story says, once the detours of conversation repair are left out."""
        view = without_detours(tracker)
        if view is tracker and not tracker.current.loops and self._depends_on_slots(tracker):
            return None  # a story that matches only the end would forget them
        policies = (p for p in self._policies if isinstance(p, MemoizationPolicy))
        recalled = (found for p in policies if view for found in p.recall(view, augmented=True))
        return next((found for found in recalled if found.action not in rejected), None)

    def _depends_on_slots(self, tracker: Tracker) -> bool:
        """Whether a slot is set, and the stories have several actions at such a point."""
        now, graph = state_of(tracker.current, tracker.domain), self._graph
        point = (now.intent, now.previous_action)
        alike = {at for at, s in enumerate(graph.states) if (s.intent, s.previous_action) == point}
        return bool(now.slots) and len({n.action for n in graph.nodes if n.state in alike}) > 1

    def _decide(self, tracker: Tracker, rejected: Collection[str], allow_slow: bool) -> Prediction:
        forced = self._forced(tracker)
        if forced and forced.action not in rejected:
            return forced
        loop = loop_action(tracker.current, has_rules=self._has_rules)
        if loop and self._has_rules:
            return self.built_in(loop, "active_loop")
        best = self._best(tracker, rejected, allow_slow)
        # Without rules, a trigger may interrupt a form.
        if loop and best.policy not in self._trigger_policies:
            return self.built_in(loop, "active_loop")
        return replace(best, events=self._digressions.events_before(best.action, tracker))

    def _forced(self, tracker: Tracker) -> Prediction | None:
        current = tracker.current
        if current.followup:
            return Prediction(current.followup, "followup_action")
        if tracker.just_rewound or current.previous_action is None:
            # The conversation is back where it was when it last listened.
            hidden = bool(tracker.history) and tracker.history[-1].hidden
            return Prediction(LISTEN, None, rule_only=hidden)
        if current.previous_action == LISTEN and current.intent in _DEFAULT_INTENT_ACTIONS:
            return self.built_in(_DEFAULT_INTENT_ACTIONS[current.intent], "command")
        return None

    def built_in(self, action: str, reason: str) -> Prediction:
        """The prediction of an action that no policy chose."""
        hidden = self._has_rules and action not in self._story_actions
        return Prediction(action, reason, rule_only=hidden)

    def _best(self, tracker: Tracker, rejected: Collection[str], allow_slow: bool) -> Prediction:
        predictions: list[Prediction] = []
        for policy in self._policies:
            if policy.is_slow and not allow_slow:
                raise _SlowPolicyNeededError
            predictions += (p for p in policy.predict(tracker) if p.action not in rejected)
            if any(p.confidence >= 1 for p in predictions):
                break  # no policy of a lower priority can win
        if predictions:
            return max(predictions, key=lambda p: (p.confidence, p.priority))
        answering = tracker.current.previous_action == LISTEN and DEFAULT_FALLBACK not in rejected
        unhandled = answering and not self._has_rules
        action = DEFAULT_FALLBACK if unhandled else LISTEN
        return Prediction(action, None, confidence=0.0, is_fallback=True)
