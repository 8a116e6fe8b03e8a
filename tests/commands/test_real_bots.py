"""The main job, on real data, through real processes and sockets."""

import os
import shutil

import pytest
import yaml

import assistant
from tests.bots import Chat
from tests.processes import cli, http


@pytest.mark.parametrize("data", ["sample", pytest.param("national", marks=pytest.mark.slow)])
@pytest.mark.parametrize("actions", ["in process", "on the action server"])
@pytest.mark.parametrize("channel", ["shell", "webhook"])
def test_the_locator_finds_hospitals(locator, serve, tmp_path, request, channel, actions, data):
    env, flags = dict(os.environ), []
    if data == "national":
        env = env | {"MEDICARE_DATA": str(request.getfixturevalue("shared") / "medicare")}
    if actions == "on the action server":
        url = serve(locator, "actions", env=env).url
        (tmp_path / "endpoints.yml").write_text(f"action_endpoint:\n  url: {url}/webhook\n")
        # From a folder that has no action code.
        flags = ["-m", shutil.copy(next(locator.glob("models/*")), tmp_path)]
        locator, env = tmp_path, dict(os.environ)
    messages = ["Hello", "I need a hospital in San Francisco", "Thank you"]
    messages += ["/restart", "I need a hospital", "San Francisco"]
    if channel == "shell":
        transcript = cli(locator, "shell", *flags, typed="\n".join(messages), env=env).stdout
        replies = [turn.partition("\n")[2] for turn in transcript.split("You: ")[1:]]
    else:
        server = serve(locator, *flags, env=env)
        replies = ["\n".join(server.say(message)) for message in messages]

    greeting, found, goodbye, _, question, found_later = replies
    assert "Hello!" in greeting
    assert "1001 Potrero Avenue" in found
    assert ("built-in sample" in found) == (data == "sample")
    assert "Goodbye" in goodbye
    assert "What location" in question
    assert found_later == found


@pytest.mark.slow
def test_masterclass_6_asks_for_the_location_with_or_without_a_greeting(shared, tmp_path):
    folder = shared / "bots/masterclass-6"
    cli(folder, "train", "--out", tmp_path)
    with assistant.Assistant.load(tmp_path) as loaded:
        for sender, opening in [("polite", ["Hello"]), ("brisk", [])]:
            chat = Chat(loaded, sender)
            chat(*opening, "I need a hospital")
            actions = [e["name"] for e in chat.tracker["events"] if e["event"] == "action"]
            assert actions[-2:] == ["utter_ask_location", "action_listen"]


@pytest.mark.slow
def test_hwu64_with_ten_examples_an_intent(shared, serve, tmp_path):
    corpus = shared / "corpora/hwu64-10shot"
    cli(tmp_path, "train", "nlu", "-u", corpus / "train.yml")
    server = serve(tmp_path, "--enable-api")
    right = [
        http(f"{server.url}/model/parse", {"text": line[2:]})[1]["intent"]["name"] == item["intent"]
        for item in yaml.safe_load((corpus / "test.yml").read_text())["nlu"]
        for line in item["examples"].splitlines()
    ]
    assert len(right) == 1076
    assert sum(right) / len(right) >= 0.81
