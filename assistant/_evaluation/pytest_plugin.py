"""Lets pytest collect test conversations. It loads with every pytest run, so it imports little."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from assistant._errors import AssistantError

if TYPE_CHECKING:
    from assistant._evaluation.cases import Case
    from assistant._evaluation.conversations import CaseRunner

_Runners = Callable[[Path], "CaseRunner"]


def pytest_collect_file(parent: pytest.Collector, file_path: Path) -> pytest.File | None:
    if not file_path.name.startswith("test_") or file_path.suffix not in (".yml", ".yaml"):
        return None
    from assistant._evaluation.cases import has_test_cases

    return _CaseFile.from_parent(parent, path=file_path) if has_test_cases(file_path) else None


@pytest.fixture
def assistant_model(request: pytest.FixtureRequest) -> Path:
    """The model that test conversations run on: the newest in the nearest `models` folder."""
    folders = (parent / "models" for parent in request.path.parents)
    return next((f for f in folders if f.is_dir()), request.config.rootpath / "models")


@pytest.fixture(scope="session")
def _assistant_runners() -> Iterator[_Runners]:
    from assistant._evaluation.conversations import CaseRunner
    from assistant._runtime.engine import Engine

    with ExitStack() as opened:

        def runner(model: Path) -> CaseRunner:
            return opened.enter_context(
                closing(CaseRunner(Engine.load(model, persistence="memory")))
            )

        yield cache(runner)


class _CaseFile(pytest.File):
    def collect(self) -> Iterator[pytest.Function]:
        from assistant._evaluation.cases import read_cases
        from assistant._project.problems import Problems

        problems = Problems()
        cases = read_cases([self.path], problems)
        if problems.errors:
            raise self.CollectError("\n".join(map(str, problems.errors)))
        for case in cases:
            yield pytest.Function.from_parent(self, name=case.name, callobj=_test_of(case))


def _test_of(case: "Case") -> Callable[..., None]:
    def test(assistant_model: Path, _assistant_runners: _Runners) -> None:
        try:
            failure = _assistant_runners(Path(assistant_model)).failure(case)
        except AssistantError as error:
            failure = str(error)
        if failure:
            pytest.fail(failure, pytrace=False)

    return test
