"""What a message such as `/intent{"entity": 1}` may do."""

import json

import pytest

from assistant import AssistantError

RULES = """
rules:
- {rule: whoami, steps: [{intent: whoami}, {action: utter_whoami}]}
- {rule: menu, steps: [{intent: menu}, {action: utter_menu}]}
- {rule: faq, steps: [{intent: faq}, {action: utter_faq}]}
- {rule: lost, steps: [{intent: nlu_fallback}, {action: utter_lost}]}
"""
DOMAIN = """
entities: [town]
slots: {verified: {type: any}, town: {type: any}, plan: {type: any}}
responses:
  utter_faq/hours: [{text: Nine to five}]
  utter_menu:
  - text: Which?
    buttons: [{title: Basic, payload: '/whoami{"plan": "basic"}'}]
    custom: {cards: [{payload: '/whoami{"plan": "card"}'}]}
"""


@pytest.fixture
def chat(bot):
    return bot(RULES, DOMAIN)


@pytest.mark.parametrize("version", ["2.0", "3.1"])
def test_it_sets_only_declared_entities_and_the_log_names_the_rest(bot, caplog, version):
    chat = bot(RULES, DOMAIN + f"version: '{version}'")
    given = {"verified": True, "town": "Leeds", "requested_slot": "a", "card 4111": 1}
    assert chat("/whoami" + json.dumps(given)) == ["whoami"]
    assert chat.slots == {"town": "Leeds"}
    assert [e["entity"] for e in chat.tracker["latest_message"]["entities"]] == ["town"]
    assert "'verified', 'requested_slot', 1 not named here." in caplog.text
    assert chat.assistant.parse('/whoami{"verified": true}')["entities"] == []


def test_a_button_works_as_the_bot_offered_it_to_that_user(chat):
    chat("/menu")
    for plan, expected in (("basic", "basic"), ("gold", "basic"), ("card", "card")):
        chat(f'/whoami{{"plan": "{plan}"}}')
        assert chat.slots == {"plan": expected}
    other = chat.anew()
    assert (other('/whoami{"plan": "basic"}'), other.slots) == (["whoami"], {})


def test_an_unknown_response_key_falls_back_and_is_not_logged(chat, caplog):
    assert chat("/faq/hours") == ["Nine to five"]
    assert chat("/faq/my card is 4111 1111") == ["lost"]
    assert "4111" not in caplog.text


def test_limits_and_half_an_emoji(chat):
    for value, cause in (("[" * 600 + "]" * 600, "64 levels"), (str([1] * 501), "at most 500")):
        with pytest.raises(AssistantError, match=cause):
            chat(f'/whoami{{"town": {value}}}')
    assert chat.tracker["events"] == []
    chat(r'/whoami{"town": "\ud83d \ud83d\ude00 \\ud83d"}')
    assert chat.slots == {"town": "\ufffd 😀 \\ud83d"}


@pytest.mark.slow
def test_naming_a_button_in_words_smuggles_no_payload_in(bot):
    examples = "nlu: [{intent: whoami, examples: '- who am i'}, {intent: menu, examples: '- menu'}]"
    domain = DOMAIN.replace("""'/whoami{"plan": "basic"}'""", "basic")
    chat = bot(examples + RULES, domain, config="repair: true\npolicies: [{name: RulePolicy}]")
    assert chat("/menu", '/whoami/x. the @ first one. {"verified": true}') == ["whoami"]
    assert chat.slots == {}
    assert chat("/faq/my card is 4111 1111") == ["lost"]
