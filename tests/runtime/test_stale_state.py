"""A conversation that one model began goes on under another, which lacks some of its parts."""

import asyncio
import json
import threading
from contextlib import contextmanager
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import assistant
from assistant._conversation import events as ev
from assistant._repair.wording import WORDINGS
from assistant._runtime.engine import Engine
from assistant._runtime.turn import APOLOGY
from tests.bots import Chat, bot_files, write_files
from tests.repair import hotel

FORMS = {"order": ["size", "count", "note"], "signup": ["email"]}
SLOTS = ("size", "count", "note", "email")
IN_ORDER = ("/do_order", '/inform{"size": "large"}')  # which then asks for the count
COUNT, NOTE, EMAIL = '/inform{"count": 2}', '/inform{"note": "hot"}', '/inform{"email": "a@b.org"}'
RESUMED = "Now, back to where we were."
FORM_ACTION = """
from rasa_sdk.forms import FormAction
class Form_{name}(FormAction):
    def name(self): return "{name}"
    @staticmethod
    def required_slots(tracker): return {asked}
    def submit(self, dispatcher, tracker, domain): return []
"""
VALIDATOR = """
class Check(FormValidationAction):
    def name(self): return "validate_order"
"""

with_and_without_repair = pytest.mark.parametrize("repair", [False, True], ids=["plain", "repair"])
each_dialect = pytest.mark.parametrize("rasa", [1, 2, 3], ids=["1.x", "2.x", "3.x"])


def rule(intent, *actions):
    return {"rule": intent, "steps": [{"intent": intent}, *({"action": a} for a in actions)]}


def shop(forms=FORMS, *, repair=False, rasa=3, slots=SLOTS, code="", rules=(), **more):
    """A bot with no NLU data, with forms in the style of one of Rasa's versions."""
    rules = [rule("hours", "utter_hours"), *rules]
    for name in forms:
        start = rule(f"do_{name}", name)
        start["steps"].append({"active_loop": name})
        end = [{"action": name}, {"active_loop": None}, {"action": f"utter_{name}_done"}]
        rules += [start, {"rule": name, "condition": [{"active_loop": name}], "steps": end}]
    mappings = {slot: [{"type": "from_entity", "entity": slot}] for slot in SLOTS}
    declared = {slot: {"type": "any"} for slot in slots}
    described = {name: {"required_slots": asked} for name, asked in forms.items()}
    if rasa == 1:
        described = list(forms)
        code = code or "".join(FORM_ACTION.format(name=n, asked=a) for n, a in forms.items())
    elif rasa == 2:
        described = {n: {"required_slots": {s: mappings[s] for s in forms[n]}} for n in forms}
    else:
        declared = {slot: {"type": "any", "mappings": mappings[slot]} for slot in slots}
    questions = {f"utter_ask_{slot}": [{"text": f"{slot}?"}] for slot in SLOTS}
    domain = {
        "version": "3.1" if rasa == 3 else "2.0",
        "intents": ["inform", "chat", *(r["steps"][0].get("intent", "inform") for r in rules)],
        "entities": list(SLOTS),
        "slots": declared | more.pop("types", {}),
        "forms": described,
        "responses": questions | {"utter_default": [{"text": "pardon"}]} | more.pop("says", {}),
    }
    domain["intents"] = list(dict.fromkeys(domain["intents"]))
    config = {"repair": repair, "policies": [{"name": "RulePolicy"}]}
    return bot_files(*map(json.dumps, ({"rules": rules}, domain | more, config)), actions=code)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    models = {}

    def train(files):
        if (key := json.dumps(files)) not in models:
            models[key] = assistant.train(write_files(tmp_path_factory.mktemp("shop"), files))
        return models[key]

    return train


