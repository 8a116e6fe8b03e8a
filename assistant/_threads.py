"""Runs work in a thread of its own, and limits the threads of NumPy's linear algebra."""

import contextvars
import os
import threading
from collections.abc import Callable, MutableMapping
from concurrent.futures import Future
from typing import Any


def in_daemon_thread(function: Callable[..., Any], *args: Any) -> Future[Any]:
    """Starts a call. Unlike in a pool, one that hangs starves no other and delays no exit."""
    future: Future[Any] = Future()

    def work() -> None:
        try:
            if future.set_running_or_notify_cancel():
                future.set_result(function(*args))
        except StopIteration as error:  # an asyncio future cannot carry it, and would hang
            failure = RuntimeError("next() was called on an empty iterator.")
            failure.__cause__ = error
            future.set_exception(failure)
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True).start()
    return future


def use_one_blas_thread(environment: MutableMapping[str, str] = os.environ) -> None:
    """Limits BLAS to one thread, as more only spin on small arrays. Call it before NumPy loads."""
    environment.setdefault("OPENBLAS_NUM_THREADS", "1")
