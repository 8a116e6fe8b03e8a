"""Queues replies for sending: each conversation's in order, and independently of the others."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable

from assistant._errors import BusyError, UnavailableError

logger = logging.getLogger(__name__)

_MAX_TURNS = 10_000
_MAX_TURNS_OF_ONE = 100
_DRAIN_SECONDS = 30


class Outbox:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()
        self._latest: dict[str, asyncio.Task[None]] = {}
        self._lengths: Counter[str] = Counter()

    def check_capacity(self, sender: str) -> None:
        if len(self._tasks) >= _MAX_TURNS:
            raise UnavailableError("Too many replies are waiting to be sent. Try again shortly.")
        if self._lengths[sender] >= _MAX_TURNS_OF_ONE:
            raise BusyError("Too many replies to this conversation are waiting to be sent.")

    def put(self, sender: str, channel: str, send: Callable[[], Awaitable[None]]) -> None:
        earlier = self._latest.get(sender)

        async def send_in_turn() -> None:
            try:
                if earlier:
                    await asyncio.wait([earlier])
                await send()
            except Exception:
                logger.exception("Channel '%s' failed to send a reply.", channel)
            finally:
                self._lengths[sender] -= 1
                if not self._lengths[sender]:
                    del self._lengths[sender], self._latest[sender]

        self._lengths[sender] += 1
        task = self._latest[sender] = asyncio.create_task(send_in_turn())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def drain(self) -> None:
        if not self._tasks:
            return
        _, late = await asyncio.wait(self._tasks, timeout=_DRAIN_SECONDS)
        if late:
            logger.error("The replies of %d turns were stored, but not sent in time.", len(late))
            for task in late:
                task.cancel()
            await asyncio.wait(late)
