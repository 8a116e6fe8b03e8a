"""All the facilities that the bot knows, indexed by place."""

import logging
import os
import threading
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from .cms_files import UnreadableFileError, read_facilities
from .facility import Facility, Kind
from .places import Place, city_key, readings
from .sample import SAMPLE

logger = logging.getLogger(__name__)


class Directory:
    def __init__(self, facilities: Iterable[Facility], problems: Iterable[str] = ()) -> None:
        """With no facilities, the built-in sample stands in. `problems` is what was unreadable."""
        unique = dict.fromkeys(facilities)
        self.is_sample = not unique
        self.problems = tuple(problems)
        self.kinds: set[Kind] = set()
        self._by_city: dict[str, list[Facility]] = defaultdict(list)
        self._by_postal_area: dict[str, list[Facility]] = defaultdict(list)
        for facility in sorted(unique or SAMPLE, key=_best_first):
            self.kinds.add(facility.kind)
            self._by_city[city_key(facility.city)].append(facility)
            self._by_postal_area[facility.zip_code[:3]].append(facility)

    def locate(self, text: str) -> Place | None:
        """The place that the text names, if there is a facility of any kind in or around it."""
        for place in readings(text):
            if self.around(place.zip_code) if place.zip_code else self.within(place):
                return place
        return None

    def within(self, place: Place) -> list[Facility]:
        """The facilities in a place, best first."""
        if place.zip_code:
            return [f for f in self.around(place.zip_code) if f.zip_code == place.zip_code]
        in_city = self._by_city.get(place.city or "", [])
        return [facility for facility in in_city if place.state in (None, facility.state)]

    def around(self, zip_code: str) -> list[Facility]:
        """The facilities whose ZIP codes share its first three digits, best first."""
        return self._by_postal_area.get(zip_code[:3], [])


def _best_first(facility: Facility) -> tuple[bool, float, str]:
    return not facility.has_emergency_room, -(facility.stars or 0), facility.name


_loading = threading.Lock()  # searches run in threads, and only one should read the files


def current_directory() -> Directory:
    """The facilities in the folder that MEDICARE_DATA names, read again only if it changes."""
    folder = os.environ.get("MEDICARE_DATA")
    if not folder:
        return Directory(())
    try:
        paths = sorted(filter(_is_csv, Path(folder).expanduser().iterdir()))
    except OSError as error:
        return _with_problems((), [f"MEDICARE_DATA is '{folder}': {error.strerror}."])
    if not paths:
        return _with_problems((), [f"MEDICARE_DATA is '{folder}', which has no .csv file."])
    with _loading:
        return _read(tuple((path, _changed_at(path)) for path in paths))


def _is_csv(path: Path) -> bool:
    return path.suffix.lower() == ".csv" and not path.name.startswith((".", "~$"))


def _changed_at(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None  # reading it will name the cause
    return status.st_ctime_ns, status.st_size


@lru_cache(maxsize=1)
def _read(files: tuple[tuple[Path, object], ...]) -> Directory:
    facilities: list[Facility] = []
    problems: list[str] = []
    for path, _ in files:
        try:
            found = read_facilities(path)
        except UnreadableFileError as error:
            problems.append(str(error))
            continue
        if not found:
            problems.append(f"{path.name}: it has no usable rows. Download it again.")
        facilities += found
    return _with_problems(facilities, problems)


def _with_problems(facilities: Iterable[Facility], problems: list[str]) -> Directory:
    for problem in problems:
        logger.warning("%s", problem)
    return Directory(facilities, problems)
