"""Drives Frotz, the C library inside Jericho.

Jericho's own methods take longer to convert their arrays than a command takes to run.
"""

import ctypes
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

Change = tuple[str, int, int]  # "moved" an object to a parent, "set" or "cleared", or "wrote"

_CHANGE_KINDS = ("moved", "set", "cleared", "wrote")
_CHANGES_PER_KIND = 16  # that Jericho lists
_READ_CHAR = 246  # an opcode
_CHDIR_LOCK = threading.Lock()


class Snapshot(NamedTuple):
    memory: bytes
    stack: bytes
    registers: tuple[int, int, int, int, int]
    rng: tuple[int, int, int]
    text: bytes


class _Settings(ctypes.Structure):
    """The layout of Frotz's `f_setup`."""

    _fields_ = (
        ("_options", ctypes.c_int * 15),
        ("_story_names", ctypes.c_void_p * 3),
        ("file_names", ctypes.c_void_p * 3),  # of a transcript, a recording and a save
        ("_other_paths", ctypes.c_void_p * 7),
        ("restore_mode", ctypes.c_int),
    )


class Frotz:
    """Runs a story, which can neither read nor write a file."""

    memory: bytes
    previous_memory: bytes  # before the last command
    has_halted: bool

    def __init__(self, path: Path, seed: int) -> None:
        import jericho  # not at the top, since the extra may be missing

        story = str(path.absolute())
        with warnings.catch_warnings(action="ignore"), _in_empty_folder() as folder:
            self._env = jericho.FrotzEnv(story, seed)
            # Files can be forbidden only after the start. A change of folder affects all threads,
            # so later starts make one only for a game that needs it.
            self._writes_at_start = any(folder.iterdir())
        self._lib, self._seed = self._env.frotz_lib, seed
        self._ram = ctypes.create_string_buffer(self._lib.getRAMSize())
        self._stack = ctypes.create_string_buffer(self._lib.getStackSize())
        self._diff = [(ctypes.c_uint16 * (4 * _CHANGES_PER_KIND))() for _ in range(2)]
        self._after_start()

    def save(self) -> Snapshot:
        lib = self._lib
        lib.getStack(self._stack)
        registers = lib.getPC(), lib.getSP(), lib.getFP(), lib.get_opcode(), lib.getFrameCount()
        rng = lib.getRngA(), lib.getRngInterval(), lib.getRngCounter()
        return Snapshot(self.memory, self._stack.raw, registers, rng, lib.get_narrative_text())

    def restore(self, snapshot: Snapshot) -> None:
        if self.has_halted:
            self._restart(self._seed)
        lib = self._lib
        self.memory, stack, (pc, sp, fp, opcode, frames), rng, text = snapshot
        lib.setRAM(self.memory)
        lib.setStack(stack)
        lib.setPC(pc)
        lib.setSP(sp)
        lib.setFP(fp)
        lib.set_opcode(opcode)
        lib.setFrameCount(frames)
        lib.setRng(*rng)
        lib.set_narrative_text(text)

    @property
    def awaits_key(self) -> bool:
        """Whether the game waits for a key press. A snapshot taken then is unreliable."""
        return bool(self._lib.get_opcode() == _READ_CHAR)

    def _restart(self, seed: int) -> str:
        self._seed = self._env.seed(seed)
        with _in_empty_folder() if self._writes_at_start else nullcontext():
            text: str = self._env.reset()[0]
        self._after_start()
        return text

    def _after_start(self) -> None:
        settings = _Settings.in_dll(self._lib, "f_setup")
        settings.restore_mode = 1  # or else it takes the player's command for the file's name
        for name in settings.file_names:
            ctypes.memmove(name, b"/\0", 2)  # a folder, so it can be neither read nor written
        self.memory = self.previous_memory = self._read_memory()
        self.has_halted = False

    def _run(self, line: str) -> str:
        text: bytes = self._lib.step(line.encode() + b"\n")
        self.previous_memory, self.memory = self.memory, self._read_memory()
        self.has_halted = self._lib.halted() > 0
        return text.decode("cp1252", "replace")

    def _listed_changes(self) -> Iterator[Change]:
        subjects, values = self._diff
        ctypes.memset(subjects, 0, ctypes.sizeof(subjects))
        self._lib.get_cleaned_world_diff(subjects, values)
        for number, kind in enumerate(_CHANGE_KINDS):
            for at in range(number * _CHANGES_PER_KIND, (number + 1) * _CHANGES_PER_KIND):
                if not subjects[at]:
                    break
                yield kind, subjects[at], values[at]

    def _read_memory(self) -> bytes:
        self._lib.getRAM(self._ram)
        return self._ram.raw


@contextmanager
def _in_empty_folder() -> Iterator[Path]:
    with _CHDIR_LOCK, tempfile.TemporaryDirectory() as folder, chdir(folder):
        yield Path(folder)
