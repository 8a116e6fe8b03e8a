"""The inspected project: edits its files at once, and retrains its model in the background."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from assistant._analysis.similarity import SimilarityIndex
from assistant._errors import AssistantError
from assistant._inspector.review.turn_tags import ExpectedIntents
from assistant._inspector.training import ARCHIVE, Training
from assistant._project.editing.additions import Additions
from assistant._project.editing.edits import PendingEdits
from assistant._project.loading import load_project
from assistant._project.model.project import Project
from assistant._project.problems import Problems
from assistant._project.readers.files import Files
from assistant._runtime.engine import Engine
from assistant._training.preparation import ProjectPaths, prepare

Result = TypeVar("Result")
Stamps = dict[Path, tuple[int, int]]  # each file's time and size

_POLL_SECONDS = 0.4


class Workspace:
    def __init__(self, engine: Engine, files: ProjectPaths) -> None:
        self.engine = engine
        self.state = "ready"  # or "stale", "training" or "failed"
        self.log = ""
        self.revision = 0  # grows whenever the page has something new to show
        self.training: Training | None = None  # the one under way
        self.on_trained: list[Callable[[], Awaitable[None]]] = []  # once the model is current
        self._paths = files
        self._editing = asyncio.Lock()
        self._trained_on = self._stamps()  # what the latest training began with
        self._checked: tuple[Stamps, Project] | None = None
        self._read_project()
        trained = engine.model.path.stat().st_mtime_ns
        if any(changed > trained for changed, _ in self._trained_on.values()):
            self.state = "stale"

    async def watch(self) -> None:
        """Trains once the files have changed and then stopped changing.

        A change ends the training under way, so that one training takes in every change.
        """
        seen, running = self._trained_on, None
        try:
            while True:
                await asyncio.sleep(_POLL_SECONDS)
                earlier, seen = seen, await self._settled_stamps()
                if seen == self._trained_on:
                    continue
                if self.training:
                    self.training.interrupt()
                elif seen == earlier and (running is None or running.done()):
                    self._trained_on = seen
                    running = asyncio.create_task(self._train())
        finally:
            if running:
                running.cancel()
                await asyncio.wait([running])

    def retrain(self) -> None:
        """Has `watch` train, whether or not a file has changed."""
        self._trained_on = {}
        self._become("training", "")

    async def _train(self) -> None:
        """Trains, and swaps in the new model. If that fails, the old model stays."""
        self._become("training", "")
        self.training = training = Training(self._paths)
        try:
            state, log = "ready", await training.run()
            await self.engine.swap(ARCHIVE, reload_actions=True)
            async with self._editing:
                await asyncio.to_thread(self._read_project)
        except AssistantError as error:
            state, log = "failed", str(error)
        finally:
            self.training = None
        if training.is_interrupted:
            self._trained_on = {}  # even if the files are back as they were
        async with self._editing:
            if await asyncio.to_thread(self._stamps) != self._trained_on:
                return  # another training follows
            for notify in self.on_trained if state == "ready" else ():
                await notify()
            self._become(state, log)

    async def edit(self, change: Callable[[Additions], Result]) -> tuple[list[str], Result]:
        """Applies a change atomically. Returns the changed files, and what `change` returned."""
        async with self._editing:
            paths, result = await asyncio.to_thread(self._edit, change)
            if paths and await asyncio.to_thread(self._stamps) != self._trained_on:
                self.retrain()
        return [*map(str, paths)], result

    def _edit(self, change: Callable[[Additions], Result]) -> tuple[list[Path], Result]:
        files, edits = self._paths, PendingEdits(self._paths.folder)
        data = next((path for path in files.nlu if path.is_dir()), files.folder / "data")
        project = self._checked_project("Nothing was saved. Mend the project first")
        result = change(Additions(project, edits, data, files.folder / "tests", files.domain))
        with edits.committed() as paths:
            refusal = "Nothing was saved, since the project would not train"
            self.project = self._checked_project(refusal)
        return paths, result

    def _checked_project(self, refusal: str) -> Project:
        stamps = self._stamps()
        if self._checked is None or self._checked[0] != stamps:
            problems = Problems()
            project = prepare(self._paths, problems).project
            if problems.errors:
                raise AssistantError("\n".join([f"{refusal}:", *map(str, problems.errors)]))
            self._checked = stamps, project
        return self._checked[1]

    def _become(self, state: str, log: str) -> None:
        self.state, self.log = state, log
        self.revision += 1

    def _read_project(self) -> None:
        files, model = self._paths, self.engine.model
        self.project = load_project(
            Problems(), domain=files.domain, nlu=files.nlu, stories=files.stories
        )
        self.similarity = SimilarityIndex(model, self.project.nlu.examples)
        self.expected_intents = ExpectedIntents(model.dialogue)

    async def _settled_stamps(self) -> Stamps:
        """The stamps between edits, since one that is refused writes and then restores."""
        async with self._editing:
            return await asyncio.to_thread(self._stamps)

    def _stamps(self) -> Stamps:
        files, stamps = self._paths, {}
        tops = [top for top in (*files.nlu, files.domain, files.config) if top]
        code = [files.folder / "actions.py", *(files.folder / "actions").rglob("*.py")]
        for path in [*(path for top in tops for path in Files(Problems()).under(top)), *code]:
            with suppress(OSError):
                status = path.stat()
                stamps[path] = status.st_mtime_ns, status.st_size
        return stamps
