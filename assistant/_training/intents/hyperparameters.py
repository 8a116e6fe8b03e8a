"""The classifier's hyperparameters, for when the encoder is good, weak or missing.

They were fitted on held-out parts of public training sets, with 1 to 150 intents, and with the
sentences of other domains as those that no intent fits.
"""

import math
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from assistant._nlu.intents.classifier import Calibration, Kernel, ScopeFeatures

_BREADTHS = (2, 16, 64, 256)  # counts of labels


@dataclass(frozen=True)
class Hyperparameters:
    kernel: Kernel
    ridge: float
    calibration: Calibration  # before the terms below, which depend on the size of the data
    # For each of _BREADTHS. Many labels give an unrelated sentence many chances to be near one.
    # Higher values let more right guesses pass a fallback threshold, and more unrelated sentences.
    bias_by_breadth: tuple[float, float, float, float]
    # The more a bot covers, the likelier that a message unlike every example still belongs to it.
    floor_by_breadth: tuple[float, float, float, float] = (0, 0, 0, 0)
    # More examples per label raise the scores of unrelated sentences too, as do very few labels.
    bias_per_log_examples: float = 0.0
    bias_per_label_share: float = 0.0
    sharpness_powers: tuple[float, float] = (0.085, 0.0)  # of labels, and of examples per label
    word_share: float = 0.5  # of the sparse cosine; the rest is the character n-grams'
    prototype_weight: float = 0.0  # of the cosine with the mean of a label's examples
    max_centres: int = 4000  # beyond so many examples the cost grows linearly

    def calibration_for(self, labels: int, examples: int) -> Calibration:
        each = min(examples / labels, 100)
        bias = self.calibration.bias + self.bias_per_label_share / labels
        bias += self.bias_per_log_examples * math.log(each)
        bias += float(np.interp(math.log(labels), np.log(_BREADTHS), self.bias_by_breadth))
        floor = float(np.interp(math.log(labels), np.log(_BREADTHS), self.floor_by_breadth))
        of_labels, of_examples = self.sharpness_powers
        sharpness = self.calibration.sharpness * labels**of_labels * each**of_examples
        return structs.replace(self.calibration, bias=bias, sharpness=sharpness, floor=floor)


ENCODER_FIRST = Hyperparameters(
    Kernel(dense_weight=1.0, sparse_weight=0.25, gamma=2.0),
    ridge=0.15,
    calibration=Calibration(
        sharpness=7.4,
        bias=6.5,
        weights=ScopeFeatures(
            score=12.0, dense=6.6, sparse=5.4, unrelated=-6.5, excluded=-60, length=-2.75
        ),
        damping=0.46,
    ),
    bias_by_breadth=(4.6, 0.0, -2.5, -8.0),
    floor_by_breadth=(0.05, 0.1, 0.25, 0.25),
    bias_per_log_examples=-1.9,
    bias_per_label_share=-7.5,
    sharpness_powers=(0.135, -0.084),
    word_share=0.2,
    prototype_weight=0.5,
)
SPELLING_FIRST = Hyperparameters(
    Kernel(dense_weight=1.0, sparse_weight=1.0, gamma=2.0),
    ridge=0.2,
    calibration=Calibration(6.5, -3.0, ScopeFeatures(score=10.3, dense=0, sparse=0.6)),
    bias_by_breadth=(-0.6, 0.0, 0.5, 0.5),
    bias_per_label_share=-2.3,
)
SPELLING_ONLY = Hyperparameters(
    Kernel(dense_weight=0.0, sparse_weight=1.0, gamma=2.0),
    ridge=0.3,
    calibration=Calibration(6.0, -1.3, ScopeFeatures(score=9.8, dense=0, sparse=3.8)),
    bias_by_breadth=(-0.6, 0.0, 1.0, 1.0),
    bias_per_log_examples=-0.75,
)
