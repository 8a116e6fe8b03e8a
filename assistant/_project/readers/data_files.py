"""Sends each file of training data to the reader of its dialect."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from assistant._project.formatting import join_names
from assistant._project.model.domain import Variation
from assistant._project.model.stories import Rule, Story
from assistant._project.problems import Place, Problems, suggest
from assistant._project.readers.domain.responses import read_responses
from assistant._project.readers.domain.sections import DOMAIN_KEYS, merge_responses
from assistant._project.readers.files import YAML_SUFFIXES, Files, real_path
from assistant._project.readers.json.nlu import read_json_nlu
from assistant._project.readers.markdown.kinds import markdown_kind
from assistant._project.readers.markdown.lines import read_lines
from assistant._project.readers.markdown.nlu import read_markdown_nlu
from assistant._project.readers.markdown.responses import read_markdown_responses
from assistant._project.readers.markdown.stories import read_markdown_stories
from assistant._project.readers.nlu_items import NluItems
from assistant._project.readers.nodes import Node
from assistant._project.readers.source_file import SourceFile, open_source
from assistant._project.readers.yaml.nlu import read_yaml_nlu
from assistant._project.readers.yaml.stories import read_yaml_rules, read_yaml_stories
from assistant._project.readers.yaml.tree import parse_yaml

DATA_KEYS = ("nlu", "stories", "rules", "responses")
MARKDOWN_SUFFIXES = (".md", ".markdown")
_SECTION = re.compile(rf"(?:{'|'.join(DATA_KEYS)})[\"'\s]*+:")
_ITEM = re.compile(r"(?m)^[ \t]*+-[ \t]*+(story|rule|intent|synonym|regex|lookup)[ \t]*+:")
_EMPTY = "this file is empty, so nothing is learned from it. Fill it in, or remove it."


def is_markdown(path: Path) -> bool:
    return path.suffix.lower() in MARKDOWN_SUFFIXES


@dataclass
class TrainingData:
    nlu: NluItems = field(default_factory=NluItems)
    stories: list[Story] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    responses: dict[str, tuple[Variation, ...]] = field(default_factory=dict)
    dialects: set[str] = field(default_factory=set)  # "markdown", "json" and "yaml"
    versions: set[str] = field(default_factory=set)  # that the YAML files declare
    incomplete: set[str] = field(default_factory=set)  # the DATA_KEYS not read in full
    flows: list[Place] = field(default_factory=list)  # of Rasa Pro
    tests: list[Path] = field(default_factory=list)
    ignored: list[Path] = field(default_factory=list)


@dataclass
class _DataFile:
    path: Path
    nlu: bool = False  # whether to read its NLU data
    stories: bool = False
    explicit: bool = False  # on the command line, rather than found in a folder


def read_training_data(
    files: Files, nlu: Sequence[Path], stories: Sequence[Path], claimed: Collection[Path]
) -> TrainingData:
    """Reads all data files. `claimed` holds the real paths of the domain and the config."""
    data = TrainingData()
    for file in _find_files(files, nlu, stories, data):
        suffix = file.path.suffix.lower()
        if suffix in YAML_SUFFIXES and not file.explicit and _is_unrelated_invalid_yaml(file.path):
            _reject(open_source(file.path, files.problems), file, data)
        elif suffix in YAML_SUFFIXES:
            _read_yaml(files.yaml(file.path), file, data, real_path(file.path) in claimed)
        elif suffix in MARKDOWN_SUFFIXES:
            _read_markdown(open_source(file.path, files.problems), file, data)
        elif suffix == ".json" and file.nlu:
            _read_json(open_source(file.path, files.problems), file, data)
        elif file.nlu or file.explicit:  # otherwise it may be the lookup file of unread NLU data
            _reject(SourceFile(file.path, files.problems), file, data)
    data.ignored = [path for path in data.ignored if real_path(path) not in data.nlu.lookup_files]
    for paths, message in (
        (data.ignored, "not Rasa training data in Markdown, YAML or JSON, and so ignored"),
        (
            data.tests,
            "test stories in Markdown are not trained on. Keep them in tests/, or rename them",
        ),
    ):
        if paths:
            others = f" Likewise {join_names(map(str, paths[1:]))}." if paths[1:] else ""
            files.problems.warn(Place(str(paths[0])), f"{message}.{others}")
    return data


def _find_files(
    files: Files, nlu: Sequence[Path], stories: Sequence[Path], data: TrainingData
) -> list[_DataFile]:
    found: dict[Path, _DataFile] = {}
    for top in dict.fromkeys([*nlu, *stories]):
        if not files.exists(top, "this training data", "--data"):
            data.incomplete.update(DATA_KEYS)
            continue
        for path in files.under(top):
            file = found.setdefault(real_path(path), _DataFile(path))
            file.nlu |= top in nlu
            file.stories |= top in stories
            file.explicit |= path == top
    return list(found.values())


def _is_unrelated_invalid_yaml(path: Path) -> bool:
    """Returns True for invalid YAML with no section of training data, which is not an error."""
    source = open_source(path, Problems())
    if source.failures or _SECTION.search(source.text):
        return False
    parse_yaml(source)
    return bool(source.failures)


def _reject(source: SourceFile, file: _DataFile, data: TrainingData) -> None:
    if item := _ITEM.search(source.text):
        key = {"story": "stories", "rule": "rules"}.get(item[1], "nlu")
        (source.error if file.explicit else source.warn)(
            source.text.count("\n", 0, item.start()) + 1,
            f"this file is ignored, since it lacks the key '{key}:'. Add that line above this one.",
        )
    elif file.explicit:
        source.error(
            0, "this is not training data. Give NLU data or stories in a .md, .yml or .json file."
        )
    else:
        data.ignored.append(file.path)


def _read_yaml(root: Node, file: _DataFile, data: TrainingData, claimed: bool) -> None:
    source = root.source
    if root.is_null:
        if source.failures:
            data.incomplete.update(k for k in DATA_KEYS if k in source.text or not source.text)
        elif not claimed:
            source.warn(0, _EMPTY)
        return
    keys = [key for key in DATA_KEYS if key in root and not (claimed and key == "responses")]
    if not claimed and not _check_top_level(root, data) and not keys:
        _reject(source, file, data)
    if not claimed and _is_empty(root):
        source.warn(0, _EMPTY)
    if keys:
        data.dialects.add("yaml")
        data.versions.add(root.get("version").written)
    for key in keys:
        failures = source.failures
        _read_section(key, root.get(key), file, data)
        if source.failures > failures:
            data.incomplete.add(key)


def _is_empty(root: Node) -> bool:
    """Whether it has only a version, and sections with nothing in them."""
    return root.is_map and all(
        key == "version" or (key in DATA_KEYS and not section.value)
        for key, section in root.entries("the file").items()
    )


def _check_top_level(root: Node, data: TrainingData) -> bool:
    """Reports the sections that are not training data. Returns whether any was reported."""
    has_data = any(key in root for key in DATA_KEYS)
    reported = False
    for key, section in (root.entries("the file") if root.is_map else {}).items():
        if key in DATA_KEYS or key == "version":
            continue
        if key == "flows":
            section.warn("flows are Rasa Pro's, and are ignored. Write them as forms and rules.")
            data.flows.append(section.place)
        elif key in DOMAIN_KEYS and key != "config":
            section.warn(f"'{key}' is ignored in training data. Move it to the domain.")
        elif advice := suggest(key.lower(), DATA_KEYS):
            section.warn(f"unknown section '{key}' is ignored. {advice}")
            data.incomplete.update(DATA_KEYS[:3])
        elif has_data:
            section.warn(f"unknown section '{key}' is ignored. Use: {', '.join(DATA_KEYS)}.")
        else:
            continue
        reported = True
    return reported or (root.is_map and root.entries("the file").keys() <= {"version"})


def _read_section(key: str, section: Node, file: _DataFile, data: TrainingData) -> None:
    if key == "responses":
        merge_responses(data.responses, read_responses(section), section.source.problems)
    elif key == "nlu" and file.nlu:
        read_yaml_nlu(section, data.nlu)
    elif key == "stories" and file.stories:
        data.stories += read_yaml_stories(section)
    elif key == "rules" and file.stories:
        data.rules += read_yaml_rules(section)


def _read_markdown(source: SourceFile, file: _DataFile, data: TrainingData) -> None:
    lines = read_lines(source)
    if not lines:
        if source.failures:
            data.incomplete.update(DATA_KEYS)
        else:
            source.warn(0, _EMPTY)
        return
    kind = markdown_kind(lines, file.path.name)
    if kind == "other":
        _reject(source, file, data)
        return
    data.dialects.add("markdown")
    if kind == "responses":
        merge_responses(data.responses, read_markdown_responses(lines, source), source.problems)
    elif kind == "nlu" and file.nlu:
        read_markdown_nlu(lines, source, data.nlu)
    elif kind == "stories" and file.stories:
        data.stories += read_markdown_stories(lines, source)
    elif kind == "test stories" and file.stories:
        data.tests.append(file.path)
    if source.failures:
        data.incomplete.add(kind)


def _read_json(source: SourceFile, file: _DataFile, data: TrainingData) -> None:
    if '"rasa_nlu_data"' in source.text:
        data.dialects.add("json")
        read_json_nlu(source, data.nlu)
    elif source.text.strip():
        _reject(source, file, data)
    elif not source.failures:
        source.warn(0, _EMPTY)
    if source.failures:
        data.incomplete.add("nlu")
