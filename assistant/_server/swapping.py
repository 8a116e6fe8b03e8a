"""Replaces the model of a running server, in all its workers."""

import asyncio
import json
import logging
import uuid
from contextlib import suppress
from pathlib import Path

from assistant._atomic import write_atomically
from assistant._errors import AssistantError
from assistant._http.peers import Peers
from assistant._runtime.engine import Engine
from assistant._server.metrics import ServerMetrics

logger = logging.getLogger(__name__)

_CHOICE = "model.json"  # in the workers' folder: the archive that all should serve, and a nonce
_PEER_SECONDS = 120


def chosen_model(folder: Path | None) -> tuple[Path, str] | None:
    """The archive that the workers serve, if it still exists, and the id of that choice."""
    if folder and (folder / _CHOICE).is_file():
        path, choice = json.loads((folder / _CHOICE).read_bytes())
        if Path(path).is_file():
            return Path(path), choice
    return None


class Swapper:
    def __init__(
        self, engine: Engine, default: Path, metrics: ServerMetrics, peers: Peers, choice: str = ""
    ) -> None:
        """`choice` is the id from `chosen_model`, if the engine has loaded that model."""
        self._engine, self._default, self._metrics = engine, default, metrics
        self._peers, self._choice = peers, choice
        self._swapping = asyncio.Lock()
        self._reloads: set[asyncio.Task[None]] = set()
        peers.procedures["follow"] = self._follow
        if not choice:
            self._record()

    async def swap(self, model: Path | None = None) -> None:
        async with self._swapping:
            await self._load(model or self._default)
            self._record()
        self._metrics.accepted_swaps.inc()
        answers = await self._peers.call("follow", None, _PEER_SECONDS)
        if refusal := next(filter(None, answers), None):
            raise AssistantError(f"Not every worker has the new model. {refusal}")

    def reload(self) -> None:
        """Starts to load the newest model, as on SIGHUP."""
        task = asyncio.create_task(self._reload())
        self._reloads.add(task)
        task.add_done_callback(self._reloads.discard)

    async def _reload(self) -> None:
        with suppress(AssistantError):  # it has been logged
            await self.swap()

    async def _follow(self, _: object) -> str | None:
        """Loads the latest choice, so that all agree however swaps overlap. Returns a refusal."""
        async with self._swapping:
            path, choice = chosen_model(self._peers.folder) or (self._default, self._choice)
            if choice != self._choice:
                try:
                    await self._load(path)
                except AssistantError as error:
                    return str(error)
                self._choice = choice
        return None

    def _record(self) -> None:
        if self._peers.folder:
            self._choice = uuid.uuid4().hex
            chosen = [str(self._engine.model.path.absolute()), self._choice]
            write_atomically(self._peers.folder / _CHOICE, json.dumps(chosen).encode())

    async def _load(self, model: Path) -> None:
        try:
            await self._engine.swap(model)
        except Exception as error:
            self._metrics.refused_swaps.inc()
            is_explained = isinstance(error, AssistantError)
            cause = str(error) if is_explained else f"Loading it raised {type(error).__name__}."
            message = f"The new model was refused, and the old one stays. {cause}"
            logger.error("%s", message, exc_info=not is_explained)
            raise AssistantError(message) from None
        logger.info("Loaded %s", self._engine.model.path)
