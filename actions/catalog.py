"""Downloads a list of facilities from CMS's Provider Data Catalog."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import requests
from tqdm import tqdm

from .cms_files import UnreadableFileError, read_facilities
from .facility import Facility, Kind
from .formatting import long_date

CATALOG = "https://data.cms.gov/provider-data/api/1"
DATASETS = {
    Kind.HOSPITAL: "xubh-q36u",
    Kind.NURSING_HOME: "4pq5-n9py",
    Kind.HOME_HEALTH: "6jpm-sxkc",
}

_TIMEOUTS = (10, 30)  # seconds to connect, and of silence
_RETRY_DELAYS = (1, 3)  # seconds before each further try
_MAX_SECONDS = 900
_MAX_BYTES = 500 * 2**20


class DownloadError(Exception):
    """The message names the list and the cause."""


@dataclass(frozen=True)
class Catalog:
    base_url: str
    shows_progress: bool = False
    on_failure: Callable[[], None] = lambda: None

    def fetch(self, kind: Kind, folder: Path) -> tuple[list[Facility], str]:
        """Downloads a list into `folder`, with retries. Returns it, and its date in words."""
        delays = iter(_RETRY_DELAYS)
        while True:
            try:
                return self._fetch_once(kind, folder / f"{DATASETS[kind]}.csv")
            except (requests.RequestException, UnreadableFileError, DownloadError) as error:
                self.on_failure()
                if not _is_transient(error) or (delay := next(delays, None)) is None:
                    raise DownloadError(f"The list of {kind.plural}: {_cause(error)}") from error
                time.sleep(delay)

    def _fetch_once(self, kind: Kind, file: Path) -> tuple[list[Facility], str]:
        base = self.base_url.rstrip("/")
        url = f"{base}/metastore/schemas/dataset/items/{DATASETS[kind]}"
        response = requests.get(url, timeout=_TIMEOUTS)
        response.raise_for_status()
        metadata = response.json()
        permalink = f"{base}/datastore/query/{DATASETS[kind]}/0/download?format=csv"
        self._save(urljoin(url, _file_url(metadata) or permalink), file, kind.plural)
        facilities = read_facilities(file)
        if facilities[0].kind is not kind:
            raise DownloadError(f"the catalog sent {facilities[0].kind.plural} instead.")
        return facilities, _release_date(metadata)

    def _save(self, url: str, file: Path, title: str) -> None:
        deadline = time.monotonic() + _MAX_SECONDS
        with requests.get(url, stream=True, timeout=_TIMEOUTS) as response, file.open("wb") as out:
            response.raise_for_status()
            length = response.headers.get("Content-Length", "")
            is_size_known = length.isdecimal() and "Content-Encoding" not in response.headers
            with tqdm(
                desc=title,
                total=int(length) if is_size_known else None,
                unit="B",
                unit_scale=True,
                disable=not self.shows_progress,
            ) as bar:
                for chunk in response.iter_content(2**14):
                    bar.update(out.write(chunk))
                    if out.tell() > _MAX_BYTES or time.monotonic() > deadline:
                        raise DownloadError("the file does not come to an end.")


def _file_url(metadata: Any) -> str | None:
    match metadata:
        case {
            "distribution": [{"downloadURL": str(url)} | {"data": {"downloadURL": str(url)}}, *_]
        }:
            return url
    return None


def _release_date(metadata: Any) -> str:
    for key in ("released", "modified"):  # CMS publishes a list weeks after its last change
        with suppress(KeyError, TypeError, ValueError):
            return f"{key} on {long_date(date.fromisoformat(metadata[key][:10]))}"
    return "undated"


def _is_transient(error: Exception) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code == 429 or error.response.status_code >= 500
    return not isinstance(error, DownloadError | ValueError)


def _cause(error: Exception) -> str:
    """Describes the error without the URL, which may hold a mirror's password."""
    match error:
        case requests.HTTPError(response=response) if response is not None:
            return f"the catalog answered with status {response.status_code}."
        case requests.Timeout():
            return "the catalog did not answer in time."
        case requests.JSONDecodeError():
            return "the catalog's answer is not JSON. Check MEDICARE_API_URL."
        case requests.RequestException() if isinstance(error, ValueError):
            return "the address is not a URL. Check MEDICARE_API_URL."
        case requests.RequestException():
            return f"the connection failed ({type(error).__name__}). Check the network."
    return str(error)
