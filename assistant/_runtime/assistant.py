"""`assistant.Assistant`: blocking calls into the engine."""

import asyncio
import os
import threading
import uuid
import weakref
from collections.abc import Coroutine, Sequence
from concurrent.futures import Future, wait
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

from assistant._conversation.replies import replies_json
from assistant._conversation.serialisation import Json, tracker_json
from assistant._errors import AssistantError
from assistant._runtime.conversations import check_sender
from assistant._runtime.engine import Engine
from assistant._runtime.limits import check_message

Result = TypeVar("Result")

_CONVERSATIONS_AT_ONCE = 64
_PYTHON = "python"  # the channel's name


class Assistant:
    """A trained bot. Make one with `Assistant.load`. It may be called from any thread."""

    def __init__(self, _engine: Engine, _channel: str = _PYTHON) -> None:
        self._channel = _channel
        self._engine = _engine
        self._process = os.getpid()
        self._admitting = threading.RLock()
        self._calls: set[Future[Any]] = set()
        # A loop of its own, so that calls work the same inside a notebook or an async program.
        self._loop = asyncio.new_event_loop()
        thread = threading.Thread(target=_serve, args=(self._loop, _engine), daemon=True)
        thread.start()
        self._stop = weakref.finalize(self, _stop, self._loop, thread)

    @classmethod
    def load(
        cls,
        path: str | PathLike[str] = "models",
        *,
        endpoints: str | PathLike[str] | None = None,
        actions: str | None = None,
        seed: int | None = None,
    ) -> Self:
        """Opens a model archive, or the newest one in a folder or a project.

        `endpoints` and `actions` are as for `assistant run`. With a `seed`, a conversation gets the
        same variations of its responses every time.
        """
        endpoints_path = None if endpoints is None else Path(endpoints)
        return cls(Engine.load(Path(path), endpoints=endpoints_path, actions=actions, seed=seed))

    def respond(self, text: str, sender: str = "default") -> list[dict[str, Any]]:
        """Takes one turn of `sender`'s conversation. The replies are those of the REST webhook."""
        return self.batch_respond([text], [sender])[0]

    def batch_respond(
        self, texts: Sequence[str], senders: Sequence[str] | None = None
    ) -> list[list[dict[str, Any]]]:
        """The replies to each text. Without `senders`, each text opens a conversation of its own.

        Conversations run side by side; the turns of each run in the order given.
        """
        if isinstance(texts, str) or isinstance(senders, str):
            raise TypeError("texts and senders are lists. For a single message, call respond().")
        names = [uuid.uuid4().hex for _ in texts] if senders is None else senders
        if len(names) != len(texts):
            raise ValueError(f"Got {len(texts)} texts and {len(names)} senders. Give one for each.")
        if not all(isinstance(item, str) for item in [*texts, *names]):
            raise TypeError("Every text and sender must be a str.")
        for text in texts:
            check_message(text)
        for name in names:
            check_sender(name)
        return self._wait_for(self._take_turns(texts, names))

    async def _take_turns(self, texts: Sequence[str], senders: Sequence[str]) -> list[list[Json]]:
        replies: list[list[Json]] = [[] for _ in texts]
        turns: dict[str, list[int]] = {}
        for index, sender in enumerate(senders):
            turns.setdefault(sender, []).append(index)
        waiting = iter(turns.items())

        failures: list[Exception] = []

        async def work() -> None:
            for sender, indices in waiting:
                for at in indices:
                    if failures:
                        return
                    try:
                        turn = await self._engine.respond(
                            texts[at], sender, self._channel, catch_up=self._channel == _PYTHON
                        )
                        replies[at] = replies_json(turn, sender)
                    except Exception as error:
                        failures.append(error)

        await asyncio.gather(*(work() for _ in range(min(len(turns), _CONVERSATIONS_AT_ONCE))))
        if failures:
            raise failures[0]
        return replies

    def parse(self, text: str) -> dict[str, Any]:
        """The intent and entities of `text`, as `/model/parse` gives them."""
        return self._wait_for(self._engine.parse(text))

    def tracker(self, sender: str = "default") -> dict[str, Any]:
        """`sender`'s slots and events, as `/conversations/<id>/tracker` gives them."""

        async def read() -> dict[str, Any]:
            async with self._engine.conversation(sender) as tracker:
                return tracker_json(tracker)

        return self._wait_for(read())

    def close(self) -> None:
        """Waits for calls under way, and releases threads and connections. `with` does it too."""
        with self._admitting:
            wait(self._calls)
            self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _wait_for(self, work: Coroutine[Any, Any, Result]) -> Result:
        with self._admitting:
            if not self._stop.alive or os.getpid() != self._process:
                work.close()
                state = "was loaded before this process forked" if self._stop.alive else "is closed"
                raise AssistantError(f"This Assistant {state}. Load it again.")
            outcome = asyncio.run_coroutine_threadsafe(work, self._loop)
            self._calls.add(outcome)
        try:
            return outcome.result()
        finally:
            with self._admitting:
                self._calls.discard(outcome)


def _serve(loop: asyncio.AbstractEventLoop, engine: Engine) -> None:
    loop.call_soon(engine.start, False)
    loop.run_forever()
    # At the program's end no thread can be given work, and the system closes all that is open.
    if threading.main_thread().is_alive():
        loop.run_until_complete(engine.close())
    if unfinished := asyncio.all_tasks(loop):
        for task in unfinished:
            task.cancel()
        loop.run_until_complete(asyncio.gather(*unfinished, return_exceptions=True))
    loop.close()


def _stop(loop: asyncio.AbstractEventLoop, thread: threading.Thread) -> None:
    loop.call_soon_threadsafe(loop.stop)
    if thread is not threading.current_thread():
        thread.join()
