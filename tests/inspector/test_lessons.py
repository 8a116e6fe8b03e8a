"""What a lesson does to the project's files."""

from pathlib import Path

import pytest

from assistant import AssistantError
from assistant._inspector.examples import EntityMark, LabelledText, example_from
from assistant._inspector.teaching.answers import Answer
from assistant._inspector.teaching.saving import LessonData, UndecidedError, save
from assistant._project.editing.additions import Additions
from assistant._project.editing.edits import PendingEdits
from assistant._project.model.stories import ActionStep, SlotStep, Story, UserStep
from assistant._project.problems import Problems
from assistant._training.preparation import ProjectPaths, prepare
from tests.bots import write_files
from tests.inspector.conftest import BAKERY

STORIES = """\
stories:
  - story: a question
    steps:
      - intent: greet
      - action: utter_greet
      - or:
          - intent: hours
          - intent: order
      # Say it briefly.
      - action: utter_hours
      - slot_was_set:
          - cake: bun

      - intent: bye
      - action: utter_bye
      - slot_was_set:
          - cake: null
"""


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, BAKERY))
    return lambda: {str(p): p.read_bytes().decode() for p in Path().rglob("*") if p.is_file()}


def teach(examples=(), stories=(), answer=None, decision=None):
    """Saves a lesson, taking one decision for all its conflicts."""
    paths, edits = ProjectPaths.whole(Path(), None, None, [Path("data")]), PendingEdits(Path())
    project = prepare(paths, Problems()).project
    data = LessonData([*map(example_from, examples)], [*stories], answer=answer)

    def attempt(edits, decisions):
        edit = Additions(project, edits, Path("data"), Path("tests"), paths.domain)
        return save(edit, data, decisions)

    try:
        saved = attempt(edits, {})
    except UndecidedError as error:
        if decision is None:
            raise
        saved = attempt(edits := PendingEdits(Path()), {c.key: decision for c in error.conflicts})
    with edits.committed():
        prepare(paths, problems := Problems())
        problems.raise_errors()
    return saved


def reasons(**lesson):
    with pytest.raises(UndecidedError) as raised:
        teach(**lesson)
    return [reason for conflict in raised.value.conflicts for reason in conflict.reasons]


def chat(*names):
    is_action = [name.startswith(("utter_", "action_")) for name in names]
    steps = [
        (ActionStep if acts else UserStep)(n) for n, acts in zip(names, is_action, strict=True)
    ]
    return Story("taught", tuple(steps))


@pytest.mark.parametrize(
    ("text", "marks", "error"),
    [
        ("one plum tart", [EntityMark("cake", 4, 13), EntityMark("fruit", 4, 8)], "overlap"),
        ("one [[plum](fruit) tart](cake)", [], "select the words"),
        ('one [tart]{"entity": "cake"}', [], "select the words"),
        ("one [big] tart", [EntityMark("cake", 4, 14)], "Leave out its brackets"),
        ("one tart", [EntityMark("cake", 4, 99)], "marks no words"),
        ("one tart", [EntityMark("ca ke", 4, 8)], "cannot name an entity"),
    ],
)
def test_marks_that_would_be_garbled_are_refused(text, marks, error):
    with pytest.raises(AssistantError, match=error):
        example_from(LabelledText(text, "order", marks))


def test_marks_keep_to_their_words_as_spaces_are_tidied():
    example = example_from(
        LabelledText(" 🍰  one\ntart", "order", [EntityMark("cake", 8, 12, "pie", "gift")])
    )
    [mark] = example.entities
    assert (example.text, example.text[mark.start : mark.end]) == ("🍰 one tart", "tart")
    assert (mark.value, mark.role) == ("pie", "gift")


@pytest.mark.parametrize("text", ["goodbye", "GoodBye", "goodbye!", " goodbye "])
def test_an_example_that_another_intent_has_needs_a_decision(files, text):
    before, example = files(), LabelledText(text, "greet")
    assert reasons(examples=[example]) == ["“goodbye” is an example of bye (data/nlu.md:18)."]
    assert not teach([example], decision="keep").examples
    assert files() == before
    teach([example], decision="replace")
    moved = before["data/nlu.md"].replace("- goodbye\n", "")
    assert files()["data/nlu.md"] == moved.replace("there\n", f"there\n- {text.strip()}\n")


def test_what_the_project_has_is_not_added_again(files):
    lesson = (
        [LabelledText("howdy", "greet"), LabelledText("Howdy!", "greet")],
        [chat("bye", "utter_bye")],
    )
    teach(*lesson)
    once = files()
    assert once["data/nlu.md"].lower().count("howdy") == 1
    assert len(teach(*lesson).notes) == 2
    assert "'an order'" in teach(stories=[chat("greet", "utter_greet")]).notes[0]
    through = chat("greet", "utter_greet", "hours", "utter_hours", "bye", "utter_bye")
    assert "'the end'" in teach(stories=[through]).notes[0]
    assert files() == once


