"""Stores each conversation as Rasa's MongoDB document. A turn is one update, and so is atomic."""

import json
import math
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pymongo
from pymongo.errors import DocumentTooLarge, DuplicateKeyError, OperationFailure, PyMongoError

from assistant._json import encode_json
from assistant._project.model.config import StoreSettings
from assistant._stores import backend
from assistant._stores.backend import Append, LastEvent, NewEvent, Row, Summary
from assistant._stores.mongodb_address import client_options
from assistant._stores.mongodb_documents import from_document, storable, to_document
from assistant._stores.mongodb_locks import Locks
from assistant._threads import in_daemon_thread

Document = dict[str, Any]

_UPDATED = "latest_event_time"
# Our own fields, beside Rasa's.
_KEY = "assistant_key"  # the id again, in documents that we made: Rasa's index allows duplicates
_WRITTEN = "assistant_written"  # in nanoseconds, which makes it the document's version too
_DUE = "assistant_due"
_HANDOFF = "assistant_handoff"
_INDEXES: list[tuple[list[str], Document]] = [
    (["sender_id"], {}),
    ([_UPDATED, "sender_id"], {}),
    ([_WRITTEN, "sender_id"], {}),
    ([_KEY], {"sparse": True, "unique": True}),
    ([_DUE], {"sparse": True}),
    ([_HANDOFF], {"sparse": True}),
]
_EVENTS = {"$ifNull": ["$events", []]}
_LENGTH = {"$size": _EVENTS}
_TYPES = {"$map": {"input": _EVENTS, "in": "$$this.event"}}
_SINCE_SESSION = {"$indexOfArray": [{"$reverseArray": _TYPES}, "session_started"]}
_BEFORE_SESSION = {
    "$cond": [
        {"$lt": [_SINCE_SESSION, 0]},
        0,
        {"$subtract": [_LENGTH, {"$add": [_SINCE_SESSION, 2]}]},
    ]
}
_TOO_LARGE_ERRORS = (10334, 17419, 17420)
_CLIENT_OPTIONS: Document = {
    "connect": False,
    "serverSelectionTimeoutMS": 1000 * backend.DRIVER_SECONDS,
    "connectTimeoutMS": 1000 * backend.DRIVER_SECONDS,
    "socketTimeoutMS": 1000 * backend.DRIVER_SECONDS,
    "unicode_decode_error_handler": "replace",
}


def open_backend(settings: StoreSettings, folder: Path, must_exist: bool) -> "MongoBackend":
    collection = settings.options.get("collection", "conversations")
    try:
        return MongoBackend(*client_options(settings), settings.db or "rasa", collection)
    except (ValueError, OSError, PyMongoError):  # the message may quote the password
        raise backend.invalid_address(settings) from None


