"""The wire protocol in both directions, against the real Rasa and rasa-sdk."""

import os
import subprocess

import pytest

from tests.processes import cli, free_port, http

RASA_PYTHON = os.environ.get("RASA_PYTHON")
pytestmark = pytest.mark.rasa
ENV = os.environ | {"RASA_TELEMETRY_ENABLED": "false", "SANIC_HOST": "127.0.0.1"}

BOT = {
    "config.yml": """
        recipe: default.v1
        assistant_id: hire
        language: en
        pipeline: [{name: KeywordIntentClassifier}]
        policies: [{name: RulePolicy}]
    """,
    "credentials.yml": "rest:\n",
    "domain.yml": """
        version: "3.1"
        intents: [hire, inform, crash]
        entities: [days, helmet]
        slots:
          days: {type: any, mappings: [{type: from_entity, entity: days}]}
          helmet: {type: any, mappings: [{type: from_entity, entity: helmet}]}
        forms:
          hire_form: {required_slots: [days]}
        actions: [validate_hire_form, action_book, action_crash]
        responses:
          utter_ask_days: [{text: "How many days?"}]
          utter_ask_helmet: [{text: "A helmet too?"}]
          utter_booked: [{text: "{days} days for {price} euros."}]
    """,
    "data/rules.yml": """
        version: "3.1"
        nlu:
        - {intent: hire, examples: "- hire"}
        - {intent: crash, examples: "- crash"}
        rules:
        - rule: start
          steps: [{intent: hire}, {action: hire_form}, {active_loop: hire_form}]
        - rule: submit
          condition: [{active_loop: hire_form}]
          steps: [{action: hire_form}, {active_loop: null}, {action: action_book}]
        - rule: crash
          steps: [{intent: crash}, {action: action_crash}]
    """,
    "actions.py": """
        from rasa_sdk import Action, FormValidationAction
        from rasa_sdk.events import AllSlotsReset

        class Validate(FormValidationAction):
            def name(self): return "validate_hire_form"
            async def required_slots(self, domain_slots, dispatcher, tracker, domain):
                return domain_slots + ["helmet"] * ((tracker.get_slot("days") or 0) > 1)
            def validate_days(self, value, dispatcher, tracker, domain):
                if value <= 14:
                    return {"days": value}
                dispatcher.utter_message("At most 14.")
                return {"days": None}

        class Book(Action):
            def name(self): return "action_book"
            async def run(self, dispatcher, tracker, domain):
                price = 9 * tracker.get_slot("days")
                dispatcher.utter_message(response="utter_booked", price=price)
                dispatcher.utter_message(f"Bye, {tracker.sender_id}.")
                return [AllSlotsReset()]

        class Crash(Action):
            def name(self): return "action_crash"
            def run(self, dispatcher, tracker, domain): raise ValueError("on purpose")
    """,
}


def answers(url):
    try:
        return http(url)[0] == 200
    except OSError:
        return False


def hire_a_bike(url):
    def say(message):
        _, replies, _ = http(f"{url}/webhooks/rest/webhook", {"sender": "ann", "message": message})
        return [reply["text"] for reply in replies]

    assert say("/hire") == ["How many days?"]
    assert say('/inform{"days": 30}') == ["At most 14.", "How many days?"]
    assert say('/inform{"days": 3}') == ["A helmet too?"]
    assert say('/inform{"helmet": "yes"}') == ["3 days for 27 euros.", "Bye, ann."]
    say("/crash")
    assert say("/hire") == ["How many days?"]


def point_at(folder, url):
    (folder / "endpoints.yml").write_text(f"action_endpoint:\n  url: {url}/webhook\n")


def test_rasa_calls_our_action_server(project, action_server, start):
    folder = project(BOT)
    ours = action_server(folder)
    point_at(folder, ours.url)
    rasa = [RASA_PYTHON, "-m", "rasa"]
    subprocess.run([*rasa, "train"], cwd=folder, env=ENV, check=True)
    port = str(free_port())
    server = start([*rasa, "run", "-i", "127.0.0.1", "-p", port], folder, ENV)
    server.wait_for(lambda: "up and running" in server.log, seconds=600)
    server.wait_for(lambda: answers(f"http://127.0.0.1:{port}/"))
    hire_a_bike(f"http://127.0.0.1:{port}")
    assert "ValueError: (the message may quote a user; --debug shows it)" in ours.log


def test_we_call_the_rasa_sdk_action_server(project, start, serve):
    folder = project(BOT)
    port = str(free_port())
    theirs = start([RASA_PYTHON, "-m", "rasa_sdk", "--actions", "actions", "-p", port], folder, ENV)
    point_at(folder, f"http://127.0.0.1:{port}")
    cli(folder, "train")
    theirs.wait_for(lambda: answers(f"http://127.0.0.1:{port}/health"))
    (folder / "actions.py").unlink()  # so that only their server can have answered
    hire_a_bike(serve(folder).url)
    assert "on purpose" in theirs.log
