"""A replay with no action running does what the bot did with them.

That a model agrees with itself proves little, so these compare it with the stored conversation.
"""

import asyncio
import json
import shutil
from contextlib import aclosing, closing
from pathlib import Path

import pytest
import time_machine

import assistant
from assistant._conversation import events as ev
from assistant._conversation.history import split_turns
from assistant._conversation.tracker import Tracker
from assistant._evaluation.comparison.recordings import Recording
from assistant._evaluation.comparison.replay import Replayer, action_labels
from assistant._project.model.config import StoreSettings
from assistant._runtime.inference import Inference
from assistant._runtime.model import Model
from assistant._stores.opening import open_existing_store
from tests.bots import store_chats
from tests.differential.recordings import BOTS, RECORDINGS, read_recording
from tests.released.probing import HERE as RELEASED
from tests.released.probing import read


async def unfaithful_turns(folder):
    model, unlike, count = Model.load(folder), [], 0
    async with aclosing(open_existing_store(StoreSettings(), folder)) as store:
        conversations = await store.read_all()
    with closing(Inference()) as inference:
        player = Replayer(model, inference)
        for summary, events in conversations:
            tracker = Tracker(summary.sender, model.domain)
            for turn in split_turns(events):
                if isinstance(turn[0], ev.UserUttered):
                    results = Recording(turn, [model.domain]).result
                    with time_machine.travel(turn[0].timestamp, tick=False):
                        again = await player.replay(tracker, turn[0], results, None)
                    count += 1
                    if again.actions != (done := action_labels(turn, tracker)):
                        unlike.append((summary.sender, turn[0].text, done, again.actions))
                tracker.extend(turn)
    assert count
    return unlike


def check(folder, chats):
    store_chats(folder, chats)
    assert asyncio.run(unfaithful_turns(folder)) == []


@pytest.mark.parametrize("name", ["rasa1", "rasa2", "rasa3", "dialogue_only"])
def test_archives_of_the_first_release(name, tmp_path):
    folder = shutil.copytree(RELEASED / "v1/bots" / name, tmp_path / name)
    chats = read(folder / "recorded.json")["chats"]
    check(folder, {sender: [turn["text"] for turn in turns] for sender, turns in chats.items()})


@pytest.mark.slow
@pytest.mark.parametrize("name", BOTS)
def test_wayward_users_with_forms_validators_and_fallbacks(name, tmp_path):
    assistant.train(folder := shutil.copytree(BOTS[name], tmp_path / name))
    conversations = read_recording(RECORDINGS, name)["conversations"]
    check(folder, {str(n): [t.message for t in turns] for n, turns in enumerate(conversations)})


@pytest.mark.slow
def test_conversation_repair(tmp_path):
    source = Path(__file__).parents[2] / "benchmarks/parcels"
    assistant.train(folder := shutil.copytree(source, tmp_path / "parcels"))
    lines = (folder / "development.jsonl").read_text().splitlines()
    chats = ([t if type(t) is str else t["say"] for t in json.loads(x)["turns"]] for x in lines)
    check(folder, {str(number): chat for number, chat in enumerate(chats)})
