"""A conversation's owner, and its reply address."""

import datetime
import json

import pytest

from tests.channels.platforms import slack_event, telegram_update, to_slack_webhook
from tests.processes import http


def post(server, channel, body):
    url = f"{server.url}/webhooks/{channel}/webhook"
    return http(url, body, headers={"X-Key": "kiosk-key"})[:2]


@pytest.fixture
def speak(server, platforms):
    def send(channel, user, text):
        if channel == "slack":
            return to_slack_webhook(server, slack_event(user, text))[0]
        if channel == "telegram":
            return platforms.to_telegram_webhook(server, telegram_update(int(user), text))
        if channel in ("rest", "callback"):
            return post(server, channel, {"sender": user, "message": text})[0]
        return post(server, channel, {"user": user, "text": text, "id": None})[0]

    return send


def remind(server, user):
    now = datetime.datetime.now(datetime.UTC).isoformat()
    event = {"event": "reminder", "intent": "ring", "date_time": now}
    assert http(f"{server.url}/conversations/{user}/tracker/events", event)[0] == 200


@pytest.mark.parametrize(
    ("owner", "user"), [("slack", "Uowned"), ("telegram", "900"), ("kiosk", "k9")]
)
def test_no_other_channel_enters_in_any_session(speak, owner, user):
    for text in ("/greet", "/session_start", "/restart", "/back"):
        assert speak(owner, user, text) == 200
        others = {"rest", "callback", "trusting", "kiosk"} - {owner}
        assert {speak(other, user, "/greet") for other in others} == {400}


def test_the_owner_is_known_to_a_server_that_lacks_its_channel(speak, folder, serve, tmp_path):
    speak("kiosk", "k10", "/session_start")
    (tmp_path / "none.yml").write_text("rest:")
    other = serve(folder, "--credentials", tmp_path / "none.yml")
    for named in ({}, {"input_channel": "kiosk"}):
        status, refusal = post(other, "rest", {"sender": "k10", "message": "/greet"} | named)
        assert (status, "another channel" in refusal["message"]) == (400, True)


def test_the_owner_outlasts_new_events_and_goes_with_the_conversation(speak, server):
    url = f"{server.url}/conversations/k11"
    speak("kiosk", "k11", "/greet")
    assert http(f"{url}/tracker/events", [{"event": "restart"}], method="PUT")[0] == 200
    assert speak("rest", "k11", "/greet") == 400
    assert http(url, method="DELETE")[0] == 204
    assert speak("rest", "k11", "/greet") == 200


@pytest.mark.parametrize("method", ["POST", "PUT"])
def test_imported_messages_show_the_owner(speak, server, method):
    events = [{"event": "user", "text": "hi", "input_channel": "slack"}]
    assert (
        http(f"{server.url}/conversations/{method}/tracker/events", events, method=method)[0] == 200
    )
    assert speak("rest", method, "/greet") == 400


def test_the_reply_address_outlasts_new_events(speak, server, platforms):
    speak("slack", "Uput", "/session_start")
    http(f"{server.url}/conversations/Uput/tracker/events", [{"event": "restart"}], method="PUT")
    remind(server, "Uput")
    assert platforms.texts("DUput", 1) == ["ring"]


def test_channels_that_take_the_clients_word_share_a_conversation(speak):
    assert [speak(channel, "t1", "/greet") for channel in ("trusting", "rest")] == [200, 200]


def test_a_reminder_reaches_the_user_after_a_message_from_the_api(speak, server, platforms):
    speak("slack", "Uapi", "/greet")
    http(f"{server.url}/conversations/Uapi/messages", {"text": "/greet", "sender": "user"})
    remind(server, "Uapi")
    assert platforms.texts("DUapi", 3) == ["one", "two", "ring"]


@pytest.mark.parametrize(("user", "text"), [("Unew", "/session_start"), ("Urestart", "/restart")])
def test_a_reminder_reaches_the_user_in_a_new_session(speak, server, platforms, user, text):
    speak("slack", user, text)
    remind(server, user)
    assert platforms.texts(f"D{user}", 1) == ["ring"]


def test_one_channels_metadata_does_not_steer_anothers_replies(server, platforms):
    post(server, "rest", {"sender": "r1", "message": "/greet", "metadata": {"out_channel": "C7"}})
    url = f"{server.url}/conversations/r1/trigger_intent?output_channel=slack"
    before = len(platforms.taken["CHOME"])
    assert http(url, {"name": "ring"})[0] == 200
    assert platforms.texts("CHOME", before + 1)[-1] == "ring"
    assert not platforms.taken["C7"]
    platforms.taken["CHOME"].pop()


def test_the_routing_is_not_in_the_tracker(speak, server):
    speak("kiosk", "k12", "/greet")
    assert "routing" not in json.dumps(http(f"{server.url}/conversations/k12/tracker")[1])
