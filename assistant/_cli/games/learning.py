"""`games train`."""

import argparse
import io
import math
import time
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from assistant._atomic import write_atomically
from assistant._cli.flags import is_quiet
from assistant._cli.games import or_unknown
from assistant._errors import AssistantError
from assistant.sources.games._isolated import IsolatedGame
from assistant.sources.games._training import Metadata, Trainer

_SAVE_EVERY = 60  # seconds


def train(arguments: argparse.Namespace) -> None:
    with IsolatedGame(arguments.game, seed=arguments.seed, without=arguments.without) as game:
        path = arguments.model_file or Path(f"{game.path.stem}-{arguments.agent}.tar.gz")
        if path.exists() and not arguments.resume:
            raise AssistantError(
                f"{path}: this file exists. Give --resume, or another --model-file."
            )
        trainer = Trainer(game, arguments.agent, arguments.encoder, arguments.seed)
        if arguments.resume:
            trainer.resume(path)
        metadata = trainer.metadata
        try:
            _fit(trainer, arguments, path)
        finally:
            trainer.save(path)
            curve = _write_curve(metadata, path)
        episodes, mean = min(len(metadata.curve), 100), or_unknown(metadata.mean_score)
        print(
            f"Mean score of the last {episodes} episodes: {mean} of "
            f"{or_unknown(game.max_score)}, after {metadata.steps:,} steps.\n"
            f"Aids: {', '.join(game.aids_used)}.\n"
            f"The checkpoint is {path}, and the learning curve {curve} and its .csv."
        )


def _fit(trainer: Trainer, arguments: argparse.Namespace, path: Path) -> None:
    began = saved = time.monotonic()
    last_step = trainer.metadata.steps + (arguments.steps or math.inf)
    layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
    bar = tqdm(
        total=arguments.seconds, bar_format=layout, mininterval=1, disable=is_quiet(arguments)
    )
    with bar, closing(trainer.iterations()) as iterations:
        for ended in iterations:
            now, metadata = time.monotonic(), trainer.metadata
            if now - began >= arguments.seconds or metadata.steps >= last_step:
                break
            if ended:
                status = f"{metadata.steps:,} steps, mean {metadata.mean_score:.1f}"
                bar.set_postfix_str(status, refresh=False)
            bar.update(now - began - bar.n)
            if now - saved > _SAVE_EVERY:
                trainer.save(path)
                saved = now


def _write_curve(metadata: Metadata, checkpoint: Path) -> Path:
    from matplotlib.figure import Figure

    stem = checkpoint.name.removesuffix(".tar.gz") + "-curve"
    rows = ["steps,score\n", *(f"{steps},{score}\n" for steps, score in metadata.curve)]
    write_atomically(checkpoint.with_name(f"{stem}.csv"), "".join(rows).encode())
    steps, scores = [s for s, _ in metadata.curve], [score for _, score in metadata.curve]
    recent = (scores[max(0, end - 100) : end] for end in range(1, len(scores) + 1))
    figure, picture = Figure(figsize=(7, 4), layout="constrained"), io.BytesIO()
    axes = figure.add_subplot(xlabel="steps", ylabel="score", title=metadata.agent)
    axes.plot(steps, scores, ".", alpha=0.2, label="an episode")
    axes.plot(steps, [sum(last) / len(last) for last in recent], label="mean of the last 100")
    axes.legend()
    figure.savefig(picture, format="png")
    write_atomically(path := checkpoint.with_name(f"{stem}.png"), picture.getvalue())
    return path
