"""Two open forms across a restart of the process, a swap of the model, and a new session."""

import asyncio
import json
import shutil
import time

import pytest
import time_machine

import assistant
from assistant._runtime.engine import Engine
from tests.bots import Chat, bot_files, write_files
from tests.databases import Postgres, Redis
from tests.released.probing import RELEASES
from tests.released.stores import new_store
from tests.repair.pizzeria import trained_pizzeria

RESUMED = "Now, back to where we were."
SLOW = pytest.mark.slow
ASKS = {"order": ["size", "count"], "signup": ["email"]}


@pytest.fixture(
    params=["sqlite", pytest.param(Postgres, marks=SLOW), pytest.param(Redis, marks=SLOW)]
)
def endpoints(request, tmp_path):
    server = None if request.param == "sqlite" else request.param()
    section = server.new_store() if server else {"type": "sql", "db": str(tmp_path / "chats.db")}
    write_files(tmp_path, {"endpoints.yml": json.dumps({"tracker_store": section})})
    yield tmp_path / "endpoints.yml"
    if server:
        server.remove()


def test_two_forms_outlast_restarts(tmp_path_factory, endpoints):
    def after_a_restart(*messages):
        with assistant.Assistant.load(
            trained_pizzeria(tmp_path_factory), endpoints=endpoints
        ) as bot:
            return Chat(bot)(*messages)

    opening = ('/order{"size": "large", "count": 2}', "delivery")
    after_a_restart(*opening, "I'd rather not give out my number", "/subscribe")
    summary = "Order 2 large for delivery?"
    assert after_a_restart("ann@example.org") == ["subscribed", RESUMED, summary]
    assert after_a_restart("oh never mind, forget the whole thing", "/order") == ["Which size?"]


def shop(forms=ASKS, repair=True, carry_over=True):
    """A bot with no NLU data, whose forms work with and without conversation repair."""
    slots = [slot for asked in ASKS.values() for slot in asked]
    rules = [{"rule": "hours", "steps": [{"intent": "hours"}, {"action": "utter_hours"}]}]
    for name in forms:
        start = [{"intent": f"do_{name}"}, {"action": name}, {"active_loop": name}]
        end = [{"action": name}, {"active_loop": None}, {"action": f"utter_{name}_done"}]
        rules.append({"rule": f"start {name}", "steps": start})
        rules.append({"rule": f"end {name}", "condition": [{"active_loop": name}], "steps": end})
    domain = {
        "intents": ["inform", "hours", *(f"do_{name}" for name in forms)],
        "entities": slots,
        "slots": {
            s: {"type": "any", "mappings": [{"type": "from_entity", "entity": s}]} for s in slots
        },
        "forms": {name: {"required_slots": ASKS[name]} for name in forms},
        "responses": {f"utter_ask_{slot}": [{"text": f"{slot}?"}] for slot in slots},
        "session_config": {
            "session_expiration_time": 60,
            "carry_over_slots_to_new_session": carry_over,
        },
    }
    config = {"repair": repair, "policies": [{"name": "RulePolicy"}]}
    return bot_files(*map(json.dumps, ({"rules": rules}, domain, config)))


TWO_FORMS = ('/do_order{"size": "large"}', "/do_signup")
EMAIL = '/inform{"email": "ann@example.org"}'


def replies_after_a_swap(project, before, after, *messages):
    async def run():
        engine = Engine.load(assistant.train(project(before)))
        try:
            for text in TWO_FORMS:
                await engine.respond(text, "ann", "rest")
            await engine.swap(assistant.train(project(after)))
            turns = [await engine.respond(text, "ann", "rest") for text in messages]
            return [[reply.text for reply in replies] for replies in turns]
        finally:
            await engine.close()

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("after", "messages", "replies"),
    [
        (shop(), [EMAIL], [["signup_done", RESUMED, "count?"]]),
        (shop(repair=False), [EMAIL, "/do_order"], [["signup_done"], ["count?"]]),
        (shop(["signup"]), [EMAIL, "/hours"], [["signup_done"], ["hours"]]),
        (shop(["order"]), [EMAIL, '/inform{"count": 2}'], [[RESUMED, "count?"], ["order_done"]]),
        (shop([]), ["/hours", "/hours"], [["hours"], ["hours"]]),
    ],
    ids=["same", "repair off", "without the first", "without the second", "without both"],
)
def test_two_forms_across_a_swap(project, after, messages, replies):
    assert replies_after_a_swap(project, shop(), after, *messages) == replies


def test_a_form_that_was_left_before_repair_was_on_is_not_resumed(project):
    replies = replies_after_a_swap(project, shop(repair=False), shop(), EMAIL, "/do_order")
    assert replies == [["signup_done"], ["count?"]]


@pytest.mark.parametrize("carry_over", [True, False])
def test_a_new_session_resumes_no_form_and_starts_each_afresh(bot, carry_over):
    chat = bot("", files=shop(carry_over=carry_over))
    chat(*TWO_FORMS)
    with time_machine.travel(time.time() + 2 * 3600):
        assert chat("/hours") == ["hours"]
        assert ("size" in chat.slots) == carry_over
        assert chat("/do_order") == ["size?"]


@SLOW
@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_form_that_a_release_stored_goes_on_under_repair(release, tmp_path):
    old = release / "bots" / "rasa2"
    folder = shutil.copytree(old, tmp_path / "bot", ignore=shutil.ignore_patterns("models"))
    (folder / "config.yml").write_text((old / "config.yml").read_text() + "\nrepair: true\n")
    model = assistant.train(folder)
    with new_store("sqlite", tmp_path) as store:
        store.restore(release / "stores" / store.file)
        with assistant.Assistant.load(model, endpoints=tmp_path / "endpoints.yml") as bot:
            chat = Chat(bot, "rasa2")
            assert chat("sorry, 6 people") == ["OK, I've changed that to 6.", "Which dishes?"]
            assert chat.slots["cuisine"] == "Greek"
