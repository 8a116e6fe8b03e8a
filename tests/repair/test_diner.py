"""Lists, codes, amounts and evening hours, on a diner's bot (model-written) with few responses."""

import uuid

import pytest

import assistant
from assistant._repair.wording import WORDINGS
from tests.bots import Chat, bot_files, write_files
from tests.repair.hotel import CONFIG

DATA = """
nlu:
- intent: book_table
  examples: |
    - book a table
    - I want to reserve a table
    - table for dinner please
- intent: inform
  examples: |
    - [fries](side) please
    - I'd like [salad](side) and [bread](side)
    - some [olives](side)
    - [coleslaw](side)
rules:
- {rule: book, steps: [{intent: book_table}, {action: booking}, {active_loop: booking}]}
"""
DOMAIN = """
entities: [side]
slots:
  hour: {type: time}
  courses: {type: categorical, values: [1, 2, 3]}
  sides: {type: list, mappings: [{type: from_entity, entity: side}]}
  voucher: {type: text}
  tip: {type: number}
  notes: {type: text}
  confirmed: {type: bool}
forms:
  booking:
    required_slots: [hour, courses, sides, voucher, tip, notes, confirmed]
    skippable_slots: [notes]
responses:
  utter_ask_hour: [{text: "What time?"}]
  utter_ask_courses: [{text: "How many courses?"}]
  utter_ask_sides: [{text: "Which sides?"}]
  utter_ask_voucher: [{text: "What is your voucher code?"}]
  utter_ask_tip: [{text: "How much is the tip?"}]
  utter_ask_notes: [{text: "Any notes?"}]
  utter_ask_confirmed:
  - text: Book it for {hour}?
    buttons: [{title: Book now, payload: /affirm}, {title: Drop it, payload: /deny}]
intents: [affirm, deny]
"""
ANSWERS = {
    "hour": "7pm",
    "courses": "3",
    "sides": "fries and salad",
    "voucher": "XK-200",
    "tip": "5",
    "notes": "a quiet corner",
}


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("diner"), bot_files(DATA, DOMAIN, CONFIG))
    with assistant.Assistant.load(assistant.train(folder)) as loaded:
        yield loaded


def asked_for(bot, slot):
    chat = Chat(bot, uuid.uuid4().hex)
    chat("/book_table")
    while (asked := chat.slots["requested_slot"]) != slot:
        chat(ANSWERS[asked])
        assert chat.slots["requested_slot"] != asked
    return chat


@pytest.mark.parametrize(
    ("slot", "message", "value"),
    [
        ("hour", "8", "20:00"),
        ("hour", "8am", "08:00"),
        ("courses", "two", 2),
        ("sides", "bread but no olives", ["bread"]),
        ("voucher", "it's QB-4471", "QB-4471"),
        ("voucher", "QB-4471, no wait, QB-4417", "QB-4417"),
        ("tip", "80 cents", 0.8),
        ("tip", "2 dollars and 50 cents", 2.5),
    ],
)
def test_an_answer(bot, slot, message, value):
    chat = asked_for(bot, slot)
    chat(message)
    assert chat.slots[slot] == value


@pytest.mark.parametrize(
    ("message", "sides"),
    [
        ("yes and the olives too", ["fries", "salad", "olives"]),
        ("drop the fries", ["salad"]),
        ("no salad", ["fries"]),
        ("bread instead of salad", ["fries", "bread"]),
        ("sorry, just coleslaw", ["coleslaw"]),
    ],
)
def test_a_list_is_edited(bot, message, sides):
    chat = asked_for(bot, "confirmed")
    assert chat(message) == [f"OK, I've changed that to {', '.join(sides)}.", "Book it for 7 pm?"]
    assert chat.slots["sides"] == sides


@pytest.mark.parametrize("message", ["no", "nothing"])
def test_a_no_skips_a_text_that_may_be_skipped(bot, message):
    chat = asked_for(bot, "notes")
    assert chat(message) == ["Book it for 7 pm?"]
    assert "notes" not in chat.slots


@pytest.mark.parametrize("message", ["book now?", "the first one is wrong", "hmm, not quite"])
def test_a_button_that_is_only_mentioned_is_not_pressed(bot, message):
    chat = asked_for(bot, "confirmed")
    before = chat.slots
    chat(message)
    assert chat.slots == before


def test_a_bot_with_no_default_response_is_not_silent(bot):
    assert Chat(bot, "stranger")("who painted the Mona Lisa") == [WORDINGS["utter_default"]]
