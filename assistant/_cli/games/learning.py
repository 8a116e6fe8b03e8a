"""`games train`."""

import argparse
import io
import math
import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from assistant._atomic import write_atomically
from assistant._cli.flags import is_quiet
from assistant._cli.games import known
from assistant._errors import AssistantError
from assistant.sources.games import Game

if TYPE_CHECKING:
    from assistant.sources.games._training import About, Training

_SAVE_EVERY = 60  # seconds


def train(arguments: argparse.Namespace) -> None:
    with Game(arguments.game, seed=arguments.seed, without=arguments.without) as game:
        from assistant.sources.games._training import Training

        path = arguments.model_file or Path(f"{game.path.stem}-{arguments.agent}.tar.gz")
        if path.exists() and not arguments.resume:
            raise AssistantError(
                f"{path}: this file exists. Give --resume, or another --model-file."
            )
        training = Training(game, arguments.agent, arguments.encoder, arguments.seed)
        if arguments.resume:
            training.resume(path)
        try:
            _fit(training, arguments, path)
        finally:
            training.save(path)
            curve = _write_curve(training.about, path)
        about = training.about
        print(
            f"Mean score of the last {min(len(about.curve), 100)} episodes: {known(about.mean)} of "
            f"{known(game.max_score)}, after {about.steps:,} steps.\n"
            f"Aids: {', '.join(game.aids_used)}.\n"
            f"The checkpoint is {path}, and the learning curve {curve} and its .csv."
        )


def _fit(training: "Training", arguments: argparse.Namespace, path: Path) -> None:
    began = saved = time.monotonic()
    last_step = training.about.steps + (arguments.steps or math.inf)
    layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
    bar = tqdm(
        total=arguments.seconds, bar_format=layout, mininterval=1, disable=is_quiet(arguments)
    )
    with bar, closing(training.rounds()) as rounds:
        for ended in rounds:
            now, about = time.monotonic(), training.about
            if now - began >= arguments.seconds or about.steps >= last_step:
                break
            if ended:
                bar.set_postfix_str(f"{about.steps:,} steps, mean {about.mean:.1f}", refresh=False)
            bar.update(now - began - bar.n)
            if now - saved > _SAVE_EVERY:
                training.save(path)
                saved = now


def _write_curve(about: "About", checkpoint: Path) -> Path:
    from matplotlib.figure import Figure

    stem = checkpoint.name.removesuffix(".tar.gz") + "-curve"
    rows = ["steps,score\n", *(f"{steps},{score}\n" for steps, score in about.curve)]
    write_atomically(checkpoint.with_name(f"{stem}.csv"), "".join(rows).encode())
    steps, scores = [s for s, _ in about.curve], [score for _, score in about.curve]
    recent = (scores[max(0, end - 100) : end] for end in range(1, len(scores) + 1))
    figure, picture = Figure(figsize=(7, 4), layout="constrained"), io.BytesIO()
    axes = figure.subplots(subplot_kw={"xlabel": "steps", "ylabel": "score", "title": about.agent})
    axes.plot(steps, scores, ".", alpha=0.2, label="an episode")
    axes.plot(steps, [sum(last) / len(last) for last in recent], label="mean of the last 100")
    axes.legend()
    figure.savefig(picture, format="png")
    write_atomically(path := checkpoint.with_name(f"{stem}.png"), picture.getvalue())
    return path
