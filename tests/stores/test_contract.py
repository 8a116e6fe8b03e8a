"""What every store must do."""

import asyncio
import json
import math
import time

import pytest

from assistant import Assistant, AssistantError
from assistant._conversation import events as ev
from assistant._conversation.handoff import Timeouts, handoff_started
from assistant._conversation.routing import ReplyAddress, Routing
from assistant._json import encode_json
from assistant._project.model.domain import Domain
from assistant._runtime.conversations import Conversations
from assistant._stores.backend import Append, ConflictError, NewEvent
from assistant._stores.handoff_queue import QueueEntry
from tests.bots import Chat
from tests.databases import SLOW_KINDS
from tests.processes import eventually

pytestmark = pytest.mark.parametrize(
    "kind", ["memory", "sqlite", "postgresql", "redis", *SLOW_KINDS]
)

ODD = "'); DROP TABLE events; -- %s ? {x} \0 😀"
ENTRY = encode_json(QueueEntry(1, 1, None, None, "", True)).decode()


async def read(store, sender, known=None):
    async with store.opened(sender, known) as reading:
        reading.events = [event async for events in reading for event in events]
        return reading


def test_the_end_of_a_conversation_and_the_latest_changes_can_be_read(with_store):
    async def work(store):
        assert (await store.page("ann", -2), await store.recent(9)) == ([], {})
        last, _ = await store.append("ann", None, [ev.BotUttered(text) for text in "abc"], None)
        await store.append("bob", None, [ev.BotUttered("d")], None)
        rows, before = await store.page("ann", 0), await store.recent(9)
        assert (await store.page("ann", -2), await store.page("ann", -9)) == (rows[1:], rows)
        await store.append("ann", last, [ev.BotUttered("e")], None)
        after = await store.recent(9)
        assert [sender for sender in before if before[sender] != after[sender]] == ["ann"]
        assert "ann" in await store.recent(1)

    with_store(work)


def test_all_conversations_can_be_listed_and_read_in_bulk(with_store):
    async def work(store):
        last, _ = await store.append("ann", None, [ev.BotUttered(text) for text in "abc"], None)
        await store.append("Ann", None, [ev.BotUttered("d")], None)
        before = store._backend.last_events()
        await store.append("ann", last, [said := ev.BotUttered("e")], None)
        after = store._backend.last_events()
        assert (after["Ann"], after["ann"].updated) == (before["Ann"], said.timestamp)
        whole = store._backend.read_whole(["ann", "nobody"])
        assert whole == {"ann": await store.page("ann", 0), "nobody": []}

    with_store(work)


def test_events_come_back_as_they_went_in(with_store):
    sender = "a'?%s:* ü"
    events = [
        ev.UserUttered(ODD, {"intent": {"name": ODD * 20}}, "rest", metadata={"a": [1.5, None]}),
        ev.SlotSet(ODD, {"nested": ODD}),
        *(ev.BotUttered(str(number)) for number in range(1200)),
    ]

    async def work(store):
        await store.append(sender, None, events, None)
        assert await store.history(sender) == (await read(store, sender)).events == events
        assert await store.history("a") == []

    with_store(work)


def test_values_that_some_database_lacks_come_back_too(with_store):
    deep = json.loads('{"a": [' * 64 + "]}" * 64)
    keys = {"a.b": 1, "$set": {"$ref": "c", "$id": 2}, "": 3, "\0": 4, "_id": 5, "＄set": 6}
    values = [keys, deep, [2**63, -(2**63) - 1, 10**40, 1.0, 1e300], "😀" * 30_000, "\\'\"\x1a"]
    events = [ev.SlotSet("$a.b", value) for value in values]

    async def work(store):
        last = None
        for event in events:
            last, _ = await store.append("ann", last, [event], None)
            assert (await read(store, "ann", last)).continues
        assert repr(await store.history("ann")) == repr(events)

    with_store(work)


def test_ids_that_look_alike_are_different_conversations(with_store):
    senders = ["ann", "Ann", "ann ", "änn", "😀", "😁", "7", "07", "$ann", "😀" * 255]

    async def work(store):
        for at, sender in enumerate(senders, 1):
            async with store.opened(sender, None) as reading:
                event = ev.BotUttered(sender, timestamp=at)
                await store.append(sender, reading.last, [event], at, entry=ENTRY)
        await store.replace(senders.pop(0), [], None)
        for sender in senders:
            assert [event.text for event in await store.history(sender)] == [sender]
        assert await store.due() == senders
        assert {*await store.handoffs()} == {*await store.recent(99)} == {*senders}
        assert [summary.sender for summary in await store.summaries(99)] == senders[::-1]
        latest = await store.latest((math.inf, ""), 99)
        assert [summary.sender for _, summary in latest] == senders[::-1]

    with_store(work)


