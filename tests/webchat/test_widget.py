"""The widget in headless Chromium, on a page of another origin."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browsers import chromium
from tests.handoff.desks import BACK, COMING, Desk
from tests.processes import ASSISTANT, eventually, http
from tests.webchat.site import HOST, Site
from tests.webchat.visitors import act, add_events, conversation_of, stored_events

pytestmark = pytest.mark.slow
expect.set_options(timeout=45_000)

SOON = 12_000  # ms: less than a poll waits, so only news that is pushed comes in time
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
HOSTILE = """
    html { font-size: 50px; direction: rtl }
    body { transform: translate(40px, 40px); height: 100px; overflow: hidden }
    body > :not(main), dialog, button, [popover] { display: none !important }
    main { position: fixed; inset: 0; height: 900px; z-index: 2147483647 }
    *, ::before, ::after { color: red !important; font: italic 40px serif !important;
        letter-spacing: 5px !important; margin: 9px !important; opacity: 0.9 !important;
        pointer-events: none !important; --accent: red !important; --text: red !important }
"""


@pytest.fixture(scope="module")
def browser():
    with chromium(f"--host-resolver-rules=MAP {HOST} 127.0.0.1", "--no-proxy-server") as launched:
        yield launched


@pytest.fixture
def site(server):
    with Site() as site:
        site.bot, site.script = server.url, f"{server.url}/chat/widget.js"
        yield site
        site.shutdown()


@pytest.fixture
def visit(browser, site):
    """Opens the site in a new browser profile, or in a further tab beside `tab`."""
    contexts, faults = [], []

    def open_tab(url=site.url, *, tab=None, init=None, opens=True, **options):
        contexts.append(context := tab.context if tab else browser.new_context(**options))
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        if init:
            page.add_init_script(init)
        page.goto(url)
        if opens:
            launcher(page).click()
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert not faults


def launcher(page):
    return page.get_by_role("button", name="Chat with us")


def box(page):
    return page.get_by_role("textbox")


def say(page, text):
    box(page).fill(text)
    box(page).press("Enter")


def shows(page, *texts, timeout=None):
    expect(page.locator(".row .bubble")).to_have_text(list(texts), timeout=timeout)


def greeted(page):
    say(page, "/greet")
    shows(page, "/greet", "hello")
    return page


def sender_of(page):
    saved = page.evaluate("({...localStorage})")
    return conversation_of(json.loads(next(v for k, v in saved.items() if k.endswith("token"))))


def heard(server, page):
    return [e["text"] for e in stored_events(server, sender_of(page)) if e["event"] == "user"]


def test_a_visitor_who_says_nothing_costs_only_the_script(visit, site):
    page, requests = visit(opens=False), []
    page.on("request", lambda request: requests.append(request.url))
    page.reload()
    launcher(page).click()
    page.wait_for_timeout(500)
    assert [url for url in requests if not url.startswith(site.url)] == [site.script]
    assert page.evaluate("localStorage.length") == 0


def test_text_stays_text_and_only_safe_links_are_links(visit, server, site):
    site.headers["Content-Security-Policy"] = (
        f"default-src 'none'; script-src {server.url}; connect-src {server.url}; img-src 'self'; "
        "style-src 'self'; require-trusted-types-for 'script'"
    )
    page, complaints = visit(opens=False), []
    page.on("console", lambda message: complaints.append(message.text))
    page.reload()
    launcher(page).click()
    markup = "<img src=x onerror=alert(1)> <b>bold</b>\n\n1. One\n   indented"
    links = (
        "(see https://a.test/x_(y)), [the terms](https://b.test/t?a=1&b=2), mailto:c@c.test. "
        "[Call](tel:+15550100) [no](javascript:alert(1)) [no](data:text/html,x) "
        "https://bank.test@evil.test/ hotel:5 http://d.test/é。"
    )
    buttons = [{"title": "Page", "url": "https://e.test/"}, {"title": "No", "url": "javascript:1"}]
    add_events(
        server,
        sender_of(greeted(page)),
        {"event": "bot", "text": markup, "data": {"image": "javascript:alert(1)"}},
        {"event": "bot", "text": links, "data": {"buttons": buttons}},
        {"event": "bot", "text": "A view", "data": {"image": f"{site.url}/picture.svg"}},
    )
    expect(page.get_by_role("img", name="Image: A view")).to_have_js_property("naturalWidth", 240)
    assert page.locator(".row img").count() == 1
    assert page.locator(".bubble").nth(2).text_content() == markup
    assert page.locator(".row a").evaluate_all("all => all.map(a => [a.text, a.href])") == [
        ["https://a.test/x_(y)", "https://a.test/x_(y)"],
        ["the terms", "https://b.test/t?a=1&b=2"],
        ["mailto:c@c.test", "mailto:c@c.test"],
        ["Call", "tel:+15550100"],
        ["http://d.test/é", "http://d.test/%C3%A9"],
        ["Page", "https://e.test/"],
    ]
    expect(page.get_by_role("dialog")).to_have_css("border-radius", "16px")
    assert not complaints


def test_a_reload_keeps_the_conversation_and_does_not_read_it_out(visit, server):
    page = greeted(visit())
    offer = {"text": "Pick", "data": {"buttons": [{"title": "Ring me", "payload": "/ring"}]}}
    add_events(server, sender_of(page), {"event": "bot", **offer})
    page.get_by_role("button", name="Ring me").click()
    shows(page, "/greet", "hello", "Pick", "Ring me", "ring")
    spoken = page.locator("[aria-live=polite] p")
    expect(spoken.last).to_have_text("Assistant: ring")
    page.reload()
    shows(page, "/greet", "hello", "Pick", "Ring me", "ring")
    expect(box(page)).to_be_visible()
    assert (spoken.count(), heard(server, page)) == (0, ["/greet", "/ring"])


def test_the_bot_is_seen_typing_until_it_answers(visit, tmp_path):
    page = visit()
    say(page, act(wait_for=str(tmp_path / "go"), reply={"text": "done"}))
    expect(typing := page.get_by_role("img", name="The assistant is typing")).to_be_visible()
    page.reload()
    expect(typing).to_be_visible()
    (tmp_path / "go").touch()
    expect(page.locator(".bot .bubble")).to_have_text(["done"])
    expect(typing).to_be_hidden()
    assert (tmp_path / "go.runs").read_text() == "."


def test_a_reminder_is_counted_while_the_chat_is_closed(visit):
    page = visit()
    say(page, act(remind=1.5))
    page.keyboard.press("Escape")
    expect(page.locator(".badge")).to_have_text("1", timeout=SOON)
    page.reload()
    expect(launcher(page)).to_have_accessible_description("New messages: 1")
    launcher(page).click()
    expect(page.get_by_text("ring", exact=True)).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".badge")).to_be_hidden()


def test_a_person_takes_over_and_hands_back(visit, server):
    page, desk = greeted(visit()), Desk(server, agent="<b>Kim")
    sender, said = sender_of(page), ["/greet", "hello", "/person", COMING, "anyone?"]
    say(page, "/person")
    say(page, "anyone?")
    eventually(lambda: heard(server, page)[-1] == "anyone?")
    expect(page.locator(".typing")).to_be_hidden()
    assert sender in desk.ids(status="waiting")
    assert desk.do("claim", sender) == desk.do("reply", sender, text="I'm here.") == 200
    shows(page, *said, "I'm here.", timeout=SOON)
    expect(page.locator("[aria-live=polite] p").last).to_have_text("<b>Kim: I'm here.")
    say(page, "thanks")
    eventually(lambda: desk.read(sender)["messages"][-1]["text"] == "thanks")
    page.reload()
    shows(page, *said, "I'm here.", "thanks")
    expect(page.locator(".row.agent")).to_have_text(["<b>KimI'm here."])
    expect(page.get_by_text("<b>Kim", exact=True)).to_be_visible()
    expect(page.locator(".typing")).to_be_hidden()
    assert desk.do("end", sender) == 200
    shows(page, *said, "I'm here.", "thanks", BACK, timeout=SOON)
    say(page, "/ring")
    shows(page, *said, "I'm here.", "thanks", BACK, "/ring", "ring")


def test_messages_written_offline_go_once_and_in_order(visit, server):
    page = greeted(visit())
    page.context.set_offline(True)
    expect(offline := page.get_by_text("Offline.")).to_be_visible()
    for text in ("/ring", "/greet", "/greet"):
        say(page, text)
    expect(page.get_by_text("Waiting to be sent")).to_have_count(3)
    page.context.set_offline(False)
    shows(page, "/greet", "hello", "/ring", "ring", "/greet", "hello", "/greet", "hello")
    expect(offline.or_(page.get_by_text("Waiting to be sent"))).to_have_count(0)
    assert heard(server, page) == ["/greet", "/ring", "/greet", "/greet"]


def test_an_answer_that_a_proxy_loses_doubles_nothing(visit, server, site):
    site.script = "/bot/chat/widget.js"
    page = greeted(visit())
    site.loses_answers = True
    say(page, "/ring")
    say(page, "/greet")
    expect(page.get_by_text("Waiting to be sent")).to_have_count(2)
    assert heard(server, page) == ["/greet", "/ring"]
    page.reload()
    shows(page, "/ring", "/greet")
    site.loses_answers = False
    shows(page, "/greet", "hello", "/ring", "ring", "/greet", "hello")
    assert heard(server, page) == ["/greet", "/ring", "/greet"]


def test_two_tabs_on_a_bad_network_lose_and_double_nothing(visit, server, site):
    site.script = "/bot/chat/widget.js"
    first = greeted(visit())
    tabs, said = [first, visit(tab=first)], ["/greet", "hello"]
    site.refusals = [503, None, None, 502, None] * 4
    for number in range(12):
        site.loses_answers = number % 4 < 2
        tab = tabs[number // 2 % 2]
        say(tab, text := act(reply={"text": str(number)}))
        said += [text, str(number)]
        for each in tabs:
            expect(each.get_by_text(text)).to_be_visible()
        if number % 5 == 0:
            tab.reload()
    for tab in tabs:
        shows(tab, *said)
    assert heard(server, first) == said[::2]


def test_a_busy_server_is_asked_again_and_a_refusal_is_shown(visit, site):
    site.refusals = [429, 503, 500]
    page = visit(f"{site.url}/bot/chat", opens=False)
    say(page, "/ring")
    expect(page.locator(".state")).to_contain_text("Not sent.")
    assert not site.refusals
    say(page, "/greet")
    shows(page, "/greet", "hello", "/ring")
    page.get_by_role("button", name="Try again").click()
    shows(page, "/greet", "hello", "/ring", "ring")
    expect(page.locator(".state")).to_have_count(0)


def test_the_conversation_outlasts_a_restart_of_the_server(visit, site, serve, start, folder):
    server = serve(folder)
    site.script = f"{server.url}/chat/widget.js"
    page = greeted(visit())
    server.stop()
    expect(page.get_by_text("Offline.")).to_be_visible()
    say(page, "/ring")
    start([*ASSISTANT, "run", "-p", server.url.rpartition(":")[2]], folder)
    shows(page, "/greet", "hello", "/ring", "ring")
    expect(page.get_by_text("Offline.")).to_be_hidden()


def test_more_tabs_than_connections_all_keep_up(visit, server):
    first = greeted(visit())
    tabs = [first, *(visit(tab=first) for _ in range(7))]
    say(tabs[3], "/ring")
    for tab in tabs:
        shows(tab, "/greet", "hello", "/ring", "ring", timeout=SOON)
    tabs.pop(3).goto("about:blank")  # it held the poll
    add_events(server, sender_of(first), {"event": "bot", "text": "news"})
    for tab in tabs:
        shows(tab, "/greet", "hello", "/ring", "ring", "news", timeout=SOON)
    assert heard(server, first) == ["/greet", "/ring"]


def test_a_hidden_tab_asks_nothing_and_catches_up(visit, server):
    def set_hidden(is_hidden):  # a headless browser shows every tab
        page.evaluate(
            """value => {
                Object.defineProperty(document, "hidden", {value, configurable: true});
                document.dispatchEvent(new Event("visibilitychange"));
            }""",
            is_hidden,
        )

    page = greeted(visit())
    set_hidden(True)
    add_events(server, sender_of(page), {"event": "bot", "text": "news"})
    page.wait_for_timeout(1500)
    shows(page, "/greet", "hello")
    set_hidden(False)
    shows(page, "/greet", "hello", "news", timeout=SOON)


def test_a_new_conversation_clears_every_tab(visit):
    page = greeted(visit())
    other, before = visit(tab=page), sender_of(page)
    shows(other, "/greet", "hello")
    for answer, left in (("Cancel", ["/greet", "hello"]), ("Start again", [])):
        page.get_by_role("button", name="New conversation").click()
        page.get_by_role("button", name=answer).click()
        shows(page, *left)
        shows(other, *left)
    assert sender_of(greeted(other)) != before
    shows(page, "/greet", "hello", timeout=SOON)


def test_a_new_conversation_leaves_the_queue(visit, server):
    page, desk = visit(), Desk(server)
    say(page, "/person")
    shows(page, "/person", COMING)
    sender = sender_of(page)
    assert sender in desk.ids(status="waiting")
    for name in ("New conversation", "Start again"):
        page.get_by_role("button", name=name).click()
    eventually(lambda: sender not in desk.ids(status="waiting"))


def test_a_message_to_a_deleted_conversation_starts_a_new_one(visit, server):
    page = greeted(visit())
    http(f"{server.url}/conversations/{sender_of(page)}", method="DELETE")
    say(page, "/ring")
    shows(page, "/ring", "ring")
    assert heard(server, page) == ["/ring"]


def test_it_works_with_storage_blocked(visit):
    block = """for (const name of ["localStorage", "sessionStorage"])
        Object.defineProperty(window, name, {get() { throw new DOMException("", "SecurityError") }})
    """
    page = visit(init=block)
    say(page, text := act(remind=0.5))
    shows(page, text, "ring", timeout=SOON)


def test_it_works_by_keyboard_and_leaves_the_pages_shortcuts_alone(visit):
    page = visit(
        opens=False, init="addEventListener('keydown', e => e.key == '/' && e.preventDefault())"
    )
    expect(launcher(page)).to_have_attribute("aria-expanded", "false")
    for key in ("Tab", "Tab", "Enter", *"/greet"):
        page.keyboard.press(key)
    box(page).dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    page.keyboard.press("Shift+Enter")
    expect(box(page)).to_have_value("/greet\n")
    page.keyboard.press("Enter")
    shows(page, "/greet", "hello")
    assert re.findall(r'- (\w+ "[^"]+")', page.get_by_role("dialog").aria_snapshot()) == [
        'dialog "Chat"',
        'heading "Chat"',
        'button "New conversation"',
        'button "Close the chat"',
        'log "Conversation"',
        'textbox "Write a message"',
        'button "Send"',
    ]
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(launcher(page)).to_be_focused()


def test_it_fills_a_phones_screen_in_dark_mode(visit):
    page = visit(**PHONE, color_scheme="dark", reduced_motion="reduce")
    say(page, act(reply={"text": "w" * 300}))
    expect(page.locator(".bot .bubble")).to_be_visible()
    dialog = page.locator("dialog:modal")
    assert dialog.bounding_box() == {"x": 0, "y": 0, **PHONE["viewport"]}
    assert page.get_by_role("log").evaluate("log => log.scrollWidth == log.clientWidth")
    expect(dialog).to_have_css("background-color", "rgb(24, 27, 33)")
    expect(dialog).to_have_css("animation-name", "none")
    expect(box(page)).to_have_css("font-size", "16px")
    page.set_viewport_size({"width": 360, "height": 300})
    expect(box(page)).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Close the chat").tap()
    expect(launcher(page)).to_be_focused()


def test_a_long_reply_is_shown_from_its_start(visit):
    page = visit()
    say(page, act(reply={"text": "\n".join(f"line {n}" for n in range(60))}))
    expect(page.locator(".line").first).to_be_in_viewport()
    expect(page.locator(".line").last).not_to_be_in_viewport()
    say(page, "/greet")
    expect(page.locator(".line", has_text="hello")).to_be_in_viewport()


def test_the_pages_styles_change_nothing(visit, site):
    def look():
        page = greeted(visit(reduced_motion="reduce"))
        return page.locator(".root *").evaluate_all("""all => all.map(e => {
            const {color, backgroundColor, font, letterSpacing, direction} = getComputedStyle(e);
            const box = e.closest(".unseen") ? null : e.getBoundingClientRect().toJSON();
            return [color, backgroundColor, font, letterSpacing, direction, box];
        })""")

    plain, site.css = look(), HOSTILE
    assert look() == plain


def test_the_settings_show_and_other_origins_are_kept_out(visit, site, serve_with):
    title = "</script><b>$x` خدمة"
    settings = {"title": title, "color": "#fd0", "language": "ar", "greeting": "<i>أهلا</i>"}
    server = serve_with(json.dumps(settings | {"allowed_origins": [site.url]}, ensure_ascii=False))
    site.script = f"{server.url}/chat/widget.js"
    for url in (site.url, f"{server.url}/chat", site.url.replace(HOST, "127.0.0.1")):
        page = visit(url, opens=False)
        if url.endswith("/chat"):
            expect(page).to_have_title(title)
        else:
            page.get_by_role("button", name="تحدث معنا").click()
        say(page, "/greet")
        if url in (site.url, f"{server.url}/chat"):
            shows(page, "<i>أهلا</i>", "/greet", "hello")
    expect(page.locator("[data-state=refused]")).to_be_visible()
    expect(page.get_by_role("heading", name=title)).to_have_css("color", "rgb(0, 0, 0)")
    expect(page.locator(".header")).to_have_css("background-color", "rgb(255, 221, 0)")
    expect(page.locator(".root:lang(ar)")).to_have_css("direction", "rtl")


def test_a_payload_as_the_greeting_has_the_bot_speak_first(visit, site, serve_with):
    server = serve_with("{greeting: /greet}", "--enable-api")
    site.script = f"{server.url}/chat/widget.js"
    shows(page := visit(), "hello")
    shows(visit(tab=page), "hello")
    assert heard(server, page) == ["/greet"]
