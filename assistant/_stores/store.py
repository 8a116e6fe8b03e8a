"""The async wrapper of a backend: runs its calls in threads, and locks conversations."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import TypeVar

from assistant._conversation.events import Event
from assistant._conversation.routing import Routing
from assistant._errors import BusyError, UnavailableError
from assistant._stores.backend import Backend, NewEvent, Row, Summary
from assistant._stores.rows import decode, encode

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_LONGEST_WAIT = 310  # seconds for another process's lock: longer than an action may take
_LONGEST_QUEUE = 20  # seconds for a thread; once a call runs, the driver's time-outs apply


@dataclass
class _Queue:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    length: int = 0


@dataclass
class LoadedEvents:
    """What was read of a locked conversation."""

    events: list[Event]
    last: Row | None
    size: int  # of `events`, as JSON
    continues: bool  # `events` follow the row that the caller knew; otherwise they start afresh
    routing: Routing | None  # None if it continues, and the new rows store none


class Store:
    def __init__(self, backend: Backend, keep_seconds: float | None = None) -> None:
        self.title = backend.title
        self.keep_seconds = keep_seconds
        self.in_flight = 0  # the sum of `waiting` over all conversations
        self._backend = backend
        self._threads = ThreadPoolExecutor(backend.threads, thread_name_prefix="store")
        self._scans = ThreadPoolExecutor(1, thread_name_prefix="scan")  # no turn waits for one
        self._queues: dict[str, _Queue] = {}
        self._unlocked: set[str] = set()  # by `append`, ahead of the end of `opened`
        self._outages: tuple[type[Exception], ...] = (TimeoutError, *backend.errors)
        self._prepared = False
        self._down = False

    def waiting(self, sender: str) -> int:
        """How many in this process hold the conversation's lock, or wait for it."""
        return self._queues[sender].length if sender in self._queues else 0

    @asynccontextmanager
    async def locked(self, sender: str) -> AsyncIterator[None]:
        """Locks out this process's other turns, which then run in the order of their arrival."""
        queue = self._queues.setdefault(sender, _Queue())
        queue.length += 1
        self.in_flight += 1
        try:
            async with queue.lock:
                yield
        finally:
            queue.length -= 1
            self.in_flight -= 1
            if not queue.length:
                del self._queues[sender]

    @asynccontextmanager
    async def opened(self, sender: str, known: Row | None) -> AsyncIterator[LoadedEvents]:
        """Locks out other processes, and reads the rows after `known`. Call it inside `locked`."""
        self._unlocked.discard(sender)
        deadline, pause = time.monotonic() + _LONGEST_WAIT, 0.002
        try:
            while not (loaded := await self._call(lambda: self._lock_and_read(sender, known))):
                if time.monotonic() > deadline:
                    raise BusyError("Another process has held this conversation for five minutes.")
                await asyncio.sleep(pause := min(pause * 1.5, 0.05))
            yield loaded
        finally:
            if sender in self._unlocked:
                self._unlocked.remove(sender)
            else:
                with suppress(UnavailableError):  # then the lock ends with its connection or lease
                    await asyncio.shield(self._call(lambda: self._backend.unlock(sender), None))

    def _lock_and_read(self, sender: str, known: Row | None) -> LoadedEvents | None:
        if not self._backend.try_lock(sender):
            return None
        if known and (rows := self._backend.read(sender, known.position))[:1] == [known]:
            events, routing = decode(rows[1:])
            return LoadedEvents(events, rows[-1], _size(rows[1:]), True, routing)
        rows = self._backend.read(sender, None)
        events, routing = decode(rows)
        if rows and routing is None:  # Rasa, or an earlier release, stored this session
            history, routing = decode(self._backend.read(sender, 0))
            routing = routing or Routing().after(history)
        last = rows[-1] if rows else None
        return LoadedEvents(events, last, _size(rows), False, routing or Routing())

    async def append(
        self,
        sender: str,
        last: Row | None,
        events: Sequence[Event],
        due: float | None,
        routing: Routing | None = None,
    ) -> tuple[Row, int]:
        """Stores `events`. Returns the new last row, and their size as JSON.

        It is the last thing to do inside `opened`: it unlocks too, to spare the turn a call.
        """
        rows = encode(events, routing)

        def append_and_unlock() -> Row:
            end = self._backend.append(sender, last, rows, due)
            with suppress(*self._outages):  # the turn is stored all the same
                self._backend.unlock(sender)
                self._unlocked.add(sender)
            return end

        return await self._call(append_and_unlock), _size(rows)

    async def replace(
        self,
        sender: str,
        events: Sequence[Event],
        due: float | None,
        routing: Routing | None = None,
    ) -> None:
        await self._call(lambda: self._backend.replace(sender, encode(events, routing), due))

    async def history(self, sender: str) -> list[Event]:
        return await self._call(lambda: decode(self._backend.read(sender, 0))[0])

    async def due(self) -> list[str]:
        return await self._call(lambda: self._backend.due(time.time()))

    async def summaries(self, limit: int, before: float = math.inf) -> list[Summary]:
        await self.ping()  # so that the backend is prepared on one of its own threads
        return await self._call(lambda: self._backend.summaries(before, limit), None, self._scans)

    async def read_all(
        self,
        limit: int = 2**31 - 1,
        since: float = -math.inf,
        before: float = math.inf,
        senders: Collection[str] | None = None,
    ) -> list[tuple[Summary, list[Event]]]:
        """The newest conversations that last changed in that period, the newest first."""
        found = (s for s in await self.summaries(limit, before) if s.updated >= since)
        wanted = (s for s in found if senders is None or s.sender in senders)
        return [(summary, await self.history(summary.sender)) for summary in wanted]

    async def ping(self, timeout: float | None = None) -> None:
        try:
            await asyncio.wait_for(self._call(self._backend.ping), timeout)
        except TimeoutError:
            raise UnavailableError("The store of conversations is slow. Try again.") from None

    async def aclose(self) -> None:
        await asyncio.wrap_future(self._threads.submit(self._backend.close))
        self._threads.shutdown(wait=False)
        self._scans.shutdown(wait=False)

    async def _call(
        self,
        work: Callable[[], Result],
        queue_timeout: int | None = _LONGEST_QUEUE,
        threads: Executor | None = None,
    ) -> Result:
        def prepared_work() -> Result:
            if not self._prepared:
                self._backend.prepare()
                self._prepared = True
            return work()

        try:
            result = await _result_of(
                (threads or self._threads).submit(prepared_work), queue_timeout
            )
        except self._outages as error:
            if not self._down:
                cause = str(error).strip().partition("\n")[0] or "it does not answer"
                logger.error("The conversations in %s cannot be reached: %s", self.title, cause)
            self._down = True
            raise UnavailableError(
                "The store of conversations cannot be reached; the log has the cause. Try again."
            ) from None
        if self._down:
            self._down = False
            logger.info("The conversations in %s can be reached again.", self.title)
        return result


def _size(rows: Sequence[Row | NewEvent]) -> int:
    return sum(len(row.data) for row in rows)


async def _result_of(work: Future[Result], queue_timeout: int | None) -> Result:
    """Awaits `work`. Once begun, it is awaited even if cancelled, as it may write or lock."""
    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    work.add_done_callback(lambda _: loop.call_soon_threadsafe(ended.set))
    timer = loop.call_later(queue_timeout, work.cancel) if queue_timeout else None
    try:
        await ended.wait()
    finally:
        if timer:
            timer.cancel()
        if not work.cancel():
            await ended.wait()
    if work.cancelled():
        raise TimeoutError
    return work.result()
