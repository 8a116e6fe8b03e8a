"""The inbox, in headless Chromium."""

import jwt
import pytest
from playwright.sync_api import expect

from tests.handoff.desks import BACK, Desk
from tests.inspector.test_page import browser  # noqa: F401

pytestmark = pytest.mark.slow

SECRET = "s" * 32
MARKUP = "<img src=x onerror=alert(1)> <b>&amp;"


@pytest.fixture
def server(shop, serve):
    server = serve(shop(), "--enable-api", "--auth-token", "sesame", "--jwt-secret", SECRET)
    for text in ("/order", MARKUP, "/person", "is anyone there?"):
        server.say(text, "a/b?")
    return server


@pytest.fixture
def inbox(browser, server):  # noqa: F811
    faults, pages = [], []

    def open_inbox(query=""):
        pages.append(page := browser.new_page())
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith(server.url) or faults.append(r.url))
        page.goto(f"{server.url}/inbox{query}")
        return page

    yield open_inbox
    for page in pages:
        page.close()
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_two_agents_at_work(server, inbox):
    kim = inbox()
    kim.get_by_label("Your name").fill("Kim")
    for token, problem in (("wrong", "not valid"), ("sesame", "")):
        kim.get_by_label("Token").fill(token)
        kim.keyboard.press("Enter")
        check = expect(kim.get_by_role("alert"))
        check.to_contain_text(problem) if problem else check.to_be_empty()
    lee = inbox("?token=" + jwt.encode({"user": {"username": "Lée", "role": "agent"}}, SECRET))
    for page in (kim, lee):
        expect(page).to_have_title("(1) Inbox")
        press(page, "is anyone there?")
        expect(page.locator("#slots dd")).to_have_text([MARKUP])
        expect(page.get_by_role("log")).to_contain_text(MARKUP)
    assert "token" not in lee.url

    press(kim, "Claim")
    expect(kim.get_by_label("Your reply")).to_be_focused()
    expect(lee.locator("#status")).to_have_text("Kim has this conversation")
    expect(lee.get_by_role("button", name="Claim")).to_be_hidden()

    kim.keyboard.type("Yes, I am.")
    kim.keyboard.press("Enter")
    kim.keyboard.type("half a thought")
    expect(kim.locator(".message.agent p")).to_have_text(["Yes, I am."])
    assert server.say("good", "a/b?") == ["Yes, I am."]
    expect(kim.locator(".message").last).to_contain_text("good")
    expect(kim.get_by_label("Your reply")).to_have_value("half a thought")

    kim.reload()
    press(kim, "good")
    press(kim, "Hand back")
    for page in (kim, lee):
        expect(page.locator("#status")).to_have_text("The bot has this conversation")
        expect(page.locator("nav li")).to_have_count(0)
    assert server.say("Leeds", "a/b?") == [BACK, "Where to?", f"{MARKUP} to Leeds"]


def test_a_reply_that_fails_is_given_back(server, inbox):
    page = inbox("?token=sesame")
    page.get_by_label("Your name").fill("Kim")
    press(page, "Sign in")
    press(page, "is anyone there?")
    press(page, "Claim")
    editor = page.get_by_label("Your reply")
    editor.fill("One moment.")
    page.context.set_offline(True)
    press(page, "Send")
    expect(editor).to_have_value("One moment.")
    expect(page.get_by_role("alert")).not_to_be_empty()
    page.context.set_offline(False)
    press(page, "Send")
    expect(page.locator(".message.agent p")).to_have_text(["One moment."])
    expect(page.get_by_role("alert")).to_be_empty()

    editor.fill("Unsent.")
    Desk(server, token="sesame").call("a/b?", "", method="DELETE")
    expect(page.locator("#status")).to_have_text("The bot has this conversation")
    expect(editor).to_have_value("Unsent.")


def test_the_latest_message_stays_in_view(server, inbox):
    page = inbox("?token=" + jwt.encode({"user": {"username": "Kim", "role": "agent"}}, SECRET))
    page.set_viewport_size({"width": 375, "height": 667})
    press(page, "is anyone there?")
    press(page, "Claim")
    expect(page.get_by_label("Your reply")).to_be_focused()
    expect(page.locator(".message").last).to_be_in_viewport(ratio=1)

    page.get_by_role("log").evaluate("log => log.scrollTop = 0")
    page.keyboard.type("Yes.")
    page.keyboard.press("Enter")
    expect(page.locator(".message.agent")).to_be_in_viewport(ratio=1)
