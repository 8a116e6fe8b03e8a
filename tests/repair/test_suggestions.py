"""What a bot does with a doubtful match: it offers buttons with repair, or else falls back."""

import pytest
import yaml

from assistant._repair.words import normalised
from assistant._training.repair.examples import built_in_texts
from tests.bots import bot_files

FAQS = {
    "hours": "when are you open|what are your opening hours|are you open on Sundays",
    "parking": "where can I park|is there a car park|how much is parking",
    "insurance": "which insurance do you take|do you accept my health plan|is Aetna accepted",
    "results": "when do I get my lab results|are my blood test results in|where are my results",
    "refill": "how do I refill a prescription|I ran out of my pills|renew my medication",
    "vaccines": "do you give flu shots|can I get vaccinated|which vaccines do you offer",
    "billing": "how do I pay my bill|a question about my invoice|can I pay by card",
    "records": "how do I get my medical records|send me a copy of my file|transfer my records",
    "masks": "must I wear a mask|what is your mask policy|are face coverings required",
    "children": "do you see children|is there a paediatrician|can my baby be a patient",
}
INTENTS = {
    "greet": "hi|hello|good morning",
    "report_lost": "I lost my patient card|my card was stolen|my patient card is gone",
    "report_damaged": "my patient card is broken|my card snapped in two|my card is scratched",
}
TITLES = """
intents:
- report_lost: {title: My card is lost}
- faq: {titles: {insurance: "Health plans {all}"}}
"""
NEAR_MISS = "annual physical"


@pytest.fixture
def clinic(bot):
    def train(config, domain="", rules=(), intents=INTENTS, kind="rule"):
        examples = intents | {f"faq/{key}": texts for key, texts in FAQS.items()}
        nlu = [
            {"intent": name, "examples": [{"text": text} for text in texts.split("|")]}
            for name, texts in examples.items()
        ]
        steps = [
            {kind: name, "steps": [{"intent": name}, {"action": f"utter_{name}"}]}
            for name in (*intents, "faq", *rules)
        ]
        answers = {f"utter_faq/{key}": [{"text": key}] for key in FAQS}
        domain += yaml.safe_dump({"responses": answers | {"utter_default": [{"text": "Pardon?"}]}})
        data = {"nlu": nlu, "rules" if kind == "rule" else "stories": steps}
        return bot(yaml.safe_dump(data), domain, config)

    return train


def buttons(chat, message):
    *_, offer = chat.assistant.respond(message)
    return {button["payload"]: button["title"] for button in offer.get("buttons", ())}


@pytest.mark.parametrize(
    "config",
    [
        "language: en",
        "pipeline: [{name: DIETClassifier}, {name: FallbackClassifier, threshold: 0.4}]",
    ],
)
def test_the_threshold_applies_to_the_selected_response(clinic, config):
    chat = clinic(config, rules=["nlu_fallback"], intents={})
    assert chat("what time do you open") == ["hours"]
    assert chat(NEAR_MISS) == ["nlu_fallback"]
    [_, faq] = chat.assistant.parse(NEAR_MISS)["intent_ranking"]
    assert faq["name"] == "faq"
    assert faq["confidence"] > 0.4


def test_a_doubtful_match_becomes_buttons_that_answer(clinic):
    chat = clinic("repair: true", TITLES)
    assert chat("what time do you open") == ["hours"]
    offered = buttons(chat, "do you do x-rays")
    assert 1 < len(offered) <= 3
    assert offered["/faq/insurance"] == "Health plans {all}"
    assert offered["/faq/vaccines"] == "Can I get vaccinated"
    assert chat("/faq/insurance") == ["insurance"]

    offered = buttons(chat, "patient card")
    assert offered["/report_lost"] == "My card is lost"
    assert "/report_damaged" in offered
    position = ["first", "second", "third"][list(offered).index("/report_damaged")]
    assert chat(f"the {position} one") == ["report_damaged"]

    assert chat("which river runs through Cairo") == ["Pardon?"]


