"""`games play` and `games info`."""

import argparse
from collections.abc import Callable
from pathlib import Path

import msgspec

from assistant._atomic import write_atomically
from assistant._cli.games import or_unknown
from assistant._errors import AssistantError
from assistant._terminal import Terminal, show
from assistant.sources.games import Game
from assistant.sources.games._isolated import IsolatedGame

_HELP = (
    "/hint lists what can be done. /undo, /save [FILE], /restore [FILE], /restart, /score, /stop."
)
# These need no slash, since a game's own `save` always fails.
_WITHOUT_SLASH = ("hint", "undo", "save", "restore", "restart")


class _SavedGame(msgspec.Struct):
    """A saved game. It stores the commands, so it does not depend on the emulator's memory."""

    format_version: int = msgspec.field(name="format_version")
    story_sha256: str = msgspec.field(name="story")
    seed: int = msgspec.field(name="seed")
    commands: list[str] = msgspec.field(name="commands")


def info(arguments: argparse.Namespace) -> None:
    with IsolatedGame(arguments.game, seed=arguments.seed, without=arguments.without) as game:
        emulator, opening = game._emulator, game.reset()
        note = "" if emulator.is_supported else " (the usual ones; its own are unknown)"
        for name, value in {
            "File": game.path,
            "Z-machine version": emulator.version,
            "Supported by Jericho": "yes" if emulator.is_supported else "no",
            "Score at the start": or_unknown(opening.score),
            "Maximum score": or_unknown(game.max_score),
            "Walkthrough, in commands": or_unknown(len(emulator.walkthrough) or None),
            "Objects": _unless_off(lambda: len(game.objects())),
            "Vocabulary": _unless_off(lambda: len(game.vocabulary())),
            "Templates": _unless_off(lambda: f"{len(game.templates())}{note}"),
            "Valid at the start": _unless_off(lambda: ", ".join(game.valid_actions())),
        }.items():
            show(f"{name + ':':<26}", str(value))


def _unless_off(get: Callable[[], object]) -> object:
    try:
        return get()
    except AssistantError:
        return "switched off"


def play(arguments: argparse.Namespace) -> None:
    terminal = Terminal()
    with IsolatedGame(arguments.game, seed=arguments.seed, without=arguments.without) as game:
        interactive = _InteractiveGame(game)
        show("", f"{interactive.seen.narration}\n")
        terminal.hint(_HELP)
        for line in terminal.messages():
            terminal.echo(line)
            if line.lower() in ("quit", "q"):
                break
            command = f"/{line.lower()}" if line.lower() in _WITHOUT_SLASH else line
            try:
                show("", f"{interactive.handle(command)}\n")
            except AssistantError as error:
                show("", f"{error}\n")


class _InteractiveGame:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._commands: list[str] = []
        self.seen = game.reset()

    def handle(self, line: str) -> str:
        name, _, rest = line.partition(" ")
        file = Path(rest.replace("\0", "").strip() or f"{self._game.path.stem}.save")
        match name:
            case "/hint":
                return f"You could try: {', '.join(self._game.valid_actions()) or 'waiting'}."
            case "/undo" if not self._commands:
                return "There is nothing to undo."
            case "/undo" | "/restart":
                return self._replay(self._game.seed, self._commands[:-1] if name == "/undo" else [])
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
        if self.seen.halted:
            self._replay(self._game.seed, self._commands)
            return "The emulator failed on that command, so it was taken back."
        self._commands.append(line)
        return self.seen.narration + (f"\n\n{self._score()}" if self.seen.done else "")

    def _score(self) -> str:
        return f"Score: {or_unknown(self.seen.score)} of {or_unknown(self._game.max_score)}."

    def _replay(self, seed: int, commands: list[str]) -> str:
        self._commands = commands
        self.seen = seen = self._game._replay(seed, commands)
        if seen.halted:
            return "The emulator failed on the way there. /undo takes back the last command."
        return seen.description if commands and seen.description else seen.narration

    def _save(self, file: Path) -> str:
        if file.exists():
            self._read(file)  # only a saved game of this story is replaced
        saved = _SavedGame(1, self._game._sha256, self._game.seed, self._commands)
        write_atomically(file, msgspec.json.encode(saved))
        return f"Saved in {file}."

    def _read(self, file: Path) -> _SavedGame:
        try:
            saved = msgspec.json.decode(file.read_bytes(), type=_SavedGame)
        except OSError as error:
            raise AssistantError(f"{file}: cannot read it: {error.strerror}.") from None
        except (ValueError, msgspec.DecodeError):
            raise AssistantError(f"{file}: this is no saved game. Name another file.") from None
        if saved.story_sha256 != self._game._sha256 or saved.format_version > 1:
            raise AssistantError(f"{file}: it is of another story, or of a newer release.")
        return saved
