"""`assistant init`."""

import argparse
import os
import shlex
import sys
from pathlib import Path

from assistant._cli.flags import Commands, add_parser, is_quiet
from assistant._errors import AssistantError
from assistant._libraries import require_training

_STARTER = Path(__file__).with_name("starter")


def add_command(commands: Commands) -> None:
    parser = add_parser(commands, "init", "write a small starter bot and train it", _init)
    parser.add_argument("--init-dir", type=Path, metavar="FOLDER", help="default: this folder")
    parser.add_argument("--no-prompt", action="store_true", help="ask no questions")
    parser.add_argument(
        "--deploy",
        action="store_true",
        help="add a Dockerfile, a compose file and a CI workflow to this bot, or to a new one",
    )


def _init(arguments: argparse.Namespace) -> None:
    from assistant._project.readers.files import CONFIG_NAMES, DOMAIN_NAMES

    if not arguments.deploy:
        _start_bot(arguments, asks=not arguments.no_prompt and sys.stdin.isatty())
        return
    folder = arguments.init_dir or Path()
    if not any(os.path.lexists(folder / name) for name in (*CONFIG_NAMES, *DOMAIN_NAMES)):
        _start_bot(arguments, asks=False)
    _add_deployment(folder)


def _add_deployment(folder: Path) -> None:
    from assistant._deploy.scaffold import add_deployment

    outcome = add_deployment(folder)
    for name in outcome.written:
        print(f"Wrote {folder / name}")
    for name in outcome.kept:
        print(f"Left {folder / name} as it was")
    for note in outcome.notes:
        print(f"Note: {note}")
    print(f"To build and start the bot: {_move_to(folder)}{outcome.start}")


def _start_bot(arguments: argparse.Namespace, *, asks: bool) -> None:
    from assistant._training.preparation import ProjectPaths
    from assistant._training.progress import Progress
    from assistant._training.trainer import DEFAULT_AUGMENTATION, Output, train_project

    require_training()
    folder = arguments.init_dir
    if folder is None:
        folder = Path(_ask("Folder for the new bot [.]: ") if asks else "").expanduser()
    _write_starter(folder)
    print(f"Wrote a starter bot to {folder.resolve()}.", flush=True)
    paths = ProjectPaths.whole(folder, None, None, [folder / "data"])
    progress = Progress(shown=not is_quiet(arguments))
    model = train_project(paths, Output(folder / "models"), DEFAULT_AUGMENTATION, progress)
    print(f"The model is {model}. To talk to it: {_move_to(folder)}assistant shell")
    if asks and not _ask("Talk to it now? [Y/n] ").lower().startswith("n"):
        from assistant._cli.chat import chat
        from assistant._runtime.engine import Engine

        chat(Engine.load(model))


def _move_to(folder: Path) -> str:
    return "" if folder.resolve() == Path.cwd() else f"cd {shlex.quote(str(folder))} && "


def _ask(question: str) -> str:
    try:
        return input(question).strip()
    except EOFError:
        raise KeyboardInterrupt from None


def _write_starter(folder: Path) -> None:
    files = {
        folder / source.relative_to(_STARTER): source
        for source in sorted(_STARTER.rglob("*"))
        if source.is_file() and "__pycache__" not in source.parts
    }
    if taken := [str(path) for path in files if path.exists() or path.is_symlink()]:
        raise AssistantError(
            f"Nothing was written, since these files are already there: {', '.join(taken)}. "
            "Name a new folder with --init-dir."
        )
    try:
        for path in files:
            path.parent.mkdir(parents=True, exist_ok=True)
        for path, source in files.items():
            with path.open("xb") as file:
                file.write(source.read_bytes())
    except OSError as error:
        raise AssistantError(
            f"{error.filename}: cannot write there: {error.strerror}. "
            "Name another folder with --init-dir."
        ) from None
