"""The classifier's hyperparameters. `python -m benchmarks.refit` fits them and writes the file."""

import math
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import structs

from assistant._nlu.intents.classifier import Calibration, Kernel, Logistic, ScopeFeatures

FILE = "hyperparameters.json"

# For an encoder that knows the bot's language, for one that does not, and for none.
Recipe = Literal["encoder_first", "spelling_first", "spelling_only"]

BREADTHS = (2, 16, 64, 128)  # counts of labels


class BotFeatures(NamedTuple):
    """What the calibration depends on, apart from the message."""

    labels: float  # the log of their count
    examples: float  # the log of their count per label; more raise unrelated messages' scores too
    share: float  # one label's of them all, since very few labels raise those scores as well
    cohesion: float  # the labels' mean; a narrow bot is near many messages that it does not cover

    @classmethod
    def of(cls, labels: int, examples: int, cohesion: float) -> "BotFeatures":
        return cls(math.log(labels), math.log(min(examples / labels, 100)), 1 / labels, cohesion)

    def by_breadth(self) -> list[float]:
        """The weights that interpolate between values for each of `BREADTHS`."""
        steps = np.log(BREADTHS)
        return [float(np.interp(self.labels, steps, row)) for row in np.eye(len(steps))]


class ScopeModel(msgspec.Struct, frozen=True):
    """A `Logistic` for any bot."""

    weights: ScopeFeatures
    bot_weights: BotFeatures
    bias_by_breadth: list[float]
    # The more a bot covers, the likelier that a message unlike every example still belongs to it.
    floor_by_breadth: list[float]

    def for_bot(self, bot: BotFeatures) -> Logistic:
        breadth = bot.by_breadth()
        bias = np.dot(self.bot_weights, bot) + np.dot(self.bias_by_breadth, breadth)
        return Logistic(float(bias), self.weights, float(np.dot(self.floor_by_breadth, breadth)))


class Hyperparameters(msgspec.Struct, frozen=True):
    kernel: Kernel
    ridge: float
    word_share: float  # of the sparse cosine; the rest is the character n-grams'
    prototype_weight: float  # of the cosine with the mean of a label's examples
    sharpness_weights: BotFeatures  # of its log
    sharpness_by_breadth: list[float]
    damping: float
    related: ScopeModel
    covered: ScopeModel
    max_centres: int = 4000  # beyond so many examples the cost grows linearly

    def calibration_for(self, bot: BotFeatures) -> Calibration:
        sharpness = np.dot(self.sharpness_weights, bot)
        sharpness += np.dot(self.sharpness_by_breadth, bot.by_breadth())
        return Calibration(
            *structs.astuple(self.related.for_bot(bot)),
            sharpness=math.exp(sharpness),
            damping=self.damping,
            covered=self.covered.for_bot(bot),
        )


@cache
def recipes() -> dict[Recipe, Hyperparameters]:
    stored = files(__package__).joinpath(FILE).read_bytes()
    return msgspec.json.decode(stored, type=dict[Recipe, Hyperparameters])