def test_a_contradicted_story_is_named_and_changed_only_in_that_turn(files):
    before = files()
    lesson = chat("greet", "utter_greet", "hours", "utter_default", "utter_bye")
    assert reasons(stories=[lesson]) == [
        "After 'hours', the story 'a question' (data/stories.md:12) runs 'utter_hours' where this "
        "chat runs 'utter_default'."
    ]
    assert not teach(stories=[lesson], decision="keep").has_story
    assert files() == before
    teach(stories=[lesson], decision="replace")
    changed = before["data/stories.md"].replace("utter_hours\n", "utter_default\n  - utter_bye\n")
    assert files() == before | {"data/stories.md": changed}


def test_every_story_that_disagrees_is_changed_also_in_its_later_turns(files):
    lesson = chat("greet", "utter_greet", "utter_hours", "hours", "bye", "utter_default")
    assert len(reasons(stories=[lesson])) == 4
    teach(stories=[lesson], decision="replace")
    stories = files()["data/stories.md"]
    assert stories.count("  - utter_greet\n  - utter_hours\n") == 2
    assert "* hours\n> leaving" in stories
    assert "> leaving\n* bye\n  - utter_default\n" in stories


@pytest.mark.parametrize("encode", [str.encode, lambda t: t.replace("\n", "\r\n").encode("utf-16")])
@pytest.mark.parametrize(
    ("steps", "old", "new"),
    [
        (
            ["hours", "utter_default"],
            "- action: utter_hours\n      - slot_was_set:\n          - cake: bun\n",
            "- action: utter_default\n",
        ),
        (
            ["hours", "utter_hours", "bye", "utter_bye", "utter_default"],
            "- cake: null\n",
            "- cake: null\n      - action: utter_default\n",
        ),
    ],
)
def test_a_changed_file_keeps_its_notes_layout_and_encoding(files, encode, steps, old, new):
    Path("data/stories.md").unlink()
    (path := Path("data/stories.yml")).write_bytes(encode(STORIES))
    teach(stories=[chat("greet", "utter_greet", *steps)], decision="replace")
    assert path.read_bytes().startswith(encode(STORIES.replace(old, new)))


def test_a_rule_in_brackets_is_changed_and_its_other_branches_are_named(files):
    either = "{or: [{intent: bye}, {intent: hours}]}"
    rule = f"rules:\n- {{rule: leave, steps: [{either}, {{action: utter_bye}}]}}  # short\n"
    Path("data/stories.md").unlink()
    Path("data/rules.yml").write_text(rule)
    lesson = chat("bye", "utter_hours", "utter_bye")
    [reason] = reasons(stories=[lesson])
    assert "the rule 'leave' (data/rules.yml:2)" in reason
    assert "also hold after 'hours'" in reason
    teach(stories=[lesson], decision="replace")
    assert files()["data/rules.yml"] == rule.replace("{action", "{action: utter_hours}, {action")


def test_nothing_is_saved_if_a_rule_cannot_be_changed(files):
    Path("data/stories.md").unlink()
    rule = "rules:\n- {rule: leave, steps: [{intent: bye},\n   {action: utter_bye}]}\n"
    Path("data/rules.yml").write_text(rule)
    before = files()
    with pytest.raises(AssistantError, match="Change it in that file"):
        teach([LabelledText("ciao", "bye")], [chat("bye", "utter_hours")], decision="replace")
    assert files() == before


def test_a_story_that_ends_with_a_message_gets_its_answer_and_keeps_a_comment(files):
    Path("data/stories.md").write_text("## cut\n* greet\n  - utter_bye <!-- why -->\n* hours\n")
    teach(stories=[chat("greet", "utter_greet", "hours", "utter_hours")], decision="replace")
    changed = "## cut\n* greet\n  - utter_greet\n  <!-- why -->\n* hours\n  - utter_hours\n"
    assert files()["data/stories.md"] == changed


def test_stories_that_a_slot_tells_apart_do_not_conflict(files):
    domain = Path("domain.yml")
    domain.write_text(domain.read_text().replace("unfeaturized", "text"))
    steps = (UserStep("greet"), SlotStep("cake", "bun"), ActionStep("utter_bye"))
    assert teach(stories=[Story("regular", steps)]).has_story


@pytest.mark.parametrize(
    ("policies", "path", "written"),
    [
        ("[]", "data/rules.yml", "- rule: answer parking\n  steps:\n  - intent: parking\n"),
        ("[{name: MappingPolicy}]", "domain.yml", "- parking:\n      triggers: utter_parking\n"),
        ("[{name: MemoizationPolicy}]", "data/stories.md", "* parking\n  - utter_parking\n"),
    ],
)
def test_a_new_intent_is_answered_in_a_way_that_the_policies_follow(files, policies, path, written):
    Path("config.yml").write_text(f"language: en\npolicies: {policies}\n")
    teach([LabelledText("can I park?", "parking")], answer=Answer("parking", "Behind the shop."))
    assert written in files()[path]
    assert "utter_parking:\n  - text: Behind the shop.\n" in files()["domain.yml"]
