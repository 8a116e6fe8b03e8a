"""Finds and reads the stories to test a model on."""

from collections.abc import Sequence
from pathlib import Path

from assistant._project.model.stories import Story
from assistant._project.problems import Place
from assistant._project.readers.data_files import is_markdown
from assistant._project.readers.files import YAML_SUFFIXES, Files, real_path
from assistant._project.readers.markdown.kinds import markdown_kind
from assistant._project.readers.markdown.lines import read_lines
from assistant._project.readers.markdown.stories import read_markdown_stories
from assistant._project.readers.source_file import open_source
from assistant._project.readers.yaml.stories import read_yaml_stories


def read_test_stories(files: Files, paths: Sequence[Path]) -> list[Story]:
    """Reads the stories under `paths`. Other files, such as code and NLU data, get no warning."""
    found: dict[Path, list[Story]] = {}
    for top in paths:
        errors = len(files.problems.errors)
        if not files.exists(top, "these test stories", "--stories"):
            continue
        keys = {real_path(path): path for path in files.under(top)}
        found |= {key: _stories_in(path, files) for key, path in keys.items() if key not in found}
        if len(files.problems.errors) == errors and not any(found[key] for key in keys):
            files.problems.warn(
                Place(str(top)), "there are no stories here. Write them in a .md or .yml file."
            )
    return [story for stories in found.values() for story in stories]


def _stories_in(path: Path, files: Files) -> list[Story]:
    if path.suffix.lower() in YAML_SUFFIXES:
        return read_yaml_stories(files.yaml(path).get("stories"))
    if is_markdown(path):
        source = open_source(path, files.problems)
        lines = read_lines(source)
        if markdown_kind(lines, path.name) in ("stories", "test stories"):
            return read_markdown_stories(lines, source)
    return []
