"""What the runtime needs of a place to keep conversations."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from assistant._dialogue.events import Event


class Store(Protocol):
    def lock(self, sender: str) -> AbstractAsyncContextManager[None]:
        """Held for a whole turn. Those who wait get it in the order in which they came."""

    async def events(self, sender: str, start: int = 0) -> Sequence[Event]:
        """The conversation's events from position `start` on."""

    async def append(self, sender: str, events: Sequence[Event]) -> None:
        """Stores all of `events`, or none."""
