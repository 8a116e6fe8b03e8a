"""Calls a user's function, sync or async, without blocking the event loop."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


async def call(function: Callable[..., Any], *args: Any) -> Any:
    """Await an async function; run any other in a thread."""
    try:
        if inspect.iscoroutinefunction(function):
            return await function(*args)
        return await resolved(await _in_thread(function, args))
    except SystemExit as error:
        raise RuntimeError("The action called exit(), which would stop the server.") from error


async def resolved(value: Any) -> Any:
    """The value itself or, if it can be awaited, its result."""
    return await value if inspect.isawaitable(value) else value


def _in_thread(function: Callable[..., Any], args: tuple[Any, ...]) -> "asyncio.Future[Any]":
    # A thread for each call, not a pool: stuck calls could fill a pool and starve the rest, and a
    # pool's threads would keep the process from exiting.
    outcome: Future[Any] = Future()
    context = contextvars.copy_context()

    def work() -> None:
        if not outcome.set_running_or_notify_cancel():
            return
        try:
            outcome.set_result(context.run(function, *args))
        except StopIteration as error:  # a future cannot carry it, and its waiter would hang
            failure = RuntimeError("The action called next() on an empty iterator.")
            failure.__cause__ = error
            outcome.set_exception(failure)
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=work, name="action", daemon=True).start()
    return asyncio.wrap_future(outcome)
