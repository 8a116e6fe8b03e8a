"""Answers the overview and Review, from the index and from the store of `assistant run`."""

import asyncio
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from datetime import date
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection

from assistant._conversation import events as ev
from assistant._conversation.serialisation import Json
from assistant._errors import AssistantError
from assistant._inspector.review import queries
from assistant._inspector.review.entries import Listing
from assistant._inspector.review.estimates import SAMPLE, estimate_overview
from assistant._inspector.review.facts import day_of
from assistant._inspector.review.groups import group_misses
from assistant._inspector.review.index import FILE
from assistant._inspector.review.indexer import Indexer
from assistant._inspector.review.queries import Period, Selection
from assistant._inspector.review.summaries import summarise
from assistant._inspector.workspace import Workspace
from assistant._runtime.settings import read_endpoints
from assistant._stores.opening import existing_backend
from assistant._stores.rows import decode_events

_WAIT_SECONDS = 0.5  # for the index to catch up. After that, the page gets what it has so far


class Review:
    def __init__(self, workspace: Workspace, endpoints: Path | None) -> None:
        self._workspace = workspace
        self._settings = read_endpoints(endpoints, Path()).store
        self._indexer = Indexer(self._settings)
        self._estimate = lru_cache(8)(self._sample)  # for each refresh and period

    def open(self) -> None:
        """Starts to index the store. Nothing is copied from a database server unasked."""
        if FILE.exists() or self._settings.kind in (None, "sqlite"):
            self._indexer.refresh()

    def close(self) -> None:
        self._indexer.stop()

    async def overview(self, period: Period) -> Json:
        reading = await self._catch_up(period)
        if len(_since(period.first, self._indexer.unread or [])) > SAMPLE and not reading["error"]:
            key = self._indexer.latest_refresh, period.first, period.last
            return {"reading": reading, "result": await asyncio.to_thread(self._estimate, *key)}
        return await self._query(reading, lambda index: queries.overview(index, period))

    async def conversations(self, selection: Selection) -> Json:
        reading = await self._catch_up(selection)
        return await self._query(reading, lambda index: self._page(index, selection))

    async def groups(self, period: Period) -> Json:
        def grouped(index: Connection) -> Json:
            return group_misses(self._workspace, queries.misses(index, period))

        return await self._query(await self._catch_up(period), grouped)

    async def events(self, sender: str) -> list[ev.Event]:
        if events := (await asyncio.to_thread(self._read, [sender]))[sender]:
            return events
        raise AssistantError("That conversation is no longer stored.")

    async def _catch_up(self, period: Period) -> Json:
        """Gives the indexer a moment, and returns how far it has read the store."""
        indexer, deadline = self._indexer, time.monotonic() + _WAIT_SECONDS
        is_deleted = indexer.is_open and not FILE.exists()
        refresh = indexer.refresh() if period.refresh or is_deleted else indexer.latest_refresh
        while not refresh.done() and time.monotonic() < deadline:
            if len(indexer.unread or []) > SAMPLE:  # too many to wait for
                break
            await asyncio.sleep(0.02)
        error, unread = refresh.exception() if refresh.done() else None, indexer.unread
        if error and not isinstance(error, AssistantError):
            raise error
        return {
            "is_complete": not error and unread is not None and not _since(period.first, unread),
            "unread": len(unread or []),
            "total": len(indexer.stored),
            "error": error and str(error),
        }

    async def _query(self, reading: Json, query: Callable[[Connection], Json]) -> Json:
        def run() -> Json:
            with self._indexer.index.connected() as index:
                index.execute("BEGIN")  # so that all figures are of one moment
                return query(index)

        has_index = self._indexer.is_open and not reading["error"]
        return {"reading": reading, "result": await asyncio.to_thread(run) if has_index else None}

    def _sample(self, _refresh: object, first: date, last: date) -> Json:
        listing = _since(first, self._indexer.stored)
        return estimate_overview(self._settings, listing, Period(first, last))

    def _read(self, senders: Sequence[str]) -> dict[str, list[ev.Event]]:
        with existing_backend(self._settings, Path()) as backend:
            return {s: decode_events(rows) for s, rows in backend.read_whole(senders).items()}

    def _page(self, index: Connection, selection: Selection) -> Json:
        expected = self._workspace.expected_intents
        total, page, found = queries.conversations(index, selection, expected)
        stored = self._read([sender for sender, _ in found]) if found else {}
        rows = [
            {"sender": sender, "updated": updated} | summarise(stored[sender], selection, expected)
            for sender, updated in found
            if stored[sender]
        ]
        return {"total": total, "page": page, "page_size": queries.PAGE, "rows": rows}


def _since(first: date, listing: Listing) -> Listing:
    """The conversations that had not ended before a day."""
    day = first.toordinal()
    return listing[: bisect_left(listing, True, key=lambda pair: day_of(pair[1].updated) < day)]
