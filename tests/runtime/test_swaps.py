"""Which code a model swap imports again."""

import asyncio

import pytest

import assistant
from assistant._runtime.engine import Engine
from tests.bots import bot_files, write_files

RULE = "rules: [{rule: r, steps: [{intent: count}, {action: action_count}]}]"
ACTION = """
class Count(Action):
    calls = 0
    def name(self): return "action_count"
    def run(self, dispatcher, tracker, domain):
        self.calls += 1
        dispatcher.utter_message(str(self.calls))
"""
COUNTER = bot_files(RULE, "actions: [action_count]", actions=ACTION)


def replies_around_a_swap(folder, changes, text="/count", **options):
    async def run():
        engine = Engine.load(assistant.train(folder))
        try:
            before = await engine.respond(text, "ann", "rest")
            await engine.swap(assistant.train(write_files(folder, changes)), **options)
            return [reply.text for reply in before + await engine.respond(text, "ann", "rest")]
        finally:
            await engine.close()

    return asyncio.run(run())


@pytest.mark.parametrize(("reload", "second"), [(False, "2"), (True, "10")])
def test_actions_are_imported_again_only_for_the_inspector(project, reload, second):
    edit = {"actions.py": COUNTER["actions.py"].replace("+= 1", "+= 10")}
    assert replies_around_a_swap(project(COUNTER), edit, reload_actions=reload) == ["1", second]


def test_actions_are_imported_when_a_model_first_needs_them(project):
    plain = bot_files(RULE.replace("action_count", "utter_none"))
    assert replies_around_a_swap(project(plain), COUNTER) == ["none", "1"]


def test_a_new_model_gets_its_own_components(project):
    def component(intent):
        line = f"message['intent'] = {{'name': {intent!r}, 'confidence': 1.0}}"
        return {"mine.py": f"class Mine:\n    def process(self, message): {line}"}

    rules = "rules: [{rule: a, steps: [{intent: a}, {action: utter_a}]},"
    rules += " {rule: b, steps: [{intent: bb}, {action: utter_b}]}]"
    config = "pipeline: [{name: mine.Mine}]\npolicies: [{name: RulePolicy}]"
    files = bot_files(rules, config=config) | {"data/nlu.md": "## intent:a\n- a"} | component("a")
    assert replies_around_a_swap(project(files), component("bb"), "hm") == ["a", "b"]


def test_unedited_components_go_on_sharing_modules_with_the_actions(project):
    component = """import shared
class Mine:
    def process(self, message):
        shared.SEEN.append(1)
        message["intent"] = {"name": "count", "confidence": 1.0}
"""
    action = "import shared" + ACTION.replace("self.calls))", "len(shared.SEEN)))")
    config = "pipeline: [{name: mine.Mine}]\npolicies: [{name: RulePolicy}]"
    files = bot_files(RULE, "actions: [action_count]", actions=action, config=config)
    files |= {"mine.py": component, "shared.py": "SEEN = []", "data/nlu.md": "## intent:count\n- a"}
    more = {"data/nlu.md": "## intent:count\n- b"}
    assert replies_around_a_swap(project(files), more, "hm") == ["1", "2"]
