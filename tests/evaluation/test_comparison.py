"""`assistant test --against`."""

import json
import shutil

import pytest

import assistant
from tests.bots import bot_files, store_chats, write_files

RULES = """
rules:
- {rule: greet, steps: [{intent: greet}, {action: utter_hi}]}
- {rule: bye, steps: [{intent: bye}, {action: utter_bye}]}
- {rule: person, steps: [{intent: person}, {action: action_handoff}]}
- {rule: order, steps: [{intent: order}, {action: ordering}, {active_loop: ordering}]}
- rule: ordered
  condition: [{active_loop: ordering}]
  steps: [{action: ordering}, {active_loop: null}, {action: action_charge}]
stories:
- story: paid
  steps: [intent: pay, action: action_charge, slot_was_set: [paid: true], action: utter_paid]
"""
DOMAIN = """
entities: [item, town, floor]
slots:
  item: {type: any, mappings: [{type: from_entity, entity: item}]}
  town: {type: any, mappings: [{type: from_entity, entity: town}]}
  floor: {type: any, mappings: [{type: from_entity, entity: floor}]}
  paid: {type: bool, mappings: [{type: custom}]}
intents: [inform]
forms: {ordering: {required_slots: [item, town]}}
actions: [action_charge]
# utter_ask_item utter_ask_town utter_ask_floor utter_menu utter_receipt
"""
ACTIONS = """
class Charge(Action):
    def name(self): return "action_charge"
    def run(self, dispatcher, tracker, domain):
        with open(f"{__file__}.runs", "a") as runs:
            runs.write(".")
        return [SlotSet("paid", True)]
"""
ORDER = ["/order", '/inform{"item": "tea"}', '/inform{"town": "Ely"}']
CHATS = {
    "ann": ["/greet", "/bye", "/greet"],
    "bob": ["/pay", "/greet"],
    "cy": [*ORDER, "/bye"],
}
NLU = """
nlu:
- intent: greet
  examples: |
    - hello
    - good morning
    - hi there
- intent: bye
  examples: |
    - goodbye
    - see you later
    - farewell
- intent: order
  examples: |
    - I want to order [tea](item)
    - please send me [soap](item)
    - I want to order [rice](item)
    - please send me [bread](item)
"""


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    """A bot with no NLU, and its users' conversations."""
    folder = write_files(tmp_path_factory.mktemp("live"), bot_files(RULES, DOMAIN, actions=ACTIONS))
    assistant.train(folder, fixed_model_name="old")
    store_chats(folder, CHATS)
    return folder


@pytest.fixture
def folder(live, tmp_path):
    return shutil.copytree(live, tmp_path / "bot")


@pytest.fixture
def compare(folder, command):
    """Retrains with these replacements in the project's files, and compares."""

    def retrain_and_compare(replacements, *flags, code=0):
        for path in (folder / "domain.yml", *folder.glob("data/*")):
            for old, new in replacements.items():
                path.write_text(path.read_text().replace(old, new))
        assistant.train(folder)
        return command(folder, "test", "--against", "models/old.tar.gz", *flags, code=code)

    return retrain_and_compare


def groups(folder):
    report = json.loads((folder / "results/changes.json").read_text())
    return {group["change"]: group["count"] for group in report["groups"]}


def test_an_unchanged_bot_shows_nothing_and_touches_nothing(compare, folder, command):
    stored = command(folder, "export", "--format", "jsonl")
    assert "Stored conversations: 0 of 9 turns changed." in compare({})
    assert groups(folder) == {}
    assert (folder / "actions.py.runs").read_text() == ".."  # by the users
    assert command(folder, "export", "--format", "jsonl") == stored


def test_changed_turns_are_grouped_and_counted(compare, folder):
    said = compare({"utter_hi}": "utter_menu}", "utter_bye}": "utter_bye}, {action: utter_menu}"})
    assert "Stored conversations: 5 of 9 turns changed." in said
    assert "conversation 'ann', turn 3: '/greet'" in said
    assert [*groups(folder).items()] == [
        ("action: utter_hi -> utter_menu", 3),
        ("action: action_listen -> utter_menu", 2),
    ]


def test_a_change_after_a_custom_action_is_seen_without_running_it(compare, folder):
    said = compare({"action: utter_paid": "action: utter_receipt"}, "conversations")
    assert "Stored conversations: 1 of 9 turns changed." in said
    assert [*groups(folder)] == ["action: utter_paid -> utter_receipt"]
    assert (folder / "actions.py.runs").read_text() == ".."


def test_a_new_question_counts_once_in_a_conversation(compare, folder):
    compare({"- item\n    - town": "- floor\n    - item\n    - town"})
    assert groups(folder) == {"action: ordering (asks item) -> ordering (asks floor)": 1}


@pytest.mark.parametrize("slots", ["floor item town", "item town floor"])
def test_a_new_question_hides_no_later_change(compare, folder, slots):
    required = "- " + "\n    - ".join(slots.split())
    compare({"- item\n    - town": required, "{action: action_charge}": "{action: utter_menu}"})
    found = groups(folder)
    assert found.pop("action: action_charge -> utter_menu") == 1
    [(question, count)] = found.items()
    assert (question.endswith("-> ordering (asks floor)"), count) == (True, 1)


