"""Keeps the trackers of recent conversations, so that a turn reads only what is new."""

from collections import OrderedDict
from typing import NamedTuple

from assistant._conversation.tracker import Tracker
from assistant._stores.backend import Row

_LONG = 2**18  # bytes of JSON, from which a conversation is slow to read again
_SHORT_BUDGET, _LONG_BUDGET = 48 * 2**20, 256 * 2**20  # bytes of memory
_OVERHEAD = 6  # of events as objects, against their JSON
_AS_OBJECTS = 600  # events, about, that a compacted tracker holds or refers to


class Cached(NamedTuple):
    tracker: Tracker
    last: Row
    size: int  # of its events, as JSON

    @property
    def memory(self) -> int:
        """An estimate, in bytes."""
        events = self.tracker.events
        share = min(_AS_OBJECTS / max(len(events), 1), 1)
        return events.packed_bytes + int(_OVERHEAD * share * self.size)


class TrackerCache:
    """Two LRU caches of trackers, so that long and short conversations never evict each other."""

    def __init__(self) -> None:
        self._short, self._long = _Lru(_SHORT_BUDGET), _Lru(_LONG_BUDGET)

    def take(self, sender: str) -> Cached | None:
        return self._short.take(sender) or self._long.take(sender)

    def put(self, sender: str, cached: Cached) -> None:
        (self._long if cached.size >= _LONG else self._short).put(sender, cached)


class _Lru:
    def __init__(self, budget: int) -> None:
        self._room = budget
        self._entries: OrderedDict[str, Cached] = OrderedDict()

    def take(self, sender: str) -> Cached | None:
        if cached := self._entries.pop(sender, None):
            self._room += cached.memory
        return cached

    def put(self, sender: str, cached: Cached) -> None:
        self._entries[sender] = cached
        self._room -= cached.memory
        while self._room < 0 and len(self._entries) > 1:
            self.take(next(iter(self._entries)))
