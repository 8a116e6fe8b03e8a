"""A linear-chain conditional random field, in which an entity goes on only after it has begun."""

import numpy as np

from assistant._nlu.files import Array

OUTSIDE = 0  # entity number `e` begins with tag 2e + 1 and goes on with tag 2e + 2
_FLOOR = 1e-12  # so that some path always has a chance


def _allowed(tags: int) -> Array:
    """Which tag, a column, may follow which. A message starts as if after `OUTSIDE`."""
    allowed = np.ones((tags, tags), bool)
    inner = np.arange(2, tags, 2)
    allowed[:, inner] = False
    allowed[inner - 1, inner] = allowed[inner, inner] = True
    return allowed


def best_tags(scores: Array, transitions: Array) -> list[int]:
    """Viterbi's path through the scores of one message, which have a row a token."""
    allowed = _allowed(len(transitions))
    arrivals = np.where(allowed, transitions, -np.inf).T.copy()
    totals = [np.where(allowed[OUTSIDE], scores[0], -np.inf)]
    for row in scores[1:]:
        totals.append((arrivals + totals[-1]).max(axis=1) + row)
    path = [int(totals.pop().argmax())]
    while totals:
        path.append(int((totals.pop() + arrivals[path[-1]]).argmax()))
    return path[::-1]


class Paths:
    """All paths through a batch, by the forward-backward algorithm.

    `scores` are indexed by position, message and tag, and `present` by position and message.
    """

    def __init__(self, scores: Array, transitions: Array, present: Array) -> None:
        allowed = _allowed(len(transitions))
        self._moves = moves = np.exp(transitions - transitions.max()) * allowed
        self._present = present = present[:, :, None]
        odds = np.exp(scores - scores.max(axis=2, keepdims=True)) + _FLOOR
        self._before = before = np.empty_like(odds)
        reach = allowed[OUTSIDE]
        for position, row in enumerate(odds):
            row /= (reach * row).sum(axis=1, keepdims=True)
            before[position] = reach * row
            reach = before[position] @ moves
        self._after = after = np.ones_like(odds)
        self._onward = onward = odds * present
        for position in range(len(odds) - 1, 0, -1):
            onward[position] *= after[position]
            np.copyto(after[position - 1], onward[position] @ moves.T, where=present[position])

    def tag_chances(self) -> Array:
        chances: Array = self._before * self._after * self._present
        return chances

    def expected_transitions(self) -> Array:
        tags = len(self._moves)
        pairs = self._before[:-1].reshape(-1, tags).T @ self._onward[1:].reshape(-1, tags)
        expected: Array = self._moves * pairs
        return expected
