"""The command that refits the hyperparameters. It opens no test file."""

import argparse
import random
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np

from assistant._training.intents import hyperparameters
from assistant._training.intents.hyperparameters import Hyperparameters, Recipe, recipes
from benchmarks.refit.calibration import confidences, fit_calibration
from benchmarks.refit.episodes import NEAR_MISS, UNRELATED, Episode, draw
from benchmarks.refit.kernel import best_kernel
from benchmarks.refit.sources import FOLDS, Sources

_FEW_SHOT = [f"corpora/{name}-10shot/train.yml" for name in ("banking77", "hwu64", "clinc150")]
_BOTS = ("carbon", "financial", "helpdesk", "insurance", "masterclass-8", "medicare-locator")
# Each source of examples, with the number of bots of each size that are drawn from it.
_DRAWS = {
    "corpora/banking77-10shot/train.yml": 10,
    "corpora/clinc150-10shot/train.yml": 10,
    "corpora/hwu64-10shot/train.yml": 10,
    "corpora/hwu64/train.yml": 6,
    "corpora/snips/train_70.yml": 2,
    **{f"bots/{name}/data": 2 for name in _BOTS},
}
_BREADTHS = (1, 2, 4, 8, 12, 24, 48, 64, 128)
_SHOTS = (3, 5, 10, 30, 100)
_LARGEST = 2500  # examples in a bot
_THRESHOLDS = (0.3, 0.5, 0.65, 0.8)


def episodes_for(sources: Sources, params: Hyperparameters) -> list[Episode]:
    folds = [sources.everyday(fold) for fold in range(FOLDS)]
    episodes, rng = [], random.Random(0)
    for source, draws in _DRAWS.items():
        groups = sources.groups(source)
        most = max(np.median([len(group.docs) for group in groups]), _SHOTS[0])
        for breadth, shots in [*product(_BREADTHS, _SHOTS)] * draws:
            if breadth <= len(groups) and shots <= most and breadth * shots <= _LARGEST:
                shuffled = rng.sample(groups, len(groups))
                covered, others = shuffled[:breadth], shuffled[breadth:]
                background, everyday = rng.choice(folds)
                episodes.append(draw(covered, others, everyday, shots, params, background, rng))
    return episodes


def _refit_kernel(sources: Sources, recipe: Recipe) -> Hyperparameters:
    labelled = [
        [(doc, group.label) for group in sources.groups(source) for doc in group.docs]
        for source in _FEW_SHOT
    ]
    params, accuracy = best_kernel(labelled, recipes()[recipe], sources.background)
    print(f"{recipe}: cross-validated accuracy {accuracy:.1%}", flush=True)
    return params


def _show_thresholds(episodes: Sequence[Episode], params: Hyperparameters) -> None:
    """What passes each threshold, in bots of 8 to 24 labels with about 10 examples each."""
    print(f"  {'% that pass: right, near miss, unrelated':42}", *(f"{t:>11}" for t in _THRESHOLDS))
    alike = [e for e in episodes if 8 <= e.scores.shape[1] <= 24 and 2 < e.bot.examples < 2.4]
    for source in dict.fromkeys(episode.source for episode in alike):
        own = [episode for episode in alike if episode.source == source]
        sure = np.concatenate([confidences(episode, params) for episode in own])
        labels = np.concatenate([episode.labels for episode in own])
        right = np.concatenate([episode.scores.argmax(axis=1) for episode in own]) == labels
        kinds = (sure * right)[labels >= 0], sure[labels == NEAR_MISS], sure[labels == UNRELATED]
        cells = (
            " ".join(f"{100 * np.mean(k >= t):3.0f}" if k.size else "  -" for k in kinds)
            for t in _THRESHOLDS
        )
        print(f"  {source:42}", *cells, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.refit", description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of corpora, with `bots` beside it")
    parser.add_argument("--only", nargs="+", choices=get_args(Recipe), default=get_args(Recipe))
    parser.add_argument("--keep-kernel", action="store_true", help="fit only the calibration")
    arguments = parser.parse_args()
    folder, fitted = arguments.corpora.resolve().parent, dict(recipes())
    for recipe in arguments.only:
        sources = Sources(folder, recipe)
        params = fitted[recipe] if arguments.keep_kernel else _refit_kernel(sources, recipe)
        episodes = episodes_for(sources, params)
        fitted[recipe] = fit_calibration(episodes, params)
        print(f"{recipe}: calibrated on {len(episodes)} bots")
        _show_thresholds(episodes, fitted[recipe])
    path = Path(hyperparameters.__file__).with_name(hyperparameters.FILE)
    path.write_bytes(msgspec.json.format(msgspec.json.encode(fitted)) + b"\n")
    print(f"Wrote {path}.")


if __name__ == "__main__":
    main()
