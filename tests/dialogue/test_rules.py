import pytest

from assistant import AssistantError

VIP = """
entities: [vip]
slots:
  vip: {type: bool, initial_value: false, mappings: [{type: from_entity, entity: vip}]}
"""


def test_the_most_specific_rule_wins(bot):
    chat = bot(
        """
        rules:
        - {rule: plain, steps: [{intent: greet}, {action: utter_hi}]}
        - rule: first
          conversation_start: true
          steps: [{intent: greet}, {action: utter_welcome}]
        - rule: special
          condition: [{slot_was_set: [{vip: true}]}]
          steps: [{intent: ask}, {action: utter_at_once}]
        - {rule: ordinary, steps: [{intent: ask}, {action: utter_wait}]}
        """,
        VIP,
    )
    assert [chat("/greet"), chat("/greet")] == [["welcome"], ["hi"]]
    assert [chat("/ask"), chat('/ask{"vip": true}')] == [["wait"], ["at_once"]]


def test_7450_a_rule_ignores_a_slot_with_an_initial_value(bot):
    chat = bot("rules: [{rule: hello, steps: [{intent: greet}, {action: utter_hi}]}]", VIP)
    assert chat('/greet{"vip": true}', "/greet") == ["hi"]


def test_a_rule_does_not_put_a_story_off_its_track(bot):
    chat = bot(
        """
        rules: [{rule: joke, steps: [{intent: joke}, {action: utter_joke}]}]
        stories:
        - story: hire
          steps: [{intent: hire}, {action: utter_sure}, {intent: affirm}, {action: utter_done}]
        """
    )
    assert chat("/hire", "/joke") == ["joke"]
    assert chat("/affirm") == ["done"]


def test_a_rule_that_does_not_wait_hands_over_to_another(bot):
    chat = bot(
        """
        rules:
        - {rule: a, steps: [{intent: greet}, {action: utter_hi}], wait_for_user_input: false}
        - {rule: b, steps: [{action: utter_hi}, {action: utter_offer}]}
        """
    )
    assert chat("/greet") == ["hi", "offer"]


@pytest.mark.parametrize("kind", ["rule", "story"])
def test_a_contradiction_names_both_places(bot, kind):
    data = f"""
        rules:
        - {{rule: one, steps: [{{intent: greet}}, {{action: utter_hi}}]}}
        {"stories:" if kind == "story" else ""}
        - {{{kind}: two, steps: [{{intent: greet}}, {{action: utter_bye}}]}}
        """
    both = rf"stories.yml:4: {kind} 'two' runs 'utter_bye' .* rule 'one' \(.*stories.yml:2\)"
    with pytest.raises(AssistantError, match=both):
        bot(data)
    unchecked = "policies: [{name: RulePolicy, check_for_contradictions: false}]"
    assert bot(data, config=unchecked)("/greet") == ["hi"]


def test_a_retrieval_intent_picks_its_answer(bot):
    chat = bot(
        """
        rules: [{rule: faq, steps: [{intent: faq}, {action: utter_faq}]}]
        nlu:
        - {intent: faq/hours, examples: "- when do you open\\n- what are your hours"}
        - {intent: faq/price, examples: "- how much is it\\n- what does it cost"}
        """,
        "responses: {utter_faq/hours: [{text: Nine.}], utter_faq/price: [{text: Ten euros.}]}",
    )
    assert chat("how much does it cost") == ["Ten euros."]
    assert chat("/faq/hours") == ["Nine."]


def test_a_rule_with_a_condition_says_more_than_one_for_the_conversation_start(bot):
    chat = bot(
        """
        rules:
        - {rule: first, conversation_start: true, steps: [{intent: greet}, {action: utter_welcome}]}
        - rule: special
          condition: [{slot_was_set: [{vip: true}]}]
          steps: [{intent: greet}, {action: utter_champagne}]
        """,
        VIP,
    )
    assert [chat("/greet"), chat.anew()('/greet{"vip": true}')] == [["welcome"], ["champagne"]]


def test_a_message_that_an_action_puts_in_the_users_mouth_fills_slots(bot):
    chat = bot(
        """
        rules:
        - {rule: a, steps: [{intent: usual}, {action: action_usual}]}
        - {rule: b, steps: [{intent: greet}, {action: utter_hi}]}
        """,
        VIP + "actions: [action_usual]",
        actions="""
        class Usual(Action):
            def name(self): return "action_usual"
            def run(self, dispatcher, tracker, domain):
                said = {"intent": {"name": "greet"}, "entities": [{"entity": "vip", "value": True}]}
                return [ActionExecuted("action_listen"), UserUttered("hi", said)]
        """,
    )
    assert (chat("/usual"), chat.slots) == (["hi"], {"vip": True})


def test_restart_ends_a_pause(bot):
    chat = bot(
        """
        rules:
        - {rule: a, steps: [{intent: human}, {action: action_pause}]}
        - {rule: b, steps: [{intent: greet}, {action: utter_hi}]}
        """,
        "actions: [action_pause]",
        actions="""
        class Pause(Action):
            def name(self): return "action_pause"
            def run(self, dispatcher, tracker, domain): return [ConversationPaused()]
        """,
    )
    assert [chat("/human", "/greet"), chat("/restart", "/greet")] == [[], ["hi"]]
