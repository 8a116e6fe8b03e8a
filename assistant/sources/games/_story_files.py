"""Checks a game's story file before the emulator loads it, and generates TextWorld games."""

import importlib.util
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from assistant._errors import AssistantError

SUFFIXES = (".z3", ".z4", ".z5", ".z8")
GENERATED_NOTICE = {
    "textworld": (5, 8, 5),
    "textworld-tiny": (2, 3, 3),
}  # rooms, objects, quest length

_HEADER_BYTES = 64
_LENGTH_UNITS = {3: 2, 4: 4, 5: 4, 7: 8, 8: 8}  # by version
_SMOKE_TEST = """
import sys, jericho
game = jericho.FrotzEnv(sys.argv[1], 1)
game.reset(), game.get_dictionary(), game.step("look")
sys.exit(0 if game._emulator_halted() else 64)  # the emulator itself may exit with 0
"""


def require_extra() -> None:
    if not all(map(importlib.util.find_spec, ("jericho", "textworld"))):
        raise AssistantError(
            "Text games need Jericho and TextWorld. In the project's checkout, run: "
            'pip install ".[games]". Jericho is built with gcc and make.'
        )


def story_file(name: str | os.PathLike[str] | None) -> Path:
    """Returns the checked path of a game. A generated game is made on first use."""
    require_extra()
    name = "textworld" if name is None else os.fspath(name)
    path = _generate(name) if name in GENERATED_NOTICE and not Path(name).is_file() else Path(name)
    try:
        with path.open("rb") as file:
            header, size = file.read(_HEADER_BYTES), path.stat().st_size
    except OSError as error:
        raise AssistantError(f"{path}: cannot read the game: {error.strerror}.") from None
    if problem := _header_problem(header, size):
        raise AssistantError(f"{path}: {problem}")
    if _is_damaged(path.resolve(), path.stat().st_mtime_ns):
        raise AssistantError(f"{path}: the story file is damaged. Get it again.")
    return path


@cache
def _is_damaged(path: Path, _mtime: int) -> bool:
    """Tests the checksum. A patched story fails that too, so it is then tried in a subprocess."""
    story = path.read_bytes()
    length = int.from_bytes(story[26:28]) * _LENGTH_UNITS[story[0]]
    if length and sum(story[_HEADER_BYTES:length]) % 2**16 == int.from_bytes(story[28:30]):
        return False
    command = [sys.executable, "-c", _SMOKE_TEST, str(path)]
    try:
        with tempfile.TemporaryDirectory() as empty:
            trial = subprocess.run(command, input=b"", capture_output=True, cwd=empty, timeout=20)
    except subprocess.TimeoutExpired:
        return True
    return trial.returncode != 64


def _header_problem(header: bytes, size: int) -> str | None:
    """Describes a fault on which the emulator would end the whole process, if there is one."""
    if header.startswith((b"FORM", b"Glul")):
        return "this is a Blorb or Glulx file. Only plain Z-machine story files can be played."
    start, dictionary, objects, _, static, length = (
        int.from_bytes(header[at : at + 2]) for at in (6, 8, 10, 12, 14, 26)
    )
    tables = (start, dictionary, objects, static)
    is_story = len(header) == _HEADER_BYTES and header[0] in _LENGTH_UNITS
    if not is_story or min(tables) < _HEADER_BYTES or objects > static:
        return f"this is no Z-machine story file. Give one, such as {', '.join(SUFFIXES)}."
    if size < max(length * _LENGTH_UNITS[header[0]], *tables):
        return "the story file is cut short. Get it again."
    return None


def _generate(name: str) -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "assistant"
    named = os.environ.get("ASSISTANT_CACHE_DIR")
    # Jericho tells TextWorld's games by the start of the file's name.
    path = (Path(named) if named and named != "off" else base) / "games" / f"tw-{name}.z8"
    if path.exists() and path.with_suffix(".json").exists():
        return path
    import textworld

    options = textworld.GameOptions()
    options.nb_rooms, options.nb_objects, options.quest_length = GENERATED_NOTICE[name]
    options.seeds = 1
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            options.path = str(Path(folder, path.name))
            made = Path(textworld.make(options)[0])
            for suffix in (".json", ".z8"):
                made.with_suffix(suffix).replace(path.with_suffix(suffix))
    except OSError as error:
        raise AssistantError(f"{path}: cannot generate the game: {error}.") from None
    return path


@dataclass(frozen=True)
class TextWorldInfo:
    """What TextWorld wrote in the JSON file beside a game."""

    templates: list[str]
    names: list[str]
    walkthrough: list[str]

    @classmethod
    def load(cls, path: Path) -> "TextWorldInfo | None":
        try:
            content = json.loads(path.with_suffix(".json").read_bytes())
            if not {"quests", "infos", "KB"} <= content.keys():
                return None
        except (OSError, ValueError, AttributeError):
            return None
        import textworld

        game = textworld.Game.deserialize(content)
        templates = (re.sub(r"\{[^}]*\}", "OBJ", t) for t in game.command_templates)
        return cls(sorted(set(templates)), sorted(game.objects_names), list(game.walkthrough or ()))
