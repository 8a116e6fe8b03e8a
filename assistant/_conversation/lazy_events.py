"""A long session's events as a list of dicts, which are made only when they are read."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import chain
from typing import Any, SupportsIndex

import msgspec

from assistant._conversation.event_log import EventLog

_EAGER_UP_TO = 500  # events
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
    return _LazyEvents(_Dicts(log.copy()), range(start, len(log)))


class _Dicts(dict[int, Any]):
    """The events by position. Each is made once, so that a change to it lasts."""

    def __init__(self, log: EventLog) -> None:
        self.log = log

    def __missing__(self, at: int) -> Any:
        self.update(self.log.dicts_around(at))
        return self[at]


class _UseListOfEvents:
    """Makes a library that reads a list's storage in C fail, and not see an empty one."""


class _LazyEvents(list[Any]):
    """The events at `positions`, and then those appended. `_load` makes it an ordinary list."""

    def __init__(self, dicts: _Dicts, positions: range) -> None:
        super().__init__([_UseListOfEvents()])
        self._dicts, self._positions = dicts, positions
        self._skipped = 1  # of the list's own items

    def __len__(self) -> int:
        return len(self._positions) + super().__len__() - self._skipped

    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        at, lazy = range(len(self))[index], len(self._positions)
        if isinstance(at, int):
            if at < lazy:
                return self._dicts[self._positions[at]]
            return super().__getitem__(at - lazy + self._skipped)
        if len(at) > _EAGER_UP_TO and lazy == len(self) and isinstance(index, slice):
            return _LazyEvents(self._dicts, self._positions[index])  # such as `events[::-1]`
        return [self[one] for one in at]

    def __iter__(self) -> Iterator[Any]:
        return chain(map(self._dicts.__getitem__, self._positions), self._own())

    def __reversed__(self) -> Iterator[Any]:
        return chain(self._own()[::-1], map(self._dicts.__getitem__, self._positions[::-1]))

    def __radd__(self, other: object) -> Any:
        self._load()
        return NotImplemented  # so that `+` and `+=` go on as for any list

    def __deepcopy__(self, memo: dict[int, Any]) -> "_LazyEvents":
        other = _LazyEvents(_Dicts(self._dicts.log), self._positions)
        other._dicts.update(deepcopy(dict(self._dicts), memo))
        other.extend(deepcopy(self._own(), memo))
        return other

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return list, (list(self),)

    def _own(self) -> list[Any]:
        return super().__getitem__(slice(self._skipped, None))

    def _load(self) -> None:
        super().__setitem__(slice(self._skipped), [self._dicts[at] for at in self._positions])
        self._positions, self._skipped = range(0), 0


def _loading_first(method: Callable[..., Any]) -> Callable[..., Any]:
    def load_and_call(*arguments: Any, **named: Any) -> Any:
        for argument in arguments:
            if isinstance(argument, _LazyEvents):
                argument._load()
        return method(*arguments, **named)

    return load_and_call


for _name in _NEEDING_ALL:
    setattr(_LazyEvents, _name, _loading_first(getattr(list, _name)))