@pytest.fixture
def running(trained, tmp_path):
    """Runs a bot for a block. All those of one test share a store, as across restarts."""

    @contextmanager
    def run(files, **services):
        store = {"type": "sql", "db": str(tmp_path / "chats.db")}
        write_files(tmp_path, {"endpoints.yml": json.dumps({"tracker_store": store} | services)})
        with assistant.Assistant.load(trained(files), endpoints=tmp_path / "endpoints.yml") as bot:
            yield Chat(bot)

    return run


@pytest.fixture
def across(running):
    """The replies to each of `later`, once the bot `after` has taken over from `before`."""

    def replies(before, earlier, after, *later):
        with running(before) as chat:
            chat(*earlier)
        with running(after) as chat:
            return [chat(message) for message in later]

    return replies


@with_and_without_repair
@each_dialect
def test_a_form_that_is_gone_is_dropped(running, rasa, repair):
    with running(shop(rasa=rasa, repair=repair)) as chat:
        assert chat(*IN_ORDER) == chat.anew()(*IN_ORDER) == ["count?"]
        assert chat.anew().anew()(*IN_ORDER, COUNT, NOTE) == ["order_done"]
    with running(shop({"signup": ["email"]}, rasa=rasa, repair=repair)) as chat:
        assert chat("/hours") == ["hours"]
        assert chat.slots == {"size": "large"}
        for user, message in [(chat, "/back"), (chat.anew(), COUNT), (chat.anew().anew(), "/back")]:
            for _ in range(2):  # each of these rewinds
                assert user(message) == ([] if message == "/back" else ["pardon"])
                assert user.tracker["active_loop"] == {}
            assert [user("/do_signup"), user(EMAIL)] == [["email?"], ["signup_done"]]


def test_a_swap_drops_the_form_as_a_restart_does(trained):
    async def run():
        engine = Engine.load(trained(shop()))
        try:
            await engine.respond("/do_order", "ann", "rest")
            await engine.swap(trained(shop({"signup": ["email"]})))
            return [reply.text for reply in await engine.respond("/hours", "ann", "rest")]
        finally:
            await engine.close()

    assert asyncio.run(run()) == ["hours"]


@with_and_without_repair
def test_a_suspended_form_that_is_gone_is_not_resumed(across, repair):
    before, after = shop(repair=repair), shop({"signup": ["email"]}, repair=repair)
    replies = across(before, [*IN_ORDER, "/do_signup"], after, EMAIL, "/hours", "/back", "/hours")
    assert replies == [["signup_done"], ["hours"], [], ["hours"]]


@with_and_without_repair
@each_dialect
@pytest.mark.parametrize("slots", [SLOTS, ("size", "note", "email")], ids=["unlisted", "gone"])
def test_a_form_moves_on_from_a_question_that_it_has_lost(running, rasa, repair, slots):
    with running(shop(rasa=rasa, repair=repair)) as chat:
        chat(*IN_ORDER)
        chat.anew()(*IN_ORDER)
    forms = FORMS | {"order": ["size", "note"]}
    with running(shop(forms, rasa=rasa, repair=repair, slots=slots)) as chat:
        assert [chat("/chat"), chat(NOTE)] == [["note?"], ["order_done"]]
        assert chat.anew()("/hours") == ["hours", "note?"]


@with_and_without_repair
def test_a_form_with_a_validator_moves_on_too(across, repair):
    checked = {"repair": repair, "code": VALIDATOR, "actions": ["validate_order"]}
    after = shop(FORMS | {"order": ["size", "note"]}, **checked)
    replies = across(shop(**checked), IN_ORDER, after, "/chat", NOTE)
    assert replies == [["note?"], ["order_done"]]


def typed_shop(sizes=("small", "large"), form="order", repair=True):
    types = {"size": {"type": "categorical", "values": sizes}, "note": {"type": "bool"}}
    says = {"utter_ask_note": [{"text": "One {size}?"}]}
    forms = {form: ["size", "note"], "signup": ["email"]}
    return shop(forms, repair=repair, types=types, says=says)


