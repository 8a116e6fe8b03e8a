"""Teaching a running inspector, with its real trainings."""

import json
import re
import shutil
import textwrap

import pytest

import assistant
from benchmarks.repair import PARCELS
from tests.bots import bot_files, write_files
from tests.inspector import financial
from tests.processes import ASSISTANT, eventually

RULES = """
nlu:
- {intent: book, examples: "- book a table\\n- I want a table\\n- reserve a table for me\\n"}
- {intent: thank, examples: "- thanks\\n- thank you\\n- many thanks\\n"}
rules:
- {rule: book, steps: [{intent: book}, {action: booking}, {active_loop: booking}]}
- rule: booked
  condition: [{active_loop: booking}]
  steps: [{action: booking}, {active_loop: null}, {action: utter_booked}]
- {rule: thank, steps: [{intent: thank}, {action: utter_welcome}]}
"""
DOMAIN = """
slots:
  guests: {type: any, mappings: [{type: from_text, conditions: [{active_loop: booking, requested_slot: guests}]}]}
  name: {type: any, mappings: [{type: from_text, conditions: [{active_loop: booking, requested_slot: name}]}]}
forms: {booking: {required_slots: [guests, name]}}
actions: [validate_booking]
responses:
  utter_ask_guests: [{text: "How many?"}]
  utter_ask_name: [{text: "Which name?"}]
"""  # noqa: E501
VALIDATORS = """
class Validate(FormValidationAction):
    def name(self): return "validate_booking"
    def validate_guests(self, value, dispatcher, tracker, domain):
        with open("calls", "a") as calls: print(value, file=calls)
        if int(value) > 8:
            dispatcher.utter_message("Eight at most.")
            return {"guests": None}
        return {"guests": int(value)}
"""


def test_a_request_from_a_page_that_shows_another_chat_is_refused(inspector, bakery):
    turn, seen = inspector.say("hello"), inspector.version
    inspector.post("start")
    kept, domain = inspector.say("good morning"), (bakery / "domain.yml").read_text()
    for route, body in {
        "message": {"at": turn["at"], "labelled": {"text": "hello", "intent": "bye"}},
        "action": {"at": turn["choices"][0]["at"], "action": "utter_new", "text": "New."},
        "save": {"story": True},
        "undo": {},
        "start": {},
    }.items():
        assert "The chat has changed" in inspector.refusal(route, chat=seen, **body)
    assert inspector.get("chat")["turns"] == [kept]
    assert (bakery / "domain.yml").read_text() == domain


def test_what_is_not_saved_gets_a_true_message(inspector, bakery):
    turn = inspector.say("hello")
    request = {"chat": inspector.version, "at": turn["choices"][0]["at"], "text": "So long."}
    refusal = inspector.refusal("action", action="utter_bye", **request)
    assert "exists, and says 'Come again.'. Your text was not saved" in refusal
    assert "Nothing is ticked" in inspector.refusal("save", examples=[])
    new = [{"text": "can I park", "intent": "parking"}]
    assert "Say how the bot answers" in inspector.refusal("save", examples=new)

    inspector.say("blorp fnarg zzz")
    refusal = inspector.refusal("save", chat=inspector.version, story=True)
    assert "“blorp fnarg zzz” was not understood. Correct its intent" in refusal
    saved = inspector.save(story=True, accepts_troubles=True)
    assert saved["paths"] == []
    assert "'an order' (data/stories.md:1) has this chat" in saved["notes"][0]
    assert "“blorp fnarg zzz” fell back" in saved["notes"][1]
    assert inspector.verdicts() == [[]]
    assert "actions.py:5: TypeError" in inspector.say("/order")["choices"][0]["error"]


@pytest.mark.slow
def test_saves_do_not_wait_for_training_and_share_one(inspector, bakery):
    archive = bakery / "models/inspector.tar.gz"
    turn = inspector.correct_action(inspector.say("hello"), "utter_hey", "Hey, {cake}!")
    assert turn["replies"][0]["text"] == "Hey, None!"
    for text in ("howdy", "yo yo", "ahoy there"):
        eventually(lambda: inspector.get("status")["progress"])
        assert inspector.post("save", examples=[{"text": text, "intent": "greet"}])["paths"]
    assert [lesson["faults"] for lesson in inspector.get("chat")["lessons"]] == [None] * 3
    eventually(lambda: "Intents" in (inspector.get("status")["progress"] or {}).get("done", ()))
    assert inspector.verdicts() == [[]] * 3
    assert "Training on 14 examples" in inspector.get("status")["log"]
    assert [*archive.parent.glob(".*")] == []


