"""Finds stories that do different things after the same conversation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from assistant._project.formatting import join_names
from assistant._project.model.domain import LISTEN
from assistant._project.problems import Place, Problems


@dataclass(frozen=True)
class Decision:
    """The action that a story takes in one state, which it reached from one of `parents`."""

    story: str
    place: Place
    state: int  # equal numbers stand for states that the policies cannot tell apart
    action: str
    parents: Sequence[int]  # indices of other decisions; none at the start of a conversation


# Decisions whose histories match so far, each paired with the ancestor that the walk has reached.
_Group = frozenset[tuple[int, int]]


def check_contradictions(
    decisions: Sequence[Decision], max_history: int | None, problems: Problems
) -> None:
    """Warns of stories that disagree after the same `max_history` states (None: all of them)."""
    alike = "conversation" if max_history is None else f"last {max_history} step(s)"
    for conflict in _conflicts(decisions, max_history):
        by_action: dict[str, Decision] = {}
        for decision in sorted((decisions[index] for index in conflict), key=lambda d: d.place):
            by_action.setdefault(decision.action, decision)
        first, *others = by_action.values()
        rivals = join_names(f"story '{d.story}' ({d.place}) {_describe(d)}" for d in others)
        problems.warn(
            first.place,
            f"story '{first.story}' {_describe(first)} here, but after the same {alike} {rivals}. "
            "Make them agree, or tell them apart with a slot that influences the conversation.",
        )


def _conflicts(decisions: Sequence[Decision], max_history: int | None) -> Iterator[set[int]]:
    """Yields sets of decisions with the same history and different actions, walking backwards."""
    initial = ((index, index) for index, decision in enumerate(decisions) if decision.parents)
    level = set(_disagreeing(initial, decisions))
    seen: set[_Group] = set()
    depth = 1
    while level:
        deeper: set[_Group] = set()
        for group in level:
            exhausted = {i for i, at in group if depth == max_history or not decisions[at].parents}
            if len({decisions[index].action for index in exhausted}) > 1:
                yield exhausted
            if depth != max_history:
                earlier = ((i, parent) for i, at in group for parent in decisions[at].parents)
                deeper.update(_disagreeing(earlier, decisions))
        if max_history is None:  # checkpoints can form cycles
            seen |= level
        level, depth = deeper - seen, depth + 1


def _disagreeing(
    group: Iterable[tuple[int, int]], decisions: Sequence[Decision]
) -> Iterator[_Group]:
    by_state = defaultdict(set)
    for index, reached in group:
        by_state[decisions[reached].state].add((index, reached))
    for alike in by_state.values():
        if len({decisions[index].action for index, _ in alike}) > 1:
            yield frozenset(alike)


def _describe(decision: Decision) -> str:
    return "waits for the user" if decision.action == LISTEN else f"runs '{decision.action}'"
