"""Converts a project's folder: writes its data again as 3.x YAML, and copies the rest."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from assistant._errors import AssistantError
from assistant._project.conversion.domain import RENAMED_ACTIONS, convert_domain
from assistant._project.conversion.layout import render_data_files, source_paths
from assistant._project.conversion.policies import convert_policies
from assistant._project.formatting import merge_duplicates
from assistant._project.loading import load_project, load_test_stories
from assistant._project.problems import Place, Problem, Problems
from assistant._project.readers.files import (
    CONFIG_NAMES,
    DOMAIN_NAMES,
    YAML_SUFFIXES,
    first_existing,
    real_path,
)
from assistant._project.readers.markdown.kinds import markdown_kind
from assistant._project.readers.markdown.lines import read_lines
from assistant._project.readers.source_file import open_source
from assistant._project.retrieval import rename_actions
from assistant._project.writers.yaml_files import config_to_yaml, domain_to_yaml

_NOT_COPIED = ("models", "results", "__pycache__", "node_modules")


@dataclass(frozen=True)
class Conversion:
    """The result of a conversion. Paths are relative to the new folder."""

    written: tuple[Path, ...]
    copied: tuple[Path, ...]
    unconverted: tuple[Problem, ...]  # what was left out or changed, or needs work by hand
    warnings: tuple[Problem, ...]  # from reading the old project; what they ignore is not written


def convert_project(
    source_folder: Path,
    target_folder: Path,
    *,
    config: Path | None = None,
    domain: Path | None = None,
    data: Sequence[Path] = (),
) -> Conversion:
    """Converts a project. Paths that are not given default to the usual ones in its folder.

    Raises AssistantError, and writes nothing, if the project has errors or the target is in use.
    """
    if not source_folder.is_dir():
        raise AssistantError(f"{source_folder} is not a folder. Give the folder of the project.")
    if target_folder.exists() and (not target_folder.is_dir() or any(target_folder.iterdir())):
        raise AssistantError(f"{target_folder} already exists. Name a new or empty folder.")
    config = config or first_existing(source_folder, *CONFIG_NAMES)
    domain = domain or first_existing(source_folder, *DOMAIN_NAMES)
    data = data or [source_folder / "data"]
    problems, notes = Problems(), Problems()
    old = load_project(
        problems, config=config, domain=domain, nlu=data, stories=data, expand_variables=False
    )
    if old.stories or old.rules:
        domain = domain or source_folder / "domain.yml"
        if not domain.exists():
            problems.error(
                Place(str(domain)), "cannot find the domain. Give its path with --domain."
            )
    test_stories = load_test_stories(_test_files(source_folder, data), old.domain, problems)
    problems.raise_errors()

    project = convert_policies(old, notes)
    project = replace(
        project,
        domain=convert_domain(old, notes),
        stories=rename_actions(project.stories, RENAMED_ACTIONS),
        rules=rename_actions(project.rules, RENAMED_ACTIONS),
    )
    test_stories = rename_actions(test_stories, RENAMED_ACTIONS)
    texts, responses = render_data_files(project, test_stories, data, domain, notes)
    if domain is not None:
        texts[Path("domain.yml")] = domain_to_yaml(replace(project.domain, responses=responses))
    if config is not None:
        name = re.sub(r"[^\w-]+", "-", source_folder.resolve().name)
        texts[Path("config.yml")] = config_to_yaml(project.config, name)

    used = {real_path(path) for path in (*source_paths(old, test_stories), config, domain) if path}
    rest = [p for p in _other_files(source_folder, used, target_folder, notes) if p not in texts]
    _write_folder(target_folder, texts, source_folder, rest)
    _check_result(target_folder, texts, notes)
    unconverted = merge_duplicates(notes.errors + notes.warnings)
    return Conversion(
        tuple(sorted(texts)), tuple(rest), tuple(unconverted), tuple(problems.warnings)
    )


def _kind(path: Path) -> str:
    """Returns what a file of Markdown or YAML holds, as far as conversion cares."""
    if path.suffix.lower() not in (".md", *YAML_SUFFIXES):
        return "other"
    source = open_source(path, Problems())
    if path.suffix.lower() == ".md":
        return markdown_kind(read_lines(source), path.name)
    if not re.search("(?m)^stories:", source.text):
        return "other"
    return "test stories" if path.name.startswith("test_") else "yaml stories"


def _test_files(folder: Path, data: Sequence[Path]) -> list[Path]:
    """Finds test stories anywhere, and any stories that are kept in a folder of tests."""
    found = []
    training = [real_path(path) for path in data]
    for path in _walk(folder, ()):
        kind = _kind(folder / path)
        trained_on = any(real_path(folder / path).is_relative_to(top) for top in training)
        among_tests = path.parts[0].startswith(("test", "e2e")) and not trained_on
        if kind == "test stories" or (kind.endswith("stories") and among_tests):
            found.append(folder / path)
    return found


def _walk(folder: Path, skipped: Iterable[Path]) -> Iterator[Path]:
    """Yields the project's own files and links: nothing hidden, trained or installed."""
    for parent, folders, names in os.walk(folder):
        links = [name for name in folders if Path(parent, name).is_symlink()]
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".")
            and not (name in _NOT_COPIED and (Path(parent) == folder or name == "__pycache__"))
            and not Path(parent, name, "pyvenv.cfg").exists()
            and real_path(Path(parent, name)) not in skipped
        )
        for name in sorted(names + links):
            path = Path(parent, name)
            if not name.startswith(".") and (path.is_file() or path.is_symlink()):
                yield path.relative_to(folder)


def _other_files(folder: Path, used: set[Path], target: Path, notes: Problems) -> Iterator[Path]:
    for path in _walk(folder, {real_path(target)}):
        key = real_path(folder / path)
        # A link to a folder that was converted would lead the new files back into the old one.
        if key in used or (key.is_dir() and any(file.is_relative_to(key) for file in used)):
            continue
        if path.suffix == ".md" and _kind(folder / path) != "other":
            notes.warn(
                Place(str(folder / path)),
                "this Markdown data was copied as it is. To convert it, name it with --data.",
            )
        yield path


def _write_folder(target: Path, texts: dict[Path, str], source: Path, rest: list[Path]) -> None:
    """Writes the new folder atomically."""
    try:
        target.absolute().parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.absolute().parent, prefix=".") as scratch:
            staging = Path(scratch, "project")
            staging.mkdir()
            for path in (*texts, *rest):
                (staging / path).parent.mkdir(parents=True, exist_ok=True)
                if path in texts:
                    (staging / path).write_text(texts[path], encoding="utf-8")
                else:
                    shutil.copy2(source / path, staging / path, follow_symlinks=False)
            if target.exists():
                target.rmdir()
            staging.rename(target)
    except OSError as error:
        raise AssistantError(
            f"Cannot write {target}: {error}. Check the permissions, or name another folder."
        ) from None


def _check_result(target: Path, texts: dict[Path, str], notes: Problems) -> None:
    """Loads the new project, and adds its errors to `notes`."""
    config, domain = (
        target / n if Path(n) in texts else None for n in ("config.yml", "domain.yml")
    )
    data = [target / "data"] if (target / "data").exists() else []
    problems = Problems()
    load_project(
        problems, config=config, domain=domain, nlu=data, stories=data, expand_variables=False
    )
    notes.errors += problems.errors
