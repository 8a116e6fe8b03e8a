"""Each kind of conversation store as a file: how it is dumped, put back and served."""

import json
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager

from tests.channels.platforms import SIGNING_SECRET, SLACK_TOKEN, TELEGRAM_TOKEN
from tests.databases import Postgres, Redis
from tests.processes import ASSISTANT, Process
from tests.released.probing import MODEL, read

TELEGRAM_SECRET = "telegram-secret"
_FORMAT = "SELECT version FROM assistant_format"


class SqliteStore:
    file = "sqlite.db"

    def __init__(self, folder):
        self._path = folder / self.file
        self.settings = {"type": "SQL", "dialect": "sqlite", "db": str(self._path)}

    def dump(self, path):
        with closing(sqlite3.connect(self._path)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        shutil.copy(self._path, path)

    def restore(self, path):
        shutil.copy(path, self._path)

    def format(self):
        with closing(sqlite3.connect(self._path)) as connection:
            return connection.execute(_FORMAT).fetchone()[0]

    def close(self):
        """It has no server."""


class PostgresStore:
    file = "postgresql.sql"

    def __init__(self, folder):
        self._server = Postgres()
        self._url = f"postgresql://bot@127.0.0.1:{self._server.port}/postgres"
        self.settings = {"type": "SQL", "url": self._url}
        self.close = self._server.remove

    def dump(self, path):
        command = ["pg_dump", "--inserts", "--no-owner", self._url]
        text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        # Without what only psql, or only this version of PostgreSQL, would take.
        path.write_text(re.sub(r"(?m)^(--.*|\\.*|SET .*|)\n", "", text), "utf-8")

    def restore(self, path):
        import psycopg

        with psycopg.connect(self._url) as connection:
            connection.execute(path.read_text("utf-8"))

    def format(self):
        import psycopg

        with psycopg.connect(self._url) as connection:
            return connection.execute(_FORMAT).fetchone()[0]


class RedisStore:
    file = "redis.json"

    def __init__(self, folder):
        import redis

        self._server = Redis()
        self._client = redis.Redis("127.0.0.1", self._server.port, decode_responses=True)
        self.settings = self._server.new_store() | {"key_prefix": "shop"}

    def dump(self, path):
        client, keys = self._client, {}
        readers = {
            "string": client.get,
            "hash": client.hgetall,
            "list": lambda key: client.lrange(key, 0, -1),
            "zset": lambda key: dict(client.zrange(key, 0, -1, withscores=True)),
        }
        for key in sorted(client.scan_iter()):
            keys[key] = {"type": (kind := client.type(key)), "value": readers[kind](key)}
        path.write_text(json.dumps(keys, indent=1) + "\n")

    def restore(self, path):
        client = self._client
        writers = {
            "string": client.set,
            "hash": lambda key, fields: client.hset(key, mapping=fields),
            "list": lambda key, items: client.rpush(key, *items),
            "zset": client.zadd,
        }
        for key, entry in read(path).items():
            writers[entry["type"]](key, entry["value"])

    def format(self):
        return int(self._client.get("shop:assistant:format"))

    def close(self):
        self._client.close()
        self._server.remove()


STORES = {"sqlite": SqliteStore, "postgresql": PostgresStore, "redis": RedisStore}


@contextmanager
def new_store(kind, folder):
    """An empty store, which `folder`'s endpoints.yml names."""
    with closing(STORES[kind](folder)) as store:
        (folder / "endpoints.yml").write_text(json.dumps({"tracker_store": store.settings}))
        yield store


@contextmanager
def serving(release, folder, platforms):
    """The bot `rasa3` on `folder`'s store, with the API, and Slack and Telegram at `platforms`."""
    slack = {"slack_token": SLACK_TOKEN, "slack_signing_secret": SIGNING_SECRET}
    telegram = {"access_token": TELEGRAM_TOKEN, "secret_token": TELEGRAM_SECRET}
    credentials = {
        "slack": slack | {"use_threads": True, "api_url": f"{platforms.url}/api"},
        "telegram": telegram | {"api_url": platforms.url},
    }
    (folder / "credentials.yml").write_text(json.dumps(credentials))
    flags = ["-m", release / "bots/rasa3" / MODEL, "--endpoints", "endpoints.yml", "--enable-api"]
    server = Process([*ASSISTANT, "run", *flags, "-p", "0"], folder, folder / "server.log")
    try:
        server.url = server.wait_for(lambda: re.search(r" running on (\S+)\n", server.log))[1]
        yield server
    finally:
        server.stop()


def tell_telegram(server, platforms, number, text):
    """Sends update `number`, a message in chat 77."""
    update = {"update_id": number, "message": {"chat": {"id": 77}, "text": text}}
    assert platforms.to_telegram_webhook(server, update, TELEGRAM_SECRET) == 200
