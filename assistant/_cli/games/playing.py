"""`games play` and `games info`."""

import argparse
import hashlib
from collections.abc import Callable
from pathlib import Path

import msgspec

from assistant._atomic import write_atomically
from assistant._cli.games import known
from assistant._errors import AssistantError
from assistant._terminal import Terminal, show
from assistant.sources.games import Game

_HELP = (
    "/hint lists what can be done. /undo, /save [FILE], /restore [FILE], /restart, /score, /stop."
)
_BARE = ("hint", "undo", "save", "restore", "restart")  # the emulator's own save keeps nothing


class _SavedGame(msgspec.Struct):
    """A saved game is its commands, so it outlasts any change to the emulator's memory."""

    format_version: int
    story: str  # the file's SHA-256
    seed: int
    commands: list[str]


def info(arguments: argparse.Namespace) -> None:
    with Game(arguments.game, seed=arguments.seed, without=arguments.without) as game:
        machine, opening = game._machine, game.reset()
        usual = "" if machine.is_supported else " (the usual ones; its own are unknown)"
        for name, value in {
            "File": game.path,
            "Z-machine version": machine.version,
            "Supported by Jericho": "yes" if machine.is_supported else "no",
            "Score at the start": known(opening.score),
            "Maximum score": known(game.max_score),
            "Walkthrough, in commands": known(len(machine.walkthrough) or None),
            "Objects": _told(lambda: len(game.objects())),
            "Vocabulary": _told(lambda: len(game.vocabulary())),
            "Templates": _told(lambda: f"{len(game.templates())}{usual}"),
            "Valid at the start": _told(lambda: ", ".join(game.valid_actions())),
        }.items():
            show(f"{name + ':':<26}", str(value))


def _told(ask: Callable[[], object]) -> object:
    try:
        return ask()
    except AssistantError:
        return "switched off"


def play(arguments: argparse.Namespace) -> None:
    terminal = Terminal()
    with Game(arguments.game, seed=arguments.seed, without=arguments.without) as game:
        sitting = _Sitting(game)
        show("", f"{sitting.seen.narration}\n")
        terminal.hint(_HELP)
        for line in terminal.messages():
            terminal.echo(line)
            if line.lower() in ("quit", "q"):
                break
            try:
                show("", f"{sitting.take(f'/{line.lower()}' if line.lower() in _BARE else line)}\n")
            except AssistantError as error:
                show("", f"{error}\n")


class _Sitting:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._story = hashlib.sha256(game.path.read_bytes()).hexdigest()
        self._commands: list[str] = []
        self.seen = game.reset()
        self._seed = game.seed

    def take(self, line: str) -> str:
        name, _, rest = line.partition(" ")
        file = Path(rest.replace("\0", "").strip() or f"{self._game.path.stem}.save")
        match name:
            case "/hint":
                return f"You could try: {', '.join(self._game.valid_actions()) or 'waiting'}."
            case "/undo" if not self._commands:
                return "There is nothing to undo."
            case "/undo" | "/restart":
                return self._replay(self._seed, self._commands[:-1] if name == "/undo" else [])
            case "/save":
                return self._save(file)
            case "/restore":
                saved = self._read(file)
                return self._replay(saved.seed, saved.commands)
            case "/score":
                return self._score()
            case _ if name.startswith("/"):
                return _HELP
        if self.seen.done:
            return "The game is over. /undo, /restore or /restart goes on, and /stop leaves."
        self.seen = self._game.step(line)
        self._commands.append(line)
        ending = (
            "The emulator halted. /undo takes that back." if self.seen.halted else self._score()
        )
        return self.seen.narration + (f"\n\n{ending}" if self.seen.done else "")

    def _score(self) -> str:
        return f"Score: {known(self.seen.score)} of {known(self._game.max_score)}."

    def _replay(self, seed: int, commands: list[str]) -> str:
        self._seed, self._commands = seed, commands
        self.seen = seen = self._game._replay(seed, commands)
        return seen.description if commands and seen.description else seen.narration

    def _save(self, file: Path) -> str:
        if file.exists():
            self._read(file)  # only a saved game of this story is replaced
        saved = _SavedGame(1, self._story, self._seed, self._commands)
        write_atomically(file, msgspec.json.encode(saved))
        return f"Saved in {file}."

    def _read(self, file: Path) -> _SavedGame:
        try:
            saved = msgspec.json.decode(file.read_bytes(), type=_SavedGame)
        except OSError as error:
            raise AssistantError(f"{file}: cannot read it: {error.strerror}.") from None
        except (ValueError, msgspec.DecodeError):
            raise AssistantError(f"{file}: this is no saved game. Name another file.") from None
        if saved.story != self._story or saved.format_version > 1:
            raise AssistantError(f"{file}: it is of another story, or of a newer release.")
        return saved
