"""An agent's message reaches the user on their own channel."""

import asyncio

import pytest

from tests.channels.platforms import slack_event, telegram_update, to_slack_webhook
from tests.channels.sockets import connected
from tests.handoff.desks import BACK, Desk
from tests.processes import http


@pytest.mark.parametrize(
    ("channel", "user"), [("slack", "Uhelped"), ("telegram", "7100"), ("callback", "helped")]
)
def test_with_and_without_a_handoff(server, platforms, channel, user):
    desk, recipient = Desk(server), f"D{user}" if channel == "slack" else user
    if channel == "slack":
        to_slack_webhook(server, slack_event(user, "/ring"))
    elif channel == "telegram":
        platforms.to_telegram_webhook(server, telegram_update(int(user), "/ring"))
    else:
        http(f"{server.url}/webhooks/callback/webhook", {"sender": user, "message": "/ring"})
    platforms.wait(recipient, 1)
    logged = [{"event": "bot", "text": "sent otherwise"}, {"event": "agent", "text": "Hello"}]
    desk.call(user, "/tracker/events", logged)
    imported = [{"event": "user", "text": "old"}, {"event": "agent", "text": "older"}]
    desk.call(user, "/tracker/events", imported)
    desk.call(user, "/execute", {"name": "action_handoff"})
    assert [desk.do("claim", user), desk.do("reply", user, text="Kim here")] == [200, 200]
    desk.do("end", user)
    assert platforms.texts(recipient, 4) == ["ring", "Hello", "Kim here", BACK]


def test_over_socket_io(server):
    async def talk():
        async with connected(server) as (client, received):
            await client.emit("user_uttered", {"message": "/ring", "session_id": "helped-io"})
            await received()
            event = {"event": "agent", "text": "Hello"}
            await asyncio.to_thread(Desk(server).call, "helped-io", "/tracker/events", event)
            return await received()

    assert asyncio.run(talk()) == ("bot_uttered", {"text": "Hello"})


def test_over_rest_once_with_the_next_reply(server):
    server.say("/ring", "helped-rest")
    event = {"event": "agent", "text": "Hello", "data": {"image": "https://a.test/a.png"}}
    Desk(server).call("helped-rest", "/tracker/events", event)
    body = {"sender": "helped-rest", "message": "/ring"}
    replies = http(f"{server.url}/webhooks/rest/webhook", body)[1]
    assert [r.get("text") or r["image"] for r in replies] == [
        "Hello",
        event["data"]["image"],
        "ring",
    ]
    assert server.say("/ring", "helped-rest") == ["ring"]
