"""Chooses the bot's data: the folder of MEDICARE_DATA, the download, or the sample."""

import hashlib
import logging
import os
import sqlite3
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from pathlib import Path

from .catalog import Catalog, DownloadError
from .cms_files import UnreadableFileError, read_facilities
from .directory import Directory
from .facility import Facility, Kind
from .formatting import long_date
from .indexing import FORMAT_VERSION, build_index, save_index
from .refresh import cache_folder, catalog_url, downloaded_index, refresh

logger = logging.getLogger(__name__)

SAMPLE = Path(__file__).with_name("sample")  # a few rows of CMS's lists

_MAX_WAIT_SECONDS = 5  # a search waits for the download only this long after its start
_RETRY_SECONDS = 300

_load_lock = threading.Lock()  # actions run in threads, and only one should read the files

FileStamp = tuple[int, int, int] | None


@dataclass(frozen=True)
class DataSource:
    directory: Directory
    problems: list[str]
    download: "Download | None" = None  # if one is under way


def current_data_source() -> DataSource:
    """Returns the data, and reads files again if they changed. With none, starts the download."""
    with _load_lock:
        if folder := os.environ.get("MEDICARE_DATA"):
            return _from_folder(Path(folder).expanduser())
        path = downloaded_index()
        if directory := _open(path, _stamp(path)):
            return DataSource(directory, [])
        if (url := catalog_url()) is None:
            return DataSource(_sample(), [])
        download = _download(url, path)
        download.start_if_due()
        problems = [download.failure] if download.failure else []
        return DataSource(_sample(), problems, None if problems else download)


class Download:
    """Downloads the lists in the background, so that the sample can answer meanwhile."""

    def __init__(self, url: str) -> None:
        self.failure: str | None = None
        self._stop_waiting = threading.Event()
        self._catalog = Catalog(url, on_failure=self._stop_waiting.set)
        self._started = self._next_try = 0.0

    def start_if_due(self) -> None:
        if time.monotonic() >= self._next_try:
            self._started, self._next_try, self.failure = time.monotonic(), float("inf"), None
            self._stop_waiting.clear()
            threading.Thread(target=self._run, daemon=True).start()

    def wait_briefly(self) -> None:
        self._stop_waiting.wait(self._started + _MAX_WAIT_SECONDS - time.monotonic())

    def _run(self) -> None:
        try:
            refresh(self._catalog)
        except DownloadError as error:
            logger.warning("CMS's lists were not downloaded. %s", error)
            self.failure = str(error)
        finally:
            self._next_try = time.monotonic() + _RETRY_SECONDS
            self._stop_waiting.set()


@cache
def _download(url: str, _path: Path) -> Download:
    return Download(url)


@cache
def _sample() -> Directory:
    facilities = [row for path in sorted(SAMPLE.glob("*.csv")) for row in read_facilities(path)]
    origins = dict.fromkeys(Kind, "a built-in sample, from spring 2026")
    return Directory(build_index(facilities, origins, with_empty_towns=False), is_sample=True)


@lru_cache(maxsize=1)
def _open(path: Path, _stamp: FileStamp) -> Directory | None:
    return Directory.open(path)


def _stamp(path: Path) -> FileStamp:
    try:
        status = path.stat()
    except OSError:
        return None  # reading it will name the cause
    return status.st_ino, status.st_ctime_ns, status.st_size


def _from_folder(folder: Path) -> DataSource:
    try:
        paths = sorted(filter(_is_csv, folder.resolve().iterdir()))
    except OSError as error:
        return DataSource(_sample(), [f"MEDICARE_DATA is '{folder}': {error.strerror}."])
    if not paths:
        return DataSource(_sample(), [f"MEDICARE_DATA is '{folder}', which has no .csv file."])
    directory = _index_files(tuple((path, _stamp(path)) for path in paths))
    return DataSource(directory if directory.origins else _sample(), directory.problems)


def _is_csv(path: Path) -> bool:
    return path.suffix.lower() == ".csv" and not path.name.startswith((".", "~$"))


@lru_cache(maxsize=1)
def _index_files(files: tuple[tuple[Path, FileStamp], ...]) -> Directory:
    digest = hashlib.sha256(ascii([FORMAT_VERSION, files]).encode()).hexdigest()
    path = cache_folder() / f"folder-{digest[:16]}.db"
    if directory := Directory.open(path):
        return directory
    index = _read([file for file, _ in files])
    with suppress(OSError, sqlite3.Error):  # with no cache, the next start only takes longer
        save_index(index, path)
        by_age = sorted(path.parent.glob("folder-*.db"), key=os.path.getmtime)
        for outdated in by_age[:-3]:
            outdated.unlink()
    return Directory(index)


def _read(paths: list[Path]) -> sqlite3.Connection:
    facilities: list[Facility] = []
    origins: dict[Kind, str] = {}
    problems: list[str] = []
    for path in paths:
        try:
            listed = read_facilities(path)
        except UnreadableFileError as error:
            logger.warning("%s", error)
            problems.append(str(error))
            continue
        facilities += listed
        saved = long_date(date.fromtimestamp(path.stat().st_mtime))
        origins[listed[0].kind] = f"from {path.name}, saved on {saved}"
    return build_index(facilities, origins, problems)
