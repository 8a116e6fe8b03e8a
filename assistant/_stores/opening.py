"""Opens the store that endpoints.yml names. A driver is imported only when it is needed."""

import os
from pathlib import Path
from typing import Any

from assistant._errors import AssistantError
from assistant._project.model.config import StoreSettings
from assistant._stores.backend import Backend
from assistant._stores.memory import MemoryBackend
from assistant._stores.store import Store

DEFAULT_FILE = Path(".assistant/conversations.db")


def open_store(settings: StoreSettings, folder: Path, *, durable: bool) -> Store:
    """Where the settings name no store, `durable` chooses between SQLite and memory."""
    kind = settings.kind or ("sqlite" if durable else "memory")
    try:
        backend = MemoryBackend() if kind == "memory" else _BACKENDS[kind](settings, folder)
    except ImportError as error:
        raise AssistantError(
            f"{settings.place}: this store needs the package '{error.name}'. "
            f"Install assistant with its '{kind}' extra."
        ) from None
    return Store(backend, settings.keep_seconds)


def open_existing_store(settings: StoreSettings, folder: Path) -> Store:
    """That of `assistant run`, to read from. No file is created for it."""
    if settings.kind == "memory":
        raise AssistantError(f"{settings.place}: conversations in memory end with their server.")
    file = folder / (settings.db or DEFAULT_FILE)
    if settings.kind in (None, "sqlite") and not file.exists():
        raise AssistantError(
            f"{file}: no conversations are stored yet. 'assistant run' keeps them."
        )
    return open_store(settings, folder, durable=True)


def _sqlite(settings: StoreSettings, folder: Path) -> Backend:
    from assistant._stores.sqlite import SqliteBackend

    return SqliteBackend(folder / (settings.db or DEFAULT_FILE))


def _postgresql(settings: StoreSettings, folder: Path) -> Backend:
    import psycopg

    from assistant._stores.postgres import PostgresBackend

    named = _given(
        host=settings.host,
        port=settings.port,
        dbname=settings.db,
        user=settings.username,
        password=settings.password,
    )
    options = named | settings.options
    schema = os.environ.get("POSTGRESQL_SCHEMA")
    try:
        return PostgresBackend(settings.url or "", options, settings.login_db, schema)
    except psycopg.ProgrammingError:  # its message may quote the password
        raise _unusable(settings) from None


def _redis(settings: StoreSettings, folder: Path) -> Backend:
    from assistant._stores.redis import RedisBackend

    try:
        named = _given(
            host=settings.host,
            port=settings.port,
            db=settings.db and int(settings.db),
            username=settings.username,
            password=settings.password,
        )
        return RedisBackend(settings.url, named | settings.options, settings.key_prefix)
    except ValueError:
        raise _unusable(settings) from None


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _unusable(settings: StoreSettings) -> AssistantError:
    return AssistantError(
        f"{settings.place}: the store's 'url', 'db' or 'query' is not valid. "
        "docs/deployment.md has examples."
    )


_BACKENDS = {"sqlite": _sqlite, "postgresql": _postgresql, "redis": _redis}
