"""Stores each conversation as a Redis list. A lock is a lease, which a thread renews."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from assistant._project.model.config import StoreSettings
from assistant._stores import backend
from assistant._stores.heartbeat import LEASE_SECONDS, Heartbeat

_LEASE_MILLISECONDS = 1000 * LEASE_SECONDS

# Each script runs whole or not at all, and does no harm if it is sent twice.
# One that has begun to write may go on beyond `maxmemory`, so `_LOCK` can force its way by a DEL.
_LOCK = """
    local holder = redis.call('GET', KEYS[1])
    if holder and holder ~= ARGV[1] then return 0 end
    if ARGV[3] == '1' then redis.call('DEL', KEYS[1]) end
    redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
    return 1"""
_LEASE = """
    if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end"""
_READ = """
    local start = tonumber(ARGV[2]) or tonumber(redis.call('HGET', KEYS[2], ARGV[1])) or 0
    if start < 0 then start = math.max(redis.call('LLEN', KEYS[1]) + start, 0) end
    return {start, redis.call('LRANGE', KEYS[1], start, start + ARGV[3] - 1)}"""
_PROBE = """
    redis.call('RPUSH', KEYS[1], unpack(ARGV))
    redis.call('DEL', KEYS[1])"""
_WRITE = """
    local events, sessions, reminders, updated, handoffs, format = unpack(KEYS)
    local sender, mode, last, due, time, session, entry = unpack(ARGV, 1, 7)
    if mode == 'replace' then
        redis.call('DEL', events)
        redis.call('HDEL', sessions, sender)
        redis.call('ZREM', updated, sender)
    else
        local found = redis.call('LINDEX', events, -1) or ''
        if found == ARGV[#ARGV] and found ~= last then return redis.call('LLEN', events) end
        if found ~= last then return -1 end
    end
    local before = redis.call('LLEN', events)
    for index = 8, #ARGV do redis.call('RPUSH', events, ARGV[index]) end
    if session ~= '' then
        redis.call('HSET', sessions, sender, math.max(before + session - 1, 0))
    end
    if time ~= '' then redis.call('ZADD', updated, 'GT', time, sender) end
    if due == '' then redis.call('ZREM', reminders, sender)
    else redis.call('ZADD', reminders, due, sender) end
    if entry == '' then redis.call('HDEL', handoffs, sender)
    else
        redis.call('HSET', handoffs, sender, entry)
        if redis.call('GET', format) == '1' then redis.call('SET', format, '2') end
    end
    return redis.call('LLEN', events)"""


def open_backend(settings: StoreSettings, folder: Path, must_exist: bool) -> "RedisBackend":
    url, options = settings.url, settings.options.copy()
    key_prefix = options.pop("key_prefix", None)
    if options.pop("use_ssl", False):
        url = url and url.replace("redis://", "rediss://", 1)
        options |= {} if url else {"ssl": True}
    options |= {key: getattr(settings, key) for key in ("host", "port", "username", "password")}
    try:
        options["db"] = settings.db and int(settings.db)
        return RedisBackend(url, {k: v for k, v in options.items() if v is not None}, key_prefix)
    except ValueError:
        raise backend.invalid_address(settings) from None


class RedisBackend:
    is_shared = True
    writers = 4
    group_size = 1
    errors: tuple[type[Exception], ...] = (redis.RedisError,)

    def __init__(self, url: str | None, settings: dict[str, Any], key_prefix: str | None) -> None:
        options: dict[str, Any] = settings | {
            "decode_responses": True,
            "socket_timeout": backend.DRIVER_SECONDS,
            "socket_connect_timeout": backend.DRIVER_SECONDS,
            "retry": Retry(NoBackoff(), 1, (redis.ConnectionError,)),
        }
        self._client: Any = redis.Redis.from_url(url, **options) if url else redis.Redis(**options)
        address = self._client.connection_pool.connection_kwargs
        self.title = f"Redis at {address.get('host', 'a socket')}:{address.get('port', 6379)}"
        self._prefix = f"{key_prefix}:assistant:" if key_prefix else "assistant:"
        self._lock, self._lease, self._read, self._write, self._probe = map(
            self._client.register_script, (_LOCK, _LEASE, _READ, _WRITE, _PROBE)
        )
        self._holder = uuid.uuid4().hex
        self._held: set[str] = set()
        self._has_refused = False  # a write, and no probe has passed since
        self._heartbeat = Heartbeat(self._renew_leases, self.errors)

    def _keys(self, *names: str) -> list[str]:
        return [self._prefix + name for name in names]

    def prepare(self, read_only: bool) -> None:
        [key] = self._keys("format")
        if not self._client.exists(key):
            if read_only:
                return
            self._client.set(key, backend.FORMAT_VERSION, nx=True)
        backend.check_format(self._client.get(key), self.title)

    def try_lock(self, sender: str) -> bool:
        # No turn starts once Redis has refused, but a deletion must be able to make room.
        arguments: list[str | int] = [self._holder, _LEASE_MILLISECONDS, int(self._has_refused)]
        with self._noting_refusal():
            if taken := self._lock(self._keys(f"lock:{sender}"), arguments):
                self._held.add(sender)
        return bool(taken)

    def unlock(self, sender: str) -> None:
        self._held.discard(sender)
        self._lease(self._keys(f"lock:{sender}"), [self._holder, 0])

    def _renew_leases(self) -> None:
        for sender in self._held.copy():
            self._lease(self._keys(f"lock:{sender}"), [self._holder, _LEASE_MILLISECONDS])

    def read(self, sender: str, start: int | None, limit: int) -> list[backend.Row]:
        keys = self._keys(f"events:{sender}", "sessions")
        first, events = self._read(keys, [sender, "" if start is None else start, limit])
        return [backend.Row(*row) for row in enumerate(events, first)]

    def recent(self, limit: int) -> dict[str, float]:
        return dict(self._client.zrevrange(*self._keys("updated"), 0, limit - 1, withscores=True))

    def append(self, turns: Sequence[backend.Append]) -> list[backend.Row | None]:
        [turn] = turns
        length = self._store("append", turn)
        return [None if length < 0 else backend.Row(length - 1, turn.events[-1].data)]

    def replace(self, whole: backend.Append) -> None:
        self._store("replace", whole)

    def _store(self, mode: str, turn: backend.Append) -> int:
        sender, events, due = turn.sender, turn.events, turn.due
        last, entry = turn.last.data if turn.last else "", turn.entry or ""
        indexes = "sessions", "reminders", "updated", "handoffs", "format"
        keys = self._keys(f"events:{sender}", *indexes)
        time = max((event.timestamp for event in events), default="")
        sessions = (at for at, event in enumerate(events) if event.type_name == "session_started")
        head = [sender, mode, last, "" if due is None else due, time, max(sessions, default="")]
        return int(self._write(keys, [*head, entry, *(event.data for event in events)]))

    def due(self, now: float) -> list[str]:
        return list(self._client.zrangebyscore(*self._keys("reminders"), "-inf", now, 0, 1000))

    def handoffs(self) -> dict[str, str]:
        return dict(self._client.hgetall(*self._keys("handoffs")))

    def latest(self, rank: float, limit: int) -> list[tuple[float, backend.Summary]]:
        [key] = self._keys("updated")
        found = self._client.zrevrangebyscore(key, rank, "-inf", 0, limit, withscores=True)
        return [(time, backend.Summary(sender, time)) for sender, time in found]

    def summaries(self, before: float, limit: int) -> list[backend.Summary]:
        [key] = self._keys("updated")
        found = self._client.zrevrangebyscore(key, f"({before}", "-inf", 0, limit, withscores=True)
        return [backend.Summary(*pair) for pair in found]

    def last_events(self) -> dict[str, backend.LastEvent]:
        found = self._client.zscan_iter(*self._keys("updated"), count=1000)
        return {sender: backend.LastEvent(updated, 0) for sender, updated in found}

    def read_whole(self, senders: Sequence[str]) -> dict[str, list[backend.Row]]:
        pipeline = self._client.pipeline(transaction=False)
        for sender in senders:
            pipeline.lrange(*self._keys(f"events:{sender}"), 0, -1)
        found = zip(senders, pipeline.execute(), strict=True)
        return {sender: [backend.Row(*row) for row in enumerate(rows)] for sender, rows in found}

    def probe(self, sender: str, events: Sequence[backend.NewEvent]) -> None:
        with self._noting_refusal():
            self._probe(self._keys(f"events:{sender}"), [event.data for event in events])
        self._has_refused = False

    @contextmanager
    def _noting_refusal(self) -> Iterator[None]:
        try:
            yield
        except redis.ResponseError:
            self._has_refused = True
            # After a failover, the address may lead to the new primary.
            self._client.connection_pool.disconnect(inuse_connections=False)
            raise

    def interrupt(self) -> None:
        """Each call ends by the socket's time-out."""

    def disconnect(self) -> None:
        """The threads share a pool of connections."""

    def close(self) -> None:
        self._heartbeat.stop()
        self._client.close()
