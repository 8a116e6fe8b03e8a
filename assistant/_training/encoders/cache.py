"""Keeps the encoder's vectors between trainings. Whatever goes wrong here costs only time."""

import hashlib
import logging
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import onnxruntime
import tokenizers

from assistant._arrays import Files
from assistant._nlu.features.encoder import Vectors
from assistant._nlu.features.tokens import Token
from assistant._version import __version__

logger = logging.getLogger(__name__)

CACHE_VARIABLE = "ASSISTANT_CACHE_DIR"
MAX_BYTES = 2 * 2**30

_FILE = "vectors-1.sqlite"
_WAIT_SECONDS = 2  # for another training to finish writing
# The times of use are apart from the vectors, so that marking one rewrites few bytes.
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, key BLOB UNIQUE, used REAL);
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, content BLOB);
"""
_NOT_CORRUPTION = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
}


def cache_folder() -> Path | None:
    """Returns None where caching is off, or the user has no home."""
    chosen = os.environ.get(CACHE_VARIABLE)
    if chosen and chosen.lower() == "off":
        return None
    try:
        usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "assistant")
        return Path(chosen or usual).expanduser()
    except RuntimeError:
        return None


class VectorCache:
    """Stores one encoder's vectors, in a database that all encoders and trainings share."""

    def __init__(self, folder: Path, encoder: Files, max_bytes: int = MAX_BYTES) -> None:
        self._path = folder / _FILE
        self._max_bytes = max_bytes
        self._usable = True
        versions = (__version__, onnxruntime.__version__, tokenizers.__version__)
        self._encoder = hashlib.sha256(repr(versions).encode())
        for name in sorted(encoder):
            self._encoder.update(encoder[name])

    def key(self, text: str, tokens: Sequence[Token]) -> bytes:
        digest = self._encoder.copy()
        digest.update(repr((text, [token[1:] for token in tokens])).encode())
        return digest.digest()[:16]

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Vectors]:
        found: dict[bytes, Vectors] = {}
        if not self._usable:
            return found
        with self._ignoring_errors(), self._transaction() as database:
            query = "SELECT content FROM entries JOIN vectors USING (id) WHERE key = ?"
            for key in keys:
                row = database.execute(query, (key,)).fetchone()
                if row and (vectors := _unpack(key, row[0])):
                    found[key] = vectors
            with suppress(sqlite3.OperationalError):  # a read-only cache is still of use
                uses = [(time.time(), key) for key in found]
                database.executemany("UPDATE entries SET used = ? WHERE key = ?", uses)
        return found

    def put(self, entries: Mapping[bytes, Vectors]) -> None:
        if not entries or not self._usable:
            return
        with self._ignoring_errors(), self._transaction() as database:
            for key, vectors in entries.items():
                database.execute(
                    "INSERT OR IGNORE INTO entries (key, used) VALUES (?, ?)", (key, time.time())
                )
                database.execute(
                    "REPLACE INTO vectors SELECT id, ? FROM entries WHERE key = ?",
                    (_pack(key, vectors), key),
                )
            while _bytes_in_use(database) > self._max_bytes and _drop_oldest(database):
                pass

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=_WAIT_SECONDS)) as database, database:
            database.executescript(_SCHEMA)
            yield database

    @contextmanager
    def _ignoring_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, UnicodeError) as error:
            logger.debug("The cache %s was passed over: %s", self._path, error)
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                self._usable = False  # rather than wait again for each batch
            elif code not in _NOT_CORRUPTION and not isinstance(error, OSError):
                with suppress(OSError):
                    self._path.unlink()


def _bytes_in_use(database: sqlite3.Connection) -> int:
    tables = "pragma_page_count, pragma_freelist_count, pragma_page_size"
    query = f"SELECT (page_count - freelist_count) * page_size FROM {tables}"
    return int(database.execute(query).fetchone()[0])


def _drop_oldest(database: sqlite3.Connection) -> bool:
    oldest = database.execute(
        "SELECT id FROM entries ORDER BY used LIMIT (SELECT count(*) / 10 + 1 FROM entries)"
    ).fetchall()
    database.executemany("DELETE FROM entries WHERE id = ?", oldest)
    database.executemany("DELETE FROM vectors WHERE id = ?", oldest)
    return bool(oldest)


def _pack(key: bytes, vectors: Vectors) -> bytes:
    shape = np.array([len(vectors.sentence), *vectors.tokens.shape], np.uint32)
    body = shape.tobytes() + vectors.sentence.tobytes() + vectors.tokens.tobytes()
    return body + _checksum(key, body)


def _unpack(key: bytes, content: object) -> Vectors | None:
    """Decodes a cached value, or returns None if its checksum fails. SQLite checks no values."""
    if not isinstance(content, bytes) or content[-4:] != _checksum(key, content[:-4]):
        return None
    size, rows, columns = np.frombuffer(content, np.uint32, 3).tolist()
    sentence = np.frombuffer(content, np.float32, size, offset=12)
    tokens = np.frombuffer(content, np.float16, rows * columns, offset=12 + sentence.nbytes)
    return Vectors(sentence.copy(), tokens.reshape(rows, columns).copy())


def _checksum(key: bytes, body: bytes) -> bytes:
    return zlib.crc32(body, zlib.crc32(key)).to_bytes(4)
