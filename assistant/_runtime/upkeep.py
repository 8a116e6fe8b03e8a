"""What happens with no message to cause it: reminders fire, and old conversations expire."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from assistant._errors import AssistantError
from assistant._runtime.conversations import Conversations

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.5
_REST_AFTER_FAILURE = 30
_EXPIRED_AT_ONCE = 10_000


class Upkeep:
    """Every process looks; the one that gets a conversation's lock first does the work."""

    def __init__(self, conversations: Conversations, remind: Callable[[str], Awaitable[None]]):
        self._conversations = conversations
        self._remind = remind
        self._reminding: dict[str, asyncio.Task[None]] = {}
        self._stopping = asyncio.Event()
        self._loops = [asyncio.create_task(self._fire_reminders())]
        if keep := conversations.store.keep_seconds:
            self._loops.append(asyncio.create_task(self._expire(keep)))

    async def stop(self) -> None:
        """Finishes the reminders that are under way."""
        self._stopping.set()
        for loop in self._loops:
            loop.cancel()
        await asyncio.gather(*self._loops, *self._reminding.values(), return_exceptions=True)

    async def _fire_reminders(self) -> None:
        while True:
            with suppress(AssistantError):  # the store has logged why it is down
                for sender in await self._conversations.store.due():
                    if sender not in self._reminding:
                        self._reminding[sender] = asyncio.create_task(self._fire(sender))
            await asyncio.sleep(_POLL_SECONDS)

    async def _fire(self, sender: str) -> None:
        try:
            await self._remind(sender)
        except Exception as error:
            told = isinstance(error, AssistantError)
            logger.error("A reminder failed, and will be tried again.", exc_info=not told)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), _REST_AFTER_FAILURE)
        finally:
            del self._reminding[sender]

    async def _expire(self, keep: float) -> None:
        store = self._conversations.store
        while True:
            before = cutoff = time.time() - keep
            with suppress(AssistantError):
                while old := await store.summaries(_EXPIRED_AT_ONCE, before):
                    for sender, _ in old:
                        await self._conversations.expire(sender, cutoff)
                    before = old[-1].updated
            await asyncio.sleep(min(keep / 4, 3600))
