"""The conversations, sentences and places that the bot was not tuned on, on CMS's files."""

import pytest
import yaml

from assistant._project.loading import load_project
from assistant._project.problems import Problems
from assistant._repair.words import normalised
from benchmarks.locator import HELD_OUT, MOMENTS, ROOT, misses, passed, wrong_alarms


@pytest.fixture
def national(shared, monkeypatch):
    monkeypatch.setenv("MEDICARE_DATA", str(shared / "medicare"))
    return shared / "medicare"


@pytest.mark.slow
def test_85_percent_of_the_conversations_end_rightly(national, locator):
    assert passed(locator, only_last=True) >= 51


@pytest.mark.slow
def test_97_percent_of_random_places_are_found(national, bot_of_the_root):
    missed = list(misses(bot_of_the_root, national, seed=1))
    assert len(missed) <= 6, missed


@pytest.mark.slow
@pytest.mark.parametrize("moment", MOMENTS)
def test_emergencies_are_told_from_ordinary_needs(national, bot_of_the_root, moment):
    wrong = wrong_alarms(bot_of_the_root, moment)
    assert len(wrong["emergencies"]) <= 2, wrong
    assert len(wrong["ordinary"]) <= 8, wrong


@pytest.mark.slow
def test_the_readmes_transcript_is_real(national, bot_of_the_root):
    transcript = (
        (ROOT / "README.md").read_text().partition("national files:")[2].partition("\nTo")[0]
    )
    turns = transcript.split("    You: ")[1:]
    assert len(turns) > 3
    for message, *lines in map(str.splitlines, turns):
        said = "\n".join(reply["text"] for reply in bot_of_the_root.respond(message, "readme"))
        shown = (line.strip().removeprefix("Bot: ") for line in lines)
        assert [line for line in shown if line != "..." and line not in said] == []


def test_no_sentence_about_an_emergency_or_a_need_is_an_example():
    examples = load_project(Problems(), nlu=[ROOT / "data"]).nlu.examples
    sentences = yaml.safe_load((HELD_OUT / "emergencies.yml").read_text())
    held_out = {normalised(text) for texts in sentences.values() for text in texts}
    assert len(held_out) == 160
    assert held_out.isdisjoint(normalised(example.text) for example in examples)
