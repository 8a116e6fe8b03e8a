"""The overview and Review of a running inspector, on each kind of store."""

import asyncio
import json
import time
from contextlib import aclosing
from datetime import date, datetime, timedelta

import pytest

from assistant._conversation import events as ev
from assistant._runtime.settings import read_endpoints
from assistant._stores.opening import open_store
from tests.databases import SLOW_KINDS
from tests.inspector.turns import asks, at, opening, turn
from tests.processes import eventually, http
from tests.stores.conftest import mongodb, mysql, postgresql, redis, section  # noqa: F401

TODAY = date.today()
KINDS = [pytest.param(kind, marks=pytest.mark.slow) for kind in ("postgresql", "redis")]


def noon(days_ago):
    return datetime.combine(TODAY - timedelta(days_ago), datetime.min.time()).timestamp() + 43_200


def day(days_ago):
    return str(TODAY - timedelta(days_ago))


@pytest.fixture
def write(bakery, section):  # noqa: F811
    """Names a store in the bakery's endpoints. Returns what replaces conversations in it."""
    (bakery / "endpoints.yml").write_text(json.dumps({"tracker_store": section}))

    async def replace(conversations):
        async with aclosing(open_store(read_endpoints(None, bakery).store, bakery)) as store:
            for sender, events in conversations.items():
                await store.replace(sender, events, None)

    return lambda conversations: asyncio.run(replace(conversations))


def greeting(text="hello"):
    return turn(text, "greet", "utter_greet", "Welcome in.")


def miss(text):
    return turn(text, "nlu_fallback", "action_default_fallback", "Pardon.")


def answer(slot, *then):
    return turn("Ada", "nlu_fallback", ev.SlotSet(slot, "Ada"), "booking", *then, "Fine, thanks.")


@pytest.mark.parametrize("kind", ["sqlite", *KINDS, *SLOW_KINDS])
def test_each_figure_opens_its_conversations(write, bakery, inspect):
    half = lambda: opening() + answer("name", asks("phone"))  # noqa: E731
    write(
        {
            "old": at(noon(40), greeting()),
            "done": at(noon(2), half() + answer("phone", asks(None), ev.ActiveLoop(None))),
            "shy": at(noon(2), greeting() + half()),
            "Shy": at(noon(2), opening()),
            "lost": at(noon(2), miss("Où est le CAFÉ?")) + at(noon(1), miss("où est le café")),
            "angry'%": at(
                noon(1), turn("a person", "human", "action_handoff", "Wait.", ev.Paused())
            ),
            "typing": at(time.time(), opening()),
        }
    )
    inspector = inspect(bakery)
    period = {"first": day(3), "last": day(0)}
    figures = inspector.query("overview", **period)["result"]
    assert figures["totals"] == {"conversations": 6, "fallback": 1, "handoff": 1}
    assert [[*counts.values()] for counts in figures["days"]] == [
        [day(3), 0, 0, 0],
        [day(2), 4, 1, 0],
        [day(1), 2, 1, 1],
        [day(0), 1, 0, 0],
    ]
    assert figures["intents"] == [["book", 4], ["greet", 1], ["human", 1]]
    assert figures["misses"] == [["où est le café", 2]]
    counts = {"started": 4, "finished": 1, "open": 1, "gave_up": 2}
    questions = [["name", 1], ["phone", 1]]
    assert figures["forms"] == [{"name": "booking", **counts, "questions": questions}]

    for selection, senders in [
        ({"kind": "trouble", "name": "fallback"}, ["lost"]),
        ({"kind": "trouble", "name": "unlikely intent"}, ["shy"]),
        ({"kind": "handoff"}, ["angry'%"]),
        ({"kind": "intent", "name": "greet"}, ["shy"]),
        ({"kind": "miss", "name": "où est le café"}, ["lost"]),
        ({"kind": "started", "name": "booking"}, ["Shy", "done", "shy", "typing"]),
        ({"kind": "finished", "name": "booking"}, ["done"]),
        ({"kind": "gave up", "name": "booking", "detail": "phone"}, ["shy"]),
        ({"first": day(1), "last": day(1)}, ["angry'%", "lost"]),
        ({"search": '"CAFE\u0301, où"'}, ["lost"]),
        ({"search": "'%"}, ["angry'%"]),
    ]:
        assert sorted(inspector.senders(**period | selection)) == senders
    [row] = inspector.query("conversations", kind="gave up", detail="phone")["result"]["rows"]
    assert (row["turn"], row["quote"]) == (2, "Ada")
    assert inspector.senders()[:2] == ["lost", "shy"]

    write({"lost": [], "old": at(noon(40), greeting() + miss("eh")), "new": greeting()})
    assert inspector.senders(kind="trouble", name="fallback") == ["old"]
    assert inspector.query("overview")["result"]["totals"]["conversations"] == 7
    inspector.process.stop()
    assert not any("café".encode() in path.read_bytes() for path in bakery.glob(".assistant/rev*"))


