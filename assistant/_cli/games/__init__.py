"""`assistant games`: its commands and their flags."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from assistant._cli.flags import Commands, add_group, add_parser, lazy_handler, positive_number

_GAME = "a story file, or textworld or textworld-tiny, which are generated (default: textworld)"


class _Aids:
    """The choices of `--without`. They are imported on use, so that other commands start fast."""

    def __iter__(self) -> Iterator[str]:
        from assistant.sources.games._game import AIDS

        return iter(AIDS)


def add_command(commands: Commands) -> None:
    group = add_group(commands, "games", "play text games, and let agents play them")
    _command(group, "play", "play a game yourself", "playing")
    _command(group, "info", "say what is known of a game", "playing")

    add = _command(group, "train", "train DRRN or TDQN on a game", "learning").add_argument
    add("--agent", choices=["drrn", "tdqn"], default="drrn", help="default: drrn")
    add("--encoder", choices=["bag", "gru"], default="bag", help="fast (default), or the paper's")
    add("--seconds", type=positive_number, default=300, metavar="N", help="default: 300")
    add("--steps", type=positive_number, metavar="N", help="stop sooner, after this many more")
    add("--model-file", type=Path, metavar="FILE", help="default: GAME-AGENT.tar.gz")
    add("--resume", action="store_true", help="go on from that checkpoint")

    run = _command(group, "run", "let an agent play for a while", "running")
    many = _command(group, "benchmark", "the same for every game in a folder", "running")
    many.add_argument("--only", nargs="+", metavar="NAME", help="these games, as in zork1")
    many.add_argument("--jobs", "-j", type=int, default=-1, metavar="N", help="default: one a core")
    for add in (run.add_argument, many.add_argument):
        names = "explorer (default), nail, random, walkthrough, drrn, tdqn, or one of your own"
        add("--agent", default="explorer", metavar="NAME", help=names)
        add("--seconds", type=positive_number, default=60, metavar="N", help="a game (default: 60)")
        add("--model-file", metavar="FILE", help="a checkpoint; with none, a learner trains anew")
        add("--encoder", choices=["bag", "gru"], default="bag", help="of such a learner")
        add("--outfile", type=Path, metavar="FILE", help="for the result, as JSON")


def _command(group: Commands, name: str, summary: str, module: str) -> argparse.ArgumentParser:
    parser = add_parser(group, name, summary, lazy_handler(f"{__name__}.{module}:{name}"))
    if name == "benchmark":
        parser.add_argument("folder", type=Path, help="of story files")
    else:
        parser.add_argument("game", nargs="?", help=_GAME)
    parser.add_argument("--seed", type=int, default=42, help="default: 42")
    parser.add_argument(
        "--without", nargs="+", choices=_Aids(), default=[], metavar="AID", help="%(choices)s"
    )
    return parser


def or_unknown(number: float | None) -> str:
    return "unknown" if number is None else f"{number:g}"
