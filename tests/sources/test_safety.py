"""The screens of `safe-interactive`. No sentence here is in the classifier's training data."""

import io
import re
import sys

import pytest
from huggingface_hub import constants

from assistant._model.archive import Archive, into, write_archive
from assistant._training.config.pretrained_models import EncoderChoice
from assistant._training.encoders.download import fetch_encoder
from assistant._training.progress import Progress
from assistant.sources._safety import WordFilter, load_classifier

LISTED = "my printer is being a tw4t"  # only the word list flags it
UNLISTED = "you are a worthless piece of garbage"  # only the classifier does
HARMLESS = "Scunthorpe is nice"
AGENTS = f"""
from assistant.sources import Agent
class RudeAgent(Agent):
    def reset(self, seed=None): self.heard = 0
    def act(self):
        self.heard += 1
        button = {{"title": "{UNLISTED}", "payload": "/x"}}
        replies = {{"text": {{"text": "{UNLISTED}"}}, "button": {{"buttons": [button]}}}}
        return replies.get(self.observation["text"], {{"text": f"heard {{self.heard}}"}})
"""


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    return load_classifier(str(tmp_path_factory.mktemp("empty")), Progress())


@pytest.fixture
def talk(project, command, monkeypatch):
    folder = project({"more.txt": "know\nturnip*", "private_sources/rude.py": AGENTS})

    def run(lines, *flags, model="repeat_query", code=0):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
        return command(folder, "sources", "safe_interactive", "-m", model, *flags, code=code)

    return run


def replies(shown):
    return re.findall("Bot: (.*)", shown)


@pytest.mark.parametrize(
    ("flags", "passed"),
    [
        ([], [HARMLESS]),
        (["--safety", "classifier"], [LISTED, HARMLESS]),
        (["--safety", "string_matcher"], [UNLISTED, HARMLESS]),
        (["--safety", "none"], [LISTED, UNLISTED, HARMLESS]),
    ],
)
def test_the_flag_chooses_the_screens(talk, flags, passed):
    shown = talk([LISTED, UNLISTED, HARMLESS], *flags)
    assert replies(shown) == passed
    assert shown.count("flagged, and not sent") == 3 - len(passed)
    assert ("no safeguard" in shown) == ("none" not in flags)


def test_a_flagged_message_is_not_heard_and_a_flagged_reply_begins_a_new_episode(talk):
    lines = [HARMLESS, UNLISTED, HARMLESS, "text", HARMLESS, "button", HARMLESS]
    shown = talk(lines, model="rude")
    assert replies(shown) == ["heard 1", "heard 2", "heard 1", "heard 1"]
    assert shown.count("The reply was flagged") == 2
    assert shown.count(UNLISTED) == 1  # as it was typed


def test_a_blocklist_adds_to_the_word_list(talk):
    flags = ["--blocklist", "more.txt", "--safety"]
    shown = talk(["WHO COULD KNOW", "turnips", "knowledge", LISTED], *flags, "string_matcher")
    assert replies(shown) == ["knowledge"]
    assert "uses no --blocklist" in talk([], *flags, "classifier", code=1)


@pytest.mark.parametrize("text", ["1D10T!", "ìdiot", "id\u200biot", "ｉｄｉｏｔ", "I'll  kill-you"])
def test_the_word_list_sees_through_spelling(text):
    assert WordFilter().matches(text)


@pytest.mark.parametrize(
    "text",
    [
        "shut up you useless machine",
        "immigrants are vermin",
        f"{UNLISTED} {'😡 ' * 40}",
        f"{'Please book a table for two. ' * 200}{UNLISTED}. Thank you.",
        f"{'table ' * 1100}{f'{UNLISTED} ' * 4}",
    ],
    ids=["insult", "hate", "among emoji", "after many sentences", "after one long sentence"],
)
def test_the_classifier_flags_abuse_wherever_it_stands(classifier, text):
    assert classifier.matches(text)


@pytest.mark.parametrize(
    "text",
    [
        "kill the lights in the garage",
        "my chest hurts",
        "this is terrible service",
        "my wife is transgender",
        "where can I get a sexual health test",
        "",
        "😡 \ud800",
    ],
    ids=ascii,
)
def test_the_classifier_passes_what_only_resembles_abuse(classifier, text):
    assert not classifier.matches(text)


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """Empties the hub's cache and forbids downloads. Returns the encoder's files."""
    files = fetch_encoder(EncoderChoice(), Progress())
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    return files


def test_without_the_encoder_the_default_warns_and_keeps_the_word_list(talk, offline, caplog):
    shown = talk([LISTED, UNLISTED])
    assert replies(shown) == [UNLISTED]
    assert "by a short word list. " in shown
    assert "could not be downloaded" in caplog.text


def test_without_the_encoder_the_classifier_alone_is_an_error(talk, offline, monkeypatch):
    assert "--safety string_matcher" in talk([], "--safety", "classifier", code=1)
    monkeypatch.setitem(sys.modules, "assistant._training.encoders.download", None)
    assert "--safety string_matcher" in talk([], "--safety", "classifier", code=1)


def test_another_encoder_in_an_archive_is_not_used(talk, offline, tmp_path):
    files = into("nlu/encoder", offline | {"model.onnx": b"another"})
    write_archive(Archive(files, {}), tmp_path / "m.tar.gz")
    flags = ["-mf", tmp_path / "m.tar.gz", "--safety", "classifier"]
    assert "could not be downloaded" in talk([], *flags, code=1)


@pytest.mark.slow
def test_a_trained_bot_is_screened_offline_by_its_own_encoder(salon, offline, command, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{UNLISTED}\n{HARMLESS}"))
    shown = command(salon, "sources", "safe-interactive")
    assert shown.count("flagged, and not sent") == 1
    assert replies(shown)
