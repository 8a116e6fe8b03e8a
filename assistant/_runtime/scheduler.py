"""Fires reminders, times handoffs out, and deletes conversations that have expired."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager, suppress

from assistant._errors import AssistantError
from assistant._runtime.conversations import Conversations

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.5
_LONGEST_RETRY_SECONDS = 30
_EXPIRED_AT_ONCE = 10_000


class Scheduler:
    """Polls the store. Of several processes, the first to lock a conversation does the work."""

    def __init__(
        self,
        conversations: Conversations,
        remind: Callable[[str], Awaitable[None]],
        senders: Collection[str] | None,
        expires: bool,
    ) -> None:
        """With `senders`, which may change later, only their reminders are fired."""
        self._senders = senders
        self._conversations = conversations
        self._remind = remind
        self._reminding: dict[str, asyncio.Task[None]] = {}
        self._pauses: dict[str, float] = {}  # before the next try, for those that have failed
        self._stopping = asyncio.Event()
        self._loops = [asyncio.create_task(self._fire_reminders())]
        if expires and (keep := conversations.store.keep_seconds):
            self._loops.append(asyncio.create_task(self._expire(keep)))

    async def stop(self) -> None:
        """Stops polling, and waits for the reminders that are under way."""
        self._stopping.set()
        for loop in self._loops:
            loop.cancel()
        await asyncio.gather(*self._loops, *self._reminding.values(), return_exceptions=True)

    async def _fire_reminders(self) -> None:
        while True:
            with _logging_errors():
                for sender in await self._due():
                    if sender not in self._reminding:
                        self._reminding[sender] = asyncio.create_task(self._fire(sender))
            await asyncio.sleep(_POLL_SECONDS)

    async def _due(self) -> list[str]:
        store, senders = self._conversations.store, self._senders
        if senders is not None and not senders:
            return []
        await store.check()  # so that an outage uses up no reminder's quick retries
        due = [sender for sender in await store.due() if senders is None or sender in senders]
        self._pauses = {sender: self._pauses[sender] for sender in due if sender in self._pauses}
        return due

    async def _fire(self, sender: str) -> None:
        try:
            await self._remind(sender)
            self._pauses.pop(sender, None)
        except Exception as error:
            is_logged = isinstance(error, AssistantError)
            logger.error("A reminder failed, and will be tried again.", exc_info=not is_logged)
            pause = self._pauses.get(sender, _POLL_SECONDS)
            self._pauses[sender] = min(2 * pause, _LONGEST_RETRY_SECONDS)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), pause)
        finally:
            del self._reminding[sender]

    async def _expire(self, keep: float) -> None:
        store = self._conversations.store
        while True:
            before = cutoff = time.time() - keep
            with _logging_errors():
                while old := await store.summaries(_EXPIRED_AT_ONCE, before):
                    for sender, _ in old:
                        with _logging_errors():
                            await self._conversations.expire(sender, cutoff)
                    before = old[-1].updated
            await asyncio.sleep(min(keep / 4, 3600))


@contextmanager
def _logging_errors() -> Iterator[None]:
    try:
        yield
    except AssistantError:
        pass  # the store has logged why it is down, or the conversation is in use
    except Exception:
        logger.exception("Looking for reminders or old conversations failed.")
