"""The base of the SQL stores. It uses Rasa's `events` table, and three small ones of ours."""

import hashlib
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeVar

from assistant._stores import backend
from assistant._stores.sql_dialect import HANDOFFS_TABLE, Dialect

Result = TypeVar("Result")

# The names in braces are those of a `Dialect`.
_FROM_POSITION = "SELECT id, data FROM events WHERE {is_sender} AND id >= ? ORDER BY id"
_PAGE = f"{_FROM_POSITION} LIMIT ?"
# `id + 0` keeps the planner on the sender's index, and off a walk down the whole table.
_BEFORE_SESSION = """
    SELECT max(id + 0) FROM events WHERE {is_sender} AND id < (
        SELECT max(id + 0) FROM events WHERE {is_sender} AND type_name = 'session_started')"""
_FROM_END = """
    SELECT min(id) FROM (
        SELECT id FROM events WHERE {is_sender} ORDER BY id DESC LIMIT ?) AS newest"""
_RECENT = """
    SELECT sender_id, max(id) FROM (
        SELECT sender_id, id FROM events ORDER BY id DESC LIMIT ?) AS newest GROUP BY {senders}"""
_LAST_ROWS = """
    SELECT id, sender_id, {time} FROM events WHERE id <= ? AND {is_last} ORDER BY id DESC LIMIT ?"""
_SUMMARIES = """
    SELECT * FROM (SELECT sender_id, max({time}) AS updated FROM events GROUP BY {senders}) AS ends
    WHERE updated < ? ORDER BY updated DESC LIMIT ?"""
# The inner table keeps MySQL from running the grouping once for each row.
_TAILS = """
    SELECT sender_id, {time}, id FROM events
    WHERE id IN (SELECT * FROM (SELECT max(id) FROM events GROUP BY {senders}) AS ends)"""
_INSERT = "INSERT INTO events (sender_id, type_name, timestamp, intent_name, action_name, data)"
_ROWS_AT_ONCE = 500


class Execute(Protocol):
    def __call__(self, statement: str, values: Sequence[Any] = ()) -> list[Any]:
        """Runs a statement whose placeholders are `?`, and returns its rows."""


