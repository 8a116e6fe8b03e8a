"""Builds the SQLite index of facilities, towns, counties and ZIP codes.

Coordinates come from the `zipcodes` package, which has them from GeoNames (CC BY 4.0).
"""

import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import fields, replace
from operator import attrgetter
from pathlib import Path
from statistics import median
from typing import Any

import zipcodes

from .facility import Facility, Kind
from .formatting import title_case
from .places import STATES, Place, facility_words, town_key

FORMAT_VERSION = 2
FACILITY_COLUMNS = [field.name for field in fields(Facility)]
PLACE_COLUMNS = [field.name for field in fields(Place)]

_SCHEMA = f"""
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE facilities (id PRIMARY KEY, town, county, words, {", ".join(FACILITY_COLUMNS)});
    CREATE INDEX by_town ON facilities (town, state);
    CREATE INDEX by_county ON facilities (county, state);
    CREATE INDEX by_zip_code ON facilities (zip_code);
    CREATE INDEX by_position ON facilities (kind, latitude, longitude);
    CREATE TABLE places ({", ".join(PLACE_COLUMNS)});
    CREATE INDEX by_name ON places (zip_code, key);
    CREATE TABLE origins (kind, description);
    CREATE TABLE problems (description);
"""

_KEPT = ("zip_code", "zip_code_type", "city", "acceptable_cities", "county", "state", "lat", "long")

Zip = dict[str, Any]


def build_index(
    facilities: Iterable[Facility],
    origins: Mapping[Kind, str],
    problems: Sequence[str] = (),
    *,
    with_empty_towns: bool = True,
) -> sqlite3.Connection:
    """Builds the index in memory.

    `origins` say where each kind's list is from, and `problems` say what is missing.
    """
    unique = {facility.id: facility for facility in facilities}
    zips = [*_zips(STATES if with_empty_towns else {f.state for f in unique.values()})]
    if not with_empty_towns:
        wanted = {facility.city for facility in unique.values()}
        zips = [record for record in zips if record["city"] in wanted]
    postal = {
        record["zip_code"]: _place(record["city"], record["state"], [record], record["zip_code"])
        for record in zips
    }
    towns = _towns(zips)
    counties = {record["zip_code"]: town_key(record["county"]) for record in zips}
    rows, values = [], attrgetter(*FACILITY_COLUMNS)
    for facility_id, facility in unique.items():
        key = town_key(facility.city)
        # CMS knows towns, spellings and ZIP codes that the post office does not.
        unplaced = Place(key, title_case(facility.city), facility.state, None, None)
        near = postal.get(facility.zip_code) or towns.get((key, facility.state)) or unplaced
        position = near.latitude, near.longitude
        town = Place(key, unplaced.name, facility.state, *position)
        towns.setdefault((key, facility.state), town)
        if facility.zip_code not in postal:
            postal[facility.zip_code] = replace(town, zip_code=facility.zip_code)
        if facility.latitude is None or facility.longitude is None:
            facility = replace(facility, latitude=position[0], longitude=position[1])
        words = f" {' '.join(facility_words(facility.name))} "
        rows.append((facility_id, key, counties.get(facility.zip_code), words, *values(facility)))

    index = sqlite3.connect(":memory:", check_same_thread=False)
    index.executescript(_SCHEMA)
    with index:
        _insert(index, "facilities", rows)
        places = [*towns.values(), *postal.values()]
        _insert(index, "places", [*map(attrgetter(*PLACE_COLUMNS), places)])
        _insert(index, "origins", [*origins.items()])
        _insert(index, "problems", [(problem,) for problem in problems])
    return index


def load_index(path: Path) -> sqlite3.Connection | None:
    """Copies an index into memory, since Windows cannot replace a file that is open.

    Returns None if it is missing, damaged or of a later format.
    """
    index = sqlite3.connect(":memory:", check_same_thread=False)
    with suppress(sqlite3.Error):
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as file:
            file.backup(index)
        [(version,)] = index.execute("PRAGMA user_version")
        if version == 1:  # it lacks counties, and the columns after the twelfth
            rows = index.execute(f"SELECT {', '.join(FACILITY_COLUMNS[:12])} FROM facilities")
            origins = dict(index.execute("SELECT * FROM origins"))
            return build_index((Facility(*row) for row in rows), origins)
        if version == FORMAT_VERSION and [*index.execute("PRAGMA quick_check")] == [("ok",)]:
            return index
    return None


def save_index(index: sqlite3.Connection, path: Path) -> None:
    """Writes the index to `path` atomically."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        with closing(sqlite3.connect(Path(folder, path.name))) as file:
            index.backup(file)
        Path(folder, path.name).replace(path)


def _insert(index: sqlite3.Connection, table: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        index.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)


def _zips(states: Iterable[str]) -> Iterator[Zip]:
    for state in states:  # a state at a time, since all at once takes 100 MB
        records = zipcodes.filter_by(state=state)  # type: ignore[no-untyped-call]
        yield from ({key: record[key] for key in _KEPT} for record in records)


def _towns(zips: list[Zip]) -> dict[tuple[str, str], Place]:
    own: dict[tuple[str, str], list[Zip]] = defaultdict(list)
    shared: dict[tuple[str, str], list[Zip]] = defaultdict(list)  # other names, and counties
    for record in zips:
        own[record["city"], record["state"]].append(record)
        for name in filter(None, [*record["acceptable_cities"], record["county"]]):
            shared[name, record["state"]].append(record)
    towns = (_place(*town, records) for town, records in [*shared.items(), *own.items()])
    return {(town.key, town.state): town for town in towns}


def _place(name: str, state: str, zips: list[Zip], zip_code: str | None = None) -> Place:
    # The ZIP codes of post boxes and of single firms say less about where people live.
    streets = [record for record in zips if record["zip_code_type"] == "STANDARD"] or zips
    points = [(float(z["lat"] or 0), float(z["long"] or 0)) for z in streets]
    if known := [point for point in points if any(point)]:
        latitude, longitude = map(median, zip(*known, strict=True))
        return Place(town_key(name), name, state, latitude, longitude, zip_code)
    return Place(town_key(name), name, state, None, None, zip_code)
