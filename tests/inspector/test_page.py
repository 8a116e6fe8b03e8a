"""The page, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browsers import chromium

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


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def go_to(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).click()


def learned(page):
    expect(page.locator("#lessons li").first).to_contain_text("The bot does this")
    press(page, "New chat")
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
    go_to(page, "Stories")
    expect(page.locator(".visited .ran")).to_have_text(["utter_greet", "utter_bye", "action_bake"])
    expect(page.locator(".visited", has_text="turn 2")).to_contain_text("action_bake")
    expect(page.locator("#path")).not_to_contain_text("leaves the stories")

    go_to(page, "Chat")
    press(page, "Opening hours")
    expect(page.locator(".turn").last).to_contain_text("We open at seven.")
    go_to(page, "Stories")
    expect(page.locator("#path")).to_contain_text("leaves the stories at turn 4")
    expect(page.locator(".closest:not(.visited) .ran")).to_have_text("utter_hours")
    go_to(page, "Chat")
    markup = '<img src=x onerror="alert(1)"> <b>bold</b>'
    assert say(page, markup).locator(".bubble.user").text_content() == markup


def test_an_intent_is_corrected_from_the_keyboard_and_learned(page, bakery):
    before = (bakery / "data/nlu.md").read_text()
    say(page, "hello")
    turn = say(page, "sling us a doughnut, guv")
    turn.get_by_label("Correct the intent or entities").focus()
    for key in ["Enter", "Control+A", *"order", "Tab"]:
        page.keyboard.press(key)
    # The second selection is part of a word that the first has marked.
    for start, length, entity in ((6, 13, "wrong"), (12, 3, "cake")):
        selecting = ["Home", *["ArrowRight"] * start, *["Shift+ArrowRight"] * length]
        for key in [*selecting, "Tab", *entity, "Enter"]:
            page.keyboard.press(key)
    expect(page.locator("#message-dialog mark")).to_have_text(["doughnut"])
    page.keyboard.press("Home")
    page.keyboard.type("🍩 ")
    expect(page.locator("#message-dialog mark")).to_have_text(["doughnut"])
    page.keyboard.press("Enter")
    expect(turn).to_contain_text("One doughnut coming up.")

    page.get_by_role("button", name="Save lesson").press("Enter")
    page.get_by_role("button", name="Save", exact=True).press("Enter")
    learned(page)
    added = "- 🍩 sling us a [doughnut](cake), guv\n"
    assert (bakery / "data/nlu.md").read_text() == before.replace(
        "[scone](cake)\n", "[scone](cake)\n" + added
    )
    say(page, "hello")
    expect(say(page, "sling us a doughnut, guv")).to_contain_text("One doughnut coming up.")


def test_a_story_is_found_by_name_and_the_graph_zooms(page):
    go_to(page, "Stories")
    page.get_by_label("Search the stories").fill("QUEST")
    expect(page.locator("#story-list li")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator(".card .action:visible")).to_have_text(["utter_greet", "utter_hours"])
    press(page, "Show all")
    expect(page.locator(".card .action:visible")).to_have_count(4)
    page.set_viewport_size({"width": 390, "height": 800})
    press(page, "Fit")
    assert page.locator("#canvas").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_fallback_is_corrected_and_a_conflict_is_settled_before_saving(page, bakery):
    say(page, "hello")
    turn = say(page, "blorp fnarg zzz")
    press(page, "Save lesson…")
    page.get_by_label("Name", exact=True).fill("my lesson")
    press(page, "Save")
    expect(page.locator("#save-dialog .error")).to_contain_text("Correct its intent first")
    press(page, "Correct blorp fnarg zzz")
    page.keyboard.type("hours\n")
    expect(turn).to_contain_text("We open at seven.")
    expect(page.locator("#save-troubles")).to_be_hidden()
    expect(page.get_by_label("Name", exact=True)).to_have_value("my lesson")
    press(page.locator("#save-dialog"), "Cancel")
    press(turn, "Correct utter_hours")
    page.keyboard.type("utter_later")
    page.get_by_label("Text of this new response").fill("Ask me later.")
    page.get_by_label("Action", exact=True).fill("utter_bye")
    press(page, "Correct and go on")
    expect(page.locator("#action-dialog .error")).to_contain_text("Your text was not saved")
    page.get_by_label("Action", exact=True).fill("utter_later")
    press(page, "Correct and go on")
    expect(turn).to_contain_text("Ask me later.")

    before = (bakery / "data/stories.md").read_text()
    press(page, "Save lesson…")
    press(page, "Save")
    expect(page.locator("#conflicts")).to_contain_text("'a question' (data/stories.md:12)")
    page.keyboard.press("Escape")
    expect(page.locator("#conflict-dialog")).to_be_hidden()
    assert (bakery / "data/stories.md").read_text() == before
    press(page, "Save")
    page.get_by_label("Change it to do as this chat does").check()
    press(page, "Go on")
    expect(page.locator("#progress")).to_contain_text(" s")
    learned(page)
    say(page, "hello")
    expect(say(page, "what time do you open")).to_contain_text("Ask me later.")


def test_a_new_intent_from_review_is_answered_and_what_is_typed_stays(customers, page, bakery):
    go_to(page, "Review")
    parking, moons = (page.locator("#groups li", has_text=word) for word in ("3 mess", "Jupiter"))
    moons.get_by_label("Intent").fill("astronomy")
    moons.get_by_role("checkbox").uncheck()
    moons.get_by_label("Example").fill("how many moons has Jupiter")
    press(moons, "Add as examples")
    expect(moons.locator(".error")).to_contain_text("Nothing is ticked")
    parking.get_by_label("Intent").fill("parking")
    parking.get_by_label("The bot's answer").fill("Behind the shop.")
    page.keyboard.press("Enter")
    expect(page.locator("#groups li")).to_have_count(1)
    for refresh in (lambda: None, lambda: press(page, "Refresh"), page.reload):
        refresh()
        expect(moons.get_by_label("Intent")).to_have_value("astronomy")
        expect(moons.get_by_label("Example")).to_have_value("how many moons has Jupiter")
        expect(moons.get_by_role("checkbox")).not_to_be_checked()
    press(moons, "Dismiss")
    expect(page.locator("#groups li")).to_have_count(0)
    press(page, "Restore 1 dismissed message")
    expect(moons).to_be_visible()

    go_to(page, "Chat")
    learned(page)
    say(page, "good morning")
    expect(say(page, "can I park my car there?")).to_contain_text("Behind the shop.")


def test_a_figure_leads_to_a_conversation_that_becomes_a_story(customers, page, bakery, command):
    say(page, "goodbye")
    go_to(page, "Overview")
    expect(page.locator(".tile")).to_contain_text(["Conversations4", "fallback50%", "handoff0%"])
    page.locator(".tile", has_text="With a fallback").click()
    listed = page.locator("#conversations li")
    expect(listed).to_have_count(2)
    page.get_by_label("Search the conversations").fill("<b>LOST")
    expect(listed).to_have_count(1)
    listed.get_by_role("button").click()
    press(page, "Keep the chat")
    expect(page.locator(".turn")).to_have_count(1)
    page.set_viewport_size({"width": 390, "height": 500})
    listed.get_by_role("button").click()
    press(page, "Discard it")
    turn = page.locator(".turn").nth(1)
    expect(turn.locator(".bubble.user")).to_be_in_viewport()

    turn.get_by_label("Correct the intent or entities").click()
    page.keyboard.type("parking\n")
    expect(turn).to_contain_text("corrected")
    turn.get_by_label("Correct action_").first.click()
    page.keyboard.type("utter_parking")
    page.get_by_label("Text of this new response").fill("Behind the shop.")
    page.keyboard.press("Enter")
    expect(turn).to_contain_text("Behind the shop.")
    press(page, "Save lesson…")
    page.get_by_label("As a test story").check()
    press(page, "Save")
    learned(page)
    assert "* parking\n  - utter_parking\n" in (bakery / "data/stories.md").read_text()
    assert "  - bye\n  - parking\n" in (bakery / "domain.yml").read_text()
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


def test_a_chat_with_its_commands(browser, salon, tmp_path, inspect):
    inspector = inspect(shutil.copytree(salon, tmp_path / "salon"))
    with browser.new_page() as page:
        page.goto(inspector.url)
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
