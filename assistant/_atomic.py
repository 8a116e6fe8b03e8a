"""Writes a file so that it is either whole, or as it was."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from assistant._errors import AssistantError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with unfinished.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    """Writes a file atomically. It follows links, and keeps the file's permissions."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not target.is_file():  # such as a pipe
            target.write_bytes(content)
            return
        with replacing(target) as file:
            file.write(content)
            if target.exists():
                shutil.copymode(target, file.name)
    except OSError as error:
        raise AssistantError(f"{path}: cannot write this file: {error.strerror}.") from None
