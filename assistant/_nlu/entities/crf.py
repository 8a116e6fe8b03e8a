"""A linear-chain conditional random field, over BIO tags."""

import numpy as np

from assistant._arrays import Array

OUTSIDE = 0  # entity number `e` has the B tag 2e + 1 and the I tag 2e + 2
_FLOOR = 1e-12  # so that some path always has a probability


def _allowed(tags: int) -> Array:
    """Which tag (column) may follow which (row). A message starts as if after `OUTSIDE`."""
    allowed = np.ones((tags, tags), bool)
    inner = np.arange(2, tags, 2)
    allowed[:, inner] = False
    allowed[inner - 1, inner] = allowed[inner, inner] = True
    return allowed


class CrfDecoder:
    """Decodes the scores of one message, which have a row per token."""

    def __init__(self, transitions: Array) -> None:
        allowed = _allowed(len(transitions))
        self._initial = allowed[OUTSIDE]
        self._departures = np.where(allowed, transitions, -np.inf)
        self._arrivals = self._departures.T.copy()
        self._transitions = np.exp(transitions - transitions.max()) * allowed

    def viterbi(self, scores: Array) -> list[int]:
        arrivals, departures = self._arrivals, self._departures
        totals = [np.where(self._initial, scores[0], -np.inf)]
        for row in scores[1:]:
            totals.append(np.maximum.reduce(departures + totals[-1][:, None]) + row)
        path = [int(totals.pop().argmax())]
        while totals:
            path.append(int((totals.pop() + arrivals[path[-1]]).argmax()))
        return path[::-1]

    def marginals(self, scores: Array) -> Array:
        """Each tag's probability, as from `forward_backward` but faster for one message."""
        emissions = np.exp(scores - scores.max(axis=1, keepdims=True)) + _FLOOR
        reach, alpha = self._initial, []
        for row in emissions:
            row /= reach @ row
            alpha.append(reach * row)
            reach = alpha[-1] @ self._transitions
        beta = [np.ones_like(emissions[0])]
        for row in emissions[:0:-1]:
            beta.append(self._transitions @ (row * beta[-1]))
        marginals: Array = np.array(alpha) * np.array(beta[::-1])
        return marginals


def forward_backward(scores: Array, transitions: Array, present: Array) -> tuple[Array, Array]:
    """Returns a batch's marginal tag probabilities, and its expected count of each transition.

    `scores` are indexed by position, message and tag, and `present` by position and message.
    """
    tags, present = len(transitions), present[:, :, None]
    allowed = _allowed(tags)
    transitions = np.exp(transitions - transitions.max()) * allowed
    emissions = np.exp(scores - scores.max(axis=2, keepdims=True)) + _FLOOR
    alpha, reach = np.empty_like(emissions), allowed[OUTSIDE]
    for position, row in enumerate(emissions):
        row /= (reach * row).sum(axis=1, keepdims=True)
        alpha[position] = reach * row
        reach = alpha[position] @ transitions
    beta, onward = np.ones_like(emissions), emissions * present
    for position in range(len(emissions) - 1, 0, -1):
        onward[position] *= beta[position]
        np.copyto(beta[position - 1], onward[position] @ transitions.T, where=present[position])
    pairs = alpha[:-1].reshape(-1, tags).T @ onward[1:].reshape(-1, tags)
    return alpha * beta * present, transitions * pairs
