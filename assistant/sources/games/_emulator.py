"""Wraps Jericho's Z-machine emulator, and reads its memory directly where that is faster."""

import re
import shutil
import tempfile
import threading
import warnings
from collections.abc import Iterable
from contextlib import chdir
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from assistant._arrays import Array
from assistant.sources.games._story_files import TextWorldInfo

Snapshot = tuple[Any, ...]
Change = tuple[str, int, int]  # "moved" an object to a parent, "set" or "cleared", or "wrote"

# For a game whose grammar Jericho lacks; those whose verb the game does not know are left out.
_DEFAULT_TEMPLATES = """
    north, south, east, west, northeast, northwest, southeast, southwest, up, down, enter, exit,
    take all, wait, take OBJ, drop OBJ, open OBJ, close OBJ, examine OBJ, read OBJ, push OBJ,
    pull OBJ, move OBJ, turn OBJ, turn on OBJ, turn off OBJ, light OBJ, wear OBJ, eat OBJ,
    climb OBJ, enter OBJ, search OBJ, attack OBJ, put OBJ in OBJ, put OBJ on OBJ, give OBJ to OBJ,
    unlock OBJ with OBJ, attack OBJ with OBJ, tie OBJ to OBJ, drink OBJ
"""
_SCRATCH_ATTRIBUTE = 30  # TextWorld's games set it whenever they list things
_MAX_COMMAND_BYTES = 190
_MAX_NAME_LENGTH = 16  # in words of three letters; Jericho's buffer overflows on a long one
_READ_CHAR = 246  # an opcode
# These commands make the emulator read or replace a file in the working directory.
_USES_FILES = re.compile(
    r"\b(?:save\b|pause|suspen|restor|script|transc|recording|replay)", re.IGNORECASE
)
_CHDIR_LOCK = threading.Lock()


class StepResult(NamedTuple):
    text: str
    score: int | None
    is_over: bool


