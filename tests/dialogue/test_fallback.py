import pytest

GREET = "rules:\n- {rule: hello, steps: [{intent: greet}, {action: utter_hi}]}\n"
RESPONSES = "intents: [other]\nresponses: {utter_default: [{text: Pardon}]}"
STORY = "## hello\n* greet\n  - utter_hi\n* thank\n  - utter_welcome\n"


def test_an_unhandled_message_falls_back_and_is_forgotten(bot):
    chat = bot(STORY, RESPONSES)
    assert chat("/greet", "/other") == ["Pardon"]
    assert chat("/thank") == ["welcome"]


def test_the_fallback_action_can_be_named_or_switched_off(bot):
    rule_policy = "policies: [{{name: RulePolicy, {}}}]".format
    named = bot(GREET, RESPONSES, rule_policy("core_fallback_action_name: utter_hi"))
    assert named("/other") == ["hi"]
    assert bot(GREET, RESPONSES, rule_policy("enable_fallback_prediction: false"))("/other") == []


def test_the_1x_policy_doubts_a_low_confidence(bot):
    config = "policies: [{name: MemoizationPolicy}, {name: FallbackPolicy, nlu_threshold: 0.6}]"
    chat = bot(STORY, RESPONSES, config)
    assert [chat("/greet@0.5"), chat("/greet@0.7")] == [["Pardon"], ["hi"]]


@pytest.fixture
def two_stage(bot):
    config = "policies: [{name: MemoizationPolicy}, {name: TwoStageFallbackPolicy}]"
    return bot(STORY, RESPONSES + "\nactions: [utter_ask_rephrase]", config)


def test_two_stage_goes_on_from_an_accepted_guess(two_stage):
    [offer] = two_stage.assistant.respond("/greet@0.1")
    assert offer["text"] == "Did you mean 'greet'?"
    assert [button["payload"] for button in offer["buttons"]] == ["/greet", "/out_of_scope"]
    assert [two_stage("/greet"), two_stage("/thank")] == [["hi"], ["welcome"]]


def test_two_stage_gives_up_after_two_denials(two_stage):
    assert two_stage("/greet@0.1", "/out_of_scope") == ["ask_rephrase"]
    assert two_stage("/thank@0.1") == ["Did you mean 'thank'?"]
    assert two_stage("/out_of_scope") == ["Pardon"]
    assert two_stage("/greet") == ["hi"]


def test_two_stage_as_a_loop_in_a_rule(bot):
    chat = bot(
        GREET + "- rule: doubt\n  steps:\n  - intent: nlu_fallback\n"
        "  - action: action_two_stage_fallback\n  - active_loop: action_two_stage_fallback\n",
        RESPONSES + "\nactions: [utter_ask_rephrase]",
    )
    assert chat("/nlu_fallback", "/out_of_scope") == ["ask_rephrase"]
    assert chat("/greet") == ["hi"]
    assert chat.tracker["active_loop"] == {}


def test_two_stage_asks_again_when_the_rephrasing_is_a_denial(two_stage):
    assert two_stage("/greet@0.1", "/out_of_scope", "/out_of_scope") == ["ask_rephrase"]
    assert two_stage("/thank@0.1", "/thank@0.1") == ["Pardon"]
