"""From `tracker_store` to a backend. None of these connects."""

import asyncio

import pytest

from assistant._project.problems import Problems
from assistant._project.readers.settings.endpoints import load_endpoints
from assistant._stores.opening import open_store


@pytest.fixture
def opened(tmp_path):
    def open_section(section):
        (tmp_path / "endpoints.yml").write_text(f"tracker_store: {section}")
        store = open_store(load_endpoints(tmp_path / "endpoints.yml", Problems()).store, tmp_path)
        asyncio.run(store.aclose())
        return store

    return open_section


@pytest.mark.parametrize(
    ("section", "title"),
    [
        ("{type: SQL}", "/rasa.db"),
        ("{type: sql, url: 'sqlite:///a/b.db', db: other}", "/a/b.db"),
        ("{type: sql, dialect: sqlite, db: ':memory:'}", "memory"),
        ("{type: SQL, dialect: postgresql, url: 'db:6'}", "PostgreSQL at db:6/rasa.db"),
        ("{type: sql, url: 'postgresql+psycopg2://me@db/a', db: b}", "PostgreSQL at db:5432/a"),
        ("{type: redis, url: db, port: 7}", "Redis at db:7"),
    ],
)
def test_the_address_follows_rasas_rules(opened, section, title):
    assert opened(section).title.endswith(title)


@pytest.mark.parametrize("url", ["db", "redis://db"])
def test_use_ssl(opened, url):
    store = opened(f"{{type: redis, url: '{url}', use_ssl: true}}")
    assert store._backend._client.connection_pool.connection_class.__name__ == "SSLConnection"
