"""Which data the bot answers from: the folder of MEDICARE_DATA, the download, or the sample."""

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
from .indexing import build_index, save_index
from .refresh import cache_folder, catalog_address, downloaded_index, refresh
from .sample import SAMPLE, SAMPLE_ORIGIN
from .wording import long_date

logger = logging.getLogger(__name__)

_PATIENCE = 5  # seconds from the download's start in which a search may wait for it
_REST_AFTER_FAILURE = 300

_loading = threading.Lock()  # actions run in threads, and only one should read the files

Version = tuple[int, int, int] | None


@dataclass(frozen=True)
class Supply:
    directory: Directory
    problems: list[str]
    download: "Download | None" = None  # if one is under way


def current_supply() -> Supply:
    """Files are read again only when they change. With no data, this starts the download."""
    with _loading:
        if folder := os.environ.get("MEDICARE_DATA"):
            return _from_folder(Path(folder).expanduser())
        path = downloaded_index()
        if directory := _open(path, _version(path)):
            return Supply(directory, [])
        if (address := catalog_address()) is None:
            return Supply(_sample(), [])
        download = _download(address, path)
        download.start_if_due()
        problems = [download.failure] if download.failure else []
        return Supply(_sample(), problems, None if problems else download)


class Download:
    """Runs in the background, so that the sample can answer meanwhile."""

    def __init__(self, address: str) -> None:
        self.failure: str | None = None
        self._worth_no_wait = threading.Event()
        self._catalog = Catalog(address, on_setback=self._worth_no_wait.set)
        self._began = self._next_try = 0.0

    def start_if_due(self) -> None:
        if time.monotonic() >= self._next_try:
            self._began, self._next_try, self.failure = time.monotonic(), float("inf"), None
            self._worth_no_wait.clear()
            threading.Thread(target=self._run, daemon=True).start()

    def wait_briefly(self) -> None:
        self._worth_no_wait.wait(self._began + _PATIENCE - time.monotonic())

    def _run(self) -> None:
        try:
            refresh(self._catalog)
        except DownloadError as error:
            logger.warning("CMS's lists were not downloaded. %s", error)
            self.failure = str(error)
        finally:
            self._next_try = time.monotonic() + _REST_AFTER_FAILURE
            self._worth_no_wait.set()


@cache
def _download(address: str, _path: Path) -> Download:
    return Download(address)


@cache
def _sample() -> Directory:
    index = build_index(SAMPLE, dict.fromkeys(Kind, SAMPLE_ORIGIN), with_empty_towns=False)
    return Directory(index, is_sample=True)


@lru_cache(maxsize=1)
def _open(path: Path, _version: Version) -> Directory | None:
    return Directory.open(path)


def _version(path: Path) -> Version:
    try:
        status = path.stat()
    except OSError:
        return None  # reading it will name the cause
    return status.st_ino, status.st_ctime_ns, status.st_size


def _from_folder(folder: Path) -> Supply:
    try:
        paths = sorted(filter(_is_csv, folder.resolve().iterdir()))
    except OSError as error:
        return Supply(_sample(), [f"MEDICARE_DATA is '{folder}': {error.strerror}."])
    if not paths:
        return Supply(_sample(), [f"MEDICARE_DATA is '{folder}', which has no .csv file."])
    directory = _indexed(tuple((path, _version(path)) for path in paths))
    return Supply(directory if directory.origins else _sample(), directory.problems)


def _is_csv(path: Path) -> bool:
    return path.suffix.lower() == ".csv" and not path.name.startswith((".", "~$"))


@lru_cache(maxsize=1)
def _indexed(files: tuple[tuple[Path, Version], ...]) -> Directory:
    path = cache_folder() / f"folder-{hashlib.sha256(ascii(files).encode()).hexdigest()[:16]}.db"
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
