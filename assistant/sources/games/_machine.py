"""The emulator, as fast as it goes. This is the only module that calls Jericho."""

import re
import tempfile
import threading
import warnings
from contextlib import chdir
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import jericho
import numpy as np
from jericho.util import verb_usage_count

from assistant._nlu.files import Array
from assistant.sources.games._stories import TextWorldNotes, named_for_jericho

Snapshot = tuple[Any, ...]
Change = tuple[str, int, int]  # "moved" an object to a parent, "set" or "cleared", or "wrote"

# For a game whose grammar Jericho lacks; those whose verb the game does not know are left out.
_USUAL_TEMPLATES = """
    north, south, east, west, northeast, northwest, southeast, southwest, up, down, enter, exit,
    take all, wait, take OBJ, drop OBJ, open OBJ, close OBJ, examine OBJ, read OBJ, push OBJ,
    pull OBJ, move OBJ, turn OBJ, turn on OBJ, turn off OBJ, light OBJ, wear OBJ, eat OBJ,
    climb OBJ, enter OBJ, search OBJ, attack OBJ, put OBJ in OBJ, put OBJ on OBJ, give OBJ to OBJ,
    unlock OBJ with OBJ, attack OBJ with OBJ, tie OBJ to OBJ, drink OBJ
"""
_SCRATCH_ATTRIBUTE = 30  # TextWorld's games set it whenever they list things
_MOST_BYTES = 190
_LONGEST_NAME = 16  # in words of three letters; Jericho's buffer overflows on a long one
_READ_CHAR = 246  # an opcode
# At these the emulator reads or replaces a file in the working directory, unasked.
_USES_FILES = re.compile(
    r"\b(?:save\b|pause|suspen|restor|script|transc|recording|replay)", re.IGNORECASE
)
_ELSEWHERE = threading.Lock()


class Outcome(NamedTuple):
    text: str
    score: int | None
    is_over: bool


