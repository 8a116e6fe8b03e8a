"""Acknowledges a platform's webhook in time, but only if its message will not be lost."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from assistant._channels.base import BuiltInChannel
from assistant._errors import AssistantError, BusyError, UnavailableError

logger = logging.getLogger(__name__)

# Slack waits three seconds.
_TURN_SECONDS = 1.5
_PROBE_SECONDS = 0.8
_PAUSES = (1, 2, 4, 8, 16)


async def acknowledge(channel: BuiltInChannel, handle: Callable[[], Awaitable[object]]) -> None:
    """Runs `handle`, and raises if the platform should send the message again.

    A slow turn is acknowledged while it runs, provided that the store takes writes. Any retry is
    then ours to make, so `handle` must be safe to repeat.
    """
    hub, acknowledged = channel.hub, False

    async def persist() -> AssistantError | None:
        for pause in (*_PAUSES, None):
            try:
                await handle()
            except (UnavailableError, BusyError) as error:
                if not acknowledged:
                    return error
                if pause is None:
                    logger.error("A message from %s is lost: %s", channel.name, error)
                else:
                    await asyncio.sleep(pause)
                    continue
            except AssistantError as error:  # sending it again would change nothing
                logger.warning("A message from %s was refused: %s", channel.name, error)
            except Exception:
                logger.exception("A message from %s failed.", channel.name)
                return UnavailableError("The message failed; the log has the cause.")
            break
        return None

    turn = hub.start_task(persist())
    await asyncio.wait([turn], timeout=_TURN_SECONDS)
    if not turn.done():
        await hub.engine.conversations.store.probe(_PROBE_SECONDS)
    if turn.done() and (refusal := turn.result()):
        raise refusal
    acknowledged = True
