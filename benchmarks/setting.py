"""What a run of the benchmarks has to work with, and how it prints a row."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from assistant._project.loading import load_project
from assistant._project.model.nlu_data import Example
from assistant._project.problems import Problems
from benchmarks.frameworks import Framework

DEFAULT_CONFIG = "recipe: default.v1\nassistant_id: benchmark\nlanguage: en\npipeline:\npolicies:\n"


@dataclass(frozen=True)
class Setting:
    corpora: Path
    bots: Path
    work: Path
    frameworks: list[Framework]  # ours, and then Rasa if it was named

    def folder(self, framework: Framework, name: str, copy_of: Path | None = None) -> Path:
        """A new folder, so with no cache, that holds a copy of a bot or the default config."""
        folder = self.work / framework.name / name.replace("/", "-")
        shutil.rmtree(folder, ignore_errors=True)
        if copy_of:
            shutil.copytree(copy_of, folder, copy_function=shutil.copyfile)
        else:
            folder.mkdir(parents=True)
            (folder / "config.yml").write_text(DEFAULT_CONFIG)
        return folder

    def examples(self, file: str) -> tuple[Example, ...]:
        problems = Problems()
        project = load_project(problems, nlu=[self.corpora / file])
        problems.raise_errors()
        return project.nlu.examples

    def compare(self, measure: str, values: list[float], more_is_better: bool = False) -> None:
        parts = [f"{f.name} {v:,.2f}" for f, v in zip(self.frameworks, values, strict=True)]
        if len(values) == 2:
            ours, theirs = values
            parts.append(f"{ours / theirs if more_is_better else theirs / ours:.1f} times better")
        show(measure, ", ".join(parts))


def show(measure: str, result: str) -> None:
    print(f"{measure:<52} {result}", flush=True)
