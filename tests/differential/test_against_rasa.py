"""Replays conversations recorded from Rasa (see record.py). Replies and slots must agree."""

import os
import re
import shutil
import time
from collections import Counter
from pathlib import Path

import pytest

import assistant
from tests.differential.differences import deliberate_difference
from tests.differential.recordings import BOTS, RECORDINGS, digest, observed, read_recording

FOLDER = Path(os.environ.get("RASA_RECORDINGS") or RECORDINGS)

# Only chance leads to this action, and it does not in the kept recordings.
UNREACHED = {"utter_pay_other"}

each_bot = pytest.mark.parametrize("name", BOTS)


def conversations_with(name):
    recording = read_recording(FOLDER, name)
    assert recording["digest"] == digest(name), f"The bot '{name}' has changed. Run record.py."
    return recording["conversations"]


def replay(bot, sender, conversation):
    """How many turns agreed, and the deliberate difference that parted the two, if one did."""
    for index, theirs in enumerate(conversation):
        sent_at = time.time()
        replies = bot.respond(theirs.message, sender)
        tracker = bot.tracker(sender)
        ours = observed(theirs.message, replies, tracker["slots"], tracker["events"], sent_at)
        if (ours.replies, ours.slots) != (theirs.replies, theirs.slots):
            history = conversation[:index]
            difference = deliberate_difference(history, theirs, ours)
            lines = [f"{turn.message} {turn.steps}" for turn in history]
            assert difference, "\n".join([*lines, f"Rasa: {theirs}", f"Ours: {ours}"])
            return index, difference
    return len(conversation), None


@each_bot
def test_replies_and_slots_agree(name, tmp_path):
    conversations = conversations_with(name)
    with assistant.Assistant.load(
        assistant.train(shutil.copytree(BOTS[name], tmp_path / name))
    ) as bot:
        results = [replay(bot, str(number), turns) for number, turns in enumerate(conversations)]
    agreed = sum(turns for turns, _ in results)
    parted = Counter(difference for _, difference in results if difference)
    print(f"\n{name}: {len(results)} conversations, {agreed} turns agree; parted by {dict(parted)}")
    assert agreed > 0.85 * sum(map(len, conversations))


@pytest.mark.skipif(FOLDER != RECORDINGS, reason="other recordings may be of any size")
@each_bot
def test_the_recordings_reach_the_actions_of_the_rules_and_stories(name):
    data = "".join(path.read_text("utf-8") for path in (BOTS[name] / "data").iterdir())
    turns = [turn for conversation in conversations_with(name) for turn in conversation]
    reached = {step for turn in turns for step in turn.steps}
    assert set(re.findall(r"\baction: (\w+)", data)) - reached <= UNREACHED
