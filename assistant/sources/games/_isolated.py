"""A game whose commands run in a child process, so that it outlives a crash of the emulator."""

import logging
import mmap
import os
import signal
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from typing import Any

from assistant._errors import AssistantError
from assistant.sources.games._emulator import StepResult
from assistant.sources.games._game import Game, Observation
from assistant.sources.games._processes import child_process, parent_connection
from assistant.sources.games._story_files import story_file
from assistant.sources.games._valid_actions import Action

logger = logging.getLogger(__name__)

_HANG_SECONDS = 3.0  # of processor time for one command, so a busy machine does not count
_SHARED_BYTES = 64  # in which the child names the command that it is running
_NONSENSE = "qzxv"


class IsolatedGame(Game):
    """A game in which a crash or a hang gives a `halted` observation. Saved states stay valid."""

    _child: Connection
    _shared: mmap.mmap
    _childs_observation: Observation | None  # tells whether the child is in the same state

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        seed: int = 42,
        without: Iterable[str] = (),
    ) -> None:
        self._options = story_file(path).absolute(), seed, (without := tuple(without))
        self._resources = ExitStack()
        self._fatal_verbs: dict[str, set[str]] = defaultdict(set)  # by the start of a description
        self._start_child()  # first, since the game may crash as it starts
        super().__init__(path, seed=seed, without=without)

    def step(self, command: str) -> Observation:
        with suppress(ChildProcessError):
            self._call("step", command)
        return self._observation

    def close(self) -> None:
        self._resources.close()
        super().close()

    def _replay(self, seed: int, commands: list[str]) -> Observation:
        self.seed = seed
        with suppress(ChildProcessError):
            self._call("_replay", seed, commands)
        return self._observation

    def _valid_actions(self) -> list[Action]:
        """Leaves out the verbs that crash the emulator in this room."""
        seen = self._observation
        verbs = self._fatal_verbs[(seen.description or "")[:30]]
        while True:
            try:
                actions: list[Action] = self._call("_valid_actions", skipped=verbs)
                return actions
            except ChildProcessError as error:
                self._observation = seen
                if (verb := _verb(str(error))) in verbs:
                    return []
                verbs.add(verb)

    def _call(self, method: str, *arguments: object, skipped: Iterable[str] = ()) -> Any:
        """Calls the child's game. Raises ChildProcessError, with the command, if that ends it."""
        if self._child.poll():  # it ended while idle, so no command is to blame
            self._start_child()
        seen = self._observation
        state = None if seen is self._childs_observation else (self._emulator.save(), seen)
        try:
            self._child.send((state, method, arguments, skipped))
            result, snapshot, self._observation, self._changed, used = self._receive()
        except (EOFError, OSError):
            command = self._shared[:].partition(b"\0")[0].decode(errors="replace")
            logger.warning("The emulator crashed or hung on '%s', and was restarted.", command)
            self._start_child()
            won = None if seen.won is None else False
            reward = None if seen.score is None else 0
            self._observation = Observation("", None, None, seen.score, reward, True, won, True)
            raise ChildProcessError(command) from None
        self._emulator.restore(snapshot)
        self._childs_observation, self._used = self._observation, self._used | used
        return result

    def _receive(self) -> Any:
        if isinstance(reply := self._child.recv(), AssistantError):
            raise reply
        return reply

    def _start_child(self) -> None:
        self._resources.close()
        self._childs_observation = None
        with tempfile.TemporaryFile() as file, ExitStack() as resources:
            file.truncate(_SHARED_BYTES)
            self._shared = resources.enter_context(mmap.mmap(file.fileno(), _SHARED_BYTES))
            self._child, _ = resources.enter_context(child_process(__name__, file.fileno()))
            try:
                self._child.send((*self._options, _HANG_SECONDS))
                self._receive()
            except (EOFError, OSError):
                problem = "the emulator crashed or hung at the start. Is the file damaged?"
                raise AssistantError(f"{self._options[0]}: {problem}") from None
            self._resources = resources.pop_all()


def _verb(command: str) -> str:
    return command.partition(" ")[0]


def _serve() -> None:
    parent, shared = parent_connection(), mmap.mmap(int(sys.argv[1]), _SHARED_BYTES)
    path, seed, without, hang_seconds = parent.recv()
    signal.setitimer(signal.ITIMER_VIRTUAL, 30)  # when this runs out, the process is ended
    try:
        game = Game(path, seed=seed, without=without)
    except AssistantError as error:
        return parent.send(error)
    emulator, step, skipped = game._emulator, game._emulator.step, set[str]()

    def announced_step(command: str) -> StepResult:
        signal.setitimer(signal.ITIMER_VIRTUAL, hang_seconds)
        shared[:] = command.encode(errors="replace")[:_SHARED_BYTES].ljust(_SHARED_BYTES, b"\0")
        return step(_NONSENSE if _verb(command) in skipped else command)

    emulator.step = announced_step  # type: ignore[method-assign]
    parent.send(None)
    while True:
        state, method, arguments, skipped = parent.recv()
        if state:
            emulator.restore(state[0])
            game._observation = state[1]
        try:
            result = getattr(game, method)(*arguments)
            parent.send((result, emulator.save(), game._observation, game._changed, game._used))
        except AssistantError as error:
            parent.send(error)


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):  # the parent has gone
        _serve()
