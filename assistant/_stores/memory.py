"""Stores conversations in this process's memory, until it ends."""

import heapq
import sys
from collections.abc import Sequence
from pathlib import Path

from assistant._project.model.config import StoreSettings
from assistant._stores.backend import Append, LastEvent, NewEvent, NothingStoredError, Row, Summary


def open_backend(settings: StoreSettings, folder: Path, must_exist: bool) -> "MemoryBackend":
    if must_exist:
        raise NothingStoredError(
            f"{settings.place}: conversations in memory end with their server."
        )
    return MemoryBackend()


class MemoryBackend:
    title = "memory"
    is_shared = False
    writers = group_size = 1
    errors: tuple[type[Exception], ...] = ()

    def __init__(self) -> None:
        self._events: dict[str, list[NewEvent]] = {}
        self._due: dict[str, float] = {}
        self._handoffs: dict[str, str] = {}

    def prepare(self, read_only: bool) -> None:
        """There is nothing to set up."""

    def try_lock(self, sender: str) -> bool:
        return True

    def unlock(self, sender: str) -> None:
        """No other process can see these conversations."""

    def read(self, sender: str, start: int | None, limit: int) -> list[Row]:
        events = self._events.get(sender, [])
        if start is None:
            backwards = reversed(range(len(events)))
            sessions = (at for at in backwards if events[at].type_name == "session_started")
            start = max(next(sessions, 0) - 1, 0)
        elif start < 0:
            start = max(len(events) + start, 0)
        return [Row(at, e.data) for at, e in enumerate(events[start : start + limit], start)]

    def recent(self, limit: int) -> dict[str, float]:
        return {sender: len(events) for sender, events in self._events.copy().items()}

    def append(self, turns: Sequence[Append]) -> list[Row | None]:
        return [*map(self._append, turns)]

    def _append(self, turn: Append) -> Row | None:
        sender, last = turn.sender, turn.last
        if self.read(sender, last.position if last else 0, 2) != ([last] if last else []):
            return None
        stored = self._events.setdefault(sender, [])
        stored += turn.events
        self._index(sender, turn.due, turn.entry)
        return Row(len(stored) - 1, stored[-1].data)

    def replace(self, whole: Append) -> None:
        self._events.pop(whole.sender, None)
        if whole.events:
            self._events[whole.sender] = list(whole.events)
        self._index(whole.sender, whole.due, whole.entry)

    def _index(self, sender: str, due: float | None, entry: str | None) -> None:
        self._due.pop(sender, None)
        if due is not None:
            self._due[sender] = due
        if entry:
            self._handoffs[sender] = entry
        elif entry is not None:
            self._handoffs.pop(sender, None)

    def handoffs(self) -> dict[str, str]:
        return self._handoffs.copy()

    def latest(self, rank: float, limit: int) -> list[tuple[float, Summary]]:
        ends = ((events[-1].timestamp, s) for s, events in self._events.copy().items() if events)
        found = heapq.nlargest(limit, (end for end in ends if end[0] <= rank))
        return [(time, Summary(sender, time)) for time, sender in found]

    def due(self, now: float) -> list[str]:
        return [sender for sender, due in self._due.copy().items() if due <= now]

    def summaries(self, before: float, limit: int) -> list[Summary]:
        stored = self._events.copy().items()
        every = (Summary(s, max(e.timestamp for e in events)) for s, events in stored if events)
        return sorted((s for s in every if s.updated < before), key=lambda s: -s.updated)[:limit]

    def last_events(self) -> dict[str, LastEvent]:
        stored = self._events.copy().items()
        return {
            s: LastEvent(events[-1].timestamp, len(events) - 1) for s, events in stored if events
        }

    def read_whole(self, senders: Sequence[str]) -> dict[str, list[Row]]:
        return {sender: self.read(sender, 0, sys.maxsize) for sender in senders}

    def probe(self, sender: str, events: Sequence[NewEvent]) -> None:
        """Memory is always available."""

    def interrupt(self) -> None:
        """No call waits."""

    def disconnect(self) -> None:
        """There is no connection."""

    def close(self) -> None:
        self._events.clear()
