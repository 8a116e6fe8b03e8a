"""Stores conversations in PostgreSQL, and locks them with its advisory locks."""

import os
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from assistant._project.model.config import StoreSettings
from assistant._stores.backend import DRIVER_SECONDS, NewEvent, invalid_address
from assistant._stores.sql import PROBE_SENDER, Execute, Result, SqlBackend, insert, lock_number

_Connection = psycopg.Connection[Any]

# So that either end notices within seconds that the other's machine is gone.
_CLIENT_DEFAULTS = {
    "application_name": "assistant",
    "connect_timeout": DRIVER_SECONDS,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 15_000,
}
_SESSION_SETTINGS = f"""SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2;
    SET tcp_keepalives_count = 3; SET lock_timeout = '{DRIVER_SECONDS}s'"""
_LOCKS = "locks"


class _Link(NamedTuple):
    connection: _Connection
    socket: socket.socket  # a duplicate, by which another thread can end a wait


def open_backend(settings: StoreSettings, folder: Path, must_exist: bool) -> "PostgresBackend":
    named = {"host": settings.host, "port": settings.port, "dbname": settings.db or "rasa.db"}
    named |= {"user": settings.username, "password": settings.password}
    url = ""
    if settings.url:  # it says everything, as in Rasa
        url, named = f"postgresql://{settings.url.partition('://')[2]}", {}
    query = {k: v for k, v in settings.options.get("query", {}).items() if k != "driver"}
    options = {key: value for key, value in named.items() if value is not None} | query
    schema = os.environ.get("POSTGRESQL_SCHEMA")
    try:
        return PostgresBackend(url, options, settings.options.get("login_db"), schema)
    except psycopg.ProgrammingError:  # its message may quote the password
        raise invalid_address(settings) from None


class PostgresBackend(SqlBackend):
    writers = 4
    group_size = 1
    errors: tuple[type[Exception], ...] = (psycopg.Error,)
    _serial = "BIGSERIAL"
    _index = "sender_id, id"

    def __init__(
        self, url: str, settings: dict[str, Any], login_db: str | None, schema: str | None
    ) -> None:
        self._settings: dict[str, Any] = _CLIENT_DEFAULTS | conninfo_to_dict(url, **settings)
        self._login_db = login_db
        self._schema = schema
        # One for each thread, and one that holds all the locks, so that slow turns tie up none.
        self._links: dict[int | str, _Link] = {}
        self._interruptions = 0
        self._locking = threading.Lock()
        host, name = self._settings.get("host", "localhost"), self._settings.get("dbname", "")
        self.title = f"PostgreSQL at {host}:{self._settings.get('port', 5432)}/{name}"

    def prepare(self) -> None:
        if self._login_db and (name := self._settings.get("dbname")):
            settings: dict[str, Any] = self._settings | {"dbname": self._login_db}
            with psycopg.connect(autocommit=True, **settings) as login:
                login.execute("SELECT pg_advisory_lock(%s)", [lock_number(name)])
                if not login.execute("SELECT FROM pg_database WHERE datname = %s", [name]).rowcount:
                    login.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
        super().prepare()

    def _using(self, key: int | str, work: Callable[[_Connection], Result]) -> Result:
        """Runs `work` on the connection kept under `key`, or on a new one if that has died."""
        interruptions = self._interruptions
        try:
            if kept := self._links.get(key):
                try:
                    return work(kept.connection)
                except psycopg.OperationalError as error:
                    has_died = kept.connection.broken or str(error.sqlstate).startswith("57P")
                    if not has_died or interruptions != self._interruptions:
                        raise
            return work(self._connect(key))
        except psycopg.errors.ReadOnlySqlTransaction:
            self.interrupt()  # all connections would stay read-only, or with the standby
            raise

    def _connect(self, key: int | str) -> _Connection:
        self._drop(key)
        connection = psycopg.connect(autocommit=True, **self._settings)
        self._links[key] = _Link(connection, socket.socket(fileno=socket.dup(connection.fileno())))
        connection.execute(_SESSION_SETTINGS)
        if self._schema:
            connection.execute("SELECT set_config('search_path', %s, false)", [self._schema])
        return connection

    def _reading(self, work: Callable[[Execute], Result]) -> Result:
        return self._using(threading.get_ident(), lambda connection: work(_executor(connection)))

    def _writing(self, subject: str, work: Callable[[Execute], Result]) -> Result:
        def transact(connection: _Connection) -> Result:
            with connection.transaction():
                connection.execute("SELECT pg_advisory_xact_lock(%s)", [-lock_number(subject)])
                return work(_executor(connection))

        return self._using(threading.get_ident(), transact)

    def _has_table(self, execute: Execute, name: str) -> bool:
        return execute("SELECT to_regclass(?)", [name])[0][0] is not None

    def try_lock(self, sender: str) -> bool:
        return self._on_lock("SELECT pg_try_advisory_lock(?)", sender)

    def unlock(self, sender: str) -> None:
        if _LOCKS in self._links:  # otherwise the lock has ended with it
            self._on_lock("SELECT pg_advisory_unlock(?)", sender)

    def _on_lock(self, statement: str, sender: str) -> bool:
        with self._locking:
            rows = self._using(_LOCKS, lambda c: _executor(c)(statement, [lock_number(sender)]))
        return bool(rows[0][0])

    def probe(self, events: Sequence[NewEvent]) -> None:
        def write(execute: Execute) -> None:
            execute("SAVEPOINT probe")
            insert(execute, PROBE_SENDER, events, None)
            execute("ROLLBACK TO probe")  # unlike DELETE, it needs no privilege

        self._writing(PROBE_SENDER, write)

    def interrupt(self) -> None:
        self._interruptions += 1
        for link in self._links.copy().values():
            with suppress(OSError):
                link.socket.shutdown(socket.SHUT_RDWR)

    def disconnect(self) -> None:
        self._drop(threading.get_ident())

    def close(self) -> None:
        if self._locking.acquire(blocking=False):
            self._drop(_LOCKS)
        self.interrupt()

    def _drop(self, key: int | str) -> None:
        if link := self._links.pop(key, None):
            link.connection.close()
            link.socket.close()


def _executor(connection: _Connection) -> Execute:
    def execute(statement: str, values: Sequence[Any] = ()) -> list[Any]:
        cursor = connection.execute(statement.replace("?", "%s"), values)
        return cursor.fetchall() if cursor.description else []

    return execute
