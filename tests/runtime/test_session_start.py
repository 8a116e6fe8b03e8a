"""A message that asks for a session, when one would have begun for it anyway."""

import asyncio
import time

import pytest
import time_machine

import assistant
from assistant._runtime.engine import Engine
from tests.bots import bot_files, write_files

RULES = """
rules:
- {rule: hello, steps: [{intent: greet}, {action: utter_hi}]}
- {rule: open, steps: [{intent: join}, {action: signup}, {active_loop: signup}]}
"""
DOMAIN = """
entities: [name]
slots:
  name: {type: any, mappings: [{type: from_entity, entity: name}]}
  motto:
    type: any
    mappings: [{type: from_text, conditions: [{active_loop: signup, requested_slot: motto}]}]
forms: {signup: {required_slots: [motto]}}
actions: [action_session_start, utter_ask_motto]
session_config: {session_expiration_time: 60, carry_over_slots_to_new_session: false}
"""
ACTION = """
class Start(Action):
    def name(self): return "action_session_start"
    def run(self, dispatcher, tracker, domain):
        known = [tracker.get_slot(name) for name in ("name", "motto", "session_started_metadata")]
        dispatcher.utter_message(" ".join(["welcome", *map(str, filter(None, known))]))
        return [SessionStarted(), ActionExecuted("action_listen")]
"""


@pytest.fixture(scope="module", params=[False, True], ids=["plain", "repair"])
def last_replies(request, tmp_path_factory):
    """Sends `earlier`, and two hours later `text`. Gives its replies, and a greeting's."""
    config = f"repair: {request.param}\npolicies: [{{name: RulePolicy}}]"
    files = bot_files(RULES, DOMAIN, config, ACTION)
    model = assistant.train(write_files(tmp_path_factory.mktemp("greeter"), files))

    async def run(earlier, text, metadata):
        engine = Engine.load(model)
        try:
            for message in earlier:
                await engine.respond(message, "ann", "rest")
            with time_machine.travel(time.time() + 2 * 3600):
                replies = await engine.respond(text, "ann", "rest", metadata)
                replies += await engine.respond("/greet", "ann", "rest")
            return [reply.text for reply in replies]
        finally:
            await engine.close()

    return lambda earlier, text, metadata=None: asyncio.run(run(earlier, text, metadata))


@pytest.mark.parametrize(
    "earlier", [[], ["/greet"], ["/join"]], ids=["new", "expired", "in a form"]
)
def test_8348_the_user_is_greeted_once(last_replies, earlier):
    replies = last_replies(earlier, "/session_start", {"plan": "gold"})
    assert replies == ["welcome {'plan': 'gold'}", "hi"]
    assert last_replies(earlier, "/restart") == ["welcome", "hi"]


def test_the_action_sees_the_messages_entities_and_the_expired_sessions_slots(last_replies):
    assert last_replies([], '/session_start{"name": "Ann"}') == ["welcome Ann", "hi"]
    assert last_replies(['/greet{"name": "Ann"}'], "/session_start") == ["welcome Ann", "hi"]


def test_another_command_starts_one_session_too(last_replies):
    assert last_replies(["/greet"], "/back") == ["welcome", "hi"]
