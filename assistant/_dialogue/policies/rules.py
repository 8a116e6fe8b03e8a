"""Follows the rules, and bids for the fallback action where none applies."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from assistant._conversation.tracker import Tracker
from assistant._dialogue.model import DialogueModel, LoopDetours, RuleSettings
from assistant._dialogue.policies.prediction import Prediction
from assistant._dialogue.rules import RuleStep, best_match, tail_matches
from assistant._dialogue.states import State, all_states
from assistant._project.model.domain import LISTEN


class RuleBook:
    def __init__(self, rules: Sequence[RuleStep], detours: LoopDetours) -> None:
        self._held = detours.held
        self._index: dict[tuple[str | None, str | None], list[RuleStep]] = defaultdict(list)
        for rule in rules:
            self._index[rule.tail[0].previous_action, rule.tail[0].intent].append(rule)
        self.depth = max([2, *(len(rule.tail) for rule in rules)])

    def candidates(self, state: State) -> list[RuleStep]:
        keys = dict.fromkeys([(state.previous_action, state.intent), (state.previous_action, None)])
        return [rule for key in keys for rule in self._index.get(key, ())]

    def match(self, states: Sequence[State]) -> RuleStep | None:
        """`states` are newest first."""
        rule = best_match(self.candidates(states[0]), states)
        loop = states[0].loop
        if rule is None or loop is None or rule.action != LISTEN or rule.tail[0].loop:
            return rule
        # A rule that knows nothing of the loop has ended, so the loop goes on, unless a story
        # or another rule has plans for this snapshot.
        if any(tail_matches(tail, states) for tail in self._held):
            return None
        return replace(rule, action=loop)


class RulePolicy:
    def __init__(self, settings: RuleSettings, model: DialogueModel) -> None:
        self.priority = settings.priority
        self.is_slow = False
        self._settings = settings
        self._book = RuleBook(model.rules, model.detours)

    def predict(self, tracker: Tracker) -> list[Prediction]:
        name, priority = self._settings.name, self.priority
        bids = []
        if rule := self._book.match(list(islice(all_states(tracker), self._book.depth))):
            hidden = not rule.in_stories
            bids.append(Prediction(rule.action, name, 1.0, priority, rule.origin, rule_only=hidden))
        # Even beside a rule, whose action may be one that has just refused to run.
        if fallback := self._settings.fallback_action:
            action = LISTEN if tracker.current.previous_action == fallback else fallback
            bids.append(Prediction(action, name, self._settings.fallback_threshold, priority))
        return bids
