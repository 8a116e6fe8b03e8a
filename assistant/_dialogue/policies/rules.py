"""The rule policy: follows the rules, and predicts the fallback action where none applies."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from assistant._conversation.tracker import Tracker
from assistant._dialogue.loops.interruptions import Digressions
from assistant._dialogue.model import DialogueModel, RuleSettings
from assistant._dialogue.policies.prediction import Policy, Prediction
from assistant._dialogue.rules import RuleStep, best_match
from assistant._dialogue.states import State, all_states
from assistant._project.model.domain import LISTEN


class RuleIndex:
    def __init__(self, rules: Sequence[RuleStep], digressions: Digressions) -> None:
        self._digressions = digressions
        self._index: dict[tuple[str | None, str | None], list[RuleStep]] = defaultdict(list)
        for rule in rules:
            self._index[rule.tail[0].previous_action, rule.tail[0].intent].append(rule)
        self.depth = max([2, *(len(rule.tail) for rule in rules)])

    def candidates(self, state: State) -> list[RuleStep]:
        keys = dict.fromkeys([(state.previous_action, state.intent), (state.previous_action, None)])
        return [rule for key in keys for rule in self._index.get(key, ())]

    def match(self, states: Sequence[State]) -> RuleStep | None:
        """The rule step that applies after `states`, which are newest first."""
        rule = best_match(self.candidates(states[0]), states)
        if rule is None or (action := self._digressions.action_after(rule, states)) is None:
            return None
        return rule if action == rule.action else replace(rule, action=action)


class RulePolicy(Policy[RuleSettings]):
    def __init__(self, settings: RuleSettings, model: DialogueModel) -> None:
        super().__init__(settings)
        self._index = RuleIndex(model.rules, model.digressions)

    def predict(self, tracker: Tracker) -> list[Prediction]:
        predictions = []
        if rule := self._index.match(list(islice(all_states(tracker), self._index.depth))):
            hidden = not rule.in_stories
            predictions.append(self.prediction(rule.action, origin=rule.origin, rule_only=hidden))
        # Even beside a rule, whose action may be one that has just refused to run.
        if fallback := self.settings.fallback_action:
            action = LISTEN if tracker.current.previous_action == fallback else fallback
            threshold = self.settings.fallback_threshold
            predictions.append(self.prediction(action, threshold, is_fallback=True))
        return predictions
