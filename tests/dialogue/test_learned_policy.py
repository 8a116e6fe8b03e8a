import io

import numpy as np
import pytest
import torch

import assistant
from assistant._dialogue.policies.learned import Network, PolicyVocabulary
from assistant._dialogue.states import State
from assistant._model.layout import read_model
from assistant._training.policy.trainer import PolicyNetwork, export
from tests.bots import Chat, bot_files, write_files

STORIES = """
## all at once
* greet
  - utter_greet
* hire{"item": "bike", "town": "Leeds"}
  - utter_booked
* thanks
  - utter_bye

## town missing
* greet
  - utter_greet
* hire{"item": "bike"}
  - utter_ask_town
* inform{"town": "Leeds"}
  - utter_booked
* thanks
  - utter_bye

## item missing
* greet
  - utter_greet
* hire{"town": "Leeds"}
  - utter_ask_item
* inform{"item": "bike"}
  - utter_booked

## the slots say more than the order of turns
* price{"item": "bike"}
  - utter_price
* price
  - utter_price

## no item yet
* greet
  - utter_greet
* price
  - utter_ask_item

## small talk
* joke
  - utter_joke
"""
DOMAIN = "entities: [item, town]\nslots: {item: {type: text}, town: {type: text}}\n"
BIKE, YORK = '/hire{"item": "bike"}', '/inform{"town": "York"}'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = bot_files(STORIES, DOMAIN + "intents: [other]\nactions: [utter_default]", "policies:")
    return write_files(tmp_path_factory.mktemp("bot"), files)


@pytest.fixture(scope="module")
def model(folder):
    return assistant.train(folder)


@pytest.mark.parametrize(
    ("messages", "reply"),
    [
        ([BIKE], "ask_town"),
        ([BIKE, YORK], "booked"),
        ([BIKE, "/greet"], "greet"),
        (["/greet", BIKE, "/joke"], "joke"),
        (["/greet", BIKE, "/joke", YORK], "booked"),
        (["/greet", "/thanks"], "bye"),
        (["/joke", "/greet"] * 15 + [BIKE], "ask_town"),
        (["/price"], "ask_item"),
        (["/other"], "default"),
    ],
)
def test_it_does_the_sensible_thing_where_no_story_goes(model, messages, reply):
    with assistant.Assistant.load(model) as loaded:
        assert Chat(loaded)(*messages) == [reply]


def test_the_seed_alone_decides_the_weights(folder, model, tmp_path):
    def trained(archive):
        with np.load(io.BytesIO(read_model(archive)[0].policy.files["weights.npz"])) as stored:
            return stored["output.weight"].tolist()

    (tmp_path / "seeded.yml").write_text("policies: [{name: TEDPolicy, random_seed: 7}]")
    again = assistant.train(folder, out=tmp_path / "again")
    other = assistant.train(folder, out=tmp_path / "other", config=tmp_path / "seeded.yml")
    assert trained(model) == trained(again) != trained(other)


def test_the_served_network_equals_the_trained_one():
    states = [State("a", previous_action="x"), State("b", ("e",)), State("a", loop="f")] * 4
    names = ["action:x", "action:None", "intent:a", "intent:b", "entity:e", "loop:f"]
    vocabulary = PolicyVocabulary({name: n for n, name in enumerate(names)}, ["x", "y", "z"])
    network = PolicyNetwork(len(names), 3).eval()
    files = export(network, vocabulary)
    served = Network(files)
    with torch.no_grad():
        expected = network(torch.from_numpy(vocabulary.encode(states))[None])[0].softmax(-1)
    for length in range(1, len(states) + 1):
        assert served.probabilities(states[:length]) == pytest.approx(
            expected[length - 1].numpy(), abs=1e-5
        )
