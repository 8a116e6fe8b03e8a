"""Conversations in this process's memory. They end with it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from assistant._dialogue.events import Event


class MemoryStore:
    def __init__(self) -> None:
        self._events: dict[str, list[Event]] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def lock(self, sender: str) -> AsyncIterator[None]:
        async with self._locks.setdefault(sender, asyncio.Lock()):
            yield

    async def events(self, sender: str, start: int = 0) -> Sequence[Event]:
        return self._events.get(sender, [])[start:]

    async def append(self, sender: str, events: Sequence[Event]) -> None:
        self._events.setdefault(sender, []).extend(events)
