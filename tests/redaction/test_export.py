"""`assistant export --redact`, on conversations that a bot has really had."""

import json
import shutil

import pytest

import assistant
from tests.bots import bot_files, store_chats, write_files
from tests.salon import SALON

RULES = """
nlu:
- intent: greet
  examples: |
    - hello
    - good morning
    - hi there
- intent: order
  examples: |
    - I want to order [tea](item)
    - please send me [soap](item)
    - I want to order [rice](item)
    - please send me [bread](item)
- intent: log_in
  examples: |
    - log me in
    - I want to sign in
- lookup: item
  examples: |
    - tea
    - soap
rules:
- {rule: greet, steps: [{intent: greet}, {action: utter_hi}]}
- {rule: order, steps: [{intent: order}, {action: utter_ordered}]}
- {rule: log in, steps: [{intent: log_in}, {action: login}, {active_loop: login}]}
- rule: logged in
  condition: [{active_loop: login}]
  steps: [{action: login}, {active_loop: null}, {action: action_confirm}]
"""
DOMAIN = """
entities: [item, contact]
slots:
  item: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: item}]}
  contact: {type: any, mappings: [{type: from_entity, entity: contact}]}
  account: {type: any, sensitive: true, mappings: [{type: custom}]}
  password:
    type: any
    sensitive: true
    mappings: [{type: from_text, conditions: [{active_loop: login, requested_slot: password}]}]
forms: {login: {required_slots: [password]}}
actions: [action_confirm, validate_login]
# utter_ask_password
"""
ACTIONS = """
class Confirm(Action):
    def name(self): return "action_confirm"
    def run(self, dispatcher, tracker, domain):
        password = tracker.get_slot("password")
        button = {"title": "Again", "payload": '/log_in{"password": "%s"}' % password}
        dispatcher.utter_message(f"{password.upper()} is right, Quillon.", buttons=[button])
        return [SlotSet("account", {"holder": "Quillon", "pin": 8316})]
class Validate(FormValidationAction):
    def name(self): return "validate_login"
    def validate_password(self, value, dispatcher, tracker, domain):
        return {"password": None if "wrong" in value else value}
"""
CHATS = {
    "ann": [
        "I am zoe@example.com on 4111 1111 1111 1111, and I want to order tea",
        '/order{"contact": "+44 20 7946 0958", "item": "soap"}',
        "hello, my SSN is 078-05-1120",
    ],
    "+14155550134": ["/log_in", "wrongfinch", "marzipan", "hello, is marzipan still valid?"],
}
PRIVATE = ("zoe@", "4111 1", "7946 0", "078-05", "4155550134", "finch", "marzipan", "quillon")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = bot_files(RULES, DOMAIN, actions=ACTIONS)
    folder = write_files(tmp_path_factory.mktemp("redaction"), files)
    assistant.train(folder)
    store_chats(folder, CHATS)
    return folder


def exported(command, folder, out, *flags):
    command(folder, "export", "--out", out, "--force", *flags)
    return out.read_text()


def leaks(text, private=PRIVATE):
    return [value for value in private if value in text.lower()]


def conversations(text):
    return {line["sender_id"]: line["events"] for line in map(json.loads, text.splitlines())}


@pytest.mark.parametrize("kind", ["stories", "test-stories"])
@pytest.mark.parametrize("name", ["test_real.yml", "test_real.md"])
def test_stories_have_nothing_private_and_still_load(folder, command, tmp_path, kind, name):
    out = tmp_path / name
    assert leaks(exported(command, folder, out, "--format", kind))
    masked = exported(command, folder, out, "--format", kind, "--redact")
    assert not leaks(masked)
    assert "tea" in masked
    said = command(folder, "test", "core", "-s", out, "--no-plot", "--out", tmp_path)
    assert "2 of 2" in said


def test_events_are_masked_in_text_entities_and_slots(folder, command, tmp_path):
    plain = exported(command, folder, tmp_path / "a.jsonl")
    masked = exported(command, folder, tmp_path / "b.jsonl", "--redact")
    assert (leaks(plain), leaks(masked)) == ([*PRIVATE], [])
    assert exported(command, folder, tmp_path / "a.jsonl") == plain
    found = conversations(masked)
    assert [*found] == ["ann", "redacted-1"]
    for before, after in zip(conversations(plain).values(), found.values(), strict=True):
        assert [event["event"] for event in before] == [event["event"] for event in after]

    first, second, _ = (event for event in found["ann"] if event["event"] == "user")
    assert first["text"] == "I am <email> on <number>, and I want to order tea"
    [tea] = (entity for entity in first["parse_data"]["entities"] if entity["value"] == "tea")
    assert first["text"][tea["start"] : tea["end"]] == "tea"
    assert second["text"] == '/order{"contact": "<number>", "item": "soap"}'
    events = [event for events in found.values() for event in events]
    slots = {event["name"]: event["value"] for event in events if event["event"] == "slot"}
    assert [slots[name] for name in ("item", "contact", "password", "account")] == [
        *("soap", "<number>", "<redacted>", "<redacted>")
    ]


def test_values_that_repair_found_are_masked_in_every_format(salon, command, tmp_path):
    folder = shutil.copytree(salon, tmp_path / "salon")
    said = ["book a haircut on 3 March 2031 for Odalys Brandt", "4pm", "no, it's Odalys Verhoef"]
    store_chats(folder, {"ann": [*said, "yes"]})
    # Marked after the conversation, and with no training.
    domain = SALON["domain.yml"]
    for kind in ("name", "date"):
        domain = domain.replace(f"type: {kind}\n", f"type: {kind}\n    sensitive: true\n")
    (folder / "domain.yml").write_text(domain)
    private = ("odalys", "brandt", "verhoef", "march", "2031-03")
    assert leaks(exported(command, folder, tmp_path / "a.jsonl"), private) == [*private]
    masked = exported(command, folder, tmp_path / "a.jsonl", "--redact")
    assert not leaks(masked, private)
    assert "book a haircut" in masked


def test_the_model_stands_in_for_a_domain_that_was_not_deployed(folder, command, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "bot", ignore=shutil.ignore_patterns("domain.yml"))
    assert not leaks(exported(command, copy, tmp_path / "a.jsonl", "--redact"))
    shutil.rmtree(copy / "models")
    assert "give --domain" in command(copy, "export", "--redact", code=1)


def test_a_stored_slot_that_the_domain_has_lost_is_named(folder, command, tmp_path, caplog):
    (tmp_path / "domain.yml").write_text("intents: [greet]")
    command(folder, "export", "--redact", "--format", "jsonl", "-d", tmp_path / "domain.yml")
    assert "lacks these stored slots" in caplog.text
    assert "'password'" in caplog.text
