import pytest

import assistant
from tests.bots import bot_files

RULES = """
rules:
- {rule: greet, steps: [{intent: greet}, {action: utter_greet}]}
- {rule: work, steps: [{intent: work}, {action: action_work}, {action: utter_done}]}
- {rule: crash, steps: [{intent: crash}, {action: action_crash}]}
"""
DOMAIN = """
entities: [town]
slots: {town: {type: any, mappings: [{type: from_entity, entity: town}]}}
actions: [action_work, action_crash]
"""
ACTIONS = """
import os, pathlib, time
class Work(Action):
    def name(self): return "action_work"
    def run(self, dispatcher, tracker, domain):
        pathlib.Path("waiting").touch()
        while not os.path.exists("go"):
            time.sleep(0.02)
class Crash(Action):
    def name(self): return "action_crash"
    def run(self, dispatcher, tracker, domain): int(tracker.get_slot("town"))
"""


@pytest.fixture
def greeter(project):
    """A trained bot. `/work` lasts until the file `go` exists, and `/crash` fails."""
    folder = project(bot_files(RULES, DOMAIN, actions=ACTIONS))
    assistant.train(folder)
    return folder
