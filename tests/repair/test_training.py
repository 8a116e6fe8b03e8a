"""What `train` says about conversation repair."""

import pytest

from tests.bots import bot_files

RULES = """
rules:
- {rule: order, steps: [{intent: order}, {action: order_form}, {active_loop: order_form}]}
"""
DOMAIN = """
slots: {size: {type: %s, influence_conversation: false}}
forms: {order_form: {required_slots: [size], %s}}
responses: {utter_ask_size: [{text: "?"}], utter_repair_wait: [{text: Sin prisa.}]}
"""
POLICIES = "policies: [{name: RulePolicy}]\n"


@pytest.fixture
def train(project, command):
    def run(config="", data=RULES, slot_type="text", form="", code=0):
        files = bot_files(data, DOMAIN % (slot_type, form), POLICIES + config)
        return command(project(files), "train", code=code)

    return run


def test_a_project_with_forms_is_told_of_repair_in_one_line(train):
    assert train().count("repair") == 1


def test_a_project_without_forms_is_not(project, command):
    rules = "rules: [{rule: hi, steps: [{intent: hi}, {action: utter_hi}]}]"
    assert "repair" not in command(project(bot_files(rules)), "train")


def test_a_bot_without_examples_is_warned(train):
    assert "understands only /intent messages" in train("repair: true")


def test_another_language_gets_the_responses_that_it_has_not_translated(train):
    examples = "nlu: [{intent: order, examples: '- quiero pedir'}]"
    config = "repair: true\nlanguage: es\npipeline: [{name: KeywordIntentClassifier}]"
    written = train(config, examples + RULES)
    assert "utter_repair_cancelled" in written
    assert "utter_repair_wait" not in written


@pytest.mark.parametrize(
    ("mistake", "place", "advice"),
    [
        ({"slot_type": "date"}, "domain.yml", "add 'repair: true'"),
        ({"config": "repair: sometimes"}, "config.yml:2", "true or false"),
    ],
)
def test_a_mistake_gets_its_place_and_fix(train, mistake, place, advice):
    written = train(**mistake, code=1)
    assert place in written
    assert advice in written


def test_a_choice_with_no_values_is_warned_of(train, caplog):
    train("repair: true", slot_type="categorical")
    assert "no answer can fill slot 'size'" in caplog.text


def test_an_unknown_skippable_slot_is_warned_of(train, caplog):
    train("repair: true", form="skippable_slots: [sise]")
    assert "unknown slot 'sise'. Did you mean 'size'?" in caplog.text
