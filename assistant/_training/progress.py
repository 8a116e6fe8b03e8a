"""Reports the progress of training."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from tqdm import tqdm

logger = logging.getLogger(__name__)

Item = TypeVar("Item")


class Progress:
    """Writes to standard error if `shown`. Warnings go to the log either way."""

    def __init__(self, shown: bool = False) -> None:
        self._shown = shown

    def note(self, message: str) -> None:
        if self._shown:
            tqdm.write(message, file=sys.stderr)

    def warn(self, message: str) -> None:
        logger.warning("%s", message)

    @contextmanager
    def stage(self, title: str) -> Iterator[None]:
        """Reports a piece of work, with its time, once it is done."""
        started = time.perf_counter()
        yield
        self.note(f"  {title} ({time.perf_counter() - started:.1f} s)")

    def track(self, items: Iterable[Item], title: str) -> Iterable[Item]:
        """Draws a bar while `items` are consumed, on a terminal only."""
        hidden = not (self._shown and sys.stderr.isatty())
        return tqdm(items, desc=f"  {title}", leave=False, disable=hidden, unit="")
