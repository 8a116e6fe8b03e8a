"""The async interface to a backend: locks conversations, reads them and stores their turns."""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from assistant._conversation.events import Event
from assistant._conversation.routing import Routing
from assistant._conversation.serialisation import tracker_json
from assistant._conversation.tracker import Tracker
from assistant._errors import BusyError
from assistant._stores.backend import (
    SCAN_SECONDS,
    Append,
    Backend,
    ConflictError,
    NewEvent,
    Row,
    Summary,
)
from assistant._stores.calls import DEADLINE_SECONDS, Calls, Result, ended
from assistant._stores.handoff_queue import QueueEntry, decoded_entry
from assistant._stores.reading import PAGE, Reading
from assistant._stores.rows import encode, size_of

_LONGEST_WAIT = 310  # seconds for another process's lock: longer than an action may take
_PAUSE_SECONDS = 0.005


@dataclass
class _Queue:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    length: int = 0


class Store:
    def __init__(
        self, backend: Backend, keep_seconds: float | None = None, read_only: bool = False
    ) -> None:
        self.title = backend.title
        self.keep_seconds = keep_seconds
        self.is_shared = backend.is_shared
        self.in_flight = 0  # the sum of `waiting` over all conversations
        self._backend = backend
        self._calls = Calls(backend, read_only)
        # These raise unless a turn could be stored: the first asks only if the store has failed.
        self.check, self.probe = self._calls.check, self._calls.probe
        self._queues: dict[str, _Queue] = {}
        self._appends: deque[tuple[Append, Future[Row | None]]] = deque()
        self._commits: dict[str, Future[Row | None]] = {}  # each unlocks its conversation too
        self._pausing = asyncio.Lock()

    def waiting(self, sender: str) -> int:
        """How many in this process hold the conversation's lock, or wait for it."""
        return self._queues[sender].length if sender in self._queues else 0

    @asynccontextmanager
    async def locked(self, sender: str, *, for_turn: bool = False) -> AsyncIterator[None]:
        """Locks out this process's other turns, which then run in the order of their arrival.

        `for_turn` refuses to go on while the store is known to be down.
        """
        queue = self._queues.setdefault(sender, _Queue())
        queue.length += 1
        self.in_flight += 1
        has_queued = queue.length > 1
        try:
            async with queue.lock:
                if for_turn:
                    await self.check(has_queued=has_queued)
                yield
        finally:
            queue.length -= 1
            self.in_flight -= 1
            if not queue.length:
                del self._queues[sender]

    @asynccontextmanager
    async def opened(self, sender: str, known: Row | None) -> AsyncIterator[Reading]:
        """Locks out other processes. Call it inside `locked`.

        It gives the events after `known`, or if that row is gone, those of the latest session.
        """
        calls, lock_and_read = self._calls, partial(self._lock_and_read, sender, known)
        deadline, pause = time.monotonic() + _LONGEST_WAIT, 0.002
        self._commits.pop(sender, None)
        call = calls.submit(calls.readers, lock_and_read)
        try:
            while (rows := await calls.result(call)) is None:
                if time.monotonic() > deadline:
                    raise BusyError("Another process has held this conversation for five minutes.")
                await asyncio.sleep(pause := min(pause * 1.5, 0.05))
                call = calls.submit(calls.readers, lock_and_read)
            yield Reading(rows, known, partial(self.page, sender), partial(self._pause, 1))
        finally:
            await self._unlock(sender, self._commits.pop(sender, None), call)

    def _lock_and_read(self, sender: str, known: Row | None) -> list[Row] | None:
        if not self._backend.try_lock(sender):
            return None
        if known and (rows := self._backend.read(sender, known.position, PAGE))[:1] == [known]:
            return rows
        return self._backend.read(sender, None, PAGE)

    async def _unlock(
        self, sender: str, append: Future[Row | None] | None, lock: Future[list[Row] | None]
    ) -> None:
        if append and not append.cancelled():
            return
        calls, unlock = self._calls, partial(self._backend.unlock, sender)
        if not lock.done():  # it was given up on, and may yet take the lock
            lock.add_done_callback(lambda _: calls.readers.submit(unlock))
            return
        await ended(calls.readers.submit(unlock), 0 if calls.is_down else DEADLINE_SECONDS)

    async def append(
        self,
        sender: str,
        last: Row | None,
        events: Sequence[Event],
        due: float | None,
        routing: Routing | None = None,
        entry: str | None = None,
        tracker: Tracker | None = None,
    ) -> tuple[Row, int]:
        """Stores `events`. Returns the new last row, and their size as JSON.

        It is the last thing to do inside `opened`: it unlocks too, to spare the turn a call.
        `tracker` has had the events. MongoDB keeps its state beside them, as it does for Rasa.
        """
        turn = _turn(sender, last, encode(events, routing), due, entry, tracker)
        size = size_of(turn.events)
        stored = self._commits[sender] = Future()
        self._appends.append((turn, stored))
        self._calls.writers.submit(self._commit_waiting)
        if (end := await self._calls.result(stored, size=size)) is None:
            raise ConflictError
        return end, size

    def _commit_waiting(self) -> None:
        """Stores the turns that have queued up as one group, and unlocks their conversations."""
        group: dict[Future[Row | None], Append] = {}
        with suppress(IndexError):
            while len(group) < self._backend.group_size:
                turn, stored = self._appends.popleft()
                if stored.set_running_or_notify_cancel():
                    group[stored] = turn
        if not group:
            return
        ends: Sequence[Row | Exception | None]
        try:
            ends = self._calls.prepared(lambda: self._backend.append([*group.values()]))
        except Exception as error:
            ends = [error] * len(group)
        for (stored, turn), end in zip(group.items(), ends, strict=True):
            with suppress(*self._calls.outages):  # then the lock ends with its connection or lease
                self._backend.unlock(turn.sender)
            if isinstance(end, Exception):
                stored.set_exception(end)
            else:
                stored.set_result(end)

    async def replace(
        self,
        sender: str,
        events: Sequence[Event],
        due: float | None,
        routing: Routing | None = None,
        entry: str = "",
        tracker: Tracker | None = None,
    ) -> None:
        whole = _turn(sender, None, encode(events, routing), due, entry, tracker)
        await self._calls.run(self._calls.writers, partial(self._backend.replace, whole))

    async def read(self, sender: str, *, all_sessions: bool = True) -> Reading:
        """Reads without a lock, and so without waiting for a turn."""
        rows = await self.page(sender, 0 if all_sessions else None)
        own_turns = min(self.waiting(sender), 1)
        return Reading(rows, None, partial(self.page, sender), partial(self._pause, own_turns))

    async def history(self, sender: str) -> list[Event]:
        return [event async for events in await self.read(sender) for event in events]

    async def page(self, sender: str, start: int | None) -> list[Row]:
        """Reads up to `PAGE` rows, without a lock. `start` is as for `Backend.read`."""
        read = partial(self._backend.read, sender, start, PAGE)
        return await self._calls.run(self._calls.readers, read)

    async def recent(self, limit: int) -> dict[str, float]:
        return await self._calls.run(self._calls.readers, partial(self._backend.recent, limit))

    async def _pause(self, own_turns: int) -> None:
        """Lets other turns run, between the steps of a long read."""
        async with self._pausing:
            # Their threads need the GIL too, which a loop that never sleeps hardly gives up.
            await asyncio.sleep(_PAUSE_SECONDS if self.in_flight > own_turns else 0)

    async def due(self) -> list[str]:
        return await self._calls.run(self._calls.readers, lambda: self._backend.due(time.time()))

    async def handoffs(self) -> dict[str, QueueEntry]:
        entries = await self._calls.run(self._calls.readers, self._backend.handoffs)
        return {sender: decoded_entry(entry) for sender, entry in entries.items()}

    async def latest(self, after: tuple[float, str], limit: int) -> list[tuple[float, Summary]]:
        """The conversations that were last written, with their ranks, after a rank and an id."""
        asked = limit + 1
        while True:
            found = await self._scan(partial(self._backend.latest, after[0], asked))
            later = [(rank, summary) for rank, summary in found if (rank, summary.sender) < after]
            if len(later) >= limit or len(found) < asked:
                return later[:limit]
            asked *= 2  # many share the first rank

    async def summaries(self, limit: int, before: float = math.inf) -> list[Summary]:
        return await self._scan(partial(self._backend.summaries, before, limit))

    async def _scan(self, query: Callable[[], Result]) -> Result:
        await self.page("", 0)  # so that a store that hangs fails by the short deadline
        return await self._calls.run(self._calls.scanners, query, SCAN_SECONDS)

    async def read_all(
        self,
        *,
        since: float = -math.inf,
        before: float = math.inf,
        senders: Collection[str] | None = None,
    ) -> list[tuple[Summary, list[Event]]]:
        """The conversations that last changed in that period, the newest first."""
        found = (s for s in await self.summaries(2**31 - 1, before) if s.updated >= since)
        wanted = (s for s in found if senders is None or s.sender in senders)
        return [(summary, await self.history(summary.sender)) for summary in wanted]

    async def aclose(self) -> None:
        await self._calls.close()


def _turn(
    sender: str,
    last: Row | None,
    rows: Sequence[NewEvent],
    due: float | None,
    entry: str | None,
    tracker: Tracker | None,
) -> Append:
    state = partial(tracker_json, tracker, ()) if tracker else None
    return Append(sender, last, rows, due, time.monotonic() + DEADLINE_SECONDS, entry, state)
