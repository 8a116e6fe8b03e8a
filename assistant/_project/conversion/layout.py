"""Decides where converted data goes: each old file becomes a YAML file of the same name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from assistant._project.model.domain import Variation
from assistant._project.model.nlu_data import NluData
from assistant._project.model.project import Project
from assistant._project.model.stories import Rule, Story
from assistant._project.problems import Placed, Problems
from assistant._project.readers.files import real_path
from assistant._project.writers.yaml_files import data_to_yaml

_Responses = dict[str, tuple[Variation, ...]]


@dataclass
class _File:
    items: list[Placed] = field(default_factory=list)
    responses: _Responses = field(default_factory=dict)

    def text(self, notes: Problems) -> str:
        return data_to_yaml(
            notes,
            nlu=NluData.from_items(self.items),
            stories=[item for item in self.items if isinstance(item, Story)],
            rules=[item for item in self.items if isinstance(item, Rule)],
            responses=self.responses,
        )


def source_paths(project: Project, tests: Iterable[Story]) -> set[Path]:
    """Returns the files that anything was read from."""
    domain = project.domain
    items: list[Placed] = [*_data_items(project), *tests]
    for named in (domain.intents, domain.entities, domain.slots, domain.actions, domain.forms):
        items += named.values()
    items += (variation for variations in domain.responses.values() for variation in variations)
    return {Path(path) for path in {item.place.path for item in items} if path}


def render_data_files(
    project: Project,
    tests: Iterable[Story],
    data: Sequence[Path],
    domain: Path | None,
    notes: Problems,
) -> tuple[dict[Path, str], _Responses]:
    """Returns the text of each new data or test file, and the responses that stay in the domain."""

    @cache
    def new_path(old: str) -> Path:
        path = Path(old)
        inside = next((path.relative_to(top) for top in data if top in path.parents), path.name)
        new = Path("data", inside).with_suffix(".yml")
        # In YAML, that prefix would make it a test file.
        return new.with_name(f"train_{new.name}") if new.name.startswith("test_") else new

    files: defaultdict[Path, _File] = defaultdict(_File)
    for item in _data_items(project):
        added = "rules.yml" if isinstance(item, Rule) else "stories.yml"
        files[new_path(item.place.path or added)].items.append(item)
    for story in tests:
        name = Path(story.place.path).stem.removeprefix("test_")
        files[Path("tests", f"test_{name}.yml")].items.append(story)
    in_domain: _Responses = {}
    for name, variations in project.domain.responses.items():
        origin = variations[0].place.path if variations else str(domain or "responses.yml")
        if domain is not None and real_path(Path(origin)).is_relative_to(real_path(domain)):
            in_domain[name] = variations
        else:
            files[new_path(origin)].responses[name] = variations
    return {path: file.text(notes) for path, file in files.items()}, in_domain


def _data_items(project: Project) -> Iterator[Placed]:
    nlu = project.nlu
    yield from (*nlu.examples, *nlu.synonyms, *nlu.regexes, *nlu.lookups)
    yield from project.stories_and_rules
