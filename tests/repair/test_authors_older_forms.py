"""Conversation repair with the forms of Rasa 1.x and 2.x, and a pipeline that has no encoder."""

import uuid

import pytest

import assistant
from tests.bots import Chat, bot_files, write_files

pytestmark = pytest.mark.slow

NLU = """
## intent:book
- book a room
## intent:inform
- suite
- single
## intent:affirm
- yes
- yeah
## intent:deny
- nope
## lookup:room
- suite
- single
"""
STORIES = """
## book
* book
  - stay
  - form{"name": "stay"}
  - form{"name": null}
  - utter_booked
## a room alone
* inform{"room": "suite"}
  - utter_nice
"""
CONFIG = """
repair: true
pipeline:
- {name: KeywordIntentClassifier, case_sensitive: false}
- {name: RegexEntityExtractor}
- {name: floors.Floors}
policies: [{name: MemoizationPolicy}, {name: FormPolicy}]
"""
FLOORS = """
import re
class Floors:
    def process(self, message):
        for floor in re.findall(r"lvl(\\w)", message["text"]):
            message["entities"].append({"entity": "floor", "value": floor})
"""
DOMAIN = """
intents: [affirm, deny, {book: {use_entities: []}}]
entities: [room, floor]
slots:
  room: {type: unfeaturized}
  floor: {type: unfeaturized}
  sure: {type: bool, influence_conversation: false}
responses:
  utter_ask_room: [{text: "Which room?"}]
  utter_ask_floor: [{text: "Which floor?"}]
  utter_ask_sure: [{text: "Book a {room}?"}]
"""
VALIDATE = """
    def validate_floor(self, value, dispatcher, tracker, domain):
        return {"floor": None if value == "x" else value.upper()}
"""
FORM_ACTION = """
class Stay(FormAction):
    def name(self): return "stay"
    def required_slots(self, tracker): return ["room", "floor", "sure"]
    def slot_mappings(self):
        return {"sure": [self.from_intent(True, "affirm"), self.from_intent(False, "deny")]}
    def submit(self, dispatcher, tracker, domain): return []
"""
MAPPINGS = """
version: "2.0"
actions: [validate_stay]
forms:
  stay:
    required_slots:
      room: [{type: from_entity, entity: room}]
      floor: [{type: from_entity, entity: floor}]
      sure:
      - {type: from_intent, intent: affirm, value: true}
      - {type: from_intent, intent: deny, value: false}
"""
VALIDATOR = """
class Validate(FormValidationAction):
    def name(self): return "validate_stay"
"""
FORMS = {"1.x": ("forms: [stay]", FORM_ACTION), "2.x": (MAPPINGS, VALIDATOR)}
TO_SUMMARY = ("/book", "a nice suite", "lvlb")


@pytest.fixture(scope="module", params=FORMS)
def hotel(request, tmp_path_factory):
    forms, actions = FORMS[request.param]
    files = bot_files(STORIES, DOMAIN + forms, CONFIG, actions + VALIDATE)
    files |= {"data/nlu.md": NLU, "floors.py": FLOORS}
    folder = write_files(tmp_path_factory.mktemp("hotel"), files)
    with assistant.Assistant.load(assistant.train(folder)) as loaded:
        yield loaded


@pytest.fixture
def chat(hotel):
    return Chat(hotel, uuid.uuid4().hex)


def test_the_form_gets_an_answer_whose_intent_a_story_also_handles(chat):
    assert chat("/book", "a nice suite") == ["Which floor?"]


def test_an_entity_with_no_position_reaches_the_validator(chat):
    assert chat('/book{"room": "suite"}', "lvlx") == ["Which floor?"]
    assert chat("lvlb", "/affirm") == ["booked"]
    assert chat.slots == {"room": "suite", "floor": "B", "sure": True}


def test_a_yes_with_a_change_is_no_consent(chat):
    assert chat(*TO_SUMMARY, "yes but make it a single") == [
        "OK, I've changed that to single.",
        "Book a single?",
    ]
    assert chat("/affirm") == ["booked"]


@pytest.mark.parametrize("text", ["yes but the flibber is wrong", "yeah, erm, no wait"])
def test_an_unclear_yes_is_no_consent(chat, hotel, text):
    assert hotel.parse(text)["intent"]["name"] == "affirm"
    assert "booked" not in chat(*TO_SUMMARY, text)
    assert "sure" not in chat.slots


def test_giving_up_clears_what_the_opening_message_gave(chat):
    replies = chat('/book{"room": "suite"}', "oh never mind, forget the whole thing")
    assert replies == ["OK, I've stopped."]
    assert "room" not in chat.slots
