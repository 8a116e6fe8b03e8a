from collections import Counter

import msgspec
import pytest

from assistant._project.conversion.folder import convert_project
from assistant._project.loading import load_project, load_test_stories
from assistant._project.model.domain import Domain
from assistant._project.problems import Problems
from assistant._project.readers.settings.endpoints import load_endpoints

BOTS = [
    *("masterclass-6", "masterclass-8", "medicare-locator", "knowledge-base", "travel"),
    *("carbon", "insurance", "chinese"),
    *("financial", "helpdesk", "portuguese", "italian", "benchmark"),
]


def read(folder):
    problems, data = Problems(), [folder / "data"]
    project = load_project(
        problems, config=folder / "config.yml", domain=folder / "domain.yml", nlu=data, stories=data
    )
    tests = load_test_stories([*folder.glob("test*")], project.domain, problems)
    if (folder / "endpoints.yml").exists():
        load_endpoints(folder / "endpoints.yml", problems)
    assert problems.errors == []
    assert len(problems.warnings) <= 6
    return project, tests


@pytest.mark.parametrize("name", BOTS)
def test_a_real_bot_loads_and_keeps_its_data_when_converted(shared, tmp_path, name):
    old, old_tests = read(shared / "bots" / name)
    assert old.nlu.examples
    assert old.stories
    assert msgspec.json.decode(msgspec.json.encode(old.domain), type=Domain) == old.domain

    convert_project(shared / "bots" / name, tmp_path / "new")
    new, new_tests = read(tmp_path / "new")
    assert Counter(map(repr, new.nlu.examples)) == Counter(map(repr, old.nlu.examples))
    assert new.nlu.lookups == old.nlu.lookups
    assert (new.stories, new_tests) == (old.stories, old_tests)
    assert new.rules[: len(old.rules)] == old.rules
    assert new.domain.responses.keys() == old.domain.responses.keys()


@pytest.mark.parametrize(
    ("corpus", "examples"),
    [
        ("snips", 13_084),
        ("hwu64", 9_960),
        ("hwu64-10shot", 640),
        ("banking77-10shot", 770),
        ("clinc150-10shot", 1_500),
    ],
)
def test_nlu_corpora(shared, corpus, examples):
    problems = Problems()
    project = load_project(problems, nlu=[shared / "corpora" / corpus / "train.yml"])
    assert (len(project.nlu.examples), problems.errors) == (examples, [])


def test_multiwoz(shared):
    folder, problems = shared / "corpora" / "multiwoz", Problems()
    project = load_project(problems, domain=folder / "domain.yml", stories=[folder / "train.md"])
    tests = load_test_stories([folder / "test.md"], project.domain, problems)
    assert (len(project.stories), len(tests), problems) == (740, 185, Problems())
