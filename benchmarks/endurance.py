"""A very long conversation, and a very long run, of the courier bot: repair, forms and actions."""

import asyncio
import os
import signal
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median

from benchmarks.frameworks import OURS, Server
from benchmarks.repair import PARCELS
from benchmarks.repair_cases import read_lines
from benchmarks.setting import Setting, show

_WEBHOOK = "/webhooks/rest/webhook"
_LONG, _SOAK = 10_000, 200_000  # turns


def long_conversation(setting: Setting) -> None:
    """One user sends parcel after parcel in one session, and another speaks in between."""
    folder, script = trained_parcels(setting), parcel_scripts()[0]

    async def compare(server: Server) -> None:
        await server.first_answer(_WEBHOOK, {"message": script[0]})
        for number, text in enumerate(script * -(-_LONG // len(script))):
            await server.say("long", text)
            await server.say(f"other {number // len(script)}", text)
        times: dict[bool, list[float]] = defaultdict(list)
        for number in range(30):
            for text in script:  # so that the next round holds its turn 10
                await server.say(f"short {number}", text)
            for text in script:
                for sender in ("long", f"short {number}"):
                    times[sender == "long"].append(await server.timed(sender, text))
        short, long = median(times[False]), median(times[True])
        show(f"turns {len(script) + 1} to {2 * len(script)}, ms", f"{short:.2f}")
        show(f"turns beyond {_LONG:,}, ms", f"{long:.2f}, or {long / short:.2f} times")

    async def load_cold(server: Server) -> None:
        await server.first_answer(_WEBHOOK, {"message": script[0]})
        turns = ((f"bystander {number}", text) for number in count() for text in script)
        usual = [await server.timed(*turn) for turn in islice(turns, 400)][100:]
        loading, meanwhile = asyncio.create_task(server.timed("long", script[0])), []
        while not loading.done():
            meanwhile.append(await server.timed(*next(turns)))
        show("its cold load beside a busy user, s", f"{loading.result() / 1000:.1f}")
        for name, times in (("before", usual), ("meanwhile", meanwhile)):
            show(f"that user's turns {name}, ms", f"{median(times):.2f}, {max(times):.0f} at most")

    for measure in (compare, load_cold):
        with OURS.serving(folder) as server:
            asyncio.run(measure(server))


def soak(setting: Setting) -> None:
    """32 users on two workers, of which one is killed halfway."""
    folder, scripts = trained_parcels(setting), cycle(parcel_scripts())
    answered: dict[str, list[str]] = defaultdict(list)
    unanswered: Counter[str] = Counter()
    numbers = count(1)

    def turns_of(user: int) -> Iterator[tuple[str, str]]:
        for visit in count():
            yield from ((f"{user} {visit}", text) for text in next(scripts))

    async def talk(server: Server, user: int) -> None:
        for sender, text in turns_of(user):
            if (number := next(numbers)) > _SOAK:
                return
            if number % (_SOAK // 10) == 0:
                show(f"memory after {number:,} turns", f"{server.megabytes():.0f} MB")
            if number == _SOAK // 2 + 1:
                os.kill(server.pids()[1], signal.SIGKILL)
            try:
                await server.say(sender, text)
                answered[sender].append(text)
            except ConnectionError:
                unanswered[sender] += 1

    async def run(server: Server) -> None:
        await server.first_answer(_WEBHOOK, {"message": "hello"})
        began = time.perf_counter()
        await asyncio.gather(*(talk(server, user) for user in range(32)))
        show("turns a second", f"{_SOAK / (time.perf_counter() - began):.0f}")

    with OURS.serving(folder, "--workers", "2") as server:
        asyncio.run(run(server))
    stored = _stored_messages(folder)
    lost = sum(_missing(texts, iter(stored[sender])) for sender, texts in answered.items())
    total = sum(map(len, answered.values()))
    show("turns answered; not answered", f"{total:,}; {unanswered.total()}")
    show("answered turns that are not stored, in order", str(lost))


def _missing(answered: list[str], stored: Iterator[str]) -> int:
    return sum(text not in stored for text in answered)


def _stored_messages(folder: Path) -> dict[str, list[str]]:
    query = """SELECT sender_id, data ->> 'text' FROM events
        WHERE type_name = 'user' AND data ->> '$.parse_data.is_part' IS NULL ORDER BY id"""
    messages = defaultdict(list)
    with closing(sqlite3.connect(folder / ".assistant/conversations.db")) as store:
        for sender, text in store.execute(query):
            messages[sender].append(text)
    return messages


def parcel_scripts() -> list[list[str]]:
    return [
        [turn["say"] if isinstance(turn, dict) else turn for turn in conversation["turns"]]
        for conversation in read_lines(PARCELS / "development.jsonl")
    ]


def trained_parcels(setting: Setting) -> Path:
    OURS.run(folder := setting.folder(OURS, "parcels", PARCELS), "train")
    return folder
