"""Runs a backend's calls in threads, each with a deadline, and knows whether the store is down."""

import asyncio
import logging
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

from assistant._errors import UnavailableError
from assistant._stores.backend import Backend, NewEvent, describe_error
from assistant._threads import DaemonPool

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

DEADLINE_SECONDS = 5

_READERS = 4
_RECHECK_SECONDS = 1  # for which a turn waits to learn whether the store is back
_BETWEEN_PROBES = 0.2  # seconds, if they succeed: anyone may ask for one
_PROBE_ROWS, _MOST_PROBE_ROWS = 16, 500
_PROBE_EVENT = NewEvent("probe", 0, None, None, "." * 1024)
_UNAVAILABLE = "The store of conversations cannot be used; the log has the cause. Try again."


class Calls:
    """Runs a backend's calls in thread pools, behind a circuit breaker.

    Any call that fails opens the breaker, and only a trial write that succeeds closes it.
    """

    def __init__(self, backend: Backend, read_only: bool = False) -> None:
        self.is_down = False
        self.outages: tuple[type[Exception], ...] = (TimeoutError, *backend.errors)
        self.readers = DaemonPool(_READERS, backend.disconnect)
        self.writers = DaemonPool(backend.writers, backend.disconnect)
        self.scanners = DaemonPool(1, backend.disconnect)  # no turn waits for these
        self._backend = backend
        self._read_only = read_only
        self._is_prepared = False
        self._preparing = threading.Lock()
        self._probe: asyncio.Task[Exception | None] | None = None
        self._probe_began = self._probe_passed = 0.0
        self._probe_rows = _PROBE_ROWS

    def submit(self, pool: DaemonPool, work: Callable[[], Result]) -> Future[Result]:
        return pool.submit(lambda: self.prepared(work))

    def prepared(self, work: Callable[[], Result]) -> Result:
        if not self._is_prepared:
            with self._preparing:
                if not self._is_prepared:
                    self._backend.prepare(self._read_only)
                    self._is_prepared = True
        return work()

    async def run(
        self, pool: DaemonPool, work: Callable[[], Result], seconds: float = DEADLINE_SECONDS
    ) -> Result:
        return await self.result(self.submit(pool, work), seconds)

    async def result(
        self, call: Future[Result], seconds: float = DEADLINE_SECONDS, size: int = 0
    ) -> Result:
        """Awaits a call that writes `size` bytes. If it has not begun in time, it never runs."""
        try:
            await ended(call, seconds)
            if not call.done():
                self._backend.interrupt()
                raise TimeoutError
            return call.result()
        except self.outages as error:
            # A smaller probe might pass, while such turns go on failing.
            rows = min(size // len(_PROBE_EVENT.data), _MOST_PROBE_ROWS)
            self._probe_rows = max(self._probe_rows, rows)
            if not self.is_down:
                message = "The conversations in %s cannot be reached or written: %s"
                logger.error(message, self._backend.title, describe_error(error))
            self.is_down = True
            raise UnavailableError(_UNAVAILABLE) from None
        finally:
            call.cancel()

    async def check(self, *, has_queued: bool = False) -> None:
        """Raises if the store is known to be down. Turns that `has_queued` share one wait."""
        if self.is_down:
            is_probing = has_queued and self._probe and not self._probe.done()
            waited = time.monotonic() - self._probe_began if is_probing else 0
            await self.probe(_RECHECK_SECONDS - waited)

    async def probe(self, seconds: float) -> None:
        """Raises unless a trial write succeeds in time. Callers share the one under way."""
        asked = time.monotonic()
        while (left := asked + seconds - time.monotonic()) > 0:
            if self._probe is None or self._probe.done():
                self._probe_began = time.monotonic()
                self._probe = asyncio.create_task(self._try_a_write())
            probe, is_fresh = self._probe, self._probe_began >= asked
            await asyncio.wait([probe], timeout=left)
            if probe.done() and (error := probe.result()) is None:
                return
            if probe.done() and error and is_fresh:
                raise error
        raise UnavailableError(_UNAVAILABLE)

    async def _try_a_write(self) -> Exception | None:
        if not self.is_down:
            await asyncio.sleep(max(self._probe_passed + _BETWEEN_PROBES - time.monotonic(), 0))
        events = [_PROBE_EVENT] * self._probe_rows
        try:
            await self.run(self.writers, lambda: self._take_trial_turn(events))
        except Exception as error:
            return error
        if self.is_down:
            logger.info("The conversations in %s can be reached again.", self._backend.title)
        self.is_down, self._probe_passed, self._probe_rows = False, time.monotonic(), _PROBE_ROWS
        return None

    def _take_trial_turn(self, events: list[NewEvent]) -> None:
        self._backend.try_lock(sender := uuid.uuid4().hex)
        try:
            self._backend.read(sender, 0, 1)
            self._backend.probe(sender, events)
        finally:
            self._backend.unlock(sender)

    async def close(self) -> None:
        if self._probe:
            self._probe.cancel()
        pools = self.readers, self.writers, self.scanners
        deadline = time.monotonic() + 1
        for end in [end for pool in pools for end in pool.shutdown()]:
            await ended(end, max(deadline - time.monotonic(), 0))
        self._backend.close()


async def ended(call: Future[Result], seconds: float) -> None:
    """Waits until `call` has ended, or for `seconds`."""
    loop = asyncio.get_running_loop()
    is_over = loop.create_future()

    def wake() -> None:
        if not is_over.done():
            is_over.set_result(None)

    def wake_from_thread(_: object) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(wake)

    timer = loop.call_later(seconds, wake)
    call.add_done_callback(wake_from_thread)
    try:
        await is_over
    finally:
        timer.cancel()
