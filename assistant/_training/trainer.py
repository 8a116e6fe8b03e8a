"""Trains a project and writes its model archive, reusing the parts that have not changed."""

import hashlib
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from assistant._archive import SUFFIX, Archive, Files, newest_archive, read_archive, write_archive
from assistant._dialogue.model import DialogueModel, LearnedSettings
from assistant._dialogue.story_graph import Source
from assistant._errors import AssistantError
from assistant._project.nlu_data import NluData
from assistant._project.problems import Place, Problems
from assistant._runtime.model import DIALOGUE_FILE, DOMAIN_FILE, NLU_PART, POLICY_PART
from assistant._runtime.project_code import importable
from assistant._training.nlu.plan import NluPlan
from assistant._training.preparation import Prepared, Sources, prepare
from assistant._training.progress import Progress
from assistant._version import __version__

DEFAULT_AUGMENTATION = 50


@dataclass(frozen=True)
class Output:
    folder: Path
    name: str | None = None
    force: bool = False


def train_project(sources: Sources, output: Output, augmentation: int, progress: Progress) -> Path:
    if augmentation < 0:
        raise AssistantError(f"augmentation is {augmentation}. Give 0 for none, or more.")
    problems = Problems()
    prepared = prepare(sources, problems)
    problems.report(progress.warn)
    progress.note(_summary(prepared))
    for notice in prepared.notices:
        progress.note(f"  {notice}")

    latest = None if output.force else newest_archive(output.folder)
    builder = _Builder(latest, progress)
    builder.archive.files[DOMAIN_FILE] = msgspec.json.encode(prepared.project.domain)
    if prepared.nlu:
        with importable(sources.folder):
            builder.add_nlu(prepared.project.nlu, prepared.nlu)
    if prepared.dialogue:
        builder.add_dialogue(_placed_within(sources.folder, prepared.dialogue), augmentation)
    if latest and output.name is None and builder.archive == builder.previous:
        progress.note("  Nothing has changed since the last model.")
        return latest
    path = _archive_path(output, prepared)
    write_archive(builder.archive, path)
    return path


class _Builder:
    def __init__(self, latest: Path | None, progress: Progress) -> None:
        self.archive = Archive({}, {})
        self.previous = Archive({}, {})
        self._progress = progress
        if latest:
            with suppress(AssistantError):  # a damaged or foreign model just offers nothing
                self.previous = read_archive(latest)

    def add_nlu(self, data: NluData, plan: NluPlan) -> None:
        fingerprint = _fingerprint(repr(data), plan)  # without places, so that lines may move
        if self._reuse(NLU_PART, fingerprint, "Understanding"):
            return
        from assistant._training.nlu.trainer import train_nlu

        trained = train_nlu(data, plan, self._progress)
        self._add(NLU_PART, trained.files, "" if trained.degraded else fingerprint)

    def add_dialogue(self, model: DialogueModel, augmentation: int) -> None:
        self.archive.files[DIALOGUE_FILE] = msgspec.json.encode(model)
        settings = next((p for p in model.policies if isinstance(p, LearnedSettings)), None)
        if settings is None or not model.graph.nodes:
            return
        shape = [(node.state, node.action, node.parents, node.target) for node in model.graph.nodes]
        fingerprint = _fingerprint(model.graph.states, shape, settings, augmentation)
        if self._reuse(POLICY_PART, fingerprint, "The learned policy"):
            return
        with self._progress.stage("Learned policy"):
            from assistant._training.dialogue.learned import train_learned_policy

            files = train_learned_policy(model.graph, settings, augmentation, self._progress)
        self._add(POLICY_PART, files, fingerprint)

    def _reuse(self, part: str, fingerprint: str, title: str) -> bool:
        unchanged = self.previous.fingerprints.get(part) == fingerprint
        if unchanged:
            self._add(part, self.previous.part(part), fingerprint)
            self._progress.note(f"  {title} is unchanged.")
        return unchanged

    def _add(self, part: str, files: Files, fingerprint: str) -> None:
        self.archive.files.update({f"{part}/{name}": data for name, data in files.items()})
        self.archive.fingerprints[part] = fingerprint


def _placed_within(folder: Path, model: DialogueModel) -> DialogueModel:
    """With paths from the project's folder, so that they hold wherever the project is taken."""

    @cache
    def relative(path: str) -> str:
        return str(Path(path).relative_to(folder)) if Path(path).is_relative_to(folder) else path

    def moved(source: Source) -> Source:
        return Source(source.name, Place(relative(source.place.path), source.place.line))

    nodes = [replace(node, source=moved(node.source)) for node in model.graph.nodes]
    rules = [replace(rule, source=moved(rule.source)) for rule in model.rules]
    return replace(model, graph=replace(model.graph, nodes=nodes), rules=rules)


def _fingerprint(*inputs: object) -> str:
    return hashlib.sha256(msgspec.json.encode([__version__, *inputs])).hexdigest()


def _summary(prepared: Prepared) -> str:
    project = prepared.project
    counts = [
        (len(project.nlu.examples), "example", "examples"),
        (len({example.intent for example in project.nlu.examples} - {None}), "intent", "intents"),
        (len(project.stories), "story", "stories"),
        (len(project.rules), "rule", "rules"),
    ]
    parts = [f"{count:,} {one if count == 1 else many}" for count, one, many in counts if count]
    return f"Training on {', '.join(parts) or 'the domain'}."


def _archive_path(output: Output, prepared: Prepared) -> Path:
    if output.name is not None:
        return output.folder / (output.name.removesuffix(SUFFIX) + SUFFIX)
    prefix = "nlu-" if prepared.dialogue is None else "core-" if prepared.nlu is None else ""
    stem = prefix + time.strftime("%Y%m%d-%H%M%S")
    path, number = output.folder / (stem + SUFFIX), 1
    while path.exists():
        number += 1
        path = output.folder / f"{stem}-{number}{SUFFIX}"
    return path
