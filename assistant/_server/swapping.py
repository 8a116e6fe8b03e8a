"""Replaces the model of a running server, on request or on SIGHUP."""

import asyncio
import logging
import signal
import sys
from contextlib import suppress
from pathlib import Path

from assistant._errors import AssistantError
from assistant._runtime.engine import Engine
from assistant._server.metrics import ServerMetrics

logger = logging.getLogger(__name__)


class Swapper:
    def __init__(self, engine: Engine, default: Path, metrics: ServerMetrics) -> None:
        self._engine = engine
        self._default = default
        self._metrics = metrics
        self._reloads: set[asyncio.Task[None]] = set()

    async def swap(self, model: Path | None = None) -> None:
        try:
            await self._engine.swap(model or self._default)
        except Exception as error:
            self._metrics.refused_swaps.inc()
            is_explained = isinstance(error, AssistantError)
            cause = str(error) if is_explained else f"Loading it raised {type(error).__name__}."
            message = f"The new model was refused, and the old one stays. {cause}"
            logger.error("%s", message, exc_info=not is_explained)
            raise AssistantError(message) from None
        self._metrics.accepted_swaps.inc()
        logger.info("Loaded %s", self._engine.model.path)

    def listen_for_sighup(self) -> None:
        if sys.platform != "win32":
            asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, self._begin_reload)

    def _begin_reload(self) -> None:
        task = asyncio.create_task(self._reload())
        self._reloads.add(task)
        task.add_done_callback(self._reloads.discard)

    async def _reload(self) -> None:
        with suppress(AssistantError):  # it has been logged
            await self.swap()
