"""`assistant test --against OLD_MODEL`."""

import argparse
import asyncio
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import aclosing, closing, contextmanager
from pathlib import Path

import time_machine

from assistant._errors import AssistantError, UnavailableError
from assistant._evaluation.cases import read_cases
from assistant._evaluation.comparison.cases import compare_cases
from assistant._evaluation.comparison.changes import Tally
from assistant._evaluation.comparison.labelled import compare_examples, compare_stories
from assistant._evaluation.comparison.replay import Replayer
from assistant._evaluation.comparison.report import report, summary
from assistant._evaluation.comparison.stored import STORED, StoredComparison
from assistant._evaluation.results import Results
from assistant._model.archive import find_archive, newest_archive
from assistant._plugins.namespace import Namespace
from assistant._project.loading import load_project, load_test_stories
from assistant._project.problems import Problems
from assistant._runtime.inference import Inference
from assistant._runtime.model import Model
from assistant._runtime.settings import project_folder, read_endpoints
from assistant._stores.backend import NothingStoredError
from assistant._stores.opening import open_existing_store
from assistant._terminal import show

logger = logging.getLogger(__name__)

_REPORT = "changes.json"
# These would warn again, twice, of all that went wrong in each recorded turn.
_ENGINE_LOGS = ("turn", "intent_messages", "responses")


def compare(arguments: argparse.Namespace, tests: Sequence[Path], data: Path) -> int:
    if arguments.cross_validation:
        raise AssistantError("--against compares two trained models. Leave out --cross-validation.")
    old, new = _load(arguments.against, find_archive(arguments.model))
    has_nlu, has_dialogue = old.interpreter and new.interpreter, old.ensemble and new.ensemble
    if not (has_nlu or has_dialogue):
        raise AssistantError(
            f"{old.path} and {new.path} have no part in common: one has only NLU, and the other "
            "only dialogue. Name another model with --against."
        )
    part, tallies = arguments.part, []
    if (part == "nlu" and not has_nlu) or (part == "core" and not has_dialogue):
        raise AssistantError(f"One of the models has no '{part}' part. Leave out '{part}'.")
    show("", f"Old model: {old.path}{', the very same file' * (old is new)}")
    show("", f"New model: {new.path}")
    if not (has_nlu and has_dialogue):
        show("", f"Only {'NLU' if has_nlu else 'dialogue'} is compared, since a model has no more.")
    with _quiet_engine():
        with time_machine.travel(time.time(), tick=False):
            if has_nlu and part in (None, "nlu"):
                tallies.append(_examples(arguments.nlu, data, old, new))
            if has_dialogue and part in (None, "core"):
                check_words = bool(has_nlu) and (part is None or arguments.e2e)
                tallies.append(_stories(arguments, tests, data, old, new, check_words))
        if part in (None, "conversations"):
            tallies += asyncio.run(_conversations(arguments, tests, old, new))
    for line in summary(tallies):
        show("", line)
    if not any(tally.compared for tally in tallies):
        raise AssistantError(
            "There is nothing to compare the models on. Name test data with --nlu or --stories, "
            "or a store with --endpoints."
        )
    models = {"old_model": str(old.path), "new_model": str(new.path)}
    Results(arguments.out).write_json(_REPORT, models | report(tallies))
    show("", f"\nThe report is in {arguments.out / _REPORT}.")
    has_regressed = any(t.verdict == "regression" for tally in tallies for t in tally.changed)
    return int(arguments.fail_on_prediction_errors and has_regressed)


def _load(against: Path, new_path: Path) -> tuple[Model, Model]:
    old_path = find_archive(against)
    if against.is_dir() and old_path.samefile(new_path):  # so the one before it is meant
        old_path = newest_archive(old_path.parent, other_than=new_path) or old_path
    new = Model.load(new_path)
    if old_path.samefile(new_path):
        return new, new
    # An archive that was copied out of its project finds its custom components in the new one's.
    is_loose = project_folder(old_path) == Path()
    folder = project_folder(new_path if is_loose else old_path)
    return Model.load(old_path, Namespace(folder)), new


@contextmanager
def _quiet_engine() -> Iterator[None]:
    logs = [logging.getLogger(f"assistant._runtime.{name}") for name in _ENGINE_LOGS]
    for log in logs:
        log.disabled = not logger.isEnabledFor(logging.DEBUG)
    try:
        yield
    finally:
        for log in logs:
            log.disabled = False


def _examples(named: Path | None, data: Path, old: Model, new: Model) -> Tally:
    problems, paths = Problems(), [named or data] if named or data.exists() else []
    examples = load_project(problems, nlu=paths).nlu.examples
    problems.report(logger.warning)
    return compare_examples(examples, old, new)


def _stories(
    arguments: argparse.Namespace,
    tests: Sequence[Path],
    data: Path,
    old: Model,
    new: Model,
    check_words: bool,
) -> Tally:
    problems, notes = Problems(), []
    stories = load_test_stories(tests, new.domain, problems)
    if not (stories or problems.errors or arguments.stories) and data.exists():
        problems = Problems()
        stories = load_test_stories([data], new.domain, problems)
        notes = [f"There are none, so these are the stories in {data}."] * bool(stories)
    problems.raise_errors()
    most = arguments.max_stories and max(arguments.max_stories, 1)
    tally = compare_stories(stories, old, new, problems, check_words=check_words, most=most)
    tally.notes += notes
    if stories:
        problems.report(logger.warning)
    return tally


async def _conversations(
    arguments: argparse.Namespace, tests: Sequence[Path], old: Model, new: Model
) -> list[Tally]:
    problems, folder = Problems(), project_folder(new.path)
    cases = read_cases(tests, problems)
    problems.report(logger.warning)
    settings = read_endpoints(arguments.endpoints, folder).store
    with closing(Inference()) as inference:
        replayers = [Replayer(old, inference), Replayer(new, inference)]
        tested = await compare_cases(cases, replayers)
        try:
            async with aclosing(open_existing_store(settings, folder)) as store:
                stored = await StoredComparison(replayers).run(store, arguments.max_conversations)
        except NothingStoredError as error:
            stored = Tally(STORED, notes=[str(error)])
        except UnavailableError:
            raise AssistantError(
                f"{settings.place}: the stored conversations could not be read. Start the store, "
                "or name another with --endpoints; with an empty file, the test data is compared."
            ) from None
    return [tested, stored]
