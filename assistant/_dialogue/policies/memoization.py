"""The memoization policy: repeats a story that the conversation has matched exactly."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from assistant._conversation.tracker import Tracker
from assistant._dialogue.model import DialogueModel, MemoizationSettings
from assistant._dialogue.policies.prediction import Policy, Prediction
from assistant._dialogue.states import State, story_states
from assistant._dialogue.story_graph import StoryNode
from assistant._project.model.domain import LISTEN

# How many actions back an augmented policy with no `max_history` looks for the start of a story.
_FURTHEST_START = 100


class MemoizationPolicy(Policy[MemoizationSettings]):
    def __init__(self, settings: MemoizationSettings, model: DialogueModel) -> None:
        super().__init__(settings)
        self.is_slow = settings.augmented
        self._rule_only = model.rule_only
        self._nodes = model.graph.nodes
        self._state_ids = {state: index for index, state in enumerate(model.graph.states)}
        self._targets: dict[int, list[int]] = defaultdict(list)
        for index, node in enumerate(self._nodes):
            if node.target:
                self._targets[node.state].append(index)

    def predict(self, tracker: Tracker) -> list[Prediction]:
        return self.recall(tracker, augmented=self.settings.augmented)

    def recall(self, tracker: Tracker, *, augmented: bool) -> list[Prediction]:
        """With `augmented`, a story may also match only the end of the conversation."""
        for first_step in self._starting_points(tracker) if augmented else [None]:
            if nodes := self._nodes_after(story_states(tracker, self._rule_only, first_step)):
                return [self.prediction(nodes[0].action, origin=nodes[0].origin, recalled=nodes)]
        return []

    def _starting_points(self, tracker: Tracker) -> Iterable[int | None]:
        yield None
        steps = tracker.history
        first = max(0, len(steps) - (self.settings.max_history or _FURTHEST_START) - 1)
        while first > 0 and steps[first].action != LISTEN:
            first -= 1
        for index in range(first, len(steps)):
            if steps[index].action == LISTEN or not steps[index].hidden:
                yield index

    def _nodes_after(self, states: Iterable[State]) -> list[StoryNode]:
        """Walks the graph backwards along `states`. Stories that disagree are not recalled."""
        trails: set[tuple[int, int]] | None = None  # (the node to act on, the node reached)
        for state in islice(states, self.settings.max_history):
            wanted = self._state_ids.get(state, -1)
            if trails is None:
                trails = {(node, node) for node in self._targets.get(wanted, ())}
            else:
                trails = {
                    (target, parent)
                    for target, reached in trails
                    for parent in self._nodes[reached].parents
                    if self._nodes[parent].state == wanted
                }
            if not trails:
                return []
        recalled = [self._nodes[target] for target, _ in sorted(trails or ())]
        return recalled if len({node.action for node in recalled}) == 1 else []