@pytest.mark.slow
def test_a_lesson_without_effect_says_why(inspector, bakery):
    domain = bakery / "domain.yml"
    domain.write_text(domain.read_text().replace("- bye\n", "- bye: {triggers: utter_bye}\n"))
    policies = "[{name: MappingPolicy, priority: 9}, {name: MemoizationPolicy}]"
    (bakery / "config.yml").write_text(f"language: en\npolicies: {policies}")
    inspector.correct_action(inspector.say("goodbye"), "utter_hours")
    assert inspector.save(story=True)["paths"] == ["data/stories.md"]

    inspector.post("start")
    turn = inspector.correct_message(inspector.say("do you deliver to Leeds"), intent="delivery")
    inspector.save(examples=[turn["message"]["labelled"]])

    inspector.post("start")
    inspector.correct_message(inspector.say("hello", "see you later"), intent="hours")
    inspector.save(story=True)
    inspector.post("save", examples=[{"text": "will you send it by post", "intent": "delivery"}])
    [[trigger], [unanswered], [misread], [untold]] = inspector.verdicts()
    assert "as delivery, but no story or rule has that intent" in untold
    assert "it runs utter_bye (by MappingPolicy), where it should run utter_hours" in trigger
    assert "as delivery, but nothing answers that" in unanswered
    assert "It reads “see you later” as bye, not hours" in misread
    assert re.search(r"is an example of bye \(data/nlu.md:\d+\)", misread)


@pytest.mark.slow
def test_teaching_with_a_forms_validators_on_an_action_server(tmp_path, start, inspect, command):
    folder = write_files(tmp_path / "bot", bot_files(RULES, DOMAIN, actions=VALIDATORS))
    (elsewhere := tmp_path / "actions server").mkdir()
    shutil.move(folder / "actions.py", elsewhere)

    def serve_actions():
        server = start([*ASSISTANT, "run", "actions", "-p", "0"], elsewhere)
        url = server.wait_for(lambda: re.search(r" running on (\S+)\n", server.log))[1]
        (folder / "endpoints.yml").write_text(f"action_endpoint: {{url: '{url}/webhook'}}")

    serve_actions()
    assistant.train(folder)
    inspector = inspect(folder)
    failed = inspector.say("get me a table", "a few")["choices"][0]
    lines = (elsewhere / "actions.py").read_text().splitlines()
    line = next(n for n, text in enumerate(lines, 1) if "int(value) >" in text)
    assert failed["error"].startswith(f"actions.py:{line}: ValueError: invalid literal")
    inspector.post("undo")
    assert inspector.say("12")["replies"][0]["text"] == "Eight at most."
    turn = inspector.say("4", "Zofia Nowak")
    assert (turn["troubles"], turn["is_missed"]) == ([], False)
    inspector.correct_action(turn, "utter_see_you", "See you, {name}!", choice=1)

    lesson = {"story": True, "test_story": True, "name": "a booking"}
    [conflict] = inspector.save(**lesson)["conflicts"]
    assert "the rule 'booked'" in conflict["reasons"][0]
    (elsewhere / "calls").unlink()
    saved = inspector.save(**lesson, decisions={conflict["key"]: "replace"})
    assert "tests/test_conversations.yml" in saved["paths"]
    assert inspector.verdicts() == [[]]
    assert not (elsewhere / "calls").exists()  # the replay runs no action
    assert inspector.save(**lesson)["paths"] == []

    assert "1 of 1" in command(folder, "test", "conversations")
    assert (elsewhere / "calls").read_text().split() == ["12", "4"]
    (elsewhere / "actions.py").write_text("\n".join(lines).replace("> 8", "> 80"))
    serve_actions()
    failure = command(folder, "test", "conversations", code=1)
    assert "slot 'requested_slot' is 'name', not 'guests'" in failure


