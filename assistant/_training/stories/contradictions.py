"""Finds stories that do different things after the same conversation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from assistant._dialogue.story_graph import StoryNode
from assistant._project.formatting import join_names
from assistant._project.problems import Problems
from assistant._training.stories.rule_checks import describe

# Nodes whose histories match so far, each paired with the ancestor that the walk has reached.
_Group = frozenset[tuple[int, int]]


def check_contradictions(
    nodes: Sequence[StoryNode], max_history: int | None, problems: Problems
) -> None:
    """Warns of stories that disagree after the same `max_history` states (None: all of them)."""
    alike = "conversation" if max_history is None else f"last {max_history} step(s)"
    for conflict in find_conflicts(nodes, max_history):
        by_action: dict[str, StoryNode] = {}
        for node in sorted((nodes[index] for index in conflict), key=lambda n: n.origin.place):
            by_action.setdefault(node.action, node)
        first, *others = by_action.values()
        rivals = join_names(
            f"story '{n.origin.name}' ({n.origin.place}) {describe(n.action)}" for n in others
        )
        problems.warn(
            first.origin.place,
            f"story '{first.origin.name}' {describe(first.action)} here, but after the same "
            f"{alike} {rivals}. Make them agree, or tell them apart with a slot that influences "
            "the conversation.",
        )


def find_conflicts(nodes: Sequence[StoryNode], max_history: int | None) -> Iterator[set[int]]:
    """Yields sets of nodes with the same history and different actions, walking backwards."""
    initial = ((index, index) for index, node in enumerate(nodes) if node.parents)
    level = set(_disagreeing(initial, nodes))
    seen: set[_Group] = set()
    depth = 1
    while level:
        deeper: set[_Group] = set()
        for group in level:
            exhausted = {i for i, at in group if depth == max_history or not nodes[at].parents}
            if len({nodes[index].action for index in exhausted}) > 1:
                yield exhausted
            if depth != max_history:
                earlier = ((i, parent) for i, at in group for parent in nodes[at].parents)
                deeper.update(_disagreeing(earlier, nodes))
        if max_history is None:  # checkpoints can form cycles
            seen |= level
        level, depth = deeper - seen, depth + 1


def _disagreeing(group: Iterable[tuple[int, int]], nodes: Sequence[StoryNode]) -> Iterator[_Group]:
    by_state = defaultdict(set)
    for index, reached in group:
        by_state[nodes[reached].state].add((index, reached))
    for alike in by_state.values():
        if len({nodes[index].action for index, _ in alike}) > 1:
            yield frozenset(alike)
