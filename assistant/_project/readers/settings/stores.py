"""`tracker_store` and `lock_store` in endpoints.yml, with Rasa's keys."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from assistant._project.model.config import StoreSettings
from assistant._project.readers.nodes import Node
from assistant._project.readers.settings.variables import with_variables

_COMMON_KEYS = ("type", "url", "host", "port", "db", "username", "password", "record_exp")
_SQL_KEYS = (*_COMMON_KEYS, "dialect", "login_db", "query")
_SSL_FILES = ("ssl_keyfile", "ssl_certfile", "ssl_ca_certs")
_REDIS_KEYS = (*_COMMON_KEYS, "key_prefix", "use_ssl", *_SSL_FILES)
_INSTEAD = "The default store is used. Choose SQLite, PostgreSQL or Redis."


def read_store(root: Node) -> StoreSettings:
    section = root.get("tracker_store")
    kind = _kind(section)
    if kind not in ("", "inmemory", "memory", "sql", "redis"):
        section.warn(f"this type of 'tracker_store' is not supported. {_INSTEAD}")
        return StoreSettings()
    section = with_variables(section)
    keep = section.get("record_exp").number("'record_exp'", 0)
    if keep < 0:
        section.get("record_exp").error("'record_exp' must be a number of seconds, or 0 for ever.")
    settings = StoreSettings(keep_seconds=keep or None, place=section.place)
    if kind == "sql":
        settings = _sql(section, settings)
    elif kind == "redis":
        settings = _redis(section, settings)
    else:
        section.check_keys("a 'tracker_store' of this type", ("type", "record_exp"))
        settings = replace(settings, kind="memory" if kind else None)
    if _kind(root.get("lock_store")) not in ("", "inmemory", "memory") and kind != "redis":
        root.get("lock_store").warn("'lock_store' is not used: the tracker store holds the locks.")
    return settings


def _kind(section: Node) -> str:
    """`InMemoryTrackerStore`, `in_memory` and a class path of Rasa's are all the same."""
    written = with_variables(section.get("type")).written.lower().replace("_", "")
    name = written.rpartition(".")[2] if written.startswith("rasa") else written
    return re.sub("(tracker|lock)store$", "", name)


def _sql(section: Node, settings: StoreSettings) -> StoreSettings:
    section.check_keys("'tracker_store'", _SQL_KEYS)
    settings = _with_address(section, settings)
    scheme, _, rest = (settings.url or "").partition("://")
    dialect = (scheme or _text(section, "dialect") or "sqlite").lower().partition("+")[0]
    if dialect == "sqlite":
        file = rest.removeprefix("/") or settings.db or "rasa.db"
        return replace(settings, kind="memory" if file == ":memory:" else "sqlite", db=file)
    if dialect not in ("postgresql", "postgres"):
        section.warn(f"this SQL dialect is not supported. {_INSTEAD}")
        return StoreSettings(keep_seconds=settings.keep_seconds)
    query = section.get("query").entries("'query'")
    options = {key: node.text("each value of 'query'") for key, node in query.items()}
    if settings.url:  # it says everything, as in Rasa
        settings = StoreSettings(url=f"postgresql://{rest}", keep_seconds=settings.keep_seconds)
    else:
        settings = replace(settings, db=settings.db or "rasa.db")
    return replace(
        settings,
        kind="postgresql",
        login_db=_text(section, "login_db"),
        options={key: value for key, value in options.items() if key != "driver"},
        place=section.place,
    )


def _redis(section: Node, settings: StoreSettings) -> StoreSettings:
    section.check_keys("'tracker_store'", _REDIS_KEYS)
    settings = _with_address(section, settings)
    options: dict[str, object] = {key: v for key in _SSL_FILES if (v := _text(section, key))}
    if section.get("use_ssl").flag("'use_ssl'", False):
        if settings.url:
            settings = replace(settings, url=settings.url.replace("redis://", "rediss://", 1))
        else:
            options["ssl"] = True
    return replace(settings, kind="redis", key_prefix=_text(section, "key_prefix"), options=options)


def _with_address(section: Node, settings: StoreSettings) -> StoreSettings:
    """`url` is a whole URL, or a host with or without its port."""
    address = _text(section, "url") or _text(section, "host")
    port = int(section.get("port").number("'port'", 0)) or None
    url, host = (address, None) if address and "://" in address else (None, address)
    if host and not host.startswith("/"):
        try:
            parts = urlsplit(f"//{host}")
            host, port = parts.hostname, parts.port or port
        except ValueError:
            section.error("the store's 'url' is not a host. Write it like localhost:5432.")
    return replace(
        settings,
        url=url,
        host=host,
        port=port,
        db=_text(section, "db"),
        username=_text(section, "username"),
        password=_text(section, "password"),
    )


def _text(section: Node, key: str) -> str | None:
    return section.get(key).text(f"'{key}'") or None
