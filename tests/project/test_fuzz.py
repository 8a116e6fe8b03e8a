"""Damages good files at random. Reading may report anything, but must not raise."""

import json
import tempfile
from pathlib import Path

import msgspec
import pytest
import yaml
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from assistant._project.loading import load_project, load_test_stories
from assistant._project.problems import Problems
from assistant._project.readers.settings.endpoints import load_credentials, load_endpoints

MAPPING = {"type": "from_entity", "entity": "town", "conditions": [{"active_loop": "f"}]}
STEPS = [
    {"checkpoint": "c", "slot_was_set": [{"town": 1}]},
    {"intent": "hi", "user": "in [York](town)", "entities": [{"town": "a", "role": "b"}, "c"]},
    {"or": [{"intent": "a"}, {"user": '/b{"c": 1}'}]},
    {"slot_was_set": ["town", {"size": "big"}]},
    {"action": "utter_hi"},
    {"active_loop": "f"},
]
TREES = {
    "domain.yml": {
        "version": "3.1",
        "intents": ["a", {"hi": {"use_entities": ["town"], "triggers": "utter_hi"}}],
        "entities": [{"town": {"roles": ["to"]}}],
        "slots": {
            "town": {"type": "float", "max_value": 3, "mappings": [MAPPING]},
            "size": {"type": "categorical", "values": ["big"]},
        },
        "forms": {"f": {"required_slots": ["town"]}, "g": {"town": [MAPPING]}},
        "responses": {
            "utter_hi": [{"text": "a", "buttons": [{"title": 1}], "condition": [{"name": "town"}]}]
        },
        "actions": [{"b": {"send_domain": True}}],
        "session_config": {"session_expiration_time": 1},
    },
    "data/nlu.yml": {
        "nlu": [
            {"intent": "hi", "examples": "- [a](town)\n- b\n"},
            {"intent": "a/b", "examples": [{"text": "c", "metadata": {"d": 1}}]},
            {"lookup": "town", "examples": "- a\n"},
        ]
    },
    "data/stories.yml": {
        "stories": [{"story": "a", "steps": STEPS}],
        "rules": [{"rule": "b", "condition": STEPS[3::2], "steps": STEPS[1:]}],
    },
    "data/nlu.json": {
        "rasa_nlu_data": {
            "common_examples": [
                {"text": "ab", "entities": [{"entity": "c", "start": 0, "end": 1}]}
            ],
            "lookup_tables": [{"name": "a", "elements": ["b"]}],
        }
    },
    "config.yml": {"random_seed": 1, "pipeline": "keyword", "policies": [{"name": "a", "b": 1}]},
    "endpoints.yml": {
        "action_endpoint": {"url": "http://a:1", "basic_auth": {"username": "a"}},
        "tracker_store": {"type": "sql"},
    },
}


def dump(name, tree):
    return json.dumps(tree) if name.endswith(".json") else yaml.dump(tree, Dumper=yaml.CSafeDumper)


TEXTS = {name: dump(name, tree) for name, tree in TREES.items()} | {
    "data/nlu.md": '## intent:hi\n- [a](b:c) [d]{"entity":"e"}\n'
    "## regex:a\n- \\d\n## lookup:a\nb.txt",
    "data/stories.md": '## a\n> c{"a":1}\n* hi{"town":[1]} OR a\n'
    '- slot{"size":1}\n- form{"name":"f"}',
    "data/answers.md": "## a\n* a/b\n - c",
}
SYMBOLS = [
    *"[](){}:,-*#>|&!\"'\\/@\t\n \0\xa0",
    "<!--",
    "-->",
    " OR ",
    "${A}",
    "null",
    "\\ud83d",
    "<<",
]
WORDS = st.sampled_from(["", "type", "intent", "name", "text", "entity", "value", "-a", "/", "a/"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


def read_with(name, content):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "data").mkdir()
        for other in ("domain.yml", "config.yml", "data/stories.yml"):
            (folder / other).write_text(TEXTS[other])
        (folder / name).write_bytes(content)
        problems, data = Problems(), [folder / "data"]
        project = load_project(
            problems,
            config=folder / "config.yml",
            domain=folder / "domain.yml",
            nlu=data,
            stories=data,
        )
        load_test_stories([folder / name], project.domain, problems)
        if name == "endpoints.yml":
            load_endpoints(folder / name, problems)
            load_credentials(folder / name, problems)
    assert msgspec.json.decode(msgspec.json.encode(project))["domain"]
    assert all(p.place.path and str(p).encode() for p in problems.errors + problems.warnings)


def swap_one_value(tree, data):
    if not isinstance(tree, dict | list) or not tree or data.draw(st.integers(0, 5)) == 5:
        return data.draw(VALUES)
    copy = tree.copy()
    key = data.draw(st.sampled_from(list(tree) if isinstance(tree, dict) else range(len(tree))))
    copy[key] = swap_one_value(tree[key], data)
    return copy


@pytest.mark.parametrize("name", TEXTS)
@seed(1)
@settings(max_examples=80, deadline=None, database=None)
@given(data=st.data())
def test_damaged_text(name, data):
    content = TEXTS[name].encode()
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(content)))
        new = data.draw(st.sampled_from(SYMBOLS).map(str.encode) | st.binary(max_size=3))
        content = content[:at] + new + content[at + data.draw(st.integers(0, 8)) :]
    read_with(name, content)


@pytest.mark.parametrize("name", TREES)
@seed(2)
@settings(max_examples=80, deadline=None, database=None)
@given(data=st.data())
def test_values_of_the_wrong_shape(name, data):
    read_with(name, dump(name, swap_one_value(swap_one_value(TREES[name], data), data)).encode())
