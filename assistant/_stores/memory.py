"""Stores conversations in this process's memory, until it ends."""

from collections.abc import Sequence
from pathlib import Path

from assistant._errors import AssistantError
from assistant._project.model.config import StoreSettings
from assistant._stores.backend import ConflictError, NewEvent, Row, Summary


def open_backend(settings: StoreSettings, folder: Path, must_exist: bool) -> "MemoryBackend":
    if must_exist:
        raise AssistantError(f"{settings.place}: conversations in memory end with their server.")
    return MemoryBackend()


class MemoryBackend:
    title = "memory"
    threads = 1
    errors: tuple[type[Exception], ...] = ()

    def __init__(self) -> None:
        self._events: dict[str, list[NewEvent]] = {}
        self._due: dict[str, float] = {}

    def prepare(self) -> None:
        """There is nothing to set up."""

    def try_lock(self, sender: str) -> bool:
        return True

    def unlock(self, sender: str) -> None:
        """No other process can see these conversations."""

    def read(self, sender: str, start: int | None) -> list[Row]:
        events = self._events.get(sender, [])
        if start is None:
            sessions = (at for at, e in enumerate(events) if e.type_name == "session_started")
            start = max(max(sessions, default=0) - 1, 0)
        return [Row(at, event.data) for at, event in enumerate(events[start:], start)]

    def append(
        self, sender: str, last: Row | None, events: Sequence[NewEvent], due: float | None
    ) -> Row:
        if self.read(sender, last.position if last else 0) != ([last] if last else []):
            raise ConflictError
        stored = self._events.setdefault(sender, [])
        stored += events
        self._schedule(sender, due)
        return Row(len(stored) - 1, stored[-1].data)

    def replace(self, sender: str, events: Sequence[NewEvent], due: float | None) -> None:
        self._events.pop(sender, None)
        if events:
            self._events[sender] = list(events)
        self._schedule(sender, due)

    def _schedule(self, sender: str, due: float | None) -> None:
        self._due.pop(sender, None)
        if due is not None:
            self._due[sender] = due

    def due(self, now: float) -> list[str]:
        return [sender for sender, due in self._due.items() if due <= now]

    def summaries(self, before: float, limit: int) -> list[Summary]:
        stored = self._events.copy().items()
        every = (Summary(s, max(e.timestamp for e in events)) for s, events in stored if events)
        return sorted((s for s in every if s.updated < before), key=lambda s: -s.updated)[:limit]

    def ping(self) -> None:
        """Does nothing, since memory is always available."""

    def close(self) -> None:
        self._events.clear()
