"""`assistant init`."""

import argparse
import shlex
import sys
from pathlib import Path

from assistant._cli.flags import Commands, add_parser, is_quiet
from assistant._errors import AssistantError

_STARTER = Path(__file__).with_name("starter")


def add_command(commands: Commands) -> None:
    parser = add_parser(commands, "init", "write a small starter bot and train it", _init)
    parser.add_argument("--init-dir", type=Path, metavar="FOLDER", help="default: this folder")
    parser.add_argument("--no-prompt", action="store_true", help="ask no questions")


def _init(arguments: argparse.Namespace) -> None:
    from assistant._training.preparation import ProjectPaths
    from assistant._training.progress import Progress
    from assistant._training.trainer import DEFAULT_AUGMENTATION, Output, train_project

    asks = not arguments.no_prompt and sys.stdin.isatty()
    folder = arguments.init_dir
    if folder is None:
        folder = Path(_ask("Folder for the new bot [.]: ") if asks else "").expanduser()
    _write_starter(folder)
    print(f"Wrote a starter bot to {folder.resolve()}.", flush=True)
    paths = ProjectPaths.whole(folder, None, None, [folder / "data"])
    progress = Progress(shown=not is_quiet(arguments))
    model = train_project(paths, Output(folder / "models"), DEFAULT_AUGMENTATION, progress)
    move = "" if folder.resolve() == Path.cwd() else f"cd {shlex.quote(str(folder))} && "
    print(f"The model is {model}. To talk to it: {move}assistant shell")
    if asks and not _ask("Talk to it now? [Y/n] ").lower().startswith("n"):
        from assistant._cli.chat import chat
        from assistant._runtime.engine import Engine

        chat(Engine.load(model))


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