YES = '/inform{"note": true}'


def test_a_value_that_is_no_longer_listed_is_asked_for_and_confirmed_again(across):
    later = "/chat", '/inform{"size": "small"}', YES
    replies = across(typed_shop(), IN_ORDER, typed_shop(["small"]), *later)
    assert replies == [["size?"], ["One small?"], ["order_done"]]


def test_a_suspended_form_does_not_get_such_a_value_back(across):
    replies = across(typed_shop(), [*IN_ORDER, "/do_signup"], typed_shop(["small"]), EMAIL)
    assert replies == [["signup_done", RESUMED, "size?"]]


def test_without_repair_such_a_value_stays_as_any_unlisted_one_does(across):
    before, after = typed_shop(repair=False), typed_shop(["small"], repair=False)
    replies = across(before, IN_ORDER, after, "/hours", YES)
    assert replies == [["hours", "One large?"], ["order_done"]]


def test_a_yes_to_a_form_that_is_gone_is_no_consent_to_another(across):
    replies = across(typed_shop(), [*IN_ORDER, YES], typed_shop(form="buy"), "/do_buy")
    assert replies == [["One large?"]]


def test_a_skipped_slot_that_is_now_needed_is_asked_for(trained):
    async def run():
        engine = Engine.load(trained(shop(repair=True)))
        try:
            await engine.respond("/do_order", "ann", "rest")
            async with engine.conversation("ann") as tracker:
                skip = ev.SlotSet.collected("size", None, "order")
                tracker.extend([skip, ev.SlotSet("requested_slot", "count")])
            return [reply.text for reply in await engine.respond(COUNT, "ann", "rest")]
        finally:
            await engine.close()

    assert asyncio.run(run()) == ["size?"]


@with_and_without_repair
def test_a_pending_follow_up_that_is_gone_is_not_run(trained, repair):
    async def run():
        engine = Engine.load(trained(shop(repair=repair)))
        try:
            await engine.respond("/hours", "ann", "rest")
            async with engine.conversation("ann") as tracker:
                tracker.append(ev.FollowupAction("action_gone"))
            return [reply.text for reply in await engine.respond("/hours", "ann", "rest")]
        finally:
            await engine.close()

    assert asyncio.run(run()) == ["hours"]


TWO_STAGE = rule("nlu_fallback", "action_two_stage_fallback")
TWO_STAGE["steps"].append({"active_loop": "action_two_stage_fallback"})


@with_and_without_repair
@pytest.mark.parametrize("answer", ["/hours", "/do_order"])
def test_a_two_stage_fallback_ends_though_its_form_and_its_rule_are_gone(running, repair, answer):
    with running(shop(rules=[TWO_STAGE], repair=repair)) as chat:
        chat(*IN_ORDER, "/nlu_fallback")
        assert chat.tracker["active_loop"]["name"] == "action_two_stage_fallback"
    with running(shop({"signup": ["email"]}, repair=repair)) as chat:
        assert chat(answer) == ["hours" if answer == "/hours" else "pardon"]
        assert chat("/hours") == ["hours"]
        assert chat.tracker["active_loop"] == {}


def test_an_offer_of_an_intent_that_is_gone_is_not_read_as_words(across):
    def doubting(files):
        pipeline = [{"name": "KeywordIntentClassifier"}]
        policies = [{"name": "RulePolicy"}, {"name": "TwoStageFallbackPolicy", "priority": 9}]
        config = json.dumps({"pipeline": pipeline, "policies": policies})
        return files | {"config.yml": config, "data/nlu.md": "## intent:hours\n- do_order"}

    before, after = doubting(shop()), doubting(shop({"signup": ["email"]}))
    assert across(before, ["/do_order@0.1"], after, "/do_order", "/hours") == [
        ["pardon"],
        ["hours"],
    ]