class SqlBackend(ABC):
    title: str
    is_shared = True
    _dialect: Dialect

    @abstractmethod
    def _reading(self, work: Callable[[Execute], Result]) -> Result: ...

    @abstractmethod
    def _writing(self, subject: str, work: Callable[[Execute], Result]) -> Result:
        """Runs `work` in one transaction, while no other transaction writes to `subject`."""

    @abstractmethod
    def _has_table(self, execute: Execute, name: str) -> bool: ...

    def prepare(self, read_only: bool) -> None:
        def create(execute: Execute) -> int:
            if (version := self._version(execute)) is None:
                self._create_schema(execute)
                version = backend.FORMAT_VERSION
                execute("INSERT INTO assistant_format VALUES (?)", [version])
            return version

        # Asking first spares a user who may not create tables, and a store that is read-only.
        if (found := self._reading(self._version)) is None:
            if read_only:
                if self._reading(lambda execute: self._has_table(execute, "events")):
                    return  # Rasa's own
                raise backend.nothing_stored(self.title)
            found = self._writing("the schema", create)
        backend.check_format(str(found), self.title)

    def _version(self, execute: Execute) -> int | None:
        """The format's version, once all tables are there."""
        if not self._has_table(execute, "assistant_format"):
            return None
        version: int | None = execute("SELECT max(version) FROM assistant_format")[0][0]
        return version

    def _create_schema(self, execute: Execute) -> None:
        for statement in self._dialect.schema:
            execute(statement)

    def read(self, sender: str, start: int | None, limit: int) -> list[backend.Row]:
        sql, who = self._dialect.sql, self._dialect.sender_values(sender)

        def select(execute: Execute) -> list[backend.Row]:
            first = execute(sql(_BEFORE_SESSION), who * 2)[0][0] if start is None else start
            if first and first < 0:
                first = execute(sql(_FROM_END), [*who, -first])[0][0]
            return [backend.Row(*row) for row in execute(sql(_PAGE), [*who, first or 0, limit])]

        return self._reading(select)

    def recent(self, limit: int) -> dict[str, float]:
        return dict(self._select(_RECENT, [limit]))

    def append(self, turns: Sequence[backend.Append]) -> list[backend.Row | None]:
        if any(turn.entry for turn in turns):
            self._add_queue()
        # Only SQLite gets several at once, and it has one lock for all subjects.
        return self._writing(turns[0].sender, lambda run: [self._append(run, t) for t in turns])

    def _append(self, execute: Execute, turn: backend.Append) -> backend.Row | None:
        sender, last, who = turn.sender, turn.last, self._dialect.sender_values(turn.sender)
        rows = execute(self._dialect.sql(_FROM_POSITION), [*who, last.position if last else 0])
        data = turn.events[-1].data
        if rows == ([last] if last else []) and time.monotonic() < turn.deadline:
            if turn.entry is not None:
                _enqueue(execute, sender, turn.entry)
            return backend.Row(self._insert(execute, sender, turn.events, turn.due), data)
        # A retry, after a confirmation was lost.
        return backend.Row(*rows[-1]) if rows and rows[-1][1] == data else None

    def _insert(
        self, execute: Execute, sender: str, events: Sequence[backend.NewEvent], due: float | None
    ) -> int:
        """Inserts events, and returns the position of the last."""
        execute("DELETE FROM assistant_reminders WHERE sender_id = ?", [sender])
        if due is not None:
            execute("INSERT INTO assistant_reminders VALUES (?, ?)", [sender, due])
        dialect, last = self._dialect, 0
        for start in range(0, len(events), _ROWS_AT_ONCE):
            batch = events[start : start + _ROWS_AT_ONCE]
            statement = f"{_INSERT} VALUES {', '.join(['(?, ?, ?, ?, ?, ?)'] * len(batch))}"
            values = [value for event in batch for value in (sender, *event)]
            if dialect.has_returning:
                [last] = max(execute(f"{statement} RETURNING id", values))
            else:
                execute(statement, values)
                [(last,)] = execute(dialect.sql(_FROM_END), [*dialect.sender_values(sender), 1])
        return last

    def replace(self, whole: backend.Append) -> None:
        sender, entry = whole.sender, whole.entry or ""

        def overwrite(execute: Execute) -> None:
            delete = self._dialect.sql("DELETE FROM events WHERE {is_sender}")
            execute(delete, self._dialect.sender_values(sender))
            self._insert(execute, sender, whole.events, whole.due)
            if self._has_queue(execute):
                _enqueue(execute, sender, entry)

        if entry:
            self._add_queue()
        self._writing(sender, overwrite)

    def _has_queue(self, execute: Execute) -> bool:
        return self._has_table(execute, "assistant_handoffs")

    def _add_queue(self) -> None:
        """Migrates format 1. Doing so only now spares readers, and bots with no handoff."""

        def migrate(execute: Execute) -> None:
            execute(HANDOFFS_TABLE)
            execute("UPDATE assistant_format SET version = 2 WHERE version < 2")

        if not self._reading(self._has_queue):
            self._writing("the schema", migrate)

    def handoffs(self) -> dict[str, str]:
        query = "SELECT sender_id, entry FROM assistant_handoffs"
        return dict(self._select(query, [])) if self._reading(self._has_queue) else {}

    def latest(self, rank: float, limit: int) -> list[tuple[float, backend.Summary]]:
        rows = self._select(_LAST_ROWS, [int(min(max(rank, 0), 2**62)), limit])
        return [(at, backend.Summary(sender, updated or 0)) for at, sender, updated in rows]

    def due(self, now: float) -> list[str]:
        query = "SELECT sender_id FROM assistant_reminders WHERE due <= ? ORDER BY due LIMIT 1000"
        return [sender for (sender,) in self._select(query, [now])]

    def summaries(self, before: float, limit: int) -> list[backend.Summary]:
        return [backend.Summary(*row) for row in self._select(_SUMMARIES, [before, limit])]

    def last_events(self) -> dict[str, backend.LastEvent]:
        rows = self._select(_TAILS, [])
        return {sender: backend.LastEvent(updated or 0, last) for sender, updated, last in rows}

    def read_whole(self, senders: Sequence[str]) -> dict[str, list[backend.Row]]:
        listed = ", ".join("?" * len(senders))
        query = (
            f"SELECT sender_id, id, data FROM events WHERE sender_id IN ({listed}) "
            "ORDER BY sender_id, id"
        )
        found = defaultdict(list)  # MySQL also gives the ids that differ only by case
        for sender, position, data in self._select(query, senders):
            found[sender].append(backend.Row(position, data))
        return {sender: found[sender] for sender in senders}

    def _select(self, query: str, values: Sequence[Any]) -> Iterable[Any]:
        return self._reading(lambda execute: execute(self._dialect.sql(query), values))


def _enqueue(execute: Execute, sender: str, entry: str) -> None:
    execute("DELETE FROM assistant_handoffs WHERE sender_id = ?", [sender])
    if entry:
        execute("INSERT INTO assistant_handoffs VALUES (?, ?)", [sender, entry])


def lock_number(name: str) -> int:
    """A hash of `name` that is the same in every process, and below 2**62."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest()) >> 2
