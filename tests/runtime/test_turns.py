"""What actions and events do to a conversation."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from assistant._runtime.turn import APOLOGY
from tests.processes import eventually, free_port

RULES = """
rules:
- {rule: hello, steps: [{intent: greet}, {action: utter_hi}]}
- {rule: do, steps: [{intent: do}, {action: action_do}, {action: utter_done}]}
- {rule: wake, steps: [{intent: wake}, {action: utter_wake}]}
"""
DOMAIN = """
entities: [name]
slots: {name: {type: any, mappings: [{type: from_entity, entity: name}]}}
actions: [action_do, utter_extra]
"""


def action(body, name="action_do"):
    return f"""
from datetime import datetime, timedelta
class Do(Action):
    def name(self): return "{name}"
    def run(self, dispatcher, tracker, domain): {body}
"""


def said(chat):
    return [event["text"] for event in chat.tracker["events"] if event["event"] == "bot"]


@pytest.mark.parametrize(
    "body",
    [
        "raise KeyError('lost')",
        "return [{'event': 'nonsense'}]",
        "return [ReminderScheduled('wake', datetime.min)]",
    ],
)
def test_a_failing_action_apologises_and_the_conversation_goes_on(bot, caplog, body):
    chat = bot(RULES, DOMAIN, actions=action(body))
    assert chat("/do") == [APOLOGY]
    assert "Action 'action_do' failed" in caplog.text
    assert chat("/greet") == ["hi"]


def test_an_action_that_hangs_is_given_up(bot, monkeypatch):
    monkeypatch.setenv("ASSISTANT_ACTION_TIMEOUT", "1")
    assert bot(RULES, DOMAIN, actions=action("__import__('time').sleep(9)"))("/do") == [APOLOGY]


def test_the_apology_is_the_authors_to_word(bot):
    domain = DOMAIN + "responses: {utter_action_failed: [{text: Oops}]}"
    assert bot(RULES, domain, actions=action("1 / 0"))("/do") == ["Oops"]


def test_an_action_server_that_is_down_is_named_in_the_log(bot, caplog):
    url = f"http://127.0.0.1:{free_port()}/webhook"
    chat = bot(RULES, DOMAIN, files={"endpoints.yml": f"action_endpoint: {{url: '{url}'}}"})
    assert chat("/do") == [APOLOGY]
    assert f"cannot reach the action server at {url}" in caplog.text


def test_a_follow_up_runs_next(bot):
    chat = bot(RULES, DOMAIN, actions=action("return [FollowupAction('utter_extra')]"))
    assert chat("/do") == ["extra"]


def test_an_endless_loop_ends_the_turn_but_not_the_conversation(bot, caplog):
    body = "dispatcher.utter_message('again'); return [FollowupAction('action_do')]"
    chat = bot(RULES, DOMAIN, actions=action(body))
    assert chat("/do") == ["again"] * 10
    assert "MAX_NUMBER_OF_PREDICTIONS" in caplog.text
    assert chat("/greet") == ["hi"]


def test_a_paused_conversation_is_silent_until_restarted(bot):
    chat = bot(RULES, DOMAIN, actions=action("return [ConversationPaused()]"))
    assert chat("/do") == chat("/greet") == []
    assert chat("/restart", "/greet") == ["hi"]


def test_back_undoes_a_turn_and_restart_forgets_all(bot):
    chat = bot(RULES, DOMAIN)
    chat('/greet{"name": "Ann"}', '/greet{"name": "Bob"}', "/back")
    assert chat.slots == {"name": "Ann"}
    chat("/restart")
    assert chat.slots == {}


def test_a_default_action_can_be_overridden(bot):
    body = "dispatcher.utter_message('Afresh.'); return [Restarted()]"
    chat = bot(
        RULES, "actions: [action_do, action_restart]", actions=action(body, "action_restart")
    )
    assert chat("/restart") == ["Afresh."]


@pytest.mark.parametrize(("carry", "slots"), [("true", {"name": "Ann"}), ("false", {})])
def test_a_session_expires(bot, carry, slots):
    settings = f"{{session_expiration_time: 0.001, carry_over_slots_to_new_session: {carry}}}"
    chat = bot(RULES, f"{DOMAIN}session_config: {settings}")
    chat('/greet{"name": "Ann"}')
    time.sleep(0.1)
    assert chat("/greet") == said(chat) == ["hi"]
    assert chat.slots == slots


@pytest.mark.parametrize("kill", [True, False])
def test_a_reminder_fires_unless_a_message_kills_it(bot, kill):
    def reminder(seconds, intent, kill):
        when = f"datetime.now() + timedelta(seconds={seconds})"
        return f"ReminderScheduled('{intent}', {when}, kill_on_user_message={kill})"

    body = f"return [{reminder(1, 'wake', kill)}, {reminder(1.2, 'greet', False)}]"
    chat = bot(RULES, DOMAIN, actions=action(body))
    chat.assistant.batch_respond(["/do", "/greet"], ["default"] * 2)
    eventually(lambda: said(chat).count("hi") == 2)
    assert said(chat) == ["done", "hi", *(() if kill else ["wake"]), "hi"]


def test_a_custom_policy_bids_beside_the_others(bot):
    policy = """
        class Shouting:
            def __init__(self, options): self.action = options["action"]
            def predict(self, tracker):
                if tracker.latest_message["text"].isupper():
                    answered = tracker.latest_action_name == self.action
                    return {"action_listen" if answered else self.action: 1.0}
    """
    config = "policies: [{name: RulePolicy}, {name: manners.Shouting, action: utter_extra}]"
    chat = bot(RULES, DOMAIN, config, files={"manners.py": policy})
    assert [chat("HELP"), chat("/greet")] == [["extra"], ["hi"]]


def test_an_nlg_server_words_the_responses(bot):
    class Nlg(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()
            text = f"{asked['response']} for {asked['tracker']['slots']['name']}"
            self.wfile.write(json.dumps({"text": text}).encode())

    with HTTPServer(("127.0.0.1", 0), Nlg) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        endpoints = f"nlg: {{url: 'http://127.0.0.1:{server.server_port}/nlg'}}"
        chat = bot(RULES, DOMAIN, files={"endpoints.yml": endpoints})
        assert chat('/greet{"name": "Ann"}') == ["utter_hi for Ann"]
