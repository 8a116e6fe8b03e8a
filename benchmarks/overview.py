"""The inspector's overview and Review, on a large store that a server is using."""

import asyncio
import json
import os
import random
import sqlite3
import time
from contextlib import closing
from datetime import date, timedelta
from itertools import count, groupby
from pathlib import Path
from statistics import median, quantiles

from benchmarks.endurance import parcel_scripts, trained_parcels
from benchmarks.frameworks import OURS, Server
from benchmarks.setting import Setting, show

_CONVERSATIONS, _DAYS = 100_000, 90
_STORE = ".assistant/conversations.db"
_COLUMNS = "sender_id, type_name, timestamp, intent_name, action_name, data"


def large_store(setting: Setting) -> None:
    """The courier bot's conversations, each cut at a random turn and moved to a random time."""
    folder = trained_parcels(setting)
    with OURS.serving(folder) as server:
        asyncio.run(_record(server))
        show("events in the store", f"{_multiply(folder / _STORE):,}")
        asyncio.run(_measure(server, folder))


async def _record(server: Server) -> None:
    await server.first_answer("/webhooks/rest/webhook", {"message": "hello"})
    for number, script in enumerate(parcel_scripts()):
        for text in script:
            await server.say(f"seed {number}", text)


def _multiply(path: Path) -> int:
    rng, now = random.Random(0), time.time()
    with closing(sqlite3.connect(path)) as store, store:
        rows = store.execute(f"SELECT {_COLUMNS} FROM events ORDER BY id").fetchall()
        seeds = [[*own] for _, own in groupby(rows, lambda row: row[0])]
        times = sorted(now - rng.random() * _DAYS * 86_400 for _ in range(_CONVERSATIONS))
        for number, began in enumerate(times):
            seed = rng.choice(seeds)
            ends = [at for at, row in enumerate(seed) if row[1] == "user"][1:]
            end = rng.choice(ends) if ends and rng.random() < 0.5 else None
            copies = [
                (f"user {number}", kind, moved, intent, action, data.replace(str(at), str(moved)))
                for _, kind, at, intent, action, data in seed[:end]
                for moved in [began + at - seed[0][2]]
            ]
            store.executemany(f"INSERT INTO events ({_COLUMNS}) VALUES (?,?,?,?,?,?)", copies)
        return store.execute("SELECT count(*) FROM events").fetchone()[0]


async def _measure(server: Server, folder: Path) -> None:
    turns = ((f"live {number}", text) for number in count() for text in parcel_scripts()[0])

    async def timed_turns(while_: "asyncio.Task[object]") -> list[float]:
        times = []
        while not while_.done():
            times.append(await server.timed(*next(turns)))
            await asyncio.sleep(0.02)
        await while_
        return times

    idle = await timed_turns(asyncio.create_task(asyncio.sleep(10)))
    for start in ("first, cold disk", "first", "later"):
        if start != "later":
            _forget_index(folder)
        _set_cached(folder / _STORE, is_cached="cold" not in start)
        with OURS.serving(folder, command=("inspect", "--no-browser")) as inspector:
            await inspector.first_answer("/api/say", {"text": "hello"})
            meanwhile = await timed_turns(asyncio.create_task(_open_views(inspector, start)))
        for name, times in (("alone", idle), ("meanwhile", meanwhile)):
            figures = f"{median(times):.1f}, {quantiles(times, n=100)[-1]:.1f}"
            show(f"the server's turns {name}, ms: median, 99th percentile", figures)
        show("ratio of the medians", f"{median(meanwhile) / median(idle):.2f}")


def _forget_index(folder: Path) -> None:
    for path in folder.glob(".assistant/review-index.db*"):
        path.unlink()


def _set_cached(path: Path, *, is_cached: bool) -> None:
    """Puts a file in the system's cache, or takes it out. Linux only."""
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        while is_cached and file.read(2**24):
            pass


async def _open_views(inspector: Server, start: str) -> None:
    began, is_shown = time.perf_counter(), False
    for days in (7, _DAYS + 1):
        period = {"first": str(date.today() - timedelta(days - 1))}
        while True:  # as the page asks
            answer = await inspector.post("/api/overview", period)
            seconds = f"{time.perf_counter() - began:.1f}"
            if not is_shown and answer["result"] and answer["result"]["totals"]["conversations"]:
                is_shown = True
                show(f"{start}: the first figures, s", seconds)
            if answer["reading"]["is_complete"]:
                break
            await asyncio.sleep(bool(answer["reading"]["unread"]))
        show(f"{start}: {days} days are exact, s", seconds)
    for route, body in (
        ("overview", {"refresh": True}),
        ("conversations", {}),
        ("conversations", {"search": "parcel damaged"}),
        ("conversations", {"page": 1500}),
        ("groups", {}),
    ):
        began = time.perf_counter()
        await inspector.post(f"/api/{route}", body)
        show(f"then {route} {json.dumps(body)}, s", f"{time.perf_counter() - began:.2f}")
