"""`GET /domain`, and the domain that actions are given."""

import json
import shutil
from pathlib import Path

import assistant
from assistant._project.loading import load_project
from assistant._project.problems import Problems
from tests.bots import QUICK_POLICIES, bot_files
from tests.processes import http

# Something of each Rasa version's.
DOMAIN = """
intents: [{hi: {triggers: utter_hi, use_entities: []}}]
entities: [{town: {roles: [from, to], groups: ["1"]}}, {mood: {influence_conversation: false}}]
slots:
  town: {type: text}
  days: {type: float, max_value: 9, auto_fill: false}
  goal: {type: any, mappings: [{type: from_entity, entity: town, role: to}]}
forms:
  - old_form
  - hire_form:
      days: [{type: from_text, not_intent: hi}]
      town: [{type: from_entity, entity: town}]
  - new_form: {required_slots: [goal], ignored_intents: [hi]}
actions: [{action_show: {send_domain: true}}]
"""
RULE = "rules: [{rule: r, steps: [{intent: show}, {action: action_show}]}]"
ACTION = """
import json
class Show(Action):
    def name(self): return "action_show"
    def run(self, dispatcher, tracker, domain): dispatcher.utter_message(json.dumps(domain))
"""


def read(path):
    return load_project(Problems(), domain=path, stories=[*path.parent.glob("data")]).domain


def served_yaml(server, tmp_path):
    status, text, _ = http(f"{server.url}/domain", headers={"Accept": "application/x-yaml"})
    assert status == 200
    (tmp_path / "served.yml").write_text(text, encoding="utf-8")
    return read(tmp_path / "served.yml")


def test_the_whole_domain_is_served_and_given_to_actions(project, serve, tmp_path):
    folder = project(bot_files(RULE, DOMAIN, actions=ACTION))
    assistant.train(folder)
    server = serve(folder, "--enable-api")
    assert served_yaml(server, tmp_path) == read(folder / "domain.yml")
    served = http(f"{server.url}/domain")[1]
    assert served["entities"][0] == {"town": {"roles": ["from", "to"], "groups": ["1"]}}
    assert served["slots"]["town"]["auto_fill"] is True
    assert served["forms"]["hire_form"]["required_slots"]["days"] == [
        {"type": "from_text", "not_intent": ["hi"]}
    ]
    assert json.loads(server.say("/show")[0]) == served


def test_the_starters_domain_is_served_as_yaml(command, serve, tmp_path):
    folder = tmp_path / "bot"
    shutil.copytree(Path(assistant.__file__).parent / "_cli/starter", folder)
    (folder / "config.yml").write_text(QUICK_POLICIES)
    command(folder, "train", "core")
    assert served_yaml(serve(folder, "--enable-api"), tmp_path) == read(folder / "domain.yml")
