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


class Decoder:
    """For the scores of one message, which have a row a token."""

    def __init__(self, transitions: Array) -> None:
        allowed = _allowed(len(transitions))
        self._opening = allowed[OUTSIDE]
        self._arrivals = np.where(allowed, transitions, -np.inf).T.copy()
        self._departures = self._arrivals.T.copy()
        self._moves = np.exp(transitions - transitions.max()) * allowed

    def best_tags(self, scores: Array) -> list[int]:
        """Viterbi's path."""
        arrivals, departures = self._arrivals, self._departures
        totals = [np.where(self._opening, scores[0], -np.inf)]
        for row in scores[1:]:
            totals.append(np.maximum.reduce(departures + totals[-1][:, None]) + row)
        path = [int(totals.pop().argmax())]
        while totals:
            path.append(int((totals.pop() + arrivals[path[-1]]).argmax()))
        return path[::-1]

    def tag_chances(self, scores: Array) -> Array:
        """What `Paths` gives, in fewer operations."""
        odds = np.exp(scores - scores.max(axis=1, keepdims=True)) + _FLOOR
        reach, before = self._opening, []
        for row in odds:
            row /= reach @ row
            before.append(reach * row)
            reach = before[-1] @ self._moves
        after = [np.ones_like(odds[0])]
        for row in odds[:0:-1]:
            after.append(self._moves @ (row * after[-1]))
        chances: Array = np.array(before) * np.array(after[::-1])
        return chances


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
