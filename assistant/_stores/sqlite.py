"""Stores conversations in a SQLite file, which processes on one machine can share."""

import os
import sqlite3
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from assistant._errors import AssistantError
from assistant._project.model.config import StoreSettings
from assistant._stores import memory
from assistant._stores.backend import Backend, Summary
from assistant._stores.sql import Execute, Result, SqlBackend, lock_number

if sys.platform != "win32":
    import fcntl


DEFAULT_FILE = Path(".assistant/conversations.db")


def open_backend(settings: StoreSettings, folder: Path, must_exist: bool) -> Backend:
    named = (settings.url or "").partition("://")[2].removeprefix("/") or settings.db
    if named == ":memory:":
        return memory.open_backend(settings, folder, must_exist)
    path = folder / (named or ("rasa.db" if settings.kind else DEFAULT_FILE))
    if must_exist and not path.exists():
        raise AssistantError(
            f"{path}: no conversations are stored yet. 'assistant run' keeps them."
        )
    return SqliteBackend(path)


class SqliteBackend(SqlBackend):
    threads = 1
    errors: tuple[type[Exception], ...] = (sqlite3.DatabaseError, OSError)
    _serial = "INTEGER"
    _index = "sender_id"

    def __init__(self, path: Path) -> None:
        self.title = str(path)
        self._path = path.absolute()
        self._held: set[str] = set()

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        if not self._path.exists():
            self._path.touch(0o600)  # what users say is for the owner alone
        connection = sqlite3.connect(self._path, timeout=5, isolation_level=None)
        for setting in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {setting}")
        return connection

    def _execute(self, statement: str, values: Sequence[Any] = ()) -> list[Any]:
        return self._connection.execute(statement, values).fetchall()

    def _reading(self, work: Callable[[Execute], Result]) -> Result:
        return work(self._execute)

    def _writing(self, subject: str, work: Callable[[Execute], Result]) -> Result:
        with self._connection:
            self._execute("BEGIN IMMEDIATE")
            return work(self._execute)

    def _has_table(self, execute: Execute, name: str) -> bool:
        return bool(execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]))

    def summaries(self, before: float, limit: int) -> list[Summary]:
        with closing(SqliteBackend(self._path)) as scanner:  # a connection belongs to its thread
            return SqlBackend.summaries(scanner, before, limit)

    def try_lock(self, sender: str) -> bool:
        if taken := self._locks.take(lock_number(sender)):
            self._held.add(sender)
        return taken

    def unlock(self, sender: str) -> None:
        if sender in self._held:
            self._held.remove(sender)
            self._locks.release(lock_number(sender))

    @cached_property
    def _locks(self) -> "_LockFile":
        return _lock_file(self._path.with_name(f"{self._path.name}-locks").resolve())

    def close(self) -> None:
        if connection := vars(self).pop("_connection", None):
            connection.close()


class _LockFile:
    """An empty file. Each lock is on a byte of its own, far beyond the end."""

    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_CREAT | os.O_WRONLY, 0o600)
        self._taken: set[int] = set()
        self._guard = threading.Lock()

    def take(self, number: int) -> bool:
        with self._guard:
            if number in self._taken:
                return False
            if sys.platform != "win32":  # there, `append` alone keeps two processes apart
                try:
                    fcntl.lockf(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, number)
                except (BlockingIOError, PermissionError):
                    return False
            self._taken.add(number)
            return True

    def release(self, number: int) -> None:
        with self._guard:
            self._taken.remove(number)
            if sys.platform != "win32":
                fcntl.lockf(self._descriptor, fcntl.LOCK_UN, 1, number)


# The system's locks belong to the process, and closing the file would drop them all.
_lock_file = cache(_LockFile)
