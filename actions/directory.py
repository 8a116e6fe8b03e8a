"""Looks places and facilities up in the index."""

import math
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from .facility import Facility, Kind
from .indexing import FACILITY_COLUMNS, PLACE_COLUMNS, load_index
from .places import MILES_PER_DEGREE, Place

_RADII = (50, 150, 800)  # miles; a wider one is tried only if there is nothing in the last
_MAX_NEARBY = 40
_IN_TOWN = "((town = :key OR county IS :key) AND state = :state)"
_SQUARE = """(latitude - :latitude) * (latitude - :latitude)
    + (longitude - :longitude) * (longitude - :longitude) * :width"""  # of the distance, in degrees


class SearchResult(NamedTuple):
    facility: Facility
    miles: float | None = None
    is_inside: bool = False


class Directory:
    """Queries one index. It is safe to use from several threads."""

    def __init__(self, index: sqlite3.Connection, *, is_sample: bool = False) -> None:
        self._index = index
        self._lock = threading.Lock()
        self.is_sample = is_sample
        self.origins = {Kind(kind): text for kind, text in self._rows("SELECT * FROM origins")}
        self.problems = [text for (text,) in self._rows("SELECT * FROM problems")]
        self._keys: dict[str | None, list[str]] = defaultdict(list)  # of towns, by state
        for key, state in self._rows("SELECT key, state FROM places WHERE zip_code IS NULL"):
            self._keys[state].append(key)
        self._known = frozenset(key for keys in self._keys.values() for key in keys)
        self._keys[None] = sorted(self._known)

    @classmethod
    def open(cls, path: Path) -> "Directory | None":
        index = load_index(path)
        return cls(index) if index else None

    def towns(self, key: str) -> list[Place]:
        """Returns the towns or counties of this name, in any state."""
        return self._places("zip_code IS NULL AND key = ?", key) if key in self._known else []

    def similar_towns(self, key: str, max_edits: int, state: str | None) -> list[Place]:
        """Returns the towns at the smallest edit distance from `key`, up to `max_edits`."""
        near = process.extract(
            key, self._keys[state], scorer=OSA.distance, score_cutoff=max_edits, limit=20
        )
        closest = [other for other, cost, _ in near if cost == near[0][1]]
        return [t for other in closest for t in self.towns(other) if state in (None, t.state)]

    def zip_code(self, digits: str) -> list[Place]:
        return self._places("zip_code = ?", digits)

    def count(self, town: Place) -> int:
        query = f"SELECT count(*) FROM facilities WHERE {_IN_TOWN}"
        return int(self._rows(query, key=town.key, state=town.state)[0][0])

    def total(self, kind: Kind) -> int:
        return int(self._rows("SELECT count(*) FROM facilities WHERE kind = ?", kind)[0][0])

    def facility(self, facility_id: object) -> Facility | None:
        return next(self._facilities("id = ?", str(facility_id)), None)

    def named(self, words: list[str]) -> list[Facility]:
        """Returns the facilities in whose names each of `words` begins a word."""
        where = " AND ".join("instr(words, ?)" for _ in words) or "0"
        return [*self._facilities(where, *(f" {word}" for word in words))]

    def name_in(self, words: list[str]) -> str | None:
        """Returns the longest whole name of a facility that is among the words."""
        query = "SELECT words FROM facilities WHERE words LIKE ' % % ' AND instr(?, words)"
        names = (name for (name,) in self._rows(query, f" {' '.join(words)} "))
        return max(names, key=len, default=None)

    def has_column(self, kind: str, column: str) -> bool:
        """Returns whether CMS's list of this kind has anything in one of `Facility`'s fields."""
        query = f"SELECT 1 FROM facilities WHERE kind = ? AND {column} IS NOT NULL LIMIT 1"
        return bool(self._rows(query, kind))

    def search(
        self, kind: Kind, place: Place, accepts: Callable[[SearchResult], bool] = bool
    ) -> list[SearchResult]:
        """Returns the facilities in the place, best first, and then others, nearest first."""
        is_inside = "zip_code = :zip_code" if place.zip_code else _IN_TOWN
        values = asdict(place) | {"kind": kind}

        def results(where: str, inside: bool, **more: float) -> Iterator[SearchResult]:
            found = self._facilities(where, **values, **more)
            return filter(accepts, (SearchResult(f, place.miles_to(f), inside) for f in found))

        # The `+` keeps SQLite off the index of kinds.
        inside = [*results(f"+kind = :kind AND {is_inside}", True)]
        inside.sort(key=lambda item: (*_rank(item.facility), item.miles or 0, item.facility.name))
        where = f"""kind = :kind AND latitude BETWEEN :latitude - :reach AND :latitude + :reach
            AND {_SQUARE} <= :reach * :reach AND NOT {is_inside} ORDER BY {_SQUARE}, id"""
        width = math.cos(math.radians(place.latitude or 0)) ** 2
        for radius in _RADII:
            around = results(where, False, reach=radius / MILES_PER_DEGREE, width=width)
            if (nearby := [*islice(around, _MAX_NEARBY)]) or inside:
                break
        nearby.sort(key=lambda item: (item.miles, *_rank(item.facility), item.facility.name))
        return inside + nearby

    def _facilities(self, where: str, *values: Any, **named: Any) -> Iterator[Facility]:
        query = f"SELECT {', '.join(FACILITY_COLUMNS)} FROM facilities WHERE {where}"
        return (Facility(Kind(kind), *rest) for kind, *rest in self._rows(query, *values, **named))

    def _places(self, where: str, value: str) -> list[Place]:
        query = f"SELECT {', '.join(PLACE_COLUMNS)} FROM places WHERE {where}"
        return [Place(*row) for row in self._rows(query, value)]

    def _rows(self, query: str, /, *values: Any, **named: Any) -> list[Any]:
        with self._lock:
            return self._index.execute(query, named or values).fetchall()


def _rank(facility: Facility) -> tuple[bool, float]:
    return not facility.has_emergency_services, -(facility.stars or 0)
