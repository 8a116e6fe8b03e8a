import asyncio

import pytest

from assistant import AssistantError
from assistant._runtime.actions.executor import ActionNotFoundError
from assistant.sdk import ActionExecutionRejection


@pytest.fixture
def act(load, run):
    """Runs an action whose whole body is the given line."""

    def run_body(body, prefix="", **request):
        source = f"""
            import datetime, decimal, sys, threading
            from rasa_sdk import *
            from rasa_sdk.events import *
            class A(Action):
                def name(self): return "a"
                {prefix}def run(self, dispatcher, tracker, domain):
                    {body}
        """
        return run(load(source), "a", **request)

    return run_body


@pytest.mark.parametrize(("prefix", "on_the_loop"), [("", False), ("async ", True)])
def test_only_async_actions_run_on_the_event_loop(act, prefix, on_the_loop):
    body = "return [SlotSet('main', threading.current_thread() is threading.main_thread())]"
    assert act(body, prefix)["events"] == [
        {"event": "slot", "timestamp": None, "name": "main", "value": on_the_loop}
    ]


def test_many_stuck_calls_do_not_starve_another_action(load):
    executor = load("""
        import threading
        from assistant.sdk import Action, FormValidationAction
        gate = threading.Event()
        class Stuck(FormValidationAction):
            def name(self): return "validate_f"
            def validate_x(self, value, *_): return {"x": gate.wait(60)}
        class Release(Action):
            def name(self): return "release"
            def run(self, *_): gate.set()
    """)
    stuck = {
        "next_action": "validate_f",
        "tracker": {"events": [{"event": "slot", "name": "x", "value": 1}]},
        "domain": {"forms": {"f": {"required_slots": ["x"]}}},
    }

    async def play():
        waiting = asyncio.gather(*(executor.run(stuck) for _ in range(100)))
        await asyncio.sleep(0.1)
        await executor.run({"next_action": "release", "tracker": {}})
        return await waiting

    assert [reply["events"][0]["value"] for reply in asyncio.run(play())] == [True] * 100


@pytest.mark.parametrize("prefix", ["", "async "])
@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("1 / 0", ZeroDivisionError),
        ("raise ActionExecutionRejection('a')", ActionExecutionRejection),
        ("next(tracker.get_latest_entity_values('absent'))", RuntimeError),
        ("sys.exit(1)", RuntimeError),
        ("return [SlotSet('x', object())]", TypeError),
    ],
)
def test_failures_reach_the_caller(act, prefix, body, error):
    with pytest.raises(error):
        act(body, prefix)


def test_an_unknown_action_is_named(load, run):
    with pytest.raises(ActionNotFoundError, match="'absent'"):
        run(load(""), "absent")


def test_results_are_plain_json_in_process_too(act):
    value = "[(1, 2), {3}, datetime.date(2026, 1, 2), decimal.Decimal('1.5'), float('nan')]"
    reply = act(f"return [SlotSet('x', {value})]")
    assert reply["events"][0]["value"] == [[1, 2], [3], "2026-01-02", 1.5, None]


@pytest.mark.parametrize(
    ("returned", "kept"), [("[AllSlotsReset, Restarted()]", ["restart"]), ("Restarted()", [])]
)
def test_what_is_not_an_event_is_logged_and_left_out(act, caplog, returned, kept):
    assert [event["event"] for event in act(f"return {returned}")["events"]] == kept
    assert "which was ignored" in caplog.text


def test_an_action_cannot_change_the_conversation_or_the_domain(bot):
    action = """
    class Meddle(Action):
        def name(self): return "action_meddle"
        def run(self, dispatcher, tracker, domain):
            seen = tracker.slots["cart"], tracker.events[-1]["text"], "go" in domain["intents"]
            dispatcher.utter_message(str(seen))
            tracker.slots["cart"].clear(); domain["intents"].clear()
            tracker.latest_message["intent"].clear(); tracker.events[-1]["parse_data"].clear()
            tracker.add_slots([SlotSet("cart")])
    """
    rule = "rules: [{rule: r, steps: [{intent: go}, {action: action_meddle}]}]"
    domain = "{actions: [action_meddle], slots: {cart: {type: any, initial_value: [tea]}}}"
    chat = bot(rule, domain, actions=action)
    assert chat("/go") == chat("/go") == ["(['tea'], '/go', True)"]
    messages = [event for event in chat.tracker["events"] if event["event"] == "user"]
    assert [event["parse_data"]["intent"]["name"] for event in messages] == ["go", "go"]


@pytest.mark.parametrize("prefix", ["", "async "])
@pytest.mark.parametrize("raised", ["KeyboardInterrupt", "GeneratorExit", "BaseException"])
def test_whatever_an_action_raises_is_an_ordinary_error(act, prefix, raised):
    with pytest.raises(RuntimeError, match=f"{raised} would have stopped"):
        act(f"raise {raised}", prefix)


def test_so_is_an_exit_in_a_task_that_an_action_starts(act):
    body = "import asyncio; exec('async def f(): sys.exit()', globals()); await asyncio.gather(f())"
    with pytest.raises(RuntimeError, match="SystemExit would have stopped"):
        act(body, "async ")


def test_a_deeply_nested_value_is_refused(act):
    with pytest.raises(AssistantError, match="more than 128 levels deep"):
        act("import json; return [SlotSet('x', json.loads('[' * 600 + ']' * 600))]")


def test_rasa_1_gets_form_events_under_their_old_names(act):
    events = act("return [ActiveLoop('f'), LoopInterrupted(True)]", active_form={})["events"]
    assert [event["event"] for event in events] == ["form", "form_validation"]
    assert events[1]["validate"] is False


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("utter_message(template='u', n=1)", {"response": "u", "template": "u", "n": 1}),
        ("utter_template('u', tracker, n=1)", {"response": "u", "template": "u", "n": 1}),
        ("utter_button_message('t', [{}])", {"text": "t", "buttons": [{}]}),
        (
            "utter_button_template('u', [{}], tracker)",
            {"response": "u", "template": "u", "buttons": [{}]},
        ),
        ("utter_custom_json({'a': 1})", {"custom": {"a": 1}}),
        ("utter_custom_message({'a': 1}, {})", {"elements": [{"a": 1}, {}]}),
        ("utter_attachment('a')", {"attachment": "a"}),
        ("utter_image_url('i')", {"image": "i"}),
    ],
)
def test_old_utter_calls(act, call, message):
    [sent] = act(f"dispatcher.{call}")["responses"]
    assert {key: value for key, value in sent.items() if value} == message