class Emulator:
    def __init__(self, path: Path, seed: int) -> None:
        import jericho  # not at the top, since the extra may be missing

        self.textworld = TextWorldInfo.load(path)
        self._temporary = tempfile.TemporaryDirectory()
        if self.textworld and not path.name.startswith("tw-"):  # Jericho goes by this prefix
            path = Path(shutil.copy(path, Path(self._temporary.name, "tw-game.z8")))
        with warnings.catch_warnings(action="ignore"):
            self._env = env = jericho.FrotzEnv(str(path), seed)
        self._restored: Snapshot | None = None  # the current state, if it was just restored
        self.is_supported: bool = env.is_fully_supported
        self._is_textworld = self.is_supported and not env.bindings
        self.player = int(env.player_obj_num) if self.is_supported else None
        steps = [step for step in env.bindings.get("walkthrough", "").split("/") if step]
        self.walkthrough: list[str] = self.textworld.walkthrough if self.textworld else steps
        self.walkthrough_seed: int | None = env.bindings.get("seed")
        memory = self._memory()
        self.version = int(memory[0])
        self.word_length, self._object_size = (6, 9) if self.version == 3 else (9, 14)
        self._objects_at = _word(memory, 10) + (62 if self.version == 3 else 126)
        self._globals_at = _word(memory, 12)
        # In version 3 the second global is the score, unless the game shows the time instead.
        self._has_plain_score = self.version == 3 and not memory[1] & 2
        self.has_halted = False
        # Read only once: a second reading can hang.
        words = {w._word.decode("cp1252", "replace"): w for w in env.get_dictionary()}
        has_pos_tags = sum(word.is_noun for word in words.values()) > len(words) / 10
        # Each word, truncated as the game stores it, and whether it can name an object.
        self.dictionary: dict[str, bool] = {
            text: word.is_noun or word.is_adj or not has_pos_tags for text, word in words.items()
        }
        self.adjectives = {text for text, word in words.items() if word.is_adj}

    def reset(self, seed: int) -> StepResult:
        self._env.seed(seed)
        self._restored = None
        self.has_halted = False
        return StepResult(self._env.reset()[0], self._score(), False)

    def step(self, command: str) -> StepResult:
        self._before, self._restored = self.object_table(self._restored), None
        if not command.isascii() or not command.isprintable() or len(command) > _MAX_COMMAND_BYTES:
            command = re.sub("[^ -~]", " ", command)[:_MAX_COMMAND_BYTES]
        env = self._env
        # A backslash begins a command to the emulator itself, and can make it wait for input.
        line = command.replace("\\", " ").encode() + b"\n"
        if _USES_FILES.search(command):
            with _CHDIR_LOCK, tempfile.TemporaryDirectory() as empty, chdir(empty):
                text = env.frotz_lib.step(line)
        else:
            text = env.frotz_lib.step(line)
        self.has_halted = env._emulator_halted()
        is_over = self.has_halted or (self.is_supported and (env.game_over() or env.victory()))
        return StepResult(text.decode("cp1252", "replace"), self._score(), is_over)

    def step_from(self, snapshot: Snapshot, command: str) -> StepResult:
        self.restore(snapshot)
        return self.step(command)

    def save(self) -> Snapshot:
        snapshot: Snapshot = self._env.get_state()
        return snapshot

    def restore(self, snapshot: Snapshot) -> None:
        if self.has_halted:
            self._env.reset()
            self.has_halted = False
        self._env.set_state(snapshot)
        self._restored = snapshot

    def close(self) -> None:
        self._temporary.cleanup()

    @property
    def is_won(self) -> bool:
        return bool(self.is_supported and self._env.victory())

    @property
    def awaits_key(self) -> bool:
        """Whether the game waits for a key press. A snapshot taken then is unreliable."""
        return bool(self._env.frotz_lib.get_opcode() == _READ_CHAR)

    @property
    def max_score(self) -> int | None:
        return int(self._env.get_max_score()) if self.is_supported else None

    def changes(self) -> tuple[Change, ...]:
        """Returns what the last command changed, without the noise that Jericho knows of.

        Jericho also counts what was changed back within the turn, and misses some games' moves.
        """
        before, after = self._before, self.object_table()
        altered = (before != after).any(axis=1).nonzero()[0].tolist()
        if not self.is_supported:
            return tuple(
                ("wrote", row + 1, int.from_bytes(after[row].tobytes())) for row in altered
            )
        found: dict[Change, None] = {}
        for row in altered:
            old, new = (self._parent_in(table[row]) for table in (before, after))
            if old != new and self.player in (row + 1, old, new):
                found["moved", row + 1, new] = None
        if self._env._world_changed():
            kinds = ("moved", "set", "cleared", "wrote")
            for kind, pairs in zip(kinds, self._env._get_world_diff(), strict=True):
                for subject, value in pairs:
                    is_scratch = (
                        self._is_textworld and kind != "moved" and value == _SCRATCH_ATTRIBUTE
                    )
                    if kind == "wrote" or (subject - 1 in altered and not is_scratch):
                        found[kind, int(subject), int(value)] = None
        return tuple(found)

    def _parent_in(self, row: Array) -> int:
        return int(row[-1]) | (int(row[-2]) << 8 if self.version > 3 else 0)

    def object_table(self, snapshot: Snapshot | None = None) -> Array:
        """Returns a row for each object, from number 1: its attribute bytes, then its parent's."""
        memory = self._memory() if snapshot is None else snapshot[0]
        size, width = self._object_size, 5 if self.version == 3 else 8
        end = self._objects_at + size * self._object_count
        table: Array = memory[self._objects_at : end].reshape(-1, size)[:, :width]
        return table

    def parents(self, snapshot: Snapshot | None = None) -> Array:
        """Returns the parent of each object, indexed by object number."""
        table = self.object_table(snapshot)
        parents = np.zeros(len(table) + 1, np.int32)
        parents[1:] = table[:, -1]
        if self.version > 3:
            parents[1:] += table[:, -2].astype(np.int32) << 8
        return parents

    def names_of(self, numbers: Iterable[int]) -> str:
        return " ".join(self.object_names[number] for number in numbers)

    @cached_property
    def object_names(self) -> list[str]:
        """The name of each object, indexed by object number."""
        memory, found = self._memory(), []
        for number in range(1, self._object_count + 1):
            name_at = _word(memory, self._objects_at + self._object_size * number - 2)
            fits = name_at < len(memory) and memory[name_at] <= _MAX_NAME_LENGTH
            found.append(self._env.get_object(number) if fits else None)
        return ["", *(item._name.decode("cp1252", "replace") if item else "" for item in found)]

    @cached_property
    def _object_count(self) -> int:
        """The object table ends where the first object's properties begin."""
        memory = self._memory()
        count, end = 0, len(memory)
        while (at := self._objects_at + self._object_size * (count + 1)) <= end:
            properties = _word(memory, at - 2)
            end, count = min(end, properties) if properties >= at else end, count + 1
        return min(count, 255) if self.version == 3 else count

    @cached_property
    def templates(self) -> list[str]:
        if self.textworld:
            return self.textworld.templates
        if self._env.act_gen:
            excluded = ("g", "oops", "undo")  # these would repeat or take back other commands
            templates = self._env.act_gen.templates
            return [*dict.fromkeys(t for t in templates if t.split()[0] not in excluded)]
        defaults = [template.strip() for template in _DEFAULT_TEMPLATES.split(",")]
        return [t for t in defaults if t.split()[0][: self.word_length] in self.dictionary]

    def verb_count(self, template: str) -> int:
        """Returns how often people used the template's verb, by Jericho's count of transcripts."""
        from jericho.util import verb_usage_count

        return int(verb_usage_count(template, self.word_length))

    def _score(self) -> int | None:
        if self.is_supported:
            return int(self._env.get_score())
        if not self._has_plain_score:
            return None
        at = self._globals_at + 2
        return int.from_bytes(self._memory()[at : at + 2].tobytes(), signed=True)

    def _memory(self) -> Array:
        memory: Array = self._env._get_ram()
        return memory


def descendants(parents: Array, root: int) -> list[int]:
    """Returns the numbers of all objects inside `root`, at any depth."""
    found: list[int] = []
    waiting = [root] if root else []
    while waiting and len(found) < len(parents):
        children = (parents == waiting.pop()).nonzero()[0].tolist()
        found += children
        waiting += children
    return sorted(found)


def _word(memory: Array, at: int) -> int:
    return int(memory[at]) << 8 | int(memory[at + 1])
