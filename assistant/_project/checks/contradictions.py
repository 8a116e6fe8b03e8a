"""Finds stories that do different things after the same conversation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from assistant._project.formatting import listing
from assistant._project.model.domain import LISTEN
from assistant._project.problems import Place, Problems


@dataclass(frozen=True)
class Decision:
    """In this state, having come from one of `parents`, a story takes this action."""

    story: str
    place: Place
    state: int  # equal numbers stand for states that the policies cannot tell apart
    action: str
    parents: Sequence[int]  # indices of other decisions; none at the start of a conversation


# Decisions with one history so far, each with the earlier decision that its trail has reached.
_Trails = frozenset[tuple[int, int]]


def check_contradictions(
    decisions: Sequence[Decision], max_history: int | None, problems: Problems
) -> None:
    """`max_history` is how many states count. With None, the whole conversation does."""
    alike = "conversation" if max_history is None else f"last {max_history} step(s)"
    for clash in _clashes(decisions, max_history):
        by_action: dict[str, Decision] = {}
        for decision in sorted((decisions[index] for index in clash), key=lambda d: d.place):
            by_action.setdefault(decision.action, decision)
        first, *others = by_action.values()
        rivals = listing(f"story '{d.story}' ({d.place}) {_does(d)}" for d in others)
        problems.warn(
            first.place,
            f"story '{first.story}' {_does(first)} here, but after the same {alike} {rivals}. "
            "Make them agree, or tell them apart with a slot that influences the conversation.",
        )


def _clashes(decisions: Sequence[Decision], max_history: int | None) -> Iterator[set[int]]:
    """Walks backwards from all decisions at once, for as long as some that disagree look alike."""
    own = ((index, index) for index, decision in enumerate(decisions) if decision.parents)
    level = set(_disagreeing(own, decisions))
    seen: set[_Trails] = set()
    depth = 1
    while level:
        deeper: set[_Trails] = set()
        for trails in level:
            whole = {i for i, at in trails if depth == max_history or not decisions[at].parents}
            if len({decisions[index].action for index in whole}) > 1:
                yield whole
            if depth != max_history:
                earlier = ((i, parent) for i, at in trails for parent in decisions[at].parents)
                deeper.update(_disagreeing(earlier, decisions))
        if max_history is None:  # checkpoints can form cycles
            seen |= level
        level, depth = deeper - seen, depth + 1


def _disagreeing(
    trails: Iterable[tuple[int, int]], decisions: Sequence[Decision]
) -> Iterator[_Trails]:
    by_state = defaultdict(set)
    for index, reached in trails:
        by_state[decisions[reached].state].add((index, reached))
    for alike in by_state.values():
        if len({decisions[index].action for index, _ in alike}) > 1:
            yield frozenset(alike)


def _does(decision: Decision) -> str:
    return "waits for the user" if decision.action == LISTEN else f"runs '{decision.action}'"
