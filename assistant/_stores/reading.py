"""Reads a conversation a page at a time, and decodes it between other conversations' turns."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator

from assistant._conversation.events import Event
from assistant._conversation.routing import Routing
from assistant._stores.backend import Row
from assistant._stores.rows import decode

PAGE = 256  # rows

_BATCH_ROWS, _BATCH_BYTES = 32, 2**15  # a fraction of a millisecond's work
_WITHOUT_PAUSE = 4  # batches


class Reading:
    """A conversation's stored events, in batches. Iterate once; the attributes follow along."""

    def __init__(
        self,
        rows: list[Row],
        known: Row | None,
        read_from: Callable[[int], Awaitable[list[Row]]],
        pause: Callable[[], Awaitable[None]],
    ) -> None:
        """`rows` are the first page. If it starts with `known`, that row is left out."""
        self.continues = rows[:1] == [known]
        self.last = known if self.continues else None
        self.size = 0  # of the events, as JSON
        self.routing: Routing | None = None  # stays None, unless a row stores one
        self._rows, self._read_from, self._pause = rows, read_from, pause

    async def __aiter__(self) -> AsyncIterator[list[Event]]:
        page, skipped, count = self._rows, int(self.continues), 0
        self._rows = []
        while True:
            for rows, size in _batches(page[skipped:]):
                if (count := count + 1) > _WITHOUT_PAUSE:
                    await self._pause()
                events, self.routing = decode(rows, self.routing)
                self.last, self.size = rows[-1], self.size + size
                yield events
            if len(page) < PAGE:
                return
            page, skipped = await self._read_from(page[-1].position + 1), 0


def _batches(rows: list[Row]) -> Iterator[tuple[list[Row], int]]:
    start = size = 0
    for end, row in enumerate(rows, 1):
        size += len(row.data)
        if end - start == _BATCH_ROWS or size >= _BATCH_BYTES or end == len(rows):
            yield rows[start:end], size
            start, size = end, 0
