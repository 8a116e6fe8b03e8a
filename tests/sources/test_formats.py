import json

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant import AssistantError
from assistant.sources._formats import (
    Chat,
    chat_line,
    episode_text,
    read_chats,
    read_episodes,
)

pieces = ["\\n", "\\", "|", "\t", "\n", "\r", ":", "__PIPE__", " ", "\u2028"]
texts = st.lists(st.sampled_from(pieces) | st.text(max_size=4), max_size=5).map("".join)
examples = st.fixed_dictionaries(
    {"text": texts, "labels": st.lists(texts, min_size=1, max_size=2)},
    optional={"id": texts, "label_candidates": st.lists(texts), "reward": st.integers(1, 9)},
)
messages = st.fixed_dictionaries({"id": st.sampled_from("ab"), "text": texts})


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(examples, min_size=1, max_size=3), max_size=3))
def test_the_text_format_round_trips(tmp_path_factory, episodes):
    path = tmp_path_factory.getbasetemp() / "round-trip.txt"
    path.write_bytes("".join(map(episode_text, episodes)).encode())
    assert read_episodes(path) == episodes


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(messages, min_size=1, max_size=2)), st.lists(messages, max_size=2))
def test_the_conversations_format_round_trips(tmp_path_factory, dialog, context):
    path, chat = (
        tmp_path_factory.getbasetemp() / "round-trip.jsonl",
        Chat(dialog, context, {"x": 1}),
    )
    path.write_text(chat_line(chat))
    assert read_chats(path) == [chat]


def test_a_line_as_parlai_writes_it(tmp_path):
    line = (
        "id:guest\ttext:Hi\\nTea at 4:30\tlabels:A__PIPE__b?|Sure\tepisode_done:True\treward:2\tt:x"
    )
    example = {"id": "guest", "text": "Hi\nTea at 4:30", "labels": ["A|b?", "Sure"]}
    example |= {"reward": 2, "t": "x"}
    assert episode_text([example]) == f"{line}\n\n"
    (tmp_path / "a.txt").write_text(f"text:a\tlabels:b\tepisode_done:False\n\n{line}\n")
    assert read_episodes(tmp_path / "a.txt") == [[{"text": "a", "labels": ["b"]}, example]]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_episodes, "text:a\tlabels:b\ntext:a labels:b", "a:2: a line needs"),
        (read_episodes, "text:a\toops", "a:1: 'oops' is no field"),
        (read_episodes, "text:a\tlabels:b\treward:lots", "a:1: 'reward' is 'lots'"),
        (read_chats, '{"dialog": []}\n\n{"dialog": [', "a:3: not JSON"),
        (read_chats, '{"dialog": ["hi"]}', "a:1: 'dialog' must be"),
    ],
)
def test_a_bad_line_is_named(tmp_path, read, text, cause):
    (tmp_path / "a").write_text(text)
    with pytest.raises(AssistantError, match=cause):
        read(tmp_path / "a")


def test_what_parlai_wrote_is_read_and_rendered_whole(shared, tmp_path, command):
    path = shared / "corpora/dialogues/parlai_self_chats.jsonl"
    written = [json.loads(line) for line in path.read_text().splitlines()]
    chats = read_chats(path)
    assert [chat.dialog for chat in chats] == [record["dialog"] for record in written]
    assert chats[0].episode()[0]["labels"] == [written[0]["dialog"][0][1]["text"]]
    command(tmp_path, "sources", "convo_render", "-i", path, "-o", "a.html", "--num-examples", 2)
    page = (tmp_path / "a.html").read_text()
    rounds = len(chats[0].dialog + chats[1].dialog)
    assert page.count('class="first"') == page.count('class="second"') == rounds


def test_a_rendered_page_has_the_buttons_and_says_what_it_leaves_out(tmp_path, command):
    buttons = [{"title": "Yes, <b>please", "payload": "/affirm"}, {"title": "No", "payload": "/no"}]
    said = [{"id": "bot", "text": "Tea?", "buttons": buttons}, {"id": "user", "text": "/affirm"}]
    (tmp_path / "a.jsonl").write_text(chat_line(Chat([said])) * 3)
    command(tmp_path, "sources", "render", "-i", "a.jsonl", "--num-examples", 1)
    shown = BeautifulSoup((tmp_path / "a.html").read_text(), "html.parser").body
    assert "the first 1 of 3 chats" in shown.text
    assert [button.text for button in shown.select(".first span")] == ["Yes, <b>please", "No"]
    assert [*shown.select_one(".second").strings] == ["user", "Yes, <b>please", "pressed a button"]


def test_rendered_text_stays_text(tmp_path, command):
    said = [{"id": "<i>", "text": "<script>1</script>"}, {"id": "b", "text": "a & b"}]
    (tmp_path / "a.jsonl").write_text(chat_line(Chat([said])))
    command(tmp_path, "sources", "render", "-i", "a.jsonl")
    page = (tmp_path / "a.html").read_text()
    assert "&lt;i&gt;</b>&lt;script&gt;1" in page
    assert "a &amp; b" in page
