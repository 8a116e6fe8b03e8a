"""`assistant train [nlu|core]`."""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from assistant._cli import flags


def add_command(commands: flags.Commands) -> None:
    parser = flags.add_parser(commands, "train", "train a model from the bot's files", _train)
    parser.add_argument(
        "part", nargs="?", choices=["nlu", "core"], help="only understanding, or only dialogue"
    )
    flags.add_project_flags(parser)
    parser.add_argument("-u", "--nlu", type=Path, metavar="PATH", help="NLU data (default: --data)")
    parser.add_argument(
        "-s", "--stories", type=Path, metavar="PATH", help="stories and rules (default: --data)"
    )
    flags.add_path_flag(parser, "--out", default="models", metavar="FOLDER")
    parser.add_argument("--fixed-model-name", metavar="NAME", help="default: the date and time")
    parser.add_argument("--force", action="store_true", help="train unchanged parts again too")
    parser.add_argument(
        "--augmentation",
        type=int,
        metavar="N",
        help="tens of story variations for the learned policy (default: 50; 0 for none)",
    )


def _train(arguments: argparse.Namespace) -> None:
    started = time.perf_counter()
    from assistant._training.progress import Progress
    from assistant._training.trainer import DEFAULT_AUGMENTATION, Output, train_project

    paths = flags.project_paths(arguments)
    nlu = [arguments.nlu] if arguments.nlu else paths.nlu
    stories = [arguments.stories] if arguments.stories else paths.stories
    if arguments.part == "nlu":
        paths, stories = replace(paths, domain=arguments.domain), ()
    paths = replace(paths, nlu=() if arguments.part == "core" else nlu, stories=stories)
    output = Output(arguments.out, arguments.fixed_model_name, arguments.force)
    factor = DEFAULT_AUGMENTATION if arguments.augmentation is None else arguments.augmentation
    path = train_project(paths, output, factor, Progress(shown=not flags.is_quiet(arguments)))
    print(f"The model is {path} ({time.perf_counter() - started:.1f} s).")
