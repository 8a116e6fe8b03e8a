import json

import pytest
from bs4 import BeautifulSoup

import assistant
from assistant._analysis.transcripts import as_stories
from assistant._cli.export import _as_stories
from assistant._conversation import events as ev
from assistant._project.model.stories import ActionStep, UserStep
from tests.processes import cli, http


def test_only_its_own_page_may_call(inspector, bakery):
    before = (bakery / "data/nlu.md").read_text()
    body = {"examples": [{"text": "smuggled", "intent": "greet"}]}
    for headers in (
        {"Origin": "https://other.test"},
        {"Origin": "null"},
        {"Host": "other.test"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Content-Type": "text/plain"},
    ):
        assert http(f"{inspector.url}/api/save", body, headers=headers)[0] == 403
    assert http(f"{inspector.url}/api/chat", headers={"Host": "other.test"})[0] == 403
    assert http(f"{inspector.url}/page/..%2Fapp.py")[0] == 404
    assert (bakery / "data/nlu.md").read_text() == before
    assert inspector.url.startswith("http://127.0.0.1:")
    assert "no conversations are stored" in inspector.query("overview")["reading"]["error"]


def test_the_shell_explains(bakery):
    typed = "hello\ncan I have a muffin\n/restart\n/hours\n/order"
    turns = cli(bakery, "shell", "--explain", typed=typed).stdout.split("You: ")
    for line in (
        "intent   order ",
        'entity   cake = "muffin"',
        'slot     cake: null -> "muffin"',
        "action_bake by MemoizationPolicy at 1.00 from story 'an order' (data/stories.md:5)",
        "over action_default_fallback 0.10 (RulePolicy)",
        "(data/nlu.md:",
    ):
        assert line in turns[2]
    assert "action_restart by a built-in intent" in turns[3]
    assert "from closest story 'a question' (data/stories.md:12)" in turns[4]
    assert "actions.py:5: TypeError: can only concatenate" in turns[5]


def test_visualize_writes_one_page_in_which_names_stay_text(bakery, command):
    with (bakery / "data/stories.md").open("a") as stories:
        stories.write("\n## <script>x</script>\n> circle\n* bye\n  - utter_bye\n> circle\n")
        stories.write("\n## <script>y</script>\n* bye\n  - utter_bye\n")
    command(bakery, "visualize", "--out", "out/graph.html")
    page = (bakery / "out/graph.html").read_text()
    assert page.count(">greet<") == 1
    assert "go to leaving" in page
    assert "&lt;script&gt;y" in page
    assert not any(sign in page for sign in ("<script", "src=", "<link", "url("))
    assert "is no web page" in command(bakery, "visualize", "--out", "domain.yml", code=1)
    drawn = BeautifulSoup(page, "html.parser")
    ends = {link.text: drawn.select_one(link["href"]).text for link in drawn.select(".contents a")}
    assert "utter_bye" in ends["the end"]


@pytest.mark.parametrize("name", ["graph.svg", "graph.PNG", "graph.pdf"])
def test_visualize_writes_no_page_under_the_name_of_another_format(bakery, command, name):
    assert "Name graph.html" in command(bakery, "visualize", "--out", name, code=1)
    assert not (bakery / name).exists()


@pytest.mark.parametrize("name", ["real.md", "real.yml"])
def test_exported_stories_train(customers, bakery, command, name):
    command(bakery, "export", "--out", f"data/{name}", "--conversation-ids", "happy")
    assert "action_bake" in (bakery / "data" / name).read_text()
    assistant.train(bakery, augmentation=0)
    assert "--force" in command(bakery, "export", "--out", f"data/{name}", code=1)


def test_exported_stories_leave_out_what_only_rules_mention(bakery, monkeypatch):
    domain = bakery / "domain.yml"
    filling = "filling: {type: text, mappings: [{type: custom}]}"
    domain.write_text(domain.read_text().replace("slots:\n", f"slots:\n  {filling}\n"))
    steps = "[{intent: hours}, {slot_was_set: [filling: jam]}, {action: utter_bye}]"
    (bakery / "data/rules.yml").write_text(f"rules:\n- {{rule: jam, steps: {steps}}}\n")
    events = [ev.UserUttered("/greet", {"intent": {"name": "greet"}}), ev.SlotSet("filling", "jam")]
    monkeypatch.chdir(bakery)
    assert "filling" not in _as_stories([("ann", events)], None, with_words=False)
    assert "filling" in _as_stories([("ann", events)], None, with_words=True)


def test_a_stored_error_has_no_secret_and_is_masked_in_an_export(bakery, serve, command):
    code = bakery / "actions.py"
    failing = "raise OSError('https://bake.test/?api_key=k123 knows no ' + 'ZOFIA'.title())  # "
    code.write_text(code.read_text().replace("dispatcher.utter_message", failing))
    server = serve(bakery)
    server.say("/order")
    error = "actions.py:5: OSError: https://bake.test/?api_key=*** knows no Zofia"
    assert error in command(bakery, "export", "--format", "jsonl")
    assert "Zofia" not in server.log + command(bakery, "export", "--format", "jsonl", "--redact")


def test_export_as_json_lines(customers, bakery, command):
    command(bakery, "export", "--out", "all.jsonl")
    records = [*map(json.loads, (bakery / "all.jsonl").read_text().splitlines())]
    assert [r["sender_id"] for r in records] == ["happy", "<b>lost</b>", "crashed", "stranger"]
    assert "One muffin coming up." in [event.get("text") for event in records[0]["events"]]
    assert "nobody" in command(bakery, "export", "--conversation-ids", "nobody", code=1)


def test_a_story_keeps_the_turn_that_restarts_but_no_command_to():
    def turn(intent, *actions):
        said = ev.UserUttered(f"/{intent}", {"intent": {"name": intent}})
        return [ev.ActionExecuted("action_listen"), said, *map(ev.ActionExecuted, actions)]

    sessions = [
        [*turn("bye", "utter_bye", "action_restart"), ev.Restarted()],
        [*turn("greet", "utter_greet"), *turn("restart", "action_restart"), ev.Restarted()],
        turn("session_start"),
    ]
    assert [story.steps for story in as_stories("s", sessions, with_words=False)] == [
        (UserStep("bye"), ActionStep("utter_bye"), ActionStep("action_restart")),
        (UserStep("greet"), ActionStep("utter_greet")),
    ]
