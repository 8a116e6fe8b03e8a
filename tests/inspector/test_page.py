"""The page, in headless Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.browsers import chromium
from tests.processes import ASSISTANT

pytestmark = pytest.mark.slow
expect.set_options(timeout=45_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, inspector):
    tab, faults = browser.new_page(), []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("request", lambda r: r.url.startswith(inspector.url) or faults.append(r.url))
    tab.goto(inspector.url)
    yield tab
    tab.close()
    assert not faults


def say(page, text):
    count = page.locator(".turn").count()
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".turn")).to_have_count(count + 1)
    return page.locator(".turn").nth(count)


def retrained(page):
    expect(page.locator("#state")).to_have_text("Training…")
    expect(page.locator("#state")).to_have_text("Model is current")
    page.get_by_role("button", name="New chat").click()
    expect(page.locator(".turn")).to_have_count(0)


def test_a_chat_with_its_reasons_and_its_path(page):
    greeting = say(page, "hello there")
    expect(greeting.locator("img")).to_be_visible()
    expect(greeting.locator(".why")).to_contain_text("hi there greet data/nlu.md:5")
    order = say(page, "I would like a muffin")
    expect(order.locator("mark")).to_have_text("muffin")
    expect(order).to_contain_text("One muffin coming up.")
    for reason in (
        'cake unset → "muffin"',
        "MemoizationPolicy 1.00",
        "'an order'data/stories.md:5",
    ):
        expect(order.locator(".why")).to_contain_text(reason)
    say(page, "goodbye")
    page.get_by_role("link", name="Stories").click()
    expect(page.locator(".visited .user")).to_have_count(3)
    expect(page.locator(".visited", has_text="turn 2")).to_contain_text("action_bake")

    page.get_by_role("link", name="Chat").click()
    page.get_by_role("button", name="Opening hours").click()
    expect(page.locator(".turn").last).to_contain_text("We open at seven.")
    markup = '<img src=x onerror="alert(1)"> <b>bold</b>'
    assert say(page, markup).locator(".bubble.user").text_content() == markup


def test_an_intent_is_corrected_from_the_keyboard_and_learned(page, bakery):
    before = (bakery / "data/nlu.md").read_text()
    turn = say(page, "hello")
    turn = say(page, "sling us a doughnut, guv")
    turn.get_by_label("Correct the intent or entities").focus()
    for key in ["Enter", "Control+A", *"order", "Tab"]:
        page.keyboard.press(key)
    page.get_by_label("Text, with its entities").fill("sling us a doughnut, guv")
    for key in ["Home", *["ArrowRight"] * 11, *["Shift+ArrowRight"] * 8, "Tab", *"cake", "Enter"]:
        page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(turn).to_contain_text("One doughnut coming up.")

    page.get_by_role("button", name="Save lesson").press("Enter")
    page.get_by_role("button", name="Save and retrain").press("Enter")
    retrained(page)
    added = "- sling us a [doughnut](cake), guv\n"
    assert (bakery / "data/nlu.md").read_text() == before.replace(
        "[scone](cake)\n", "[scone](cake)\n" + added
    )
    say(page, "hello")
    expect(say(page, "sling us a doughnut, guv")).to_contain_text("One doughnut coming up.")


def test_a_stored_conversation_becomes_a_story_that_trains(customers, page, bakery, command):
    page.get_by_role("link", name="Review").click()
    listed = page.locator("#conversations li")
    expect(listed).to_have_count(4)
    expect(listed.last).to_contain_text("happy")
    expect(listed.filter(has_text="crashed")).to_contain_text("failed action")
    largest = page.locator("#groups li").first
    expect(largest).to_contain_text("3 messages")
    largest.get_by_label("Intent").fill("parking")
    page.keyboard.press("Enter")
    expect(page.locator("#groups li")).to_have_count(1)
    expect(page.locator("#state")).to_have_text("Model is current")

    listed.filter(has_text="<b>lost</b>").get_by_role("button").click()
    turn = page.locator(".turn").nth(1)
    turn.get_by_label("Correct the intent or entities").click()
    page.keyboard.type("parking\n")
    expect(turn).to_contain_text("corrected")
    turn.get_by_label("Correct action_").first.click()
    page.keyboard.type("utter_parking")
    page.get_by_label("Text of this new response").fill("Behind the shop.")
    page.keyboard.press("Enter")
    expect(turn).to_contain_text("Behind the shop.")
    page.get_by_role("button", name="Save lesson").click()
    page.get_by_label("As a test story").check()
    page.get_by_role("button", name="Save and retrain").click()
    retrained(page)

    assert "* parking\n  - utter_parking\n" in (bakery / "data/stories.md").read_text()
    assert "  - bye\n  - parking\n" in (bakery / "domain.yml").read_text()
    say(page, "good morning")
    expect(say(page, "can I park my car there?")).to_contain_text("Behind the shop.")
    assert "* parking: is there" in (bakery / "tests/conversation_tests.md").read_text()
    command(bakery, "test", "core", "--e2e", "--no-plot", "--fail-on-prediction-errors")


def test_saving_a_file_retrains_and_a_mistake_keeps_the_old_model(page, bakery):
    domain = bakery / "domain.yml"
    sound = domain.read_text()
    domain.write_text(sound + "oops: [")
    expect(page.locator("#log")).to_contain_text("domain.yml:")
    expect(say(page, "hello")).to_contain_text("Welcome!")
    domain.write_text(sound.replace("Welcome!", "Come in!"))
    expect(page.locator("#state")).to_have_text("Model is current")
    expect(say(page, "hello")).to_contain_text("Come in!")


def test_a_chat_with_its_commands(browser, salon, tmp_path, start):
    folder = shutil.copytree(salon, tmp_path / "salon")
    process = start([*ASSISTANT, "inspect", "--no-browser", "-p", "0"], folder)
    with browser.new_page() as page:
        page.goto(process.wait_for(lambda: re.search(r" running on (\S+)\n", process.log))[1])
        say(page, "book a haircut")
        both = say(page, "tomorrow, and is there parking?")
        expect(both.locator(".command")).to_contain_text(["answer_intent parking", "set_slot day"])
        expect(both.locator(".part")).to_have_text("then, for tomorrow")
        expect(say(page, "3pm")).not_to_contain_text("not understood")
        expect(say(page, "Zofia Nowak")).not_to_contain_text("not understood")
        missed = say(page, "blorp fnarg")
        expect(missed).to_contain_text("not understood")

        # A corrected message is carried out by repair too, so the open form gives way.
        missed.get_by_role("button", name="Correct the intent or entities").click()
        page.locator("#message-dialog [name=intent]").fill("subscribe")
        page.locator("#message-dialog .primary").click()
        expect(missed.locator(".command")).to_contain_text("start_task subscribe")
        expect(missed).to_contain_text("What is your email address?")
