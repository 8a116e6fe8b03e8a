"""A long session's events as a list of dicts, which are made only when they are read."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any, SupportsIndex

import msgspec

from assistant._conversation.event_log import EventLog

_EAGER_UP_TO = 500  # events
_CHUNK = 16
# The methods of a list that need all its items.
_NEEDING_ALL = (
    *("__add__", "__mul__", "__rmul__", "__imul__", "__contains__", "__repr__"),
    *("__eq__", "__ne__", "__ge__", "__gt__", "__le__", "__lt__", "__delitem__", "__setitem__"),
    *("clear", "copy", "count", "index", "insert", "pop", "remove", "reverse", "sort"),
)


def events_as_dicts(log: EventLog, start: int) -> list[Any]:
    """The events from `start` on, for an author's code, which may change them."""
    if len(log) - start <= _EAGER_UP_TO:
        return list(msgspec.to_builtins(log[start:]))
    return _LazyEvents(log.copy(), start, len(log) - start - _CHUNK, {})


class _LazyEvents(list[Any]):
    """The list itself holds the latest events. The `_earlier` ones before them are in the log."""

    def __init__(
        self, log: EventLog, start: int, earlier: int, chunks: dict[int, list[Any]]
    ) -> None:
        super().__init__(msgspec.to_builtins(log[start + earlier :]))
        self._log, self._start, self._earlier, self._chunks = log, start, earlier, chunks

    def __len__(self) -> int:
        return self._earlier + super().__len__()

    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        at = range(len(self))[index]
        return [*map(self._event_at, at)] if isinstance(at, range) else self._event_at(at)

    def __iter__(self) -> Iterator[Any]:
        return map(self._event_at, range(len(self)))

    def __reversed__(self) -> Iterator[Any]:
        return map(self._event_at, reversed(range(len(self))))

    def __radd__(self, other: list[Any]) -> list[Any]:
        return other + list(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> "_LazyEvents":
        other = _LazyEvents(self._log, self._start, self._earlier, deepcopy(self._chunks, memo))
        list.__init__(other, deepcopy(list.copy(self), memo))
        return other

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return list, (list(self),)

    def _event_at(self, at: int) -> Any:
        if at >= self._earlier:
            return super().__getitem__(at - self._earlier)
        number, offset = divmod(at, _CHUNK)
        if number not in self._chunks:
            first = self._start + at - offset
            self._chunks[number] = msgspec.to_builtins(self._log[first : first + _CHUNK])
        return self._chunks[number][offset]

    def _load(self) -> None:
        super().__setitem__(slice(0), [*map(self._event_at, range(self._earlier))])
        self._earlier = 0


def _loading_first(method: Callable[..., Any]) -> Callable[..., Any]:
    def load_and_call(*arguments: Any, **named: Any) -> Any:
        for argument in arguments:
            if isinstance(argument, _LazyEvents):
                argument._load()
        return method(*arguments, **named)

    return load_and_call


for _name in _NEEDING_ALL:
    setattr(_LazyEvents, _name, _loading_first(getattr(list, _name)))