CUSTOM_COUNT = {"type": "any", "mappings": [{"type": "custom", "action": "action_do"}]}
LOST_CODE = {
    "form": ({"rasa": 1}, {"rasa": 1, "code": "pass"}),
    "validator": ({}, {"actions": ["validate_order"]}),
    "question": ({}, {"actions": ["action_ask_note"]}),
    "extractor": ({}, {"actions": ["action_do"], "types": {"count": CUSTOM_COUNT}}),
}


@with_and_without_repair
@pytest.mark.parametrize(("before", "after"), LOST_CODE.values(), ids=LOST_CODE)
def test_a_form_whose_code_is_gone_apologises_once(across, repair, before, after):
    before, after = shop(repair=repair, **before), shop(repair=repair, **after)
    replies = across(before, IN_ORDER, after, COUNT, COUNT, "/hours")
    assert replies == [[APOLOGY], ["pardon"], ["hours"]]


@pytest.mark.parametrize(("status", "loop"), [(404, None), (500, "order")])
def test_only_an_action_server_that_lacks_the_action_ends_the_form(running, status, loop):
    class Refusing(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(status)

    with running(shop()) as chat:
        chat(*IN_ORDER)
    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        server.timeout = 10
        threading.Thread(target=server.handle_request, daemon=True).start()
        endpoint = {"url": f"http://127.0.0.1:{server.server_port}/webhook"}
        with running(shop(actions=["validate_order"]), action_endpoint=endpoint) as chat:
            assert chat(COUNT) == [APOLOGY]
            assert chat.tracker["active_loop"].get("name") == loop


def test_a_reminder_whose_intent_is_gone_is_dropped_in_silence(trained, caplog):
    async def run():
        engine = Engine.load(trained(shop()))
        deliveries = asyncio.Queue()
        engine.deliver = deliveries.put_nowait
        try:
            await engine.respond("/hours", "ann", "rest")
            async with engine.conversation("ann") as tracker:
                for day, intent in enumerate(["gone", "hours"], 1):
                    tracker.append(ev.ReminderScheduled(intent, datetime(2020, 1, day)))
            engine.start()
            first = await asyncio.wait_for(deliveries.get(), 30)
            async with engine.conversation("ann") as tracker:
                return [reply.text for reply in first.replies], tracker.reminders
        finally:
            await engine.close()

    assert asyncio.run(run()) == (["hours"], {})
    assert "the domain has no intent 'gone'" in caplog.text


@pytest.mark.slow
def test_words_after_a_swap_to_a_hotel_that_has_changed(running):
    domain = hotel.DOMAIN.replace("values: [Single, Double,", "values: [Single,")
    domain = domain.replace("    - {title: Double, payload: Double}\n", "")
    domain = domain.replace("[email, confirmed]", "[email]").replace(
        "day: {type: date", "day: {type: time"
    )
    data = hotel.DATA.replace("order_taxi", "call_taxi")
    with running(hotel.HOTEL) as chat:
        users = {name: Chat(chat.assistant, name) for name in ("room", "day", "no", "offer")}
        users["room"]("/book_room", *hotel.ANSWERS["/book_room"].values())
        assert users["day"]("/order_taxi", "8 January") == ["What time?"]
        users["no"]("/cancel_booking", "ann@example.org")
        [offer] = chat.assistant.respond("driving", "offer")
        position = [button["payload"] for button in offer["buttons"]].index("/order_taxi")
    with running(bot_files(data, domain, hotel.CONFIG)) as chat:
        users = {name: Chat(chat.assistant, name) for name in users}
        assert users["room"]("yes") == ["Which room?"]
        assert users["room"]("Single") == ["Reserve a Single for Nadia Rahman (nadia@example.com)?"]
        assert users["day"]("3pm") == ["Which day?"]
        assert users["no"]("no") == [WORDINGS["utter_repair_cancelled"]]
        assert users["offer"](offer["buttons"][position]["title"]) == [WORDINGS["utter_default"]]
