import difflib
import shutil

import pytest

from assistant import AssistantError
from assistant._project.editing.additions import Additions
from assistant._project.editing.edits import PendingEdits
from assistant._project.loading import load_project
from assistant._project.model.nlu_data import Annotation, Example
from assistant._project.model.stories import ActionStep, Story, UserStep
from assistant._project.problems import Problems
from assistant._training.preparation import ProjectPaths

YAML = """\
# A note.
version: "3.1"
nlu:
  - intent: greet  # hello
    examples: |
      - hi
      - café?
  - intent: bye
    examples:
      - text: bye
        metadata: {mood: sad}

# About the stories.
stories:
- story: one
  steps: [{intent: greet}, {action: utter_hi}]"""
DOMAIN = "intents: [greet, bye] # all\nresponses:\n    utter_hi:\n    - text: Hi\n\n# The end.\n"
TOWN = Example("to Leeds: now #1", "go", (Annotation("town", 3, 8, "Leeds"),))
STORY = Story("taught", (UserStep("go"), ActionStep("utter_gone")))


def load(folder):
    data = [folder / "data"]
    return load_project(
        Problems(), domain=ProjectPaths.whole(folder, None, None, ()).domain, nlu=data, stories=data
    )


def add(folder, *examples, story=None):
    edits = PendingEdits(folder)
    new = Additions(
        load(folder),
        edits,
        folder / "data",
        folder / "tests",
        ProjectPaths.whole(folder, None, None, ()).domain,
    )
    for example in examples:
        new.add_example(example)
    if story:
        new.add_response("utter_gone", "Gone: for good")
        new.add_story(story, as_test=False)
        new.add_story(story, as_test=True)
    new.declare(examples, [])
    with edits.committed():
        pass
    return load(folder)


def lost_lines(before, after):
    return [
        line for line in difflib.ndiff(before.splitlines(), after.splitlines()) if line[0] == "-"
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_rest_of_a_file_stays_as_it_was(project, encoding, newline):
    folder = project({"domain.yml": DOMAIN, "data/all.yml": ""})
    file = folder / "data/all.yml"
    file.write_text(YAML, encoding, newline=newline)
    examples = [Example("hey", "greet"), Example("ciao", "bye"), TOWN]
    changed = add(folder, *examples, story=STORY)
    assert all(example in changed.nlu.examples for example in examples)
    assert changed.stories[-1] == STORY
    after = file.read_bytes().decode(encoding)
    assert file.read_bytes().startswith("# A note.".encode(encoding))
    assert after.count("\n") == after.count(newline)
    assert not lost_lines(YAML, after)
    assert f"- café?{newline}      - hey{newline}" in after
    assert (folder / "domain.yml").read_text() == (
        "intents: [greet, bye, go] # all\nresponses:\n    utter_hi:\n    - text: Hi\n\n"
        "    utter_gone:\n    - text: 'Gone: for good'\n\n# The end.\n\nentities:\n- town\n"
    )
    assert "taught" in (folder / "tests/test_stories.yml").read_text()


def test_new_letters_are_written_in_the_encoding_of_the_file_or_escaped(project):
    folder = project({"domain.yml": DOMAIN, "data/nlu.md": ""})
    file = folder / "data/nlu.md"
    file.write_text("## intent:greet\n- olé\n", "cp1252")
    assert add(folder, Example("ça va 😀", "greet")).nlu.examples[-1].text == "ça va 😀"
    assert file.read_text("cp1252") == "## intent:greet\n- olé\n- ça va \\U0001f600\n"


@pytest.mark.parametrize("text", ["a <!-- b", "a [b](c)", "a\n## intent:b"])
def test_text_that_would_not_read_back_is_refused(project, text):
    folder = project({"domain.yml": DOMAIN, "data/nlu.md": "## intent:greet\n- hi\n"})
    with pytest.raises(AssistantError, match="reads back"):
        add(folder, Example("fine", "greet"), Example(text, "greet"))
    assert [path.read_text() for path in folder.glob("data/*")] == ["## intent:greet\n- hi\n"]


def test_nothing_outside_the_project_is_written(project):
    outside = project({"nlu.md": "## intent:greet\n- hi\n"})
    folder = project({"domain.yml": DOMAIN})
    (folder / "data").symlink_to(outside)
    with pytest.raises(AssistantError, match="outside the project"):
        add(folder, Example("hey", "greet"))
    assert [path.read_text() for path in outside.iterdir()] == ["## intent:greet\n- hi\n"]


@pytest.mark.parametrize("name", ["masterclass-6", "travel", "insurance", "helpdesk", "portuguese"])
def test_real_projects_only_gain_lines(shared, tmp_path, name):
    folder = shutil.copytree(shared / "bots" / name, tmp_path / name, copy_function=shutil.copyfile)
    files = [*folder.rglob("*.md"), *folder.rglob("*.yml")]
    before, old = [file.read_text() for file in files], load(folder)
    new = add(folder, TOWN, Example("something new", old.nlu.examples[0].intent), story=STORY)
    assert len(new.nlu.examples) == len(old.nlu.examples) + 2
    assert STORY in new.stories
    for file, text in zip(files, before, strict=True):
        assert file.read_text() == text or not lost_lines(text, file.read_text())


def test_a_response_goes_below_a_text_whose_last_line_looks_like_a_comment(project):
    domain = "responses:\n  utter_hi:\n  - text: |\n      Hi\n      #welcome\n"
    folder = project({"domain.yml": domain, "data/nlu.md": "## intent:go\n- go\n"})
    assert "utter_gone" in add(folder, story=STORY).domain.responses
    assert (folder / "domain.yml").read_text().startswith(domain)
