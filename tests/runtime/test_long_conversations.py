"""A long session does the same as a short one, and a turn does no more work in it."""

import asyncio
import copy
import json
import operator
import pickle
import random

import msgspec
import pytest

import assistant
from assistant._conversation import events as ev
from assistant._conversation.event_log import EventLog
from assistant._conversation.lazy_events import events_as_dicts
from assistant._runtime.engine import Engine
from assistant._stores.reading import Reading
from assistant.sdk import Tracker
from tests.bots import bot_files

RULES = """
rules:
- {rule: count, steps: [{intent: count}, {action: action_count}]}
- {rule: all, steps: [{intent: all}, {action: action_all}]}
"""
DOMAIN = """
slots: {count: {type: any, initial_value: 0, mappings: [{type: custom}]}}
actions: [action_count, action_all]
"""
ACTIONS = """
import json
class Count(Action):
    def name(self): return "action_count"
    def run(self, dispatcher, tracker, domain):
        assert tracker.events[-1]["text"] == tracker.get_last_event_for("user")["text"] == "/count"
        assert tracker.events[::-1][0] is tracker.events[-1]
        assert tracker.copy().get_latest_input_channel() == "rest"
        dispatcher.utter_message(str(count := tracker.get_slot("count") + 1))
        return [SlotSet("count", count)]
class All(Action):
    def name(self): return "action_all"
    def run(self, dispatcher, tracker, domain):
        events = json.loads(json.dumps(tracker.events))
        dispatcher.utter_message(" ".join(e["text"] for e in events if e["event"] == "bot"))
"""


def compacted(events):
    log = EventLog()
    for event in events:
        log.append(event)
        log.compact()
    return log


@pytest.fixture(scope="module")
def events():
    return [ev.UserUttered(f"é{n}", {"n": [n]}, message_id=str(n)) for n in range(700)]


def test_a_compacted_log_reads_as_a_list_does(events):
    log = compacted(events)
    assert log.packed_bytes
    assert (list(log), list(reversed(log)), len(log)) == (events, events[::-1], 700)
    for index in (0, 128, -1, -700, slice(100, 600, 7), slice(-3, None), slice(900, None)):
        assert log[index] == events[index]
    for start in (0, 1, 128, 511, 512, 600, 700):
        assert json.loads(log.to_json(start)) == msgspec.to_builtins(events[start:])
    assert [log.has_message(id_) for id_ in ("0", "699", "700")] == [True, True, False]
    log.copy().append(ev.Paused())
    assert len(log) == 700


@pytest.mark.parametrize(
    "use",
    [
        "e[0], e[-1], e[300:340], e[::-50], len(e), bool(e), isinstance(e, list)",
        "list(e), [*reversed(e)], tuple(e), [*enumerate(e)], sorted(e, key=str)",
        "json.dumps(e), json.dumps({'e': e}, indent=1), repr(e)",
        "list(e[::-1]), e[::-1][1:][:3], len(e[3:]), e.append(1), list(e[::-1]), json.dumps(e[1:])",
        "e + [1]",
        "[1] + e",
        "(a := [1]), operator.iadd(a, e) is a",
        "e == list(e), e.index(e[7]), e[9] in e, e.count(e[3])",
        "copy.copy(e), copy.deepcopy(e), pickle.loads(pickle.dumps(e)), e.copy()",
        "e.append(1), e.extend([2]), e[-3:], e[2].clear(), e[2], len(e), list(copy.deepcopy(e))",
        "e.pop(0), e.reverse(), e.insert(1, 2), e[:3], len(e)",
    ],
)
def test_an_action_can_use_a_long_sessions_events_as_a_list(events, use):
    def used(given):
        return eval(
            use, {"e": given, "json": json, "copy": copy, "pickle": pickle, "operator": operator}
        )

    assert used(events_as_dicts(compacted(events), 5)) == used(msgspec.to_builtins(events[5:]))


def test_a_library_that_reads_lists_in_c_fails_and_sees_no_empty_one(events):
    lazy = events_as_dicts(compacted(events), 0)
    with pytest.raises(TypeError, match="UseListOfEvents"):
        msgspec.json.encode(lazy)
    assert msgspec.json.encode(list(lazy)) == msgspec.json.encode(events)


def test_applied_events_are_those_that_a_replay_keeps():
    def replayed(events):
        kept = []
        for event in events:
            reach = {"undo": ["action"], "rewind": ["user", "action"], "restart": ["nothing"]}
            for kind in reach.get(event["event"], ()):
                while kept and kept.pop()["event"] != kind:
                    pass
            kept += [event] * (event["event"] not in reach)
        return kept

    rng, kinds = random.Random(0), [*["action", "user", "slot"] * 6, *["undo", "rewind"] * 2]
    for _ in range(300):
        events = [{"event": rng.choice([*kinds, "restart"]), "n": n} for n in range(30)]
        assert Tracker(events=events).applied_events() == replayed(events)


@pytest.mark.slow
def test_a_turn_reads_nothing_old_and_a_cold_load_lets_others_through(project, monkeypatch):
    files = bot_files(RULES, DOMAIN, actions=ACTIONS)
    archive = assistant.train(project(files | {"endpoints.yml": "tracker_store: {type: sql}"}))
    cold_loads, original = [], Reading.__init__

    def note_cold_loads(reading, rows, *rest):
        original(reading, rows, *rest)
        cold_loads.extend([] if reading.continues else rows[:1])

    def turn(n):
        message = ev.UserUttered(
            "/count", {"intent": {"name": "count"}}, metadata={"a": "a" * 4000}
        )
        did = ev.ActionExecuted("action_count"), ev.BotUttered(str(n)), ev.SlotSet("count", n)
        return [ev.ActionExecuted("action_listen"), message, *did]

    async def talk(engine):
        async def say(text, sender="ann"):
            return "".join(reply.text for reply in await engine.respond(text, sender, "rest"))

        history = [event for n in range(1, 3001) for event in turn(n)]  # over 12 MB
        await engine.conversations.store.append("ann", None, history, None)
        loading, others = asyncio.create_task(say("/count")), 0
        while not loading.done():
            others += bool(await say("/count", "bob"))
        assert (loading.result(), others > 10) == ("3001", True)

        with monkeypatch.context() as patch:
            patch.setattr(Reading, "__init__", note_cold_loads)
            patch.setattr("zlib.decompress", lambda _: pytest.fail("old events were unpacked"))
            for n in range(3002, 3062):
                assert (await say("/count"), bool(await say("/count", f"new {n}"))) == (
                    str(n),
                    True,
                )
            with pytest.raises(assistant.AssistantError, match="levels deep"):
                await say('/count{"a": ' + "[" * 99)
            assert await say("/count") == "3062"
        assert not cold_loads
        await say("/back")
        assert await say("/count") == "3062"
        assert (await say("/all")).split() == [*map(str, range(1, 3063)), "3062"]

    async def run():
        engine = Engine.load(archive)
        try:
            await talk(engine)
        finally:
            await engine.close()

    asyncio.run(run())
