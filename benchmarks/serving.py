"""The benchmark bot over the REST webhook, with default flags. No text is sent twice."""

import asyncio
import random
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

from assistant._runtime.engine import Engine
from assistant.sdk._calling import resolved
from benchmarks.frameworks import OURS, Framework, Server
from benchmarks.setting import Setting, show

_RUNS = 3
_THROUGHPUT = "turns a second, 32 users"
_WITH_WORKERS = "the same, with our two workers"
_MEDIAN = "median turn, one user, ms"
_MEMORY = "memory, all processes, MB"


def speed(setting: Setting) -> None:
    """The median of three runs, in which the frameworks take turns."""
    texts = unseen_texts(setting)
    folders = {framework: trained(setting, framework) for framework in setting.frameworks}

    def run(framework: Framework, *flags: str) -> dict[str, float]:
        shutil.rmtree(folders[framework] / ".assistant", ignore_errors=True)
        with framework.serving(folders[framework], *flags) as server:
            return asyncio.run(_measure(server, iter(texts)))

    runs: dict[Framework, list[dict[str, float]]] = {framework: [] for framework in folders}
    for _ in range(_RUNS):
        workers = run(OURS, "--workers", "2")
        for framework, results in runs.items():
            result = run(framework)
            shared = workers if framework is OURS else result
            result[_WITH_WORKERS] = shared[_THROUGHPUT]
            result["memory, with our two workers, MB"] = shared[_MEMORY]
            results.append(result)
    for measure in runs[OURS][0]:
        values = [[result[measure] for result in results] for results in runs.values()]
        setting.compare(measure, [*map(median, values)], measure in (_THROUGHPUT, _WITH_WORKERS))
        show("  each run", "; ".join(", ".join(f"{v:,.2f}" for v in own) for own in values))


def stages(setting: Setting) -> None:
    """Where a turn's time goes. Each stage includes those before, and they take turns."""
    folder, texts = trained(setting, OURS), unseen_texts(setting)[:600]
    (folder / "sqlite.yml").write_text("tracker_store: {type: sql, db: .assistant/stages.db}")

    async def measure(server: Server) -> None:
        memory = Engine.load(folder, persistence="memory")
        sqlite = Engine.load(folder, endpoints=folder / "sqlite.yml")
        assert memory.model.interpreter
        encoder: Any = memory.model.interpreter._featurizer.encoder
        pieces = {t: encoder._tokenizer.encode(t, add_special_tokens=False).ids for t in texts}
        work: dict[str, Callable[[str, str], Any]] = {
            "the encoder's pass alone": lambda text, _: encoder._run(pieces[text]),
            "the whole parse": lambda text, _: memory.model.parse_batch([text]),
            "a turn, stored in memory": lambda text, sender: memory.respond(text, sender, "rest"),
            "a turn, flushed to SQLite": lambda text, sender: sqlite.respond(text, sender, "rest"),
            "the same over HTTP": lambda text, sender: server.say(sender, text),
        }
        await server.first_answer("/webhooks/rest/webhook", {"message": "play some jazz"})
        seconds: dict[str, list[float]] = {stage: [] for stage in work}
        for start in range(0, len(texts), 50):
            for stage, call in work.items():
                for number, text in enumerate(texts[start : start + 50], start):
                    began = time.perf_counter()
                    await resolved(call(text, str(number // 5)))
                    seconds[stage].append(time.perf_counter() - began)
        for stage, times in seconds.items():
            show(f"{stage}, ms", f"{1000 * median(times):.2f}")
        await memory.close()
        await sqlite.close()

    with OURS.serving(folder) as server:
        asyncio.run(measure(server))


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

    with OURS.serving(trained(setting, OURS)) as server:
        asyncio.run(measure())


def trained(setting: Setting, framework: Framework) -> Path:
    """Rasa's model is kept in the work folder, since it takes so long to train."""
    folder = setting.work / framework.name / "benchmark"
    if framework is OURS or not any(folder.glob("models/*.tar.gz")):
        framework.run(setting.folder(framework, "benchmark", setting.bots / "benchmark"), "train")
    shutil.rmtree(folder / ".assistant", ignore_errors=True)
    return folder


def unseen_texts(setting: Setting) -> list[str]:
    trained_on = {example.text for example in setting.examples("snips/train_70.yml")}
    texts = sorted({example.text for example in setting.examples("snips/train.yml")} - trained_on)
    random.Random(0).shuffle(texts)
    return texts


async def _measure(server: Server, texts: Iterator[str]) -> dict[str, float]:
    async def user(name: str, turns: int) -> list[float]:
        return [await server.timed(f"{name} {n // 5}", next(texts)) for n in range(turns)]

    start_up = await server.first_answer("/webhooks/rest/webhook", {"message": "play some jazz"})
    single = await user("alone", 200)
    began = time.perf_counter()
    await asyncio.gather(*(user(f"user {number}", 20) for number in range(32)))
    return {
        "process start to first answer, s": start_up,
        _MEDIAN: median(single),
        _THROUGHPUT: 640 / (time.perf_counter() - began),
        _MEMORY: server.megabytes(),
    }
