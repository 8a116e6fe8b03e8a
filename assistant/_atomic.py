"""Writes a file so that it is either whole, or as it was."""

import os
import shutil
import uuid
from pathlib import Path

from assistant._errors import AssistantError


def write_atomically(path: Path, content: bytes) -> None:
    """A link is followed, and a file that is replaced keeps its permissions."""
    target = Path(os.path.realpath(path))
    unfinished = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if target.exists() and not target.is_file():  # such as a pipe
            target.write_bytes(content)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with unfinished.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, unfinished)
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise AssistantError(f"{path}: cannot write this file: {error.strerror}.") from None
