"""Wakes the requests that wait for a conversation to change."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from assistant._errors import AssistantError
from assistant._stores.store import Store

_POLL_SECONDS = 0.5
# If more are stored between two polls, a change may be noticed only by the visitor's next request.
_NEWEST_EVENTS = 2000


class Watcher:
    """Learns of other processes' turns by one query of the store, however many requests wait."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[str, set[asyncio.Event]] = {}
        self._versions: dict[str, float] = {}
        self._polling: asyncio.Task[None] | None = None

    @contextmanager
    def watching(self, sender: str) -> Iterator[asyncio.Event]:
        """Gives an event that is set when the conversation may have changed."""
        changed = asyncio.Event()
        self._waiting.setdefault(sender, set()).add(changed)
        if self._polling is None or self._polling.done():
            self._polling = asyncio.create_task(self._poll())
        try:
            yield changed
        finally:
            self._waiting[sender].remove(changed)
            if not self._waiting[sender]:
                del self._waiting[sender]

    def wake(self, sender: str) -> None:
        for changed in self._waiting.get(sender, ()):
            changed.set()

    def stop(self) -> None:
        """Wakes every request, and stops polling."""
        for sender in self._waiting:
            self.wake(sender)
        if self._polling:
            self._polling.cancel()

    async def _poll(self) -> None:
        while self._waiting:
            with suppress(AssistantError):  # the store has logged why it is down
                before, self._versions = self._versions, await self._store.recent(_NEWEST_EVENTS)
                for sender, _ in self._versions.items() - before.items():
                    self.wake(sender)
            await asyncio.sleep(_POLL_SECONDS)
