"""Asks git about the repository that holds a bot. Without one, or without git, nothing is found."""

import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path


def ignored_paths(folder: Path) -> list[str]:
    """What git ignores in `folder`. A folder that it ignores whole is one path."""
    listed = _git(folder, "ls-files", "-z", "-oi", "--exclude-standard", "--directory")
    return [name for path in listed.split("\0") if (name := path.rstrip("/")) not in ("", ".")]


def ignored_among(folder: Path, names: Sequence[str]) -> list[str]:
    return _git(folder, "check-ignore", "--", *names).splitlines()


def path_from_root(folder: Path) -> str:
    return _git(folder, "rev-parse", "--show-prefix").strip()


def _git(folder: Path, *arguments: str) -> str:
    with suppress(OSError):
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
        return os.fsdecode(done.stdout)
    return ""
