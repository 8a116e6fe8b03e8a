"""A SQLite index of a store's facts, from which the overview and Review answer at once.

It is a cache. The store is never changed, and an index that does not fit it is built anew.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from assistant._errors import AssistantError
from assistant._inspector.review.facts import Fact

FILE = Path(".assistant/review-index.db")

SCHEMA = """
    CREATE TABLE IF NOT EXISTS conversations (
        id INTEGER PRIMARY KEY, sender TEXT NOT NULL UNIQUE, updated FLOAT NOT NULL,
        position INTEGER, weight INTEGER NOT NULL, words TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS facts (
        kind TEXT, name TEXT, detail TEXT, day INTEGER, conversation INTEGER, count INTEGER,
        PRIMARY KEY (kind, name, detail, day, conversation)) WITHOUT ROWID;"""
_BUSY_SECONDS = 30  # another inspector may be writing


class Entry(NamedTuple):
    """What the index holds of one conversation."""

    sender: str
    updated: float
    position: int | None  # None if time alone can change its facts, so that it is read again
    weight: int
    words: str
    facts: Sequence[tuple[Fact, int]]  # each with its count


class Index:
    def __init__(self, path: Path, fingerprint: str) -> None:
        """`fingerprint` names all that the entries depend on, other than their conversations."""
        self._path = path
        self._version = zlib.crc32(fingerprint.encode()) >> 1

    def prepare(self) -> None:
        """Creates the file, in place of any that is damaged or has another fingerprint."""
        with suppress(AssistantError), self.connected():
            return
        try:
            self.remove()
            self._path.parent.mkdir(exist_ok=True)
            # It holds what users said, which is for neither other accounts nor git.
            self._path.with_name(".gitignore").write_text("*\n")
            self._path.touch(0o600)
        except OSError as error:
            raise AssistantError(f"{self._path}: cannot write this: {error.strerror}.") from None
        with self._opened() as index:
            index.execute("PRAGMA journal_mode = WAL")
            index.executescript(f"{SCHEMA} PRAGMA user_version = {self._version}")

    def remove(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)

    @contextmanager
    def connected(self) -> Iterator[sqlite3.Connection]:
        with self._opened() as index:
            if index.execute("PRAGMA user_version").fetchone()[0] != self._version:
                raise AssistantError(f"{self._path} is now that of another store. Press Refresh.")
            yield index

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        address = f"{self._path.absolute().as_uri()}?mode=rw"
        try:
            with closing(sqlite3.connect(address, _BUSY_SECONDS, uri=True)) as index:
                index.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
                yield index
        except sqlite3.DatabaseError as error:
            fix = "Delete the file if it is there, and press Refresh."
            raise AssistantError(f"{self._path}: {error}. {fix}") from None


def indexed_last_events(index: sqlite3.Connection) -> dict[str, tuple[float, int | None]]:
    rows = index.execute("SELECT sender, updated, position FROM conversations")
    return {sender: (updated, position) for sender, updated, position in rows}


def write(index: sqlite3.Connection, entries: Iterable[Entry], dropped: Iterable[str] = ()) -> None:
    """Replaces these conversations' entries, and drops others, in one transaction."""
    entries = list(entries)
    with index:
        index.execute("BEGIN IMMEDIATE")
        index.execute("CREATE TEMP TABLE IF NOT EXISTS dropped (id INTEGER PRIMARY KEY)")
        senders = [(sender,) for sender in [*dropped, *(entry.sender for entry in entries)]]
        finding = "INSERT INTO dropped SELECT id FROM conversations WHERE sender = ?"
        if index.executemany(finding, senders).rowcount > 0:
            index.execute("DELETE FROM facts WHERE conversation IN dropped")
            index.execute("DELETE FROM conversations WHERE id IN dropped")
            index.execute("DELETE FROM dropped")
        [last] = index.execute("SELECT coalesce(max(id), 0) FROM conversations").fetchone()
        numbered = [*enumerate(entries, last + 1)]
        rows = ((number, *entry[:-1]) for number, entry in numbered)
        index.executemany("INSERT INTO conversations VALUES (?, ?, ?, ?, ?, ?)", rows)
        facts = ((*fact, n, count) for n, entry in numbered for fact, count in entry.facts)
        index.executemany("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?)", facts)
