"""Downloads CMS's three lists into the cache: `python -m actions.refresh`."""

import argparse
import os
import sqlite3
import sys
import tempfile
from pathlib import Path

from .catalog import CATALOG, Catalog, DownloadError
from .directory import Directory
from .facility import Facility, Kind
from .indexing import build_index, save_index


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "medicare-locator"


def downloaded_index() -> Path:
    return cache_folder() / "cms.db"


def catalog_url() -> str | None:
    """Returns the catalog's URL, or None if downloads are forbidden."""
    url = os.environ.get("MEDICARE_API_URL", "").strip() or CATALOG
    return None if url.lower() == "off" else url


def refresh(catalog: Catalog) -> Directory:
    """Downloads the three lists, and replaces the old data only if all are complete."""
    path = downloaded_index()
    old = Directory.open(path)
    facilities: list[Facility] = []
    origins = {}
    try:
        with tempfile.TemporaryDirectory() as folder:
            for kind in Kind:
                listed, origins[kind] = catalog.fetch(kind, Path(folder))
                # A file that is cut at the end of a line still parses.
                if old and len(listed) < 0.8 * old.total(kind):
                    raise DownloadError(
                        f"The list of {kind.plural} has shrunk from {old.total(kind):,} to "
                        f"{len(listed):,}. If that is right, delete {path} first."
                    )
                facilities += listed
        index = build_index(facilities, origins)
        save_index(index, path)
    except (OSError, sqlite3.Error) as error:
        raise DownloadError(f"Cannot write the data: {error}. Set XDG_CACHE_HOME.") from error
    return Directory(index)


def main() -> None:
    argparse.ArgumentParser("python -m actions.refresh", description=__doc__).parse_args()
    if (url := catalog_url()) is None:
        sys.exit("MEDICARE_API_URL is 'off', which forbids downloads. Unset it.")
    try:
        directory = refresh(Catalog(url, shows_progress=True))
    except DownloadError as error:
        sys.exit(f"{error}\nThe data that the bot had is kept.")
    for kind, origin in directory.origins.items():
        print(f"{directory.total(kind):,} {kind.plural}, {origin}")
    if os.environ.get("MEDICARE_DATA"):
        print("The bot uses these once MEDICARE_DATA is unset.")


if __name__ == "__main__":
    main()