def test_of_several_first_turns_at_once_only_one_is_stored(with_store):
    async def work(store):
        for sender in map(str, range(20)):
            turns = (store.append(sender, None, [ev.SlotSet("n", n)], None) for n in range(4))
            ends = await asyncio.gather(*turns, return_exceptions=True)
            assert sum(isinstance(end, ConflictError) for end in ends) == 3
            assert len(await store.history(sender)) == 1

    with_store(work)


def test_half_an_emoji_is_replaced_even_if_an_earlier_release_stored_it(with_store):
    async def work(store):
        last, _ = await store.append("ann", None, [ev.SlotSet("\ud83d", {"\ude00": "😀"})], None)
        old = NewEvent("bot", 1.0, None, None, r'{"event": "bot", "text": "\ud83d \\ud83d"}')
        turn = Append("ann", last, [old], None, math.inf)
        await store._calls.run(store._calls.writers, lambda: store._backend.append([turn]))
        slot, message = await store.history("ann")
        assert (slot.name, slot.value) == ("\ufffd", {"\ufffd": "😀"})
        assert message.text == "\ufffd \\ud83d"

    with_store(work)


def test_turns_stored_together_succeed_or_fail_each_on_its_own(with_store):
    async def work(store):
        await store.append("7", None, [ev.Paused()], None)
        turns = (store.append(str(n), None, [ev.SlotSet("n", n)], None) for n in range(100))
        ends = await asyncio.gather(*turns, return_exceptions=True)
        assert [n for n, end in enumerate(ends) if isinstance(end, ConflictError)] == [7]
        for n in (0, 6, 8, 99):
            assert (await read(store, str(n))).last == ends[n][0]
            assert [event.value for event in await store.history(str(n))] == [n]

    with_store(work)


def test_a_probe_leaves_nothing_behind(with_store):
    async def work(store):
        await store.append("ann", None, [ev.Paused(timestamp=1)], None)
        await store.probe(30)
        assert await store.summaries(9) == [("ann", 1)]

    with_store(work)


def test_reading_goes_on_from_a_known_row_or_starts_at_the_latest_session(with_store):
    def session():
        return [ev.ActionExecuted("action_session_start"), ev.SessionStarted(), ev.Paused()]

    async def work(store):
        first, second = session(), session()
        known, _ = await store.append("ann", None, first, None)
        await store.append("bob", None, session(), None)
        last, _ = await store.append("ann", known, second, None)
        for start in (known, None):
            log = await read(store, "ann", start)
            assert (log.events, log.last, log.continues) == (second, last, start is not None)
        assert await store.history("ann") == first + second

    with_store(work)


def test_a_write_from_a_stale_view_is_refused_whole(with_store):
    async def work(store):
        stale, _ = await store.append("ann", None, [ev.Paused()], None)
        await store.append("ann", stale, [ev.Resumed()], None)
        for last in (stale, None):
            with pytest.raises(ConflictError):
                await store.append("ann", last, [ev.Undo(), ev.Rewind()], 1.0)
        assert len(await store.history("ann")) == 2
        assert await store.due() == []

    with_store(work)


def test_replacing_and_deleting_are_noticed_by_one_who_knew_the_old_end(with_store):
    async def work(store):
        known, _ = await store.append("ann", None, [ev.Paused()], 1.0)
        for events in ([ev.Resumed(), ev.Undo()], []):
            await store.replace("ann", events, None)
            log = await read(store, "ann", known)
            assert (log.events, log.continues) == (events, False)
        assert await store.due() == await store.summaries(10) == []

    with_store(work)


def test_due_reminders_and_old_conversations_are_listed(with_store):
    async def work(store):
        for sender, at, due in [("a", 10.0, 5.0), ("b", 30.0, time.time() + 99), ("c", 20.0, None)]:
            await store.append(sender, None, [ev.Paused(timestamp=at)], due)
        assert await store.due() == ["a"]
        assert await store.summaries(2) == [("b", 30), ("c", 20)]
        assert await store.summaries(9, before=20) == [("a", 10)]

    with_store(work)


def test_the_routing_is_read_back_and_is_no_part_of_an_event(with_store):
    routing = Routing("kiosk", ReplyAddress("kiosk", {"booth": ODD}))
    events = [ev.SessionStarted(), ev.Paused()]

    async def work(store):
        last, _ = await store.append("ann", None, events, None, routing)
        await store.append("ann", last, [ev.Resumed()], None)
        log = await read(store, "ann")
        assert (log.routing, log.events[:2]) == (routing, events)

    with_store(work)


