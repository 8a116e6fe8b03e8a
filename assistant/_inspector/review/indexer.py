"""Keeps the index in step with the store, in the background and newest first."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from operator import itemgetter
from pathlib import Path

from assistant._errors import AssistantError
from assistant._inspector.review import index
from assistant._inspector.review.entries import Listing, read_entries
from assistant._inspector.review.index import Entry, Index
from assistant._project.model.config import StoreSettings
from assistant._stores.backend import NothingStoredError
from assistant._stores.opening import existing_backend
from assistant._threads import in_daemon_thread
from assistant._version import __version__

_FACTS_VERSION = 1  # raise it when a conversation's facts change
_CHUNK = 500  # conversations in one transaction of the index
_MOST_WORKERS = 4


class Indexer:
    def __init__(self, settings: StoreSettings) -> None:
        zone = time.tzname, time.timezone
        self.index = Index(index.FILE, repr((__version__, _FACTS_VERSION, zone, vars(settings))))
        self.is_open = False  # the index can be queried
        self.stored: Listing = []
        self.unread: Listing | None = None  # None until the store has been listed
        self._settings = settings
        self._running: Future[None] | None = None
        self._stopped = threading.Event()

    def refresh(self) -> Future[None]:
        """Starts to read what has changed in the store, unless that is under way."""
        if self._running is None or self._running.done():
            self.unread, self.is_open = None, self.is_open and index.FILE.exists()
            self._running = in_daemon_thread(self._refresh)
        return self._running

    @property
    def latest_refresh(self) -> Future[None]:
        return self._running or self.refresh()

    def stop(self) -> None:
        self._stopped.set()

    def _refresh(self) -> None:
        try:
            with existing_backend(self._settings, Path()) as backend:
                self.index.prepare()
                self.is_open = True
                last_events = backend.last_events()
        except NothingStoredError:
            self.is_open = False
            self.index.remove()
            raise
        self.stored = sorted(last_events.items(), key=itemgetter(1), reverse=True)
        with self.index.connected() as connection:
            indexed = index.indexed_last_events(connection)
            index.write(connection, [], dropped=indexed.keys() - last_events.keys())
            self.unread = unread = [pair for pair in self.stored if indexed.get(pair[0]) != pair[1]]
            chunks = [unread[at : at + _CHUNK] for at in range(0, len(unread), _CHUNK)]
            for number, entries in enumerate(self._read(chunks), 1):
                index.write(connection, entries)
                self.unread = unread[number * _CHUNK :]
                if self._stopped.is_set():
                    raise AssistantError("The inspector is stopping.")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # it has what was dropped

    def _read(self, chunks: Sequence[Listing]) -> Iterator[list[Entry]]:
        """Reads many in processes of low priority, so that no chat and no server waits."""
        read = partial(read_entries, self._settings)
        if len(chunks) <= 2:
            yield from map(read, chunks)
            return
        workers = min(os.cpu_count() or 1, _MOST_WORKERS)
        with multiprocessing.get_context("spawn").Pool(workers, _start_worker) as pool:
            yield from pool.imap(read, chunks)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the inspector ends its workers
    if sys.platform != "win32":
        os.nice(19)