@pytest.mark.parametrize("kind", KINDS)
def test_review_follows_a_server_that_is_using_the_store(write, bakery, serve, inspect):
    server, inspector = serve(bakery, "--enable-api"), inspect(bakery)
    server.say("hello", "happy")
    server.say("/order", "crashed")
    server.say("is there somewhere to park my car", "lost")
    assert not (bakery / ".assistant").exists()  # until Review is opened
    assert inspector.senders() == ["crashed", "lost", "happy"]
    [group] = inspector.query("groups")["result"]["groups"]
    inspector.post("dismiss", keys=[message["key"] for message in group["messages"]])
    groups = inspector.query("groups")["result"]
    assert (groups["groups"], groups["dismissed"]) == ([], 1)

    inspector.post("start", stored="crashed")
    assert "actions.py:5: TypeError" in inspector.get("chat")["turns"][0]["choices"][0]["error"]
    inspector.say("goodbye")
    assert inspector.senders(search="goodbye") == []
    server.say("goodbye", "happy")
    assert inspector.senders(search="goodbye") == ["happy"]
    assert http(f"{server.url}/conversations/happy", method="DELETE")[0] < 300
    assert inspector.senders(search="goodbye") == []


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["sqlite", "postgresql", "redis"])
def test_a_large_store_is_estimated_and_then_counted_and_paged(write, bakery, inspect):
    count = 2600
    turns = [
        lambda n: miss(f"eh {n}"),
        lambda n: greeting(),
        lambda n: greeting(),
        lambda n: opening(),
    ]
    write({f"user {n}": at(noon(9) + n, turns[n % 4](n)) for n in range(count)})
    inspector = inspect(bakery)
    first = eventually(lambda: (r := inspector.post("overview")["result"]) and r["intents"] and r)
    assert first["totals"]["conversations"] == count
    assert abs(first["totals"]["fallback"] / count - 0.25) < 0.05
    exact = inspector.query("overview")["result"]
    assert ("sample" in exact, exact["totals"]["fallback"]) == (False, count // 4)
    last = inspector.senders(newest_first=True, page=999)
    assert last == [f"user {n}" for n in reversed(range(50))]


@pytest.mark.parametrize("kind", ["sqlite"])
def test_a_damaged_index_is_built_anew_and_odd_events_are_passed_over(write, bakery, inspect):
    odd = [ev.UserUttered(None), ev.UserUttered("eh", {"entities": 5}), *at(1e18, greeting())]
    triggered = opening()
    triggered[0].mark_external()
    write({"ann": triggered, "odd": odd, "none": [ev.SlotSet("cake", "bun")]})
    (bakery / ".assistant").mkdir()
    (bakery / ".assistant/review-index.db").write_text("no database" * 99)
    inspector = inspect(bakery)
    assert sorted(inspector.senders()) == ["ann", "odd"]
    (bakery / ".assistant/review-index.db").unlink()
    assert eventually(lambda: inspector.post("conversations")["reading"]["is_complete"])
    assert inspector.senders(kind="open") == ["ann"]
