"""Decides the next action: first what needs no policy, then the best bid."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice

from assistant._conversation.tracker import Tracker
from assistant._dialogue.model import CustomSettings, DialogueModel, RuleSettings, TriggerSettings
from assistant._dialogue.policies.prediction import Policy, Prediction
from assistant._dialogue.rules import tail_matches
from assistant._dialogue.states import all_states
from assistant._project.model.domain import (
    BACK,
    DEFAULT_FALLBACK,
    LISTEN,
    RESTART,
    SESSION_START,
    TWO_STAGE_FALLBACK,
)

_COMMANDS = {"restart": RESTART, "back": BACK, "session_start": SESSION_START}


class _MustComputeError(Exception):
    pass


class Ensemble:
    def __init__(self, model: DialogueModel, policies: Sequence[Policy]) -> None:
        self._policies = sorted(policies, key=lambda policy: -policy.priority)
        self.may_wait = any(isinstance(p, CustomSettings) for p in model.policies)
        self._resumed = model.detours.resumed
        self._story_actions = {node.action for node in model.graph.nodes}
        self._has_rules = any(isinstance(p, RuleSettings) for p in model.policies)
        self._trigger_policies = {p.name for p in model.policies if isinstance(p, TriggerSettings)}

    def predict(self, tracker: Tracker, rejected: Collection[str] = ()) -> Prediction:
        """`rejected` are the actions that have just refused to run."""
        return self._decide(tracker, rejected, may_compute=True)

    def look_up(self, tracker: Tracker, rejected: Collection[str] = ()) -> Prediction | None:
        """What `predict` gives, if rules and memory settle it. That takes microseconds."""
        try:
            return self._decide(tracker, rejected, may_compute=False)
        except _MustComputeError:
            return None

    def predict_all(self, tracker: Tracker) -> list[Prediction]:
        """Of every policy, even those that `predict` need not ask; the best first."""
        bids = [bid for policy in self._policies for bid in policy.predict(tracker)]
        return sorted(bids, key=lambda bid: (-bid.confidence, -bid.priority))

    def _decide(self, tracker: Tracker, rejected: Collection[str], may_compute: bool) -> Prediction:
        settled = self._settled(tracker)
        if settled and settled.action not in rejected:
            return settled
        loop = self._loop_step(tracker)
        if loop and self._has_rules:
            return loop
        best = self._best_bid(tracker, rejected, may_compute)
        # Without rules, a trigger may interrupt a form.
        if loop and best.policy not in self._trigger_policies:
            return loop
        return replace(best, resumes_loop=self._resumes_loop(tracker, best.action))

    def _settled(self, tracker: Tracker) -> Prediction | None:
        current = tracker.current
        if current.followup:
            return Prediction(current.followup, "followup_action")
        if tracker.just_rewound or current.previous_action is None:
            # The conversation stands where it stood when it last listened.
            hidden = bool(tracker.steps) and tracker.steps[-1].hidden
            return Prediction(LISTEN, None, rule_only=hidden)
        if current.previous_action == LISTEN and current.intent in _COMMANDS:
            return self._built_in(_COMMANDS[current.intent], "command")
        return None

    def _loop_step(self, tracker: Tracker) -> Prediction | None:
        loop, previous = tracker.current.loop, tracker.current.previous_action
        if loop is None or loop.rejected:
            return None
        if previous == loop.name:
            return self._built_in(LISTEN, "active_loop")
        if previous == LISTEN or self._has_rules or loop.name == TWO_STAGE_FALLBACK:
            return self._built_in(loop.name, "active_loop")
        return None

    def _built_in(self, action: str, reason: str) -> Prediction:
        hidden = self._has_rules and action not in self._story_actions
        return Prediction(action, reason, rule_only=hidden)

    def _best_bid(
        self, tracker: Tracker, rejected: Collection[str], may_compute: bool
    ) -> Prediction:
        bids: list[Prediction] = []
        for policy in self._policies:
            if policy.is_slow and not may_compute:
                raise _MustComputeError
            bids += (bid for bid in policy.predict(tracker) if bid.action not in rejected)
            if any(bid.confidence >= 1 for bid in bids):
                break  # no policy of a lower priority can win
        if bids:
            return max(bids, key=lambda bid: (bid.confidence, bid.priority))
        answering = tracker.current.previous_action == LISTEN and DEFAULT_FALLBACK not in rejected
        unhandled = answering and not self._has_rules
        return Prediction(DEFAULT_FALLBACK if unhandled else LISTEN, None, confidence=0.0)

    def _resumes_loop(self, tracker: Tracker, action: str) -> bool:
        if action != tracker.current.loop_name:
            return False
        states = list(islice(all_states(tracker), 2))
        return any(tail_matches(tail, states) for tail in self._resumed)