def test_a_conversation_stored_without_a_routing_has_that_of_its_earlier_sessions(with_store):
    message = ev.UserUttered("hi", {}, "slack", metadata={"out_channel": "D1"})
    session = [ev.ActionExecuted("action_session_start"), ev.SessionStarted()]

    async def work(store):
        await store.append("ann", None, [message, *session], None)
        async with Conversations(store).open("ann", Domain()) as tracker:
            assert list(tracker.events) == session
            assert tracker.routing == Routing("slack", ReplyAddress("slack", {"out_channel": "D1"}))

    with_store(work)


def test_messages_after_the_stored_routing_update_it(with_store):
    routing = Routing(None, ReplyAddress("rest"))
    message = ev.UserUttered("hi", {}, "slack", metadata={"out_channel": "D2"})

    async def work(store):
        last, _ = await store.append("ann", None, [ev.SessionStarted()], None, routing)
        await store.append("ann", last, [message], None)
        log = await read(store, "ann")
        assert log.routing == Routing("slack", ReplyAddress("slack", {"out_channel": "D2"}))

    with_store(work)


def test_a_newer_format_is_refused(with_store, kind, monkeypatch):
    if kind == "memory":
        pytest.skip("memory outlives no release")
    with monkeypatch.context() as later:
        later.setattr("assistant._stores.backend.FORMAT_VERSION", 99)
        with_store(lambda store: store.probe(30))
    with pytest.raises(AssistantError, match=r"have format 99.*Upgrade"):
        with_store(lambda store: store.probe(30))


def test_8238_each_event_is_stored_once_however_often_the_conversation_restarts(counter):
    with Assistant.load(counter) as bot:
        for _ in range(5):
            assert Chat(bot)("/restart", "/count", "/count") == ["2"]
        history = bot._wait_for(bot._engine.conversations.store.history("default"))
    assert sum(isinstance(event, ev.UserUttered) for event in history) == 15
    assert sum(isinstance(event, ev.Restarted) for event in history) == 5


def test_old_conversations_expire(counter, section):
    endpoints = {"tracker_store": section | {"record_exp": 1}}
    (counter / "endpoints.yml").write_text(json.dumps(endpoints))
    with Assistant.load(counter) as bot:
        assert Chat(bot)("/count") == ["1"]
        eventually(lambda: not bot.tracker()["events"])
        assert Chat(bot)("/count") == ["1"]


def test_pages_of_the_latest_conversations_miss_none_that_share_a_time(with_store):
    senders = [*"abcdefg", "é", "z"]

    async def work(store):
        first, _ = await store.append("old", None, [ev.Paused(timestamp=1)], None)
        for sender in senders:
            await store.append(sender, None, [ev.Paused(timestamp=5)] * 2, None)
        await store.append("old", first, [ev.Resumed(timestamp=9)], None)
        seen, after = [], (math.inf, "")
        while page := await store.latest(after, 2):
            seen += [summary for _, summary in page]
            after = page[-1][0], page[-1][1].sender
        assert seen[0] == ("old", 9)
        assert sorted(seen[1:]) == [(sender, 5) for sender in sorted(senders)]

    with_store(work)


def test_the_handoff_queue_follows_the_events(with_store):
    begun = [ev.UserUttered(ODD), handoff_started(Timeouts(0, 60))]

    async def work(store):
        conversations = Conversations(store)
        for sender in ("ann", "bob"):
            async with conversations.open(sender, Domain()) as tracker:
                tracker.extend(begun)
        await conversations.replace("cy", begun, Domain())
        async with conversations.open("ann", Domain()) as tracker:
            tracker.append(ev.AgentUttered.by("Kim"))
        queue = await store.handoffs()
        assert {s: e.agent for s, e in queue.items()} == {"ann": "Kim", "bob": None, "cy": None}
        assert queue["ann"].last_message == ODD
        assert sorted(await store.due()) == ["bob", "cy"]

        await conversations.expire("ann", math.inf)
        async with Conversations(store).open("ann", Domain()) as tracker:
            assert tracker.routing.handoff.agent == "Kim"
            tracker.append(ev.Resumed())
        await conversations.replace("bob", [], Domain())
        await conversations.replace("cy", begun[:1], Domain())
        assert (await store.handoffs(), await store.due()) == ({}, [])
        async with conversations.open("cy", Domain()) as tracker:
            assert tracker.routing.handoff is None

    with_store(work)
