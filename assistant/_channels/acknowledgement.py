"""Answers a platform's webhook in time, and with success only if the message is in safe hands."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from assistant._channels.hub import Hub
from assistant._errors import AssistantError, BusyError, UnavailableError

logger = logging.getLogger(__name__)

# Slack waits three seconds.
_TURN_SECONDS = 1.5
_PING_SECONDS = 0.8
_PAUSES = (1, 2, 4, 8, 16)


async def accept(hub: Hub, channel: str, take: Callable[[], Awaitable[None]]) -> None:
    """Raises if the platform should send the message again. `take` must be safe to repeat.

    A slow turn is acknowledged while it runs, provided that the store answers. From then on, it
    is for us to try again.
    """
    acknowledged = False

    async def persist() -> AssistantError | None:
        for pause in (*_PAUSES, None):
            try:
                await take()
            except (UnavailableError, BusyError) as error:
                if not acknowledged:
                    return error
                if pause is None:
                    logger.error("A message from %s is lost: %s", channel, error)
                else:
                    await asyncio.sleep(pause)
                    continue
            except AssistantError as error:  # sending it again would change nothing
                logger.warning("A message from %s was refused: %s", channel, error)
            except Exception:
                logger.exception("A message from %s failed.", channel)
                return UnavailableError("The message failed; the log has the cause.")
            break
        return None

    turn = hub.begin(persist())
    await asyncio.wait([turn], timeout=_TURN_SECONDS)
    if not turn.done():
        try:
            await asyncio.wait_for(hub.engine.conversations.store.ping(), _PING_SECONDS)
        except TimeoutError:
            raise UnavailableError("The store of conversations is slow. Try again.") from None
    if turn.done() and (refusal := turn.result()):
        raise refusal
    acknowledged = True