class MongoBackend:
    is_shared = True
    writers = 4
    group_size = 1
    errors: tuple[type[Exception], ...] = (PyMongoError,)

    def __init__(self, options: Document, hosts: str, db: str, collection: str) -> None:
        self.title = f"MongoDB at {hosts}/{db}"
        self._client = pymongo.MongoClient[Document](**options | _CLIENT_OPTIONS)
        # Unless the URL says otherwise, a turn is in the journal before its replies leave.
        asked = self._client.write_concern.document
        concern = {"j": True} | asked if asked.get("w") != 0 else {"j": False}
        durable = self._client.get_database(
            db,
            read_preference=pymongo.ReadPreference.PRIMARY,  # a secondary may lag
            write_concern=pymongo.WriteConcern(**concern),
        )
        self._conversations, self._format = durable[collection], durable["assistant_format"]
        self._leases = durable["assistant_locks"]
        quick = self._leases.with_options(write_concern=pymongo.WriteConcern(w=1))
        self._locks = Locks(quick, collection)

    def prepare(self, read_only: bool) -> None:
        ours = {"_id": self._conversations.name}
        if found := self._format.find_one(ours):
            backend.check_format(str(found.get("version")), self.title)
        indexed = [[*index["key"]] for index in self._conversations.list_indexes()]
        if read_only:
            if not indexed:
                raise backend.nothing_stored(self.title)
            return
        missing = [pymongo.IndexModel(k, **options) for k, options in _INDEXES if k not in indexed]
        if missing:  # the server goes on building them, even if this call runs out of time
            self._conversations.create_indexes(missing)
        if not found:
            self._leases.create_index("until", expireAfterSeconds=60)  # those of dead processes
            with suppress(DuplicateKeyError):
                self._format.insert_one(ours | {"version": backend.FORMAT_VERSION})

    def try_lock(self, sender: str) -> bool:
        return self._locks.take(sender)

    def unlock(self, sender: str) -> None:
        self._locks.release(sender)

    def read(self, sender: str, start: int | None, limit: int) -> list[Row]:
        return self._find(sender, start, limit)[1]

    def _find(self, sender: str, start: int | None, limit: int) -> tuple[Document, list[Row]]:
        """A filter that matches the conversation's document until it changes, and some rows."""
        first: object = _BEFORE_SESSION
        if start is not None:
            first = {"$add": [_LENGTH, start]} if start < 0 else min(start, 2**31 - 1)
        page = {"$slice": [_EVENTS, "$first", limit]}
        stages: list[Document] = [
            {"$limit": 1},
            {"$project": {"events": 1, _WRITTEN: 1, "first": {"$max": [first, 0]}}},
            {"$project": {"events": page, _WRITTEN: 1, "first": 1, "length": _LENGTH}},
        ]
        for name in _names(sender):
            for found in self._conversations.aggregate([{"$match": {"sender_id": name}}, *stages]):
                unchanged = {"_id": found["_id"], _WRITTEN: found.get(_WRITTEN)}
                unchanged[f"events.{found['length']}"] = {"$exists": False}  # even by Rasa
                events = enumerate(found["events"], found["first"])
                return unchanged, [Row(at, from_document(event)) for at, event in events]
        return {}, []

    def recent(self, limit: int) -> dict[str, float]:
        newest = self._listed(_WRITTEN, {"$gt": 0}, limit)
        return {sender: written for written, sender in newest}

    def append(self, turns: Sequence[Append]) -> list[Row | None]:
        [turn] = turns
        last, events = turn.last, [to_document(event.data) for event in turn.events]
        unchanged, rows = self._find(turn.sender, last.position if last else 0, 2)
        if rows != ([last] if last else []) or time.monotonic() > turn.deadline:
            return [None]
        if not self._write(unchanged, turn, events):
            return [None]
        return [Row((last.position if last else -1) + len(events), from_document(events[-1]))]

    def replace(self, whole: Append) -> None:
        if not (events := [to_document(event.data) for event in whole.events]):
            self._conversations.delete_many({"sender_id": {"$in": _names(whole.sender)}})
        elif not self._write(self._find(whole.sender, 0, 1)[0], whole, events):
            raise backend.ConflictError

    def _write(self, unchanged: Document, turn: Append, events: list[Document]) -> bool:
        """Puts `events` after the turn's last row, or else in place of all. False on a conflict."""
        fields, removed = _fields(turn)
        with self._refusing_oversize(), suppress(DuplicateKeyError):
            if not unchanged:
                self._conversations.insert_one(fields | {"events": events, _KEY: turn.sender})
                return True
            update: Document = {"$set": fields, "$push": {"events": {"$each": events}}}
            if not turn.last:
                update = {"$set": fields | {"events": events}}
            if removed:
                update["$unset"] = dict.fromkeys(removed, "")
            return self._conversations.update_one(unchanged, update).matched_count == 1
        return False

    @contextmanager
    def _refusing_oversize(self) -> Iterator[None]:
        try:
            yield
        except (DocumentTooLarge, OperationFailure) as error:
            if isinstance(error, OperationFailure) and error.code not in _TOO_LARGE_ERRORS:
                raise
            reason = "the conversation would pass the 16 MB of a document"
            fix = "Delete it, or replace its events with the latest ones, through the API."
            raise backend.refused(self.title, reason, fix) from None

    def handoffs(self) -> dict[str, str]:
        found = self._conversations.find({_HANDOFF: {"$gt": ""}}, ["sender_id", _HANDOFF])
        return {document["sender_id"]: document[_HANDOFF] for document in found}

    def latest(self, rank: float, limit: int) -> list[tuple[float, Summary]]:
        return [(found.updated, found) for found in self._by_time({"$lte": rank}, limit)]

    def due(self, now: float) -> list[str]:
        found = self._conversations.find({_DUE: {"$lte": now}}, ["sender_id"])
        return [document["sender_id"] for document in found.sort(_DUE).limit(1000)]

    def summaries(self, before: float, limit: int) -> list[Summary]:
        found = self._by_time({"$lt": before}, limit)
        # A race in Rasa may have left two documents for one conversation.
        return [*{summary.sender: summary for summary in found[::-1]}.values()][::-1]

    def last_events(self) -> dict[str, LastEvent]:
        return {sender: LastEvent(updated, 0) for sender, updated in self.summaries(math.inf, 0)}

    def read_whole(self, senders: Sequence[str]) -> dict[str, list[Row]]:
        names = [name for sender in senders for name in _names(sender)]
        found: dict[str, list[Row]] = {}
        fields = ["sender_id", "events"]
        for stored in self._conversations.find({"sender_id": {"$in": names}}, fields):
            events = enumerate(map(from_document, stored.get("events") or ()))
            found.setdefault(str(stored["sender_id"]), [Row(*row) for row in events])
        return {sender: found.get(sender, []) for sender in senders}

    def _by_time(self, condition: Document, limit: int) -> list[Summary]:
        with pymongo.timeout(backend.SCAN_SECONDS):  # Rasa's collection, if only read, has no index
            found = self._listed(_UPDATED, condition, limit)
        return [Summary(sender, updated) for updated, sender in found]

    def _listed(self, field: str, condition: Document, limit: int) -> list[tuple[float, str]]:
        """The highest values of a field, with their senders. The index alone answers it."""
        found = self._conversations.find(
            {field: condition},
            {"_id": False, field: True, "sender_id": True},
            sort=[(field, -1), ("sender_id", -1)],
            limit=limit,
            allow_disk_use=True,
        )
        return [(document[field], str(document.get("sender_id"))) for document in found]

    def probe(self, sender: str, events: Sequence[NewEvent]) -> None:
        # It goes into the lock, where no report sees it. The second update matches nothing, but
        # fails without the right to write conversations.
        padding = {"$set": {"probe": [event.data for event in events]}}
        self._leases.update_one({"_id": self._locks.key(sender)}, padding)
        self._conversations.update_one({"sender_id": sender}, padding)

    def interrupt(self) -> None:
        """Each call ends by the socket's time-out."""

    def disconnect(self) -> None:
        """The threads share a pool of connections."""

    def close(self) -> None:
        self._locks.close()
        in_daemon_thread(self._client.close)  # it takes leave of the server, which may hang


def _names(sender: str) -> list[str | int]:
    """The id as it may be stored. Old releases of Rasa kept Telegram's as a number."""
    return [sender, int(sender)] if re.fullmatch("-?[1-9][0-9]{0,17}", sender) else [sender]


def _fields(turn: Append) -> tuple[Document, list[str]]:
    """The fields that a write sets, apart from the events, and those that it removes."""
    fields: Document = storable(json.loads(encode_json(turn.state()))) if turn.state else {}
    fields.pop("events", None)
    fields |= {"sender_id": turn.sender, _UPDATED: turn.events[-1].timestamp}
    ours: Document = {_WRITTEN: time.time_ns(), _DUE: turn.due}
    if turn.entry is not None:
        ours[_HANDOFF] = turn.entry or None
    removed = [name for name, value in ours.items() if value is None]
    return fields | {name: value for name, value in ours.items() if value is not None}, removed
