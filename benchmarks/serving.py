"""The benchmark bot over the REST webhook, with default flags. No text is sent twice."""

import asyncio
import random
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.frameworks import OURS, Framework, Server
from benchmarks.setting import Setting, show

_THROUGHPUT = "turns a second, 32 users"
_LONG = "turn 500 of one conversation, ms"
_MEDIAN = "median turn, one user, ms"


def speed(setting: Setting) -> None:
    trained_on = {example.text for example in setting.examples("snips/train_70.yml")}
    texts = sorted({example.text for example in setting.examples("snips/train.yml")} - trained_on)
    random.Random(0).shuffle(texts)
    results = []
    for framework in setting.frameworks:
        with framework.serving(_trained(setting, framework)) as server:
            results.append(asyncio.run(_measure(server, iter(texts))))
    for measure in results[0]:
        setting.compare(measure, [result[measure] for result in results], measure == _THROUGHPUT)
    show("our turn 500 against our median", f"{results[0][_LONG] / results[0][_MEDIAN]:.2f} times")


def many_conversations(setting: Setting) -> None:
    async def user(numbers: Iterator[int]) -> None:
        for number in numbers:
            await server.say(f"user {number}", "/PlayMusic")

    async def measure() -> None:
        await server.first_answer("/webhooks/rest/webhook", {"message": "/PlayMusic"})
        for start, stop in [(0, 10_000), (10_000, 50_000), (50_000, 100_000)]:
            numbers = iter(range(start, stop))
            await asyncio.gather(*(user(numbers) for _ in range(32)))
            show(f"memory after {stop:,} conversations", f"{server.megabytes():.0f} MB")

    with OURS.serving(_trained(setting, OURS)) as server:
        asyncio.run(measure())


def _trained(setting: Setting, framework: Framework) -> Path:
    """Rasa's model is kept in the work folder, since it takes so long to train."""
    folder = setting.work / framework.name / "benchmark"
    if framework is OURS or not any(folder.glob("models/*.tar.gz")):
        framework.run(setting.folder(framework, "benchmark", setting.bots / "benchmark"), "train")
    shutil.rmtree(folder / ".assistant", ignore_errors=True)
    return folder


async def _measure(server: Server, texts: Iterator[str]) -> dict[str, float]:
    async def turn(sender: str) -> float:
        began = time.perf_counter()
        await server.say(sender, next(texts))
        return 1000 * (time.perf_counter() - began)

    async def user(name: str, turns: int) -> list[float]:
        return [await turn(f"{name} {number // 5}") for number in range(turns)]

    start_up = await server.first_answer("/webhooks/rest/webhook", {"message": "play some jazz"})
    single = await user("alone", 200)
    began = time.perf_counter()
    await asyncio.gather(*(user(f"user {number}", 20) for number in range(32)))
    throughput = 640 / (time.perf_counter() - began)
    megabytes = server.megabytes()
    long = [await turn("talker") for _ in range(510)]
    return {
        "process start to first answer, s": start_up,
        _MEDIAN: median(single),
        _THROUGHPUT: throughput,
        _LONG: median(long[-21:]),
        "memory, all processes, MB": megabytes,
    }
