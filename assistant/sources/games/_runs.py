"""Runs an agent on a game in a process of its own, since the emulator can crash or hang."""

import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO

import msgspec
from msgspec.structs import replace

from assistant._errors import AssistantError

FINISHED = 64  # the worker's exit code; not 0, since the emulator may end a process with that

_TO_START = 120  # seconds
_OF_SILENCE = 4  # after which the explorer is taken to hang; other agents get more
_MOST_RESTARTS = 20


class Job(msgspec.Struct, frozen=True):
    game: str
    agent: str
    seconds: float
    seed: int
    without: tuple[str, ...] = ()
    model_file: str | None = None
    encoder: str = "bag"
    attempt: int = 0
    route: list[str] = []  # the best of the earlier attempts


class Result(msgspec.Struct, kw_only=True):
    """Replaying `commands` in a fresh emulator with `seed` gives `score`."""

    format_version: int = 1
    game: str
    agent: str
    score: int | None = None
    max_score: int | None = None
    seed: int | None = None
    commands: list[str] = []
    mean_score: float | None = None  # of the last 100 episodes
    episodes: int = 0
    steps: int = 0
    seconds: float = 0.0
    aids: list[str] = []
    incidents: list[str] = []
    error: str | None = None  # why nothing could be played


def run(job: Job, on_result: Callable[[Result], None] = lambda _: None) -> Result:
    """After a crash it begins again for the time that is left, and keeps the best so far."""
    best = Result(game=job.game, agent=job.agent)
    for attempt in range(_MOST_RESTARTS):
        before = best
        left = replace(
            job, seconds=job.seconds - best.seconds, attempt=attempt, route=best.commands
        )

        def take(latest: Result, before: Result = before) -> None:
            nonlocal best
            route = latest if before.score is None or (latest.score or 0) > before.score else before
            earlier, best = (
                best,
                replace(
                    latest,
                    score=route.score,
                    seed=route.seed,
                    commands=route.commands,
                    steps=before.steps + latest.steps,
                    seconds=before.seconds + latest.seconds,
                    incidents=before.incidents + latest.incidents,
                ),
            )
            if best.commands != earlier.commands:
                on_result(best)

        if (incident := _attempt(left, take)) is None:
            break
        best = replace(best, incidents=[*best.incidents, incident])
        if best.seed is None:
            raise AssistantError(f"{job.game}: {incident} at the start. Is the file damaged?")
        best.seconds += _OF_SILENCE if "hung" in incident else 0
        if best.seconds >= job.seconds - 1:
            break
    return best


def _attempt(job: Job, take: Callable[[Result], None]) -> str | None:
    """What went wrong, if the process did not end by itself."""
    command = [sys.executable, "-m", "assistant.sources.games._worker"]
    lines = queue.SimpleQueue[bytes]()
    pipe, env = subprocess.PIPE, os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env) as process:
        assert process.stdin
        try:
            process.stdin.write(msgspec.json.encode(job))
            process.stdin.close()
            threading.Thread(target=_pass_on, args=(process.stdout, lines), daemon=True).start()
            patience = _TO_START
            while (line := lines.get(timeout=patience)).endswith(b"\n"):
                result = msgspec.json.decode(line, type=Result)
                if result.error:
                    raise AssistantError(result.error)
                take(result)
                patience = _OF_SILENCE if job.agent == "explorer" and result.steps else _TO_START
            code = process.wait()
        except queue.Empty:
            return "the emulator hung"
        finally:
            process.kill()
    return None if code == FINISHED else f"the emulator crashed (exit code {code})"


def _pass_on(stream: IO[bytes], lines: "queue.SimpleQueue[bytes]") -> None:
    for line in stream:
        lines.put(line)
    lines.put(b"")
