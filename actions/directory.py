"""Looks places and facilities up in the index."""

import math
import sqlite3
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from .facility import Facility, Kind
from .indexing import FACILITY_COLUMNS, FORMAT_VERSION, PLACE_COLUMNS
from .places import MILES_PER_DEGREE, Place, miles_between

_RADII = (50, 150, 800)  # miles; a wider one is tried only if there is nothing in the last
_MAX_NEARBY = 40


@dataclass(frozen=True)
class SearchResult:
    facility: Facility
    miles: float | None
    is_inside: bool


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
        """Opens an index. Returns None if it is missing, damaged or of another format."""
        with suppress(sqlite3.Error):
            uri = f"{path.absolute().as_uri()}?mode=ro"
            index = sqlite3.connect(uri, uri=True, check_same_thread=False)
            is_current = index.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)
            if is_current and index.execute("PRAGMA quick_check").fetchone() == ("ok",):
                return cls(index)
        return None

    def towns(self, key: str) -> list[Place]:
        """Returns the towns of this name, in any state."""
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

    def count(self, town: Place, kind: Kind | None = None) -> int:
        query = "SELECT kind FROM facilities WHERE town = ? AND state = ?"
        return sum(kind in (None, row[0]) for row in self._rows(query, town.key, town.state))

    def total(self, kind: Kind) -> int:
        return int(self._rows("SELECT count(*) FROM facilities WHERE kind = ?", kind)[0][0])

    def facility(self, facility_id: str) -> Facility | None:
        return next(iter(self._facilities("id = ?", facility_id)), None)

    def search(self, kind: Kind, place: Place) -> list[SearchResult]:
        """Returns the facilities in the place, best first, and then others, nearest first."""
        # The `+` keeps SQLite off the index of kinds.
        if place.zip_code:
            inside = self._facilities("+kind = ? AND zip_code = ?", kind, place.zip_code)
        else:
            where = "+kind = ? AND town = ? AND state = ?"
            inside = self._facilities(where, kind, place.key, place.state)
        found = [SearchResult(facility, _miles(place, facility), True) for facility in inside]
        found.sort(key=lambda item: (*_rank(item.facility), item.miles or 0, item.facility.name))
        for radius in _RADII:
            if (nearby := self._nearby(kind, place, radius)) or inside:
                break
        others = [SearchResult(f, _miles(place, f), False) for f in nearby]
        others.sort(key=lambda item: (item.miles, *_rank(item.facility), item.facility.name))
        return found + others

    def _nearby(self, kind: Kind, place: Place, miles: float) -> list[Facility]:
        if place.latitude is None:
            return []
        outside = "zip_code != ?7" if place.zip_code else "NOT (town = ?7 AND state = ?8)"
        square = "(latitude - ?2) * (latitude - ?2) + (longitude - ?3) * (longitude - ?3) * ?4"
        return self._facilities(
            f"""kind = ?1 AND latitude BETWEEN ?2 - ?5 AND ?2 + ?5 AND {square} <= ?5 * ?5
                AND {outside} ORDER BY {square}, id LIMIT ?6""",
            kind,
            place.latitude,
            place.longitude,
            math.cos(math.radians(place.latitude)) ** 2,
            miles / MILES_PER_DEGREE,
            _MAX_NEARBY,
            *([place.zip_code] if place.zip_code else [place.key, place.state]),
        )

    def _facilities(self, where: str, *values: Any) -> list[Facility]:
        query = f"SELECT {', '.join(FACILITY_COLUMNS)} FROM facilities WHERE {where}"
        return [Facility(Kind(kind), *rest) for kind, *rest in self._rows(query, *values)]

    def _places(self, where: str, value: str) -> list[Place]:
        query = f"SELECT {', '.join(PLACE_COLUMNS)} FROM places WHERE {where}"
        return [Place(*row) for row in self._rows(query, value)]

    def _rows(self, query: str, *values: Any) -> list[Any]:
        with self._lock:
            return self._index.execute(query, values).fetchall()


def _rank(facility: Facility) -> tuple[bool, float]:
    return not facility.has_emergency_services, -(facility.stars or 0)


def _miles(place: Place, facility: Facility) -> float | None:
    if place.position is None or facility.latitude is None or facility.longitude is None:
        return None
    return miles_between(place.position, (facility.latitude, facility.longitude))
