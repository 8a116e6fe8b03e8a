"""Conversations that a release stored are read whole, and go on."""

import gzip
import json
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from assistant import Assistant
from tests.channels.platforms import Platforms, telegram_press
from tests.handoff.desks import Desk
from tests.processes import cli, http
from tests.released.probing import MODEL, RELEASES, differences
from tests.released.stores import STORES, TELEGRAM_SECRET, new_store, serving, tell_telegram


@pytest.fixture(
    scope="module",
    params=[(release, kind) for release in RELEASES for kind in STORES],
    ids=lambda param: f"{param[0].name}/{param[1]}",
)
def old(request, tmp_path_factory):
    """A copy of a released store, as it is exported and then served. Each test has its senders."""
    (release, kind), folder = request.param, tmp_path_factory.mktemp("store")
    with ExitStack() as stack:
        store = stack.enter_context(new_store(kind, folder))
        store.restore(release / "stores" / store.file)
        exported = cli(folder, "export", "--format", "jsonl").stdout
        platforms = stack.enter_context(Platforms())
        stack.callback(platforms.shutdown)
        yield SimpleNamespace(
            release=release,
            kind=kind,
            store=store,
            endpoints=folder / "endpoints.yml",
            exported=exported,
            platforms=platforms,
            server=stack.enter_context(serving(release, folder, platforms)),
        )


def tracker(old, sender):
    status, found, _ = http(f"{old.server.url}/conversations/{sender}/tracker")
    assert status == 200, found
    return found


def heard(old, sender):
    return [event for event in tracker(old, sender)["events"] if event["event"] == "user"]


def test_every_event_is_exported_as_before(old):
    recorded = gzip.decompress((old.release / f"stores/{old.kind}-export.jsonl.gz").read_bytes())
    both = ([*map(json.loads, lines.splitlines())] for lines in (old.exported, recorded))
    assert not differences(*both)


def test_a_form_of_slot_mappings_ends_with_the_earlier_slots(old):
    replies = [old.server.say(text, "rasa3") for text in ("2 seats", "yes", "no nuts")]
    assert replies == [
        ["A window?"],
        ["Any note?"],
        ["Lisbon to Oslo, 2 seats, window True: no nuts"],
    ]


@pytest.mark.parametrize(
    ("name", "texts", "ending"),
    [
        ("rasa1", ["yes", "no nuts"], "A suite for 3 nights, breakfast True: "),
        (
            "rasa2",
            ["food dish=soup/first", "food town=Leeds/away", "yes", "no nuts"],
            "dinner: Greek for 4, ['soup'] in Leeds, True: no nuts",
        ),
    ],
    ids=["action", "form mappings"],
)
def test_an_older_form_ends_with_the_earlier_slots(old, name, texts, ending):
    with Assistant.load(old.release / "bots" / name / MODEL, endpoints=old.endpoints) as bot:
        replies = [bot.respond(text, name) for text in texts]
        assert replies[-1][0]["text"].startswith(ending)
        assert bot.tracker(name)["slots"]["note"] == "no nuts"
        assert not bot.tracker(name)["active_loop"]


def test_only_the_due_reminder_fires_and_it_reaches_its_thread(old):
    [post] = old.platforms.wait("DU1", 1)
    assert (post["text"], post["thread_ts"]) == ("Time to leave for Oslo.", "1.5")
    assert tracker(old, "U1")["slots"]["cabin"] == "business"  # the reminder's entity
    assert [len(heard(old, sender)) for sender in ("reminded", "waiting")] == [2, 1]


def test_a_form_goes_on_after_a_failed_action(old):
    events = tracker(old, "failed")["events"]
    assert [e["name"] for e in events if e["metadata"].get("failed")] == ["action_crash"]
    assert old.server.say("from Paris", "failed") == ["To where?"]


def test_a_triggered_message_is_still_external(old):
    [message] = heard(old, "triggered")
    assert (message["text"], message["metadata"]["is_external"]) == ("EXTERNAL: book", True)
    assert old.server.say("from Paris", "triggered") == ["To where?"]


def test_the_latest_session_goes_on(old):
    assert old.server.say("/complain", "sessions") == ["A person will take over."]  # the second
    assert tracker(old, "sessions")["slots"]["cabin"] == "economy"  # "business" in the one before


def test_the_format_is_raised_only_by_the_first_handoff(old):
    desk, exported = Desk(old.server), [*map(json.loads, old.exported.splitlines())]
    assert sorted(desk.ids()) == sorted(found["sender_id"] for found in exported)
    old.server.say("/greet", "new")
    assert desk.call("new", "", method="DELETE")[0] == 204
    assert (desk.ids(status="waiting"), old.store.format()) == ([], 1)
    old.server.say("/greet", "new")
    desk.call("new", "/execute", {"name": "action_handoff"})
    assert (desk.ids(status="waiting"), old.store.format()) == (["new"], 2)


def test_a_paused_conversation_stays_paused(old):
    assert old.server.say("/greet", "every_event") == []
    assert tracker(old, "every_event")["paused"]


def test_telegram_gets_no_second_answer_and_its_long_button_still_works(old):
    tell_telegram(old.server, old.platforms, 1000001, "/menu")
    press = telegram_press(77, (old.release / "stores/telegram-button.txt").read_text().strip())
    assert old.platforms.to_telegram_webhook(old.server, press, TELEGRAM_SECRET) == 200
    assert old.platforms.texts(77, 1) == ["Hello on Telegram."]
    assert tracker(old, "77")["slots"]["cabin"] == "business"


@pytest.mark.parametrize("sender", ["77", "U1"])
def test_a_platforms_conversation_is_closed_to_other_channels(old, sender):
    body = {"sender": sender, "message": "/greet"}
    status, refusal, _ = http(f"{old.server.url}/webhooks/rest/webhook", body)
    assert status == 400
    assert "another channel" in refusal["message"]