@pytest.mark.parametrize(("slots", "asked"), [("town", "town"), ("floor\n    - town", "floor")])
def test_the_answer_to_a_dropped_question_is_no_further_change(compare, folder, slots, asked):
    said = compare({"- item\n    - town": f"- {slots}"})
    assert groups(folder) == {f"action: ordering (asks item) -> ordering (asks {asked})": 1}
    assert "a question of only one model: 1." in said


def test_a_renamed_form_keeps_its_questions(compare, folder):
    compare({"ordering": "buying"})
    assert groups(folder) == {
        "action: ordering (asks item) -> buying (asks item)": 1,
        "action: ordering (asks town) -> buying (asks town)": 1,
        "action: ordering -> buying": 1,
    }


def test_a_renamed_action_is_one_change_in_a_story(compare, folder):
    steps = "intent: greet, action: utter_hey, intent: bye, action: utter_bye"
    write_files(folder, {"tests/test_it.yml": f"stories: [{{story: a, steps: [{steps}]}}]"})
    said = compare({"utter_hi": "utter_hey"}, "core")
    assert groups(folder) == {"action: utter_hi -> utter_hey": 1}
    assert "that the old model lacks: 1." in said


def test_a_renamed_slot_is_named(compare):
    renamed = {"  paid:": "  settled:", "[paid:": "[settled:"}
    assert "slots that the new model lacks: paid." in compare(renamed)


def test_what_only_a_custom_action_could_tell_is_not_judged(compare, folder):
    cases = """
    test_cases:
    - steps: [user: /pay, utter: utter_paid]
    - steps: [user: /pay, slot_was_set: {paid: true}, utter: utter_paid]
    """
    write_files(folder, {"tests/test_it.yml": cases})
    said = compare({", action: utter_paid": ""}, "conversations", "--fail-on-prediction-errors")
    assert "Test conversations: 1 of 2 turns changed.\n  Turns that fail on both models" in said


def test_messages_to_a_person_are_not_compared(compare, folder):
    store_chats(folder, {"di": ["/person", "/greet", "anyone?"]})
    assert "Stored conversations: 3 of 10 turns changed." in compare({"utter_hi}": "utter_menu}"})


@pytest.mark.parametrize(
    "test",
    [
        "stories: [{story: a, steps: [intent: greet, action: WANTED]}]",
        "test_cases: [{steps: [user: /greet, utter: WANTED]}]",
    ],
)
@pytest.mark.parametrize(
    ("wanted", "verdict", "code"), [("utter_hi", "regressions", 1), ("utter_menu", "fixes", 0)]
)
def test_test_data_tells_a_fix_from_a_regression(compare, folder, test, wanted, verdict, code):
    write_files(folder, {"tests/test_it.yml": test.replace("WANTED", wanted)})
    said = compare({"utter_hi}": "utter_menu}"}, "--fail-on-prediction-errors", code=code)
    assert f"1 of 1 turns changed ({verdict}: 1)" in said


def test_only_the_newest_conversations_are_read(compare):
    said = compare({}, "--max-conversations", 1)
    assert "0 of 4 turns" in said
    assert "raise --max-conversations" in said


def test_a_folder_means_the_model_before_the_newest(folder, command):
    assistant.train(folder)
    assert "Old model: models/old.tar.gz\n" in command(folder, "test", "--against", "models")


def test_bad_arguments_are_explained(folder, command):
    assert "lost.tar.gz" in command(folder, "test", "--against", "lost.tar.gz", code=1)
    assert "no 'nlu' part" in command(folder, "test", "nlu", "--against", "models", code=1)
    shutil.rmtree(folder / ".assistant")
    said = command(folder, "test", "conversations", "--against", "models", code=1)
    assert "nothing to compare" in said


def test_changed_understanding_is_shown_with_its_effect_and_no_personal_data(project, command):
    folder = project(bot_files(RULES, DOMAIN, actions=ACTIONS) | {"data/nlu.yml": NLU})
    assistant.train(folder, fixed_model_name="old")
    chats = {"+1 415 555 0134": ["goodbye for now \x1b[2J 4111 1111 1111 1111"]}
    store_chats(folder, chats | {"ann": ["hello again"], "bob": ["I want to order coffee"]})
    swapped = NLU.replace("intent: bye", "intent: pay").replace("(item)", "(town)")
    write_files(folder, {"data/nlu.yml": swapped})
    assistant.train(folder)
    said = command(folder, "test", "conversations", "--against", "models")
    assert groups(folder) == {"intent: bye -> pay": 1, "entity: item -> town": 1}
    assert "then action: utter_bye -> action_charge (1)" in said
    for output in (said, (folder / "results/changes.json").read_text()):
        assert "goodbye for now" in output
        assert not [private for private in ("4111 1", "555 0", "\x1b") if private in output]
    assert not (folder / "actions.py.runs").exists()