class Machine:
    def __init__(self, path: Path, seed: int) -> None:
        self.notes = TextWorldNotes.beside(path)
        self._copies = tempfile.TemporaryDirectory()
        loaded = named_for_jericho(path, Path(self._copies.name)) if self.notes else path
        with warnings.catch_warnings(action="ignore"):
            self._env = env = jericho.FrotzEnv(str(loaded), seed)
        self._restored: Snapshot | None = None  # the state that it is in, if that is at hand
        self.is_supported: bool = env.is_fully_supported
        self._is_textworld = self.is_supported and not env.bindings
        memory = self._memory()
        self.version = int(memory[0])
        self._objects_at = _word(memory, 10) + (62 if self.version == 3 else 126)
        self._globals_at = _word(memory, 12)
        # In version 3 the second global is the score, unless the game shows the time instead.
        self._has_plain_score = self.version == 3 and not memory[1] & 2
        self.has_halted = False
        # Once only: a second reading can hang.
        words = {w._word.decode("cp1252", "replace"): w for w in env.get_dictionary()}
        is_marked = sum(word.is_noun for word in words.values()) > len(words) / 10
        # Each word as the game cuts it short, and whether it can name a thing.
        self.dictionary: dict[str, bool] = {
            text: word.is_noun or word.is_adj or not is_marked for text, word in words.items()
        }
        self.adjectives = {text for text, word in words.items() if word.is_adj}

    def reset(self, seed: int) -> Outcome:
        self._env.seed(seed)
        self._restored = None
        self.has_halted = False
        return Outcome(self._env.reset()[0], self._score(), False)

    def step(self, command: str) -> Outcome:
        self._before, self._restored = self.object_table(self._restored), None
        if not command.isascii() or not command.isprintable() or len(command) > _MOST_BYTES:
            command = re.sub("[^ -~]", " ", command)[:_MOST_BYTES]
        env = self._env
        # A backslash begins a command to the emulator itself, and can make it wait for input.
        line = command.replace("\\", " ").encode() + b"\n"
        if _USES_FILES.search(command):
            with _ELSEWHERE, tempfile.TemporaryDirectory() as empty, chdir(empty):
                text = env.frotz_lib.step(line)
        else:
            text = env.frotz_lib.step(line)
        self.has_halted = env._emulator_halted()
        is_over = self.has_halted or (self.is_supported and (env.game_over() or env.victory()))
        return Outcome(text.decode("cp1252", "replace"), self._score(), is_over)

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
        self._copies.cleanup()

    @property
    def is_won(self) -> bool:
        return bool(self.is_supported and self._env.victory())

    @property
    def awaits_key(self) -> bool:
        """A state that is saved at such a moment does not go on as the live one does."""
        return bool(self._env.frotz_lib.get_opcode() == _READ_CHAR)

    @property
    def max_score(self) -> int | None:
        return int(self._env.get_max_score()) if self.is_supported else None

    @property
    def player(self) -> int | None:
        return int(self._env.player_obj_num) if self.is_supported else None

    @property
    def walkthrough(self) -> list[str]:
        if self.notes:
            return self.notes.walkthrough
        return [step for step in self._env.bindings.get("walkthrough", "").split("/") if step]

    @property
    def walkthrough_seed(self) -> int | None:
        seed: int | None = self._env.bindings.get("seed")
        return seed

    def changes(self) -> tuple[Change, ...]:
        """What the last command did to the world, less the noise that Jericho knows of.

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
        """A row an object from number 1 on: the bytes of its attributes, and of its parent."""
        memory = self._memory() if snapshot is None else snapshot[0]
        size, told = (9, 5) if self.version == 3 else (14, 8)
        end = self._objects_at + size * self._object_count
        table: Array = memory[self._objects_at : end].reshape(-1, size)[:, :told]
        return table

    def parents(self, snapshot: Snapshot | None = None) -> Array:
        """By an object's number."""
        table = self.object_table(snapshot)
        parents = np.zeros(len(table) + 1, np.int32)
        parents[1:] = table[:, -1]
        if self.version > 3:
            parents[1:] += table[:, -2].astype(np.int32) << 8
        return parents

    @cached_property
    def object_names(self) -> list[str]:
        """By an object's number."""
        memory, size = self._memory(), 9 if self.version == 3 else 14
        found = []
        for number in range(1, self._object_count + 1):
            name_at = _word(memory, self._objects_at + size * number - 2)
            fits = name_at < len(memory) and memory[name_at] <= _LONGEST_NAME
            found.append(self._env.get_object(number) if fits else None)
        return ["", *(item._name.decode("cp1252", "replace") if item else "" for item in found)]

    @cached_property
    def _object_count(self) -> int:
        """The table ends where the first object's properties begin."""
        memory, size = self._memory(), 9 if self.version == 3 else 14
        count, end = 0, len(memory)
        while (at := self._objects_at + size * (count + 1)) <= end:
            properties = _word(memory, at - 2)
            end, count = min(end, properties) if properties >= at else end, count + 1
        return min(count, 255) if self.version == 3 else count

    @property
    def word_length(self) -> int:
        return 6 if self.version == 3 else 9

    @cached_property
    def templates(self) -> list[str]:
        if self.notes:
            return self.notes.templates
        if self._env.act_gen:
            forms = [*self._env.act_gen.templates]
            # These would replay or take back other commands.
            return [*dict.fromkeys(f for f in forms if f.split()[0] not in ("g", "oops", "undo"))]
        usual = [form.strip() for form in _USUAL_TEMPLATES.split(",")]
        return [form for form in usual if form.split()[0][: self.word_length] in self.dictionary]

    def popularity(self, template: str) -> int:
        """How often people have used its verb, in the transcripts that Jericho has counted."""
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


def _word(memory: Array, at: int) -> int:
    return int(memory[at]) << 8 | int(memory[at + 1])
