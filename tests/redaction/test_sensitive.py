"""Sensitive values that show in other ways than by their own words, and what must stay readable."""

import json

import pytest

import assistant
from assistant._analysis.redaction.folding import Folded
from assistant._analysis.redaction.secrets import Secrets, spellings
from assistant._analysis.redaction.spans import MaskedText
from tests.bots import bot_files, store_chats, write_files

DATA = """
nlu:
- intent: register
  examples: |
    - I want to register
    - register me as a patient
- intent: check
  examples: |
    - check my credit
    - how is my credit
- intent: person
  examples: |
    - talk to a human
    - get me a person
rules:
- {rule: check, steps: [{intent: check}, {action: action_score}]}
- {rule: person, steps: [{intent: person}, {action: action_handoff}]}
- {rule: register, steps: [{intent: register}, {action: intake}, {active_loop: intake}]}
- rule: registered
  condition: [{active_loop: intake}]
  steps: [{action: intake}, {active_loop: null}, {action: utter_advice}]
"""
DOMAIN = """
intents: [affirm, deny]
slots:
  smokes: {type: bool, sensitive: true, influence_conversation: false}
  illness: {type: categorical, values: [asthma, gout], sensitive: true, influence_conversation: no}
  score: {type: float, max_value: 1000, sensitive: true, mappings: [{type: custom}]}
forms: {intake: {required_slots: [smokes, illness]}}
actions: [action_score]
responses:
  utter_ask_smokes: [{text: "Do you smoke?"}]
  utter_ask_illness:
  - text: What troubles you?
    buttons: [{title: Lungs, payload: asthma}, {title: Toes, payload: gout}]
  utter_advice:
  - {text: Bring your inhaler., condition: [{type: slot, name: illness, value: asthma}]}
  - {text: Bring your slippers.}
"""
ACTIONS = """
class Score(Action):
    def name(self): return "action_score"
    def run(self, dispatcher, tracker, domain): return [SlotSet("score", 712.0)]
"""
CONFIG = "{language: en, repair: true, policies: [{name: RulePolicy}]}"
CHATS = {
    "yes": ["/register", "yes I do", "the first one"],
    "no": ["/register", "no I don't", "the second one"],
    "pressed yes": ["/register", "/affirm"],
    "pressed no": ["/register", "/deny"],
    "looked up": ["could you check my credit"],
    "handed off": ["/register", "let me talk to a human", "is a human there? my order is late"],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = bot_files(DATA, DOMAIN, CONFIG, ACTIONS)
    folder = write_files(tmp_path_factory.mktemp("sensitive"), files)
    assistant.train(folder)
    store_chats(folder, CHATS)
    return folder


@pytest.fixture
def export(folder, command):
    def events_of(sender, *flags):
        said = command(folder, "export", "--format", "jsonl", "--conversation-ids", sender, *flags)
        return json.loads(said)["events"]

    return events_of


def strings_in(value):
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key != "message_id"]
    if isinstance(value, list):
        return [text for item in value for text in strings_in(item)]
    return [value] if isinstance(value, str | bool) else []


@pytest.mark.parametrize("pair", [("yes", "no"), ("pressed yes", "pressed no")])
def test_opposite_answers_cannot_be_told_apart(export, pair):
    one, other = (strings_in(export(sender)) for sender in pair)
    assert one != other
    one, other = (strings_in(export(sender, "--redact")) for sender in pair)
    assert one == other


@pytest.mark.parametrize("sender", ["looked up", "handed off"])
def test_a_message_that_gives_no_value_is_kept(export, sender):
    texts = [event["text"] for event in export(sender, "--redact") if event["event"] == "user"]
    assert texts[-1] == CHATS[sender][-1]


def test_a_slot_that_steers_the_dialogue_is_warned_of(export, caplog):
    export("looked up", "--redact")
    assert "steer the dialogue: score." in caplog.text


@pytest.mark.parametrize(
    ("value", "text", "masked"),
    [
        ("José Núñez", "Hi JOSE NUNEZ!", "Hi <redacted>!"),
        ("José Núñez", "/a?n=Jos%C3%A9%20N%C3%BA%C3%B1ez", "/a?n=<redacted>"),
        ("José Núñez", r'{"n": "Jos\u00e9 N\u00fa\u00f1ez"}', '{"n": "<redacted>"}'),
        (52340.75, "$52,340.75, or about 52,341", "$<redacted>, or about <redacted>"),
        ("1985-03-04", "born March 4th, 1985 (04/03/85)", "born <redacted> (<redacted>)"),
        ("16:30", "at 4:30 pm", "at <redacted>"),
        ("Ann", "Ann's annual plan", "<redacted>'s annual plan"),
        (7, "7 of 17, at 7:30", "<redacted> of 17, at 7:30"),
    ],
)
def test_a_value_is_found_in_other_spellings(value, text, masked):
    secrets = Secrets()
    for spelling in spellings(value):
        secrets.add(spelling)
    assert MaskedText(text, secrets.find(Folded(text))).text == masked
