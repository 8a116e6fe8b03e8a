"""Keeps an author's code from ending the process, as `exit()` or `KeyboardInterrupt` would."""

import asyncio
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_in_authors_code = ContextVar("in_authors_code", default=False)


@contextmanager
def exits_as_errors() -> Iterator[None]:
    """Turns whatever `except Exception` would miss into a RuntimeError, but for a cancellation."""
    try:
        yield
    except (Exception, asyncio.CancelledError):
        raise
    except BaseException as error:
        raise RuntimeError(f"{type(error).__name__} would have stopped the bot.") from error


async def contained(work: Coroutine[Any, Any, Any]) -> Any:
    """Awaits an author's coroutine under `exits_as_errors`, and so the tasks that it starts."""
    loop, was_inside = asyncio.get_running_loop(), _in_authors_code.get()
    if loop.get_task_factory() is None:
        loop.set_task_factory(_new_task)
    _in_authors_code.set(True)
    try:
        with exits_as_errors():
            return await work
    finally:
        _in_authors_code.set(was_inside)


def _new_task(loop: asyncio.AbstractEventLoop, work: Any, **options: Any) -> asyncio.Task[Any]:
    if not _in_authors_code.get():
        return asyncio.Task(work, loop=loop, **options)
    task = asyncio.Task(contained(work), loop=loop, **options)
    task.add_done_callback(lambda _: work.close())  # if it was cancelled before it began
    return task
