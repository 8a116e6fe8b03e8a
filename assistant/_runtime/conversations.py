"""Locks, loads and stores conversations, and caches the recent ones."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import NamedTuple

from assistant._conversation.events import Event, SessionStarted
from assistant._conversation.routing import Routing
from assistant._conversation.tracker import Tracker
from assistant._errors import AssistantError, BusyError, UnavailableError
from assistant._project.model.domain import Domain
from assistant._stores.backend import Row
from assistant._stores.store import LoadedEvents, Store

MAX_SENDER_LENGTH = 255  # Rasa's column
MAX_WAITING = 32  # on one conversation
MAX_IN_FLIGHT = 2_000
_CACHED_BYTES = 8 * 2**20  # of JSON; as objects, events take several times as much
_REPLAYED_IN_LINE = 200  # more events than this are replayed in a thread
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class _Cached(NamedTuple):
    tracker: Tracker
    last: Row
    size: int


class Conversations:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._cache: OrderedDict[str, _Cached] = OrderedDict()
        self._cached_bytes = 0

    @asynccontextmanager
    async def open(self, sender: str, domain: Domain) -> AsyncIterator[Tracker]:
        """Locks a conversation. If the block succeeds, the new events are stored atomically.

        The tracker's events go back at least to the start of the session.
        """
        async with self._locked(sender):
            # Out of the cache meanwhile, so that a turn that fails leaves no trace there.
            cached = self._take_cached(sender)
            if cached and cached.tracker.domain is not domain:
                cached = None
            async with self.store.opened(sender, cached.last if cached else None) as loaded:
                cached = cached if loaded.continues else None
                tracker = cached.tracker if cached else Tracker(sender, domain)
                await _replay(tracker, loaded)
                routing = tracker.routing = loaded.routing or tracker.routing
                stored, last, size = len(tracker.events), loaded.last, 0
                yield tracker
                added = tracker.events[stored:]
                starts_session = any(isinstance(event, SessionStarted) for event in added)
                if added:
                    # Loading begins at the latest session, so each session holds the routing.
                    changed = tracker.routing != routing.after(added)
                    update = tracker.routing if starts_session or not cached or changed else None
                    due = _next_reminder(tracker)
                    last, size = await self.store.append(sender, last, added, due, update)
            # Reading it again, after a new session has begun, sheds the earlier ones.
            if last and not (stored and starts_session):
                size += loaded.size + (cached.size if cached else 0)
                self._keep(sender, _Cached(tracker, last, size))

    async def replace(self, sender: str, events: Sequence[Event], domain: Domain) -> None:
        """Replaces a conversation's events, and keeps its routing. With none, it is deleted."""
        tracker = Tracker(sender, domain)
        tracker.extend(events)
        async with self._locked(sender), self.store.opened(sender, None) as loaded:
            self._take_cached(sender)
            routing = (loaded.routing or Routing()).after(events)
            await self.store.replace(sender, events, _next_reminder(tracker), routing)

    async def expire(self, sender: str, before: float) -> None:
        """Deletes the conversation, unless it has changed since `before` or has a reminder."""
        async with self._locked(sender), self.store.opened(sender, None) as loaded:
            tracker = Tracker(sender, Domain())
            await _replay(tracker, loaded)
            if not tracker.reminders and all(event.timestamp < before for event in loaded.events):
                self._take_cached(sender)
                await self.store.replace(sender, [], None)

    def check_capacity(self, sender: str) -> None:
        check_sender(sender)
        if self.store.in_flight >= MAX_IN_FLIGHT:
            raise UnavailableError(f"{MAX_IN_FLIGHT:,} turns are under way. Try again shortly.")
        if self.store.waiting(sender) >= MAX_WAITING:
            raise BusyError(f"{MAX_WAITING} turns wait on this conversation. Await their replies.")

    def _locked(self, sender: str) -> AbstractAsyncContextManager[None]:
        self.check_capacity(sender)
        return self.store.locked(sender)

    def _take_cached(self, sender: str) -> _Cached | None:
        if cached := self._cache.pop(sender, None):
            self._cached_bytes -= cached.size
        return cached

    def _keep(self, sender: str, cached: _Cached) -> None:
        self._cache[sender] = cached
        self._cached_bytes += cached.size
        while self._cached_bytes > _CACHED_BYTES and len(self._cache) > 1:
            self._take_cached(next(iter(self._cache)))


def check_sender(sender: str) -> None:
    if len(sender) > MAX_SENDER_LENGTH or _UNSTORABLE.search(sender):
        raise AssistantError(
            f"A conversation's id must be text of at most {MAX_SENDER_LENGTH} characters, "
            "with no NUL among them."
        )


async def _replay(tracker: Tracker, loaded: LoadedEvents) -> None:
    if len(loaded.events) > _REPLAYED_IN_LINE:
        await asyncio.to_thread(tracker.extend, loaded.events)
    else:
        tracker.extend(loaded.events)


def _next_reminder(tracker: Tracker) -> float | None:
    return min((r.date_time.timestamp() for r in tracker.reminders.values()), default=None)
