"""Runs work in daemon threads, and limits the threads of NumPy's linear algebra."""

import contextvars
import os
import threading
from collections.abc import Callable, MutableMapping
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

from assistant._exits import exits_as_errors


def in_daemon_thread(function: Callable[..., Any], *args: Any) -> Future[Any]:
    """Starts a call. Unlike in a pool, one that hangs starves no other and delays no exit."""
    future: Future[Any] = Future()
    run = contextvars.copy_context().run
    threading.Thread(target=run, args=[_resolve, future, function, *args], daemon=True).start()
    return future


class DaemonPool:
    """A pool of threads, of which one that hangs delays no exit. Each calls `on_exit` last."""

    def __init__(self, size: int, on_exit: Callable[[], None]) -> None:
        self._size = size
        self._on_exit = on_exit
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._ends: list[Future[None]] = []

    def submit(self, work: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._jobs.put((future, work))
        if len(self._ends) < self._size:
            self._ends.append(in_daemon_thread(self._serve))
        return future

    def shutdown(self) -> list[Future[None]]:
        """Ends the threads after the work submitted so far. Returns a future for each."""
        for _ in self._ends:
            self._jobs.put(None)
        return self._ends

    def _serve(self) -> None:
        while job := self._jobs.get():
            _resolve(*job)
            del job  # and its result
        self._on_exit()


def _resolve(future: Future[Any], function: Callable[..., Any], *args: Any) -> None:
    try:
        if future.set_running_or_notify_cancel():
            with exits_as_errors():
                future.set_result(function(*args))
    except StopIteration as error:  # an asyncio future cannot carry it, and would hang
        failure = RuntimeError("next() was called on an empty iterator.")
        failure.__cause__ = error
        future.set_exception(failure)
    except BaseException as error:
        future.set_exception(error)


def use_one_blas_thread(environment: MutableMapping[str, str] = os.environ) -> None:
    """Limits BLAS to one thread, as more only spin on small arrays. Call it before NumPy loads."""
    environment.setdefault("OPENBLAS_NUM_THREADS", "1")