def test_a_task_starts_on_less_confidence_than_an_answer_needs(guest):
    assert guest.assistant.parse("got any vacancies")["intent"]["confidence"] < 0.6
    assert guest.says("got any vacancies") == ["Which room?"]


def test_a_value_for_its_form_speaks_for_a_task_that_the_message_resembles(guest):
    assert guest.says("what is the weather on Friday") == ["Sorry, I didn't understand that."]
    assert guest.assistant.parse("put us up from Friday")["intent"]["name"] == "nlu_fallback"
    assert guest.changes("put us up from Friday") == {"check_in": "2027-01-08"}


def test_the_authors_fallback_rule_speaks_before_the_offer(clinic):
    config = """
    repair: true
    pipeline: [{name: DIETClassifier}, {name: FallbackClassifier, threshold: 0.9}]
    """
    chat = clinic(config, rules=["nlu_fallback"])
    apology, offer = chat.assistant.respond("lab work")
    assert apology["text"] == "nlu_fallback"
    assert "/faq/results" in [button["payload"] for button in offer["buttons"]]


def test_the_two_stage_fallback_offers_the_selected_response_by_its_title(clinic):
    config = """
    pipeline: [{name: DIETClassifier}]
    policies: [{name: MemoizationPolicy}, {name: TwoStageFallbackPolicy, nlu_threshold: 0.5}]
    """
    chat = clinic(config, TITLES, kind="story")
    assert chat.assistant.parse("do you do x-rays")["intent"]["confidence"] > 0.5
    [offer] = chat.assistant.respond("do you do x-rays")
    assert offer["text"] == "Did you mean 'Health plans {all}'?"
    assert chat(offer["buttons"][0]["payload"]) == ["insurance"]


def test_a_title_that_cannot_be_used_gets_a_warning(project, command, caplog):
    domain = """
    intents: [{faq: {title: Questions, titles: {huors: Opening hours}}}]
    responses: {utter_faq/hours: [{text: Nine to five.}]}
    """
    rules = "rules: [{rule: faq, steps: [{intent: faq}, {action: utter_faq}]}]"
    written = command(project(bot_files(rules, domain)), "train") + caplog.text
    assert "a title is for 'huors'" in written
    assert "Did you mean 'hours'?" in written
    assert "'title' is not used" in written


def test_a_hesitation_is_no_small_talk_and_no_request(clinic):
    small_talk = {"thanks": "thanks|thank you|ok thanks", "goodbye": "ok bye|see you later"}
    chat = clinic("repair: true", intents=INTENTS | small_talk)
    pauses = ["okay, just a few seconds", "ok let me ask my husband", "alright, gimme a minute"]
    doubts = ["hmm, maybe another time", "ok, not too sure"]
    assert not {*map(normalised, pauses + doubts)} & {*map(normalised, built_in_texts("en"))}
    assert [chat(text) for text in pauses] == [["Sure, take your time."]] * len(pauses)
    assert [chat(text) for text in doubts] == [["Pardon?"]] * len(doubts)
    assert chat("okay, many thanks") == ["thanks"]
    assert chat("okay, bye for now") == ["goodbye"]


def test_no_choice_is_offered_when_the_pipeline_is_certain(bot):
    data = """
        nlu:
        - {intent: parking, examples: "- parking\\n- car park"}
        - intent: price
          examples: |
            - what does a ticket cost
            - what does it cost
            - how much does entry cost
            - what is the price
        rules:
        - {rule: parking, steps: [{intent: parking}, {action: utter_parking}]}
        - {rule: price, steps: [{intent: price}, {action: utter_price}]}
    """
    chat = bot(data, "", "repair: true\npipeline: [{name: KeywordIntentClassifier}]")
    assert chat("what does a ticket with parking cost") == ["parking"]
