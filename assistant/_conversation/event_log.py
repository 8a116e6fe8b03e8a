"""A conversation's events, of which the old ones can be kept as compressed JSON."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any, overload

import msgspec

from assistant._conversation.events import Event, UserUttered
from assistant._json import encode_json

_BLOCK, _CHUNK = 128, 8  # events
_DECODER = msgspec.json.Decoder(list[Event])


class EventLog(Sequence[Event]):
    """An append-only sequence. Once compacted, only its end is cheap to read.

    In return, copying it costs the same at any length, and it gives the garbage collector no work.
    """

    def __init__(self) -> None:
        self.packed_bytes = 0
        self._blocks: tuple[bytes, ...] = ()
        self._recent: list[Event] = []
        self._packed_ids: set[int] = set()  # the hashes of the packed messages' ids
        self._unpacked: tuple[int, list[Event]] = (-1, [])  # the block that was last read

    def append(self, event: Event) -> None:
        self._recent.append(event)

    def copy(self) -> "EventLog":
        other = EventLog()
        vars(other).update(vars(self), _recent=self._recent.copy())
        return other

    @property
    def can_compact(self) -> bool:
        return len(self._recent) >= 2 * _BLOCK

    def compact(self) -> None:
        """Packs all but the latest events. Do not call it on a copy."""
        while self.can_compact:
            old, self._recent = self._recent[:_BLOCK], self._recent[_BLOCK:]
            self._blocks += (zlib.compress(encode_json(old), 1),)
            self._packed_ids.update(hash(e.message_id) for e in old if isinstance(e, UserUttered))
            self.packed_bytes += len(self._blocks[-1])

    def has_message(self, message_id: str) -> bool:
        return hash(message_id) in self._packed_ids or any(
            isinstance(e, UserUttered) and e.message_id == message_id for e in self._recent
        )

    def to_json(self, start: int = 0) -> bytes:
        """The events from `start` on, as a JSON array. Most of the work releases the GIL."""
        first = min(-(-start // _BLOCK), len(self._blocks))
        arrays = [
            encode_json(self[start : first * _BLOCK]),
            *map(zlib.decompress, self._blocks[first:]),
            encode_json(self[max(start, self._packed) :]),
        ]
        parts = [part for array in arrays if array != b"[]" for part in (b",", array[1:-1])]
        return b"".join([b"[", *parts[1:], b"]"])

    def dicts_around(self, at: int) -> Iterator[tuple[int, Any]]:
        """The event at `at` as a dict, and those that are cheap to make with it, by position."""
        if at < self._packed:
            block = zlib.decompress(self._blocks[at // _BLOCK])
            return enumerate(msgspec.json.decode(block), at - at % _BLOCK)
        first = at - at % _CHUNK
        return enumerate(msgspec.to_builtins(self[first : first + _CHUNK]), first)

    def __len__(self) -> int:
        return self._packed + len(self._recent)

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> list[Event]: ...
    def __getitem__(self, index: int | slice) -> Event | list[Event]:
        if not self._blocks:
            return self._recent[index]
        at = range(len(self))[index]
        return [*map(self._event_at, at)] if isinstance(at, range) else self._event_at(at)

    def __iter__(self) -> Iterator[Event]:
        yield from map(self._event_at, range(self._packed))
        yield from self._recent

    def __reversed__(self) -> Iterator[Event]:
        yield from reversed(self._recent)
        yield from map(self._event_at, reversed(range(self._packed)))

    @property
    def _packed(self) -> int:
        return len(self._blocks) * _BLOCK

    def _event_at(self, at: int) -> Event:
        if at >= self._packed:
            return self._recent[at - self._packed]
        number, events = self._unpacked
        if number != at // _BLOCK:
            events = _DECODER.decode(zlib.decompress(self._blocks[at // _BLOCK]))
            self._unpacked = at // _BLOCK, events
        return events[at % _BLOCK]
