"""Fits the calibration by maximum likelihood, so that a confidence is the chance of being right."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from msgspec import structs
from torch import Tensor

from assistant._arrays import Array
from assistant._nlu.intents.classifier import LEAST_SCORE, ScopeFeatures
from assistant._training.intents.hyperparameters import (
    BREADTHS,
    BotFeatures,
    Hyperparameters,
    ScopeModel,
)
from benchmarks.refit.episodes import NEAR_MISS, UNRELATED, Episode

# The traffic that confidences assume: uncovered messages for each covered one, at each of
# `BREADTHS`. These are a choice. Larger values make every bot more doubtful.
_TRAFFIC = {NEAR_MISS: (0.15, 0.2, 0.0, 0.0), UNRELATED: (1.5, 0.25, 0.01, 0.6)}
# A short message on a bot's topic is seldom a near miss: it is a greeting or an answer.
_SHORT, _SHORT_SHARE = 4, 0.05
_RANKED = 24  # the labels after these have no probability to speak of
_DECAY = 1e-5  # of the weights, which holds those of similar features steady
_MAX_FLOOR = 0.25  # under the usual threshold, so that a message like nothing still falls back


class _ScopeModel:
    """A `ScopeModel` whose values can be fitted."""

    def __init__(self, features: Sequence[Tensor], floors: Callable[[Tensor], Tensor]) -> None:
        """`floors` maps numbers between 0 and 1 to the floors that are allowed."""
        self._features, self._allowed = features, floors
        self.weights = [_unknown(columns.shape[1]) for columns in features]
        self.floors = _unknown(len(BREADTHS))

    def sigmoid(self) -> Tensor:
        pairs = zip(self._features, self.weights, strict=True)
        return sum(columns @ weights for columns, weights in pairs).sigmoid()

    def floored(self, probability: Tensor) -> Tensor:
        floor = self._features[-1] @ self._allowed(self.floors.sigmoid())
        return floor + (1 - floor) * probability

    def penalty(self) -> Tensor:
        scope, bot, biases = self.weights
        return _DECAY * torch.cat([scope, bot, biases.diff(), self.floors]).square().sum()

    def fitted(self) -> ScopeModel:
        scope, bot, biases = map(_rounded, self.weights)
        floors = _rounded(self._allowed(self.floors.sigmoid()))
        return ScopeModel(ScopeFeatures(*scope), BotFeatures(*bot), biases, floors)


def fit_calibration(episodes: Sequence[Episode], params: Hyperparameters) -> Hyperparameters:
    """Fits three things in turn: which label fits best, and whether a message is related, and
    covered."""
    scores, ranks, labels, traffic, *features = (
        torch.tensor(np.concatenate(column)) for column in zip(*map(_rows, episodes), strict=True)
    )
    is_right = (labels >= 0) & (ranks == 0)
    shape = [_unknown(count) for count in (len(BotFeatures._fields), len(BREADTHS), 1)]
    # With cohesion, the sharpness would fit the label noise of each of these few sources.
    size = features[1] * torch.tensor([name != "cohesion" for name in BotFeatures._fields])

    def probs() -> Tensor:
        sharpness = (size @ shape[0] + features[2] @ shape[1]).exp()
        scale = sharpness / scores[:, 0].clamp(min=LEAST_SCORE) ** shape[2]
        return (scores * scale[:, None]).softmax(dim=1)

    def loss(probability: Tensor, is_so: Tensor, among: Tensor) -> Tensor:
        likelihood = torch.where(is_so, probability, 1 - probability).clamp(min=1e-6)
        return -likelihood.log() @ (traffic * among) / (traffic * among).sum()

    # Squared error, since the likelihood would spread every ranking to allow for wrong labels.
    in_scope = traffic * (labels >= 0)
    _minimise(
        lambda: (probs()[:, 0] - is_right.double()).square() @ in_scope / in_scope.sum(), shape
    )
    has_near_misses = torch.tensor(_TRAFFIC[NEAR_MISS]) > 0
    related = _ScopeModel(features, lambda floors: _MAX_FLOOR * floors)
    covered = _ScopeModel(features, lambda floors: floors.where(has_near_misses, 1))
    _minimise(
        lambda: (
            loss(related.sigmoid(), is_right, is_right | (labels == UNRELATED)) + related.penalty()
        ),
        related.weights,
    )
    best, is_related = probs()[:, 0].detach(), related.sigmoid().detach()

    def confidence() -> Tensor:
        return best * related.floored(is_related) * covered.floored(covered.sigmoid())

    _minimise(
        lambda: loss(confidence(), is_right, labels != UNRELATED) + covered.penalty(),
        [related.floors, *covered.weights, covered.floors],
    )
    sharpness_weights, sharpness_by_breadth, [damping] = map(_rounded, shape)
    return structs.replace(
        params,
        sharpness_weights=BotFeatures(*sharpness_weights),
        sharpness_by_breadth=sharpness_by_breadth,
        damping=damping,
        related=related.fitted(),
        covered=covered.fitted(),
    )


def confidences(episode: Episode, params: Hyperparameters) -> Array:
    """The best label's confidence for each message, as a trained model would give it."""
    calibration = params.calibration_for(episode.bot)
    pairs = zip(episode.scores, episode.scope, strict=True)
    return np.array([calibration.probs(s).max() * calibration.in_scope(f) for s, f in pairs])


def _rows(episode: Episode) -> tuple[Array, ...]:
    """The sorted scores, the right label's rank, the label, each message's weight, and features."""
    scores, labels, breadth = episode.scores, episode.labels, episode.bot.by_breadth()
    order = np.argsort(-scores, axis=1)[:, :_RANKED]
    ranked = np.full((len(scores), _RANKED), -9.0)
    ranked[:, : order.shape[1]] = np.take_along_axis(scores, order, axis=1)
    is_right = order == labels[:, None]
    ranks = np.where(is_right.any(axis=1), is_right.argmax(axis=1), _RANKED - 1)
    traffic = (labels >= 0) / np.sum(labels >= 0)
    is_short = episode.scope[:, ScopeFeatures._fields.index("length")] < np.log(_SHORT + 0.5)
    for kind, shares in _TRAFFIC.items():
        traffic += (labels == kind) * np.dot(shares, breadth) / max(np.sum(labels == kind), 1)
    traffic[is_short & (labels == NEAR_MISS)] *= _SHORT_SHARE
    scope = episode.scope * [name != "excluded" for name in ScopeFeatures._fields]
    each = (np.tile(values, (len(scores), 1)) for values in (episode.bot, breadth))
    return ranked, ranks, labels, traffic, scope, *each


def _minimise(loss: Callable[[], Tensor], unknowns: list[Tensor]) -> None:
    optimizer = torch.optim.LBFGS(unknowns, max_iter=500, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        (value := loss()).backward()
        return value

    optimizer.step(step)


def _unknown(size: int) -> Tensor:
    return torch.zeros(size, dtype=torch.float64, requires_grad=True)


def _rounded(values: Tensor) -> list[float]:
    return [round(value, 3) + 0.0 for value in values.tolist()]