@pytest.mark.slow
def test_a_test_conversation_stops_the_clock_for_its_dates(salon, tmp_path, inspect, command):
    folder = shutil.copytree(salon, tmp_path / "salon")
    inspector = inspect(folder)
    inspector.say("book a haircut", "tomorrow, and is there parking?", "hang on", "3pm")
    inspector.save(test_conversation=True)
    assert inspector.verdicts() == [[]]
    written = (folder / "tests/test_conversations.yml").read_text()
    assert (written.count("- user:"), written.count("  now:")) == (4, 1)
    command(folder, "test", "conversations")


@pytest.mark.slow
def test_the_path_is_the_story_that_the_chat_names(shared, tmp_path, inspect):
    unused = shutil.ignore_patterns("endpoints.yml")
    folder = shutil.copytree(shared / "bots/financial", tmp_path / "bot", ignore=unused)
    (folder / "actions.py").write_text(financial.ACTIONS)
    inspector = inspect(folder)
    inspector.say(*financial.CHAT, "/affirm")
    graph, turns = inspector.get("graph"), inspector.get("chat")["turns"]
    sources = [choice["source"] for turn in turns[:-1] for choice in turn["choices"]]
    [story] = {source["name"] for source in sources if source and source["kind"] == "story"}
    assert story == "pay credit card + switch to transfer money, affirm + switch back, deny"
    *followed, last = graph["path"]
    marked = [graph["stories"][leg["story"]] for leg in followed if leg["lines"]]
    assert [drawn["name"] for drawn in marked if drawn["kind"] == "story"] == [story] * 4
    assert [leg["turn"] for leg in graph["path"] if leg["is_off"]] == [last["turn"]]


def test_a_message_that_the_two_stage_fallback_passes_on_is_one_turn(project, inspect):
    data = """
    rules:
    - {rule: greet, steps: [{intent: greet}, {action: utter_greet}]}
    - rule: doubt
      steps:
      - {intent: nlu_fallback}
      - {action: action_two_stage_fallback}
      - {active_loop: action_two_stage_fallback}
    """
    assistant.train(folder := project(bot_files(textwrap.dedent(data))))
    inspector = inspect(folder)
    turn = inspector.say("/nlu_fallback", "/greet")
    assert len(inspector.get("chat")["turns"]) == 2
    actions = [choice["action"] for choice in turn["choices"]]
    assert actions == ["action_two_stage_fallback", "utter_greet", "action_listen"]


@pytest.mark.slow
def test_a_correction_counts_only_if_the_message_is_read_so(bakery, inspect):
    steps = "WhitespaceTokenizer", "CountVectorsFeaturizer", "DIETClassifier"
    pipeline = [{"name": name} for name in steps]
    (bakery / "config.yml").write_text(json.dumps({"language": "en", "pipeline": pipeline}))
    inspector = inspect(bakery)
    turn = inspector.say("hello", "a muffin for me")
    inspector.correct_message(
        turn, intent="order", marks=[{"entity": "cake", "start": 13, "end": 15}]
    )
    inspector.save(test_story=True)
    marks = [{"entity": "cake", "start": 4, "end": 9, "value": "eclair"}]
    inspector.post(
        "save", examples=[{"text": "one choux please", "intent": "order", "marks": marks}]
    )
    [[span], [value]] = inspector.verdicts()
    assert "It does not find “me” as cake" in span
    assert "the value 'choux', not 'eclair'" in value


@pytest.mark.slow
def test_a_new_key_of_a_retrieval_intent_is_taught_with_its_response(tmp_path, inspect):
    inspector = inspect(shutil.copytree(PARCELS, tmp_path / "parcels"))
    turn = inspector.say("can my parcel be gift wrapped")
    request = {"chat": inspector.version, "at": turn["at"]}
    bare = turn["message"]["labelled"] | {"intent": "faq"}
    assert "Add a key" in inspector.refusal("message", labelled=bare, **request)
    turn = inspector.correct_message(turn, intent="faq/wrapping")
    examples = [turn["message"]["labelled"]]
    assert turn["replies"] == []
    assert "has no response" in inspector.refusal("save", chat=inspector.version, examples=examples)
    turn = inspector.correct_action(turn, "utter_faq/wrapping", "In red or gold.")
    assert turn["replies"][0]["text"] == "In red or gold."
    inspector.save(examples=examples)
    assert inspector.verdicts() == [[]]
    inspector.post("start")
    assert inspector.say("could you gift wrap it")["replies"][0]["text"] == "In red or gold."
