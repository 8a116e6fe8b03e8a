"""Runs an agent on a game in a process of its own, since the emulator can crash or hang."""

import time
from collections.abc import Callable, Generator
from contextlib import closing

import msgspec
from msgspec.structs import replace

from assistant._errors import AssistantError
from assistant.sources.games._game import AIDS
from assistant.sources.games._processes import child_process

FINISHED = 64  # the worker's exit code; not 0, since the emulator may end a process with that

_TIMEOUT = 120  # seconds without a result, after which a worker is taken to hang
_EXPLORER_TIMEOUT = 4  # the same, once the explorer has begun
_MAX_ATTEMPTS = 20


class Job(msgspec.Struct, frozen=True):
    game: str
    agent: str
    seconds: float
    seed: int
    without: tuple[str, ...] = ()
    model_file: str | None = None
    encoder: str = "bag"
    search_seed: int | None = None  # the explorer's, if it is not the game's
    attempt: int = 0
    route: list[str] = []  # the best of the earlier attempts


class Result(msgspec.Struct, kw_only=True):
    """Replaying `commands` in a fresh emulator with `seed` gives `score`."""

    format_version: int = msgspec.field(name="format_version", default=1)
    game: str = msgspec.field(name="game")
    agent: str = msgspec.field(name="agent")
    score: int | None = msgspec.field(name="score", default=None)
    max_score: int | None = msgspec.field(name="max_score", default=None)
    seed: int | None = msgspec.field(name="seed", default=None)
    commands: list[str] = msgspec.field(name="commands", default_factory=list)
    mean_score: float | None = msgspec.field(name="mean_score", default=None)  # last 100 episodes
    episodes: int = msgspec.field(name="episodes", default=0)
    steps: int = msgspec.field(name="steps", default=0)
    seconds: float = msgspec.field(name="seconds", default=0.0)
    aids: list[str] = msgspec.field(name="aids", default_factory=list)
    incidents: list[str] = msgspec.field(name="incidents", default_factory=list)
    error: str | None = msgspec.field(name="error", default=None)  # why nothing could be played


def run(job: Job, on_result: Callable[[Result], None] = lambda _: None) -> Result:
    """Runs the job. After a crash, it keeps the best route and restarts for the time left."""
    best = Result(game=job.game, agent=job.agent)
    for attempt in range(_MAX_ATTEMPTS):
        before, seconds = best, job.seconds - best.seconds
        rest = replace(job, seconds=seconds, attempt=attempt, route=best.commands)
        began = time.monotonic() if attempt else None  # only the first start is free
        try:
            with closing(_results(rest)) as results:
                for latest in results:
                    began = began or time.monotonic()
                    previous, best = best, _merged(before, latest)
                    if best.commands != previous.commands:
                        on_result(best)
            break
        except ChildProcessError as error:
            incident = str(error)
        if best.seed is None or began is None:
            raise AssistantError(f"{job.game}: {incident} at the start. Is the file damaged?")
        best.incidents.append(incident)
        best.seconds = round(job.seconds - seconds + time.monotonic() - began, 1)
        if best.seconds >= job.seconds - 1:
            break
    return best


def _merged(before: Result, latest: Result) -> Result:
    """Adds the latest attempt's result to that of the attempts before it."""
    best = latest if before.score is None or (latest.score or 0) > before.score else before
    return replace(
        latest,
        score=best.score,
        seed=best.seed,
        commands=best.commands,
        steps=before.steps + latest.steps,
        seconds=before.seconds + latest.seconds,
        aids=[aid for aid in AIDS if aid in before.aids + latest.aids],
        incidents=before.incidents + latest.incidents,
    )


def _results(job: Job) -> Generator[Result, None, None]:
    """Starts a worker and yields its results. Raises ChildProcessError if it hangs or crashes."""
    with child_process("assistant.sources.games._worker") as (ours, worker):
        try:
            ours.send_bytes(msgspec.json.encode(job))
            timeout = _TIMEOUT
            while ours.poll(timeout):
                result = msgspec.json.decode(ours.recv_bytes(), type=Result)
                if result.error:
                    raise AssistantError(result.error)
                yield result
                is_exploring = job.agent == "explorer" and result.steps
                timeout = _EXPLORER_TIMEOUT if is_exploring else _TIMEOUT
        except (EOFError, OSError):  # the worker's end has closed
            if (code := worker.wait()) != FINISHED:
                raise ChildProcessError(f"the emulator crashed (exit code {code})") from None
        else:
            raise ChildProcessError("the emulator hung")
