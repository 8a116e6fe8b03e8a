import json

import pytest
import yaml

import assistant
from tests.bots import bot_files

DATA = """
rules:
- {rule: hello, steps: [{intent: greet}, {action: utter_hi}]}
- {rule: faq, steps: [{intent: faq}, {action: utter_faq}]}
- {rule: start, steps: [{intent: hire}, {action: hire_form}, {active_loop: hire_form}]}
nlu:
- {intent: greet, examples: "- hello"}
- {intent: hire, examples: "- a bike"}
"""
DOMAIN = """
entities: [town]
slots: {town: {type: any, mappings: [{type: from_entity, entity: town}]}}
forms: {hire_form: {required_slots: [town]}}
responses: {utter_faq/hours: [text: Nine], utter_ask_town: [text: Where], utter_bye: [text: Bye]}
"""
CONFIG = "pipeline: [{name: KeywordIntentClassifier}]\npolicies: [{name: RulePolicy}]"


@pytest.fixture
def run_tests(project, command):
    def run(stories, *arguments, name="test_stories.yml", code=0):
        folder = project(bot_files(DATA, DOMAIN, CONFIG) | {f"tests/{name}": stories})
        assistant.train(folder)
        return command(folder, "test", *arguments, code=code), folder / "results"

    return run


def test_a_wrong_step_is_shown_with_its_line_and_rasas_files_are_written(run_tests):
    stories = """
        stories:
        - {story: good, steps: [{intent: greet}, {action: utter_hi}]}
        - story: "bad: $x$"
          steps:
          - intent: greet
          - action: utter_bye
    """
    told, results = run_tests(stories, "core", "--successes", "--fail-on-prediction-errors", code=1)
    assert "1 of 2 passed" in told
    assert "test_stories.yml:6: story 'bad: $x$': expected utter_bye, got utter_hi by Rule" in told
    report = json.loads((results / "story_report.json").read_text())
    assert report["conversation_accuracy"] == {
        "accuracy": 0.5,
        "correct": 1,
        "with_warnings": 0,
        "total": 2,
    }
    assert (report["utter_hi"]["precision"], report["utter_hi"]["recall"]) == (0.5, 1)
    failed = (results / "failed_test_stories.yml").read_text()
    assert "# tests/test_stories.yml:6: expected utter_bye" in failed
    [story] = yaml.safe_load(failed)["stories"]
    assert story["steps"][:2] == [{"intent": "greet"}, {"action": "utter_bye"}]
    assert "good" in (results / "successful_test_stories.yml").read_text()
    assert (results / "story_confusion_matrix.png").read_bytes().startswith(b"\x89PNG")


def test_the_users_words_are_checked_except_by_test_core(run_tests):
    stories = "## a\n* greet: a bike\n  - utter_hi\n## b\n* greet: hello [York](town)\n  - utter_hi"
    told, results = run_tests(stories, "--no-plot", name="conversation_tests.md")
    assert "tests.md:2: story 'a': expected intent greet, got hire" in told
    assert "tests.md:5: story 'b': missed entity town='York'" in told
    assert not list(results.glob("*.png"))
    assert "2 of 2 passed" in run_tests(stories, "core", "--no-plot", name="more.md")[0]


def test_a_form_may_reject_and_every_branch_is_played(run_tests):
    stories = """
        stories:
        - story: opening
          steps: [{intent: hire}, {action: hire_form}, {active_loop: hire_form}, {checkpoint: on}]
        - story: digression
          steps: [{checkpoint: on}, {intent: greet}, {action: utter_hi}, {action: hire_form}]
        - story: question
          steps:
          - checkpoint: on
          - or: [{intent: faq}, {intent: faq/hours}]
          - action: utter_faq/hours
          - action: hire_form
    """
    assert "3 of 3 passed" in run_tests(stories, "core", "--no-plot")[0]
