"""The Z-machine emulator, and what its memory says of a game's objects, words and score."""

import re
import shutil
import tempfile
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assistant._arrays import Array
from assistant.sources.games._frotz import Change, Frotz, Snapshot
from assistant.sources.games._story_files import TextWorldInfo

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
_STATUS_LINE = re.compile(r"\A.*\S {8,}\S.*")


class StepResult(NamedTuple):
    text: str
    score: int | None
    is_over: bool


class Emulator(Frotz):
    def __init__(self, path: Path, seed: int) -> None:
        self.textworld = TextWorldInfo.load(path)
        self._temporary = tempfile.TemporaryDirectory()
        if self.textworld and not path.name.startswith("tw-"):  # Jericho goes by this prefix
            path = Path(shutil.copy(path, Path(self._temporary.name, "tw-game.z8")))
        super().__init__(path, seed)
        env = self._env
        self.is_supported: bool = env.is_fully_supported
        self._is_textworld = self.is_supported and not env.bindings
        self.player = int(env.player_obj_num) if self.is_supported else None
        steps = [step for step in env.bindings.get("walkthrough", "").split("/") if step]
        self.walkthrough: list[str] = self.textworld.walkthrough if self.textworld else steps
        self.walkthrough_seed: int | None = env.bindings.get("seed")
        memory = self.memory
        self.version = memory[0]
        self.word_length, self._object_size = (6, 9) if self.version == 3 else (9, 14)
        self._objects_at = _word(memory, 10) + (62 if self.version == 3 else 126)
        self._globals_at = _word(memory, 12)
        # In version 3 the second global is the score, unless the game shows the time instead.
        self._has_plain_score = self.version == 3 and not memory[1] & 2
        # Read only once: a second reading can hang.
        words = {w._word.decode("cp1252", "replace"): w for w in env.get_dictionary()}
        has_pos_tags = sum(word.is_noun for word in words.values()) > len(words) / 10
        # Each word, truncated as the game stores it, and whether it can name an object.
        self.dictionary: dict[str, bool] = {
            text: word.is_noun or word.is_adj or not has_pos_tags for text, word in words.items()
        }
        self.adjectives = {text for text, word in words.items() if word.is_adj}

    def reset(self, seed: int) -> StepResult:
        return StepResult(self._restart(seed), self._score(), False)

    def step(self, command: str) -> StepResult:
        if not command.isascii() or not command.isprintable() or len(command) > _MAX_COMMAND_BYTES:
            command = re.sub("[^ -~]", " ", command)[:_MAX_COMMAND_BYTES]
        # A backslash begins a command to the emulator itself, and can make it wait for input.
        text, lib = self._run(command.replace("\\", " ")), self._lib
        is_over = self.has_halted or (self.is_supported and bool(lib.game_over() or lib.victory()))
        return StepResult(text, self._score(), is_over)

    def step_from(self, snapshot: Snapshot, command: str) -> StepResult:
        self.restore(snapshot)
        return self.step(command)

    def peek(self, snapshot: Snapshot, command: str) -> str:
        """Returns the response to a command, without a status line."""
        return without_status_line(self.step_from(snapshot, command).text)

    def close(self) -> None:
        self._temporary.cleanup()

    @property
    def is_won(self) -> bool:
        return bool(self.is_supported and self._env.victory())

    @property
    def max_score(self) -> int | None:
        return int(self._env.get_max_score()) if self.is_supported else None

    def changes(self) -> tuple[Change, ...]:
        """Returns what the last command changed, without the noise that Jericho knows of.

        Jericho also counts what was changed back within the turn, and misses some games' moves.
        """
        span, has_changed = self.object_span, self._lib.world_changed()
        if not has_changed and self.previous_memory[span] == self.memory[span]:
            return ()
        before, after = self._rows(self.previous_memory), self._rows(self.memory)
        altered = dict.fromkeys((before != after).nonzero()[0].tolist())
        if not self.is_supported:
            return tuple(
                ("wrote", row + 1, int.from_bytes(after[row].tobytes())) for row in altered
            )
        found: dict[Change, None] = {}
        for row in altered:
            old, new = self._parent_in(before[row]), self._parent_in(after[row])
            if old != new and self.player in (row + 1, old, new):
                found["moved", row + 1, new] = None
        for kind, subject, value in self._listed_changes() if has_changed else ():
            is_scratch = self._is_textworld and kind != "moved" and value == _SCRATCH_ATTRIBUTE
            if kind == "wrote" or (subject - 1 in altered and not is_scratch):
                found[kind, subject, value] = None
        return tuple(found)

    def _parent_in(self, row: Array) -> int:
        return int(row[-1]) | (int(row[-2]) << 8 if self.version > 3 else 0)

    def object_table(self, snapshot: Snapshot | None = None) -> Array:
        """Returns a row for each object, from number 1: its attribute bytes, then its parent's."""
        return self._rows(self.memory if snapshot is None else snapshot.memory)

    def _rows(self, memory: bytes) -> Array:
        table: Array = np.frombuffer(memory, np.uint8)[self.object_span]
        return table.reshape(-1, self._object_size)[:, : 5 if self.version == 3 else 8]

    @cached_property
    def object_span(self) -> slice:
        return slice(self._objects_at, self._objects_at + self._object_size * self._object_count)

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
        memory, found = self.memory, []
        for number in range(1, self._object_count + 1):
            name_at = _word(memory, self._objects_at + self._object_size * number - 2)
            fits = name_at < len(memory) and memory[name_at] <= _MAX_NAME_LENGTH
            found.append(self._env.get_object(number) if fits else None)
        return ["", *(item._name.decode("cp1252", "replace") if item else "" for item in found)]

    @cached_property
    def _object_count(self) -> int:
        """The object table ends where the first object's properties begin."""
        memory = self.memory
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
            score = int(self._lib.get_score())
            # For some games Jericho reads one byte, so that -1 comes out as 255.
            return score - 256 if 128 <= score < 256 and self._lib.get_max_score() < 128 else score
        if not self._has_plain_score:
            return None
        at = self._globals_at + 2
        return int.from_bytes(self.memory[at : at + 2], signed=True)


def without_status_line(text: str) -> str:
    """Jericho removes that line only from the games that it knows."""
    return _STATUS_LINE.sub("", text.lstrip()).strip()


def descendants(parents: Array, root: int) -> list[int]:
    """Returns the numbers of all objects inside `root`, at any depth."""
    found: list[int] = []
    waiting = [root] if root else []
    while waiting and len(found) < len(parents):
        children = (parents == waiting.pop()).nonzero()[0].tolist()
        found += children
        waiting += children
    return sorted(found)


def _word(memory: bytes, at: int) -> int:
    return memory[at] << 8 | memory[at + 1]
