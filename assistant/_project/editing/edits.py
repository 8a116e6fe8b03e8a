"""Holds edits to files in memory until all of them have been checked."""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from assistant._atomic import write_atomically
from assistant._errors import AssistantError
from assistant._project.readers.files import real_path
from assistant._text import decode

Content = TypeVar("Content")

_LINE = re.compile(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+")


class EditedFile:
    """One file as lines with their endings. It keeps its encoding and byte order mark."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.original = path.read_bytes() if path.exists() else None
        except OSError as error:
            raise AssistantError(f"{path}: cannot read this file: {error}.") from None
        text, self._encoding, self._bom = decode(self.original or b"")
        self.lines: list[str] = _LINE.findall(text)
        self._newline = "\r\n" if self.lines and self.lines[0].endswith("\r\n") else "\n"

    def encoded(self, lines: list[str] | None = None) -> bytes:
        """Encodes the lines. A letter that the encoding lacks is escaped, as the readers allow."""
        text = "".join(self.lines if lines is None else lines)
        return self._bom + text.encode(self._encoding, "backslashreplace")

    def inserted(self, at: int, text: str) -> list[str]:
        """Returns the lines, with `text` before line `at`, counted from 0."""
        above = self.lines[:at]
        if above and not above[-1].endswith(("\n", "\r")):
            above[-1] += self._newline
        added = [line + self._newline for line in text.removesuffix("\n").split("\n")]
        return [*above, *added, *self.lines[at:]]

    def change(
        self,
        candidates: Iterable[list[str]],
        read: Callable[[Path], Content],
        is_expected: Callable[[Content, Content], bool],
    ) -> bool:
        """Applies the first candidate whose content, read back, passes `is_expected(old, new)`."""
        old = self.read(read)
        for lines in candidates:
            if is_expected(old, self.read(read, lines)):
                self.lines = lines
                return True
        return False

    def read(self, read: Callable[[Path], Content], lines: list[str] | None = None) -> Content:
        with tempfile.TemporaryDirectory() as folder:
            (copy := Path(folder, self.path.name)).write_bytes(self.encoded(lines))
            return read(copy)


class PendingEdits:
    def __init__(self, folder: Path) -> None:
        self._folder = real_path(folder)
        self._edits: dict[Path, EditedFile] = {}

    def is_inside(self, path: Path) -> bool:
        return real_path(path).is_relative_to(self._folder)

    def of(self, path: Path) -> EditedFile:
        if not self.is_inside(path):
            raise AssistantError(f"{path}: this is outside the project, so it is not written to.")
        if (key := real_path(path)) not in self._edits:
            self._edits[key] = EditedFile(path)
        return self._edits[key]

    @contextmanager
    def committed(self) -> Iterator[list[Path]]:
        """Writes the changed files, and restores them if the block raises."""
        done: list[EditedFile] = []
        try:
            for draft in self._edits.values():
                if draft.encoded() != (draft.original or b""):
                    write_atomically(draft.path, draft.encoded())
                    done.append(draft)
            yield [draft.path for draft in done]
        except BaseException:
            for draft in done:
                if draft.original is None:
                    draft.path.unlink()
                else:
                    write_atomically(draft.path, draft.original)
            raise
