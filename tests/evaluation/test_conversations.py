import subprocess
import sys

import pytest

import assistant
from tests.bots import bot_files

RULES = """
rules:
- {rule: hello, steps: [{intent: greet}, {action: utter_hi}]}
- {rule: price, steps: [{intent: price}, {action: action_price}]}
"""
DOMAIN = """
entities: [days]
slots:
  days: {type: any, mappings: [{type: from_entity, entity: days}]}
  total: {type: any, mappings: [{type: custom}]}
actions: [action_price]
"""
ACTIONS = """
class Price(Action):
    def name(self): return "action_price"
    def run(self, dispatcher, tracker, domain):
        total = 9 * tracker.get_slot("days")
        dispatcher.utter_message(f"That is {total} euros.", buttons=[{"title": "Pay"}])
        return [SlotSet("total", total)]
"""
GOOD = """
test_cases:
- test_case: a price
  steps:
  - user: /greet
  - utter: utter_hi
  - slot_was_not_set: total
  - user: '/price{"days": 2}'
  - action: action_price
  - bot: [18 euros, Pay]
  - bot_not: dollars
  - slot_was_set: [days, total: 18]
"""


@pytest.fixture
def trained(project):
    def train_with(cases):
        folder = project(bot_files(RULES, DOMAIN, actions=ACTIONS) | {"tests/test_it.yml": cases})
        assistant.train(folder)
        return folder

    return train_with


def test_a_conversation_runs_the_real_actions(trained, command):
    assert "Conversations: 1 of 1 passed" in command(trained(GOOD), "test", "--no-plot")


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("18 euros", "19 euros", "test_it.yml:9: the reply lacks '19 euros'"),
        ("dollars", "euros", ":10: the reply has 'euros'"),
        ("utter_hi", "utter_bye", ":5: expected utter_bye, got utter_hi"),
        ("action_price", "action_pay", ":8: expected action_pay, got action_price"),
        ("total: 18", "total: 20", ":11: slot 'total' is 18, not 20"),
        ("not_set: total", "set: total", ":6: slot 'total' is unset"),
        ("not_set: total", "not_set: totl", ":6: there is no slot 'totl'. Did you mean 'total'?"),
        ('{"days": 2}', "", ":7: action 'action_price' failed"),
        ("bot_not", "bot_nto", ":10: unknown kind of step 'bot_nto'. Did you mean 'bot_not'?"),
    ],
)
def test_each_kind_of_check_can_fail(trained, command, old, new, told):
    assert told in command(trained(GOOD.replace(old, new)), "test", "conversations", code=1)


@pytest.mark.parametrize(("said", "wanted"), [("d\u00eda", "di\u0301a"), ("di\u0301a", "d\u00eda")])
def test_an_accent_matches_however_it_was_saved(trained, command, said, wanted):
    user = f"""user: '/price{{"days": "{said}"}}'"""
    cases = f"""
    test_cases:
    - {{test_case: has, steps: [{user}, bot: {wanted}, slot_was_set: {{days: {wanted}}}]}}
    - {{test_case: lacks, steps: [{user}, bot_not: {wanted}]}}
    """
    told = command(trained(cases), "test", "conversations", code=1)
    assert "1 of 2 passed" in told
    assert "'lacks' failed" in told


def test_a_turn_that_starts_a_session_is_judged_too(project, command):
    cases = "test_cases: [{steps: [user: /greet, user: /greet, user: /restart, bot: restart]}]"
    folder = project(bot_files(RULES, DOMAIN + "# utter_restart", actions=ACTIONS))
    (folder / "test_it.yml").write_text(cases)
    assistant.train(folder)
    assert "1 of 1 passed" in command(folder, "test", "conversations")


def test_an_action_that_fails_behind_the_scenes_fails_the_test(project, command):
    domain = DOMAIN.replace("{type: custom}", "{type: custom, action: action_price}")
    folder = project(bot_files(RULES, domain, actions=ACTIONS) | {"test_it.yml": GOOD})
    assistant.train(folder)
    assert ":4: action 'action_price' failed" in command(folder, "test", "conversations", code=1)


def test_pytest_collects_them(trained):
    bad = "- {test_case: rude, steps: [user: /greet, bot: go away]}"
    command = [sys.executable, "-m", "pytest", "tests"]
    done = subprocess.run(command, cwd=trained(GOOD + bad), capture_output=True, text=True)
    assert "1 failed, 1 passed" in done.stdout
    assert "test_it.yml:12: the reply lacks 'go away'.\n    You: /greet\n    Bot: hi" in done.stdout
