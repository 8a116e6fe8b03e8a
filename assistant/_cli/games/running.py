"""`games run` and `games benchmark`."""

import argparse
import logging
from pathlib import Path

import msgspec

from assistant._atomic import write_atomically
from assistant._cli.games import or_unknown
from assistant._errors import AssistantError
from assistant.sources.games import _runs
from assistant.sources.games._runs import Job, Result
from assistant.sources.games._story_files import SUFFIXES, TextWorldInfo, require_extra, story_file

logger = logging.getLogger(__name__)


def run(arguments: argparse.Namespace) -> None:
    def save_progress(result: Result) -> None:
        logger.info("%5.1f s: score %s", result.seconds, or_unknown(result.score))
        _write(arguments.outfile, result)

    result = _runs.run(_job(story_file(arguments.game), arguments), save_progress)
    _write(arguments.outfile, result)
    print(f"{_summary(result)}\nSeed: {result.seed}. Aids: {', '.join(result.aids) or 'none'}.")


def benchmark(arguments: argparse.Namespace) -> None:
    from joblib import Parallel, delayed

    require_extra()
    if arguments.jobs == 0:
        raise AssistantError("--jobs is 0. Give 1 or more, or -1 for one a core.")
    jobs = [_job(path, arguments) for path in _games(arguments.folder, arguments.only)]
    results: list[Result] = []
    # Threads will do, since each game has a process of its own.
    parallel = Parallel(arguments.jobs, prefer="threads", batch_size=1, return_as="generator")
    for result in parallel(delayed(_run_or_report_error)(job) for job in jobs):
        results.append(result)
        print(f"{Path(result.game).stem:<15} {result.error or _summary(result)}", flush=True)
        best, mean = (_mean_normalized_score(results, field) for field in ("score", "mean_score"))
        _write(arguments.outfile, {"best_share": best, "mean_share": mean, "games": results})
    if all(result.error for result in results):
        raise AssistantError("No game could be played.")
    scored = sum(result.score is not None and bool(result.max_score) for result in results)
    for title, share in (("Best score", best), ("Score at the end of an episode", mean)):
        if share is not None:
            print(f"{title}: {share:.1%} of the maximum, on average over {scored} games.")
    print(f"Aids: {', '.join(dict.fromkeys(a for r in results for a in r.aids)) or 'none'}.")


def _games(folder: Path, only: list[str] | None) -> list[Path]:
    paths = sorted(path for path in folder.glob("*") if path.suffix.lower() in SUFFIXES)
    if not paths:
        raise AssistantError(f"{folder}: there is no story file ({', '.join(SUFFIXES)}) here.")
    if missing := sorted({*(only or ())} - {path.stem for path in paths}):
        raise AssistantError(f"{folder}: these games are not here: {', '.join(missing)}.")
    return [path for path in paths if only is None or path.stem in only]


def _job(path: Path, arguments: argparse.Namespace) -> Job:
    if arguments.model_file and arguments.agent in ("explorer", "nail", "random", "walkthrough"):
        raise AssistantError(f"{arguments.agent} takes no --model-file. Give --agent drrn or tdqn.")
    if (outfile := arguments.outfile) and outfile.is_file():
        is_metadata = outfile.resolve() == path.with_suffix(".json").resolve()
        if outfile.samefile(path) or (is_metadata and TextWorldInfo.load(path)):
            raise AssistantError(f"{outfile}: this is part of the game. Choose another name.")
    settings = arguments.agent, arguments.seconds, arguments.seed, tuple(arguments.without)
    return Job(str(path), *settings, arguments.model_file, arguments.encoder)


def _run_or_report_error(job: Job) -> Result:
    try:
        return _runs.run(job)
    except AssistantError as error:
        return Result(game=job.game, agent=job.agent, error=str(error))


def _mean_normalized_score(results: list[Result], field: str) -> float | None:
    """Averages `field` as a share of the maximum. A game with an unknown score is left out."""
    pairs = ((getattr(result, field), result.max_score) for result in results)
    shares = [score / maximum for score, maximum in pairs if score is not None and maximum]
    return sum(shares) / len(shares) if shares else None


def _summary(result: Result) -> str:
    parts = [f"Score {or_unknown(result.score)} of {or_unknown(result.max_score)}"]
    parts += [f"{len(result.commands):,} commands", f"{result.steps:,} steps tried"]
    if result.episodes > 1 and result.mean_score is not None:
        parts.append(
            f"mean {result.mean_score:.1f} over the last {min(result.episodes, 100)} episodes"
        )
    elif result.mean_score not in (None, result.score):
        parts.append(f"{result.mean_score:g} at the end")
    return "; ".join([*parts, *dict.fromkeys(result.incidents)]) + "."


def _write(path: Path | None, content: object) -> None:
    if path:
        write_atomically(path, msgspec.json.format(msgspec.json.encode(content)) + b"\n")
