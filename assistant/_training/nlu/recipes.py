"""The classifier's settings, for when the encoder is good, weak or missing.

They were fitted on held-out parts of public training sets, with 1 to 150 intents, and with the
sentences of other domains as those that no intent fits.
"""

import math
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from assistant._nlu.classifier import Calibration, Kernel


@dataclass(frozen=True)
class Recipe:
    kernel: Kernel
    ridge: float
    calibration: Calibration  # before the terms below, which depend on the size of the data
    # More examples a label raise the scores of unrelated sentences too, and so do very few labels.
    bias_per_log_examples: float = 0.0
    bias_per_label_share: float = 0.0
    # A prior for 4, 16 and 64 labels: the more a bot covers, the less is out of its scope.
    # Higher values let more right guesses pass a fallback threshold, and more unrelated sentences.
    bias_by_breadth: tuple[float, float, float] = (-0.5, 0.0, 1.0)
    max_centres: int = 4000  # beyond so many examples the cost grows linearly

    def calibration_for(self, labels: int, examples: int) -> Calibration:
        bias = self.calibration.bias + self.bias_per_label_share / labels
        bias += self.bias_per_log_examples * math.log(min(examples / labels, 100))
        bias += float(np.interp(math.log(labels), np.log([4, 16, 64]), self.bias_by_breadth))
        sharpness = self.calibration.sharpness * labels**0.085
        return structs.replace(self.calibration, bias=bias, sharpness=sharpness)


ENCODER_FIRST = Recipe(
    Kernel(dense_weight=1.0, sparse_weight=0.2, gamma=2.0),
    ridge=0.1,
    calibration=Calibration(6.5, bias=-3.1, score_weight=13.4, dense_weight=10.9, sparse_weight=0),
    bias_per_log_examples=-1.9,
    bias_per_label_share=-2.3,
    bias_by_breadth=(-0.8, 0.0, 2.8),
)
SPELLING_FIRST = Recipe(
    Kernel(dense_weight=1.0, sparse_weight=1.0, gamma=2.0),
    ridge=0.2,
    calibration=Calibration(6.5, bias=-3.0, score_weight=10.3, dense_weight=0, sparse_weight=0.6),
    bias_per_label_share=-2.3,
    bias_by_breadth=(-0.5, 0.0, 0.5),
)
SPELLING_ONLY = Recipe(
    Kernel(dense_weight=0.0, sparse_weight=1.0, gamma=2.0),
    ridge=0.3,
    calibration=Calibration(6.0, bias=-1.3, score_weight=9.8, dense_weight=0, sparse_weight=3.8),
    bias_per_log_examples=-0.75,
)
