"""Conversations in a SQLite file, which processes on one machine can share."""

import sqlite3
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from assistant._stores.sql import Execute, Result, SqlBackend, lock_number

if sys.platform != "win32":
    import fcntl


class SqliteBackend(SqlBackend):
    threads = 1
    errors: tuple[type[Exception], ...] = (sqlite3.DatabaseError, OSError)
    _serial = "INTEGER"
    _index = "sender_id"

    def __init__(self, path: Path) -> None:
        self.title = str(path)
        self._path = path.absolute()

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        if not self._path.exists():
            self._path.touch(0o600)  # what users say is for the owner alone
        connection = sqlite3.connect(self._path, timeout=5, isolation_level=None)
        for setting in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {setting}")
        return connection

    @cached_property
    def _locks(self) -> BinaryIO:
        """An empty file. Each conversation's lock is on a byte of its own, far beyond the end."""
        return self._path.with_name(f"{self._path.name}-locks").open("ab")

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

    def try_lock(self, sender: str) -> bool:
        if sys.platform != "win32":  # there, `append` alone keeps two processes apart
            locks = self._locks
            try:
                fcntl.lockf(locks, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, lock_number(sender))
            except (BlockingIOError, PermissionError):
                return False
        return True

    def unlock(self, sender: str) -> None:
        if sys.platform != "win32":
            fcntl.lockf(self._locks, fcntl.LOCK_UN, 1, lock_number(sender))

    def close(self) -> None:
        for name in ("_connection", "_locks"):
            if opened := vars(self).pop(name, None):
                opened.close()
