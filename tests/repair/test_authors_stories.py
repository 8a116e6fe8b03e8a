"""Conversation repair in a bot that is written in stories, and has no NLU data."""

import uuid

import pytest

import assistant
from tests.bots import Chat, bot_files, write_files

RESUMED = "Now, back to where we were."
STORIES = """
stories:
- story: pays
  steps: [{intent: pay}, {action: payment}, {active_loop: payment}, {active_loop: null},
          {action: utter_paid}, {action: utter_receipt}]
- story: sends
  steps: [{intent: send}, {action: transfer}, {active_loop: transfer}, {active_loop: null},
          {action: utter_sent}]
- {story: fees, steps: [{intent: fees}, {action: utter_fees}, {action: utter_rates}]}
- story: an ok is no answer
  steps: [{intent: limit}, {action: utter_limit}, {intent: affirm}, {action: action_noted}]
- story: orders a card
  steps: [{intent: card}, {action: utter_sure}, {intent: affirm}, {action: action_noted}]
- story: orders no card
  steps: [{intent: card}, {action: utter_sure}, {intent: deny}, {action: utter_no_card}]
- story: borrows
  steps: [{intent: borrow}, {action: loan}, {active_loop: loan}, {active_loop: null},
          {action: utter_lent}]
- story: offers to switch
  steps: [{intent: borrow}, {action: loan}, {active_loop: loan}, {intent: send},
          {action: utter_switch}, {checkpoint: offered}]
- story: stays
  steps: [{checkpoint: offered}, {intent: deny}, {action: loan}]
- story: switches
  steps: [{checkpoint: offered}, {intent: affirm}, {action: transfer}, {active_loop: transfer},
          {active_loop: null}, {action: utter_sent}, {action: utter_go_back}, {checkpoint: sent}]
- story: goes back
  steps: [{checkpoint: sent}, {intent: affirm}, {action: loan}, {active_loop: loan}]
- story: does not go back
  steps: [{checkpoint: sent}, {intent: deny}, {action: utter_bye}]
"""
DOMAIN = """
intents: [inform]
entities: [amount: {influence_conversation: false}, payee: {influence_conversation: false}]
slots:
  amount: {type: number, influence_conversation: false}
  payee: {type: name, influence_conversation: false}
  months: {type: number, influence_conversation: false}
forms:
  payment: {required_slots: [amount]}
  transfer: {required_slots: [amount, payee]}
  loan: {required_slots: [amount, months]}
actions: [action_noted]
responses:
  utter_ask_amount: [{text: "How much?"}]
  utter_ask_payee: [{text: "To whom?"}]
  utter_ask_months: [{text: "{amount} for how long?"}]
"""
ACTIONS = """
class Noted(Action):
    def name(self): return "action_noted"
    def run(self, dispatcher, tracker, domain): dispatcher.utter_message("noted")
"""
CONFIG = "repair: true\npolicies: [{name: MemoizationPolicy}, {name: RulePolicy}]"
SWITCHED = ('/borrow{"amount": 900}', "/send", "/affirm", '/inform{"amount": 5, "payee": "Ann"}')


@pytest.fixture(scope="module", params=["RulePolicy", "FormPolicy"])
def bank(request, tmp_path_factory):
    config = CONFIG.replace("RulePolicy", request.param)
    folder = write_files(
        tmp_path_factory.mktemp("bank"), bot_files(STORIES, DOMAIN, config, ACTIONS)
    )
    with assistant.Assistant.load(assistant.train(folder)) as loaded:
        yield loaded


@pytest.fixture
def chat(bank):
    return Chat(bank, uuid.uuid4().hex)


def test_a_story_is_told_inside_a_form_which_then_ends_as_written(chat):
    assert chat("/pay", "/fees") == ["fees", "rates", "How much?"]
    assert chat('/inform{"amount": 5}') == ["paid", "receipt"]


def test_both_forms_end_as_their_stories_say(chat):
    assert chat("/pay", "/send", "/fees") == ["fees", "rates", "How much?"]
    assert chat('/inform{"amount": 5, "payee": "Ann"}') == ["sent", RESUMED, "How much?"]
    assert chat('/inform{"amount": 7}') == ["paid", "receipt"]


@pytest.mark.parametrize(("answer", "reply"), [("/affirm", "noted"), ("/deny", "no_card")])
def test_a_form_waits_for_the_answer_to_a_storys_question(chat, answer, reply):
    assert chat("/pay", "/card") == ["sure"]
    assert chat(answer) == [reply, "How much?"]


def test_a_form_does_not_wait_for_an_ok(chat):
    assert chat("/pay", "/limit") == ["limit", "How much?"]


def test_a_task_that_is_not_switched_to_leaves_no_values(chat):
    assert chat('/borrow{"amount": 900}', '/send{"amount": 5}') == ["switch"]
    assert chat("/deny") == ["900 for how long?"]


def test_a_story_that_offers_to_go_back_gets_the_forms_slots_back(chat):
    assert chat(*SWITCHED)[-2:] == ["sent", "go_back"]
    assert chat("/affirm") == ["900 for how long?"]


def test_a_form_is_dropped_if_the_user_will_not_go_back(chat):
    assert chat(*SWITCHED, "/deny") == ["bye"]
    assert not chat.tracker["active_loop"]


def test_an_action_that_extracts_slots_leaves_typed_slots_to_repair(bot):
    extract = ACTIONS.replace("Noted", "Extract").replace("action_noted", "action_extract_slots")
    domain = DOMAIN.replace("[action_noted]", "[action_noted, action_extract_slots]")
    domain = domain.replace("months: {type: number", "months: {type: bool")
    chat = bot(STORIES, domain.replace("[amount, months]", "[months]"), CONFIG, ACTIONS + extract)
    assert chat("/borrow", "/affirm") == ["noted", "lent"]
    assert chat.slots == {"months": True}


def test_a_form_asks_again_after_the_two_stage_fallback(bot):
    rule = """rules:
- rule: not understood
  steps: [{intent: nlu_fallback}, {action: action_two_stage_fallback},
          {active_loop: action_two_stage_fallback}]
"""
    chat = bot(STORIES + rule, DOMAIN, CONFIG, ACTIONS)
    assert chat("/pay", "/nlu_fallback", "/nlu_fallback") == ["How much?"]
    assert chat('/inform{"amount": 5}') == ["paid", "receipt"]
