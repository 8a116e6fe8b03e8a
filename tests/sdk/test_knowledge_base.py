import json

import pytest

from assistant._errors import AssistantError

SOURCE = """
    from pathlib import Path
    from rasa_sdk.knowledge_base.actions import ActionQueryKnowledgeBase
    from rasa_sdk.knowledge_base.storage import InMemoryKnowledgeBase

    class Query(ActionQueryKnowledgeBase):
        def __init__(self):
            super().__init__(InMemoryKnowledgeBase(Path(__file__).with_name("cafes.json")))
"""
CAFES = [
    {"id": 1, "name": "Bean There", "town": "Ely", "wifi": False},
    {"id": 2, "name": "Daily Grind", "town": "Ayr", "wifi": True},
]


@pytest.fixture
def ask(load, run):
    executor = load({"actions.py": SOURCE, "cafes.json": json.dumps({"cafe": CAFES})})

    def query(earlier=None, **entities):
        message = {"entities": [{"entity": name} for name in entities]}
        slots = (earlier or {}) | entities
        reply = run(executor, "action_query_knowledge_base", slots=slots, latest_message=message)
        slots |= {event["name"]: event["value"] for event in reply["events"]}
        return [sent["text"] or sent["response"] for sent in reply["responses"]], slots

    return query


def test_objects_are_listed_and_then_referred_to(ask):
    replies, slots = ask(object_type="cafe", town="Ely")
    assert replies[1:] == ["1: Bean There"]
    assert slots["town"] is None
    assert ask(slots, attribute="wifi", mention="1")[0] == ["For Bean There, wifi is False."]
    assert ask(slots, attribute="town")[0] == ["For Bean There, town is Ely."]
    assert ask(slots, attribute="wifi", mention="5")[0] == ["utter_ask_rephrase"]


def test_an_object_can_be_named(ask):
    assert ask(cafe="grind", attribute="town")[0] == ["For Daily Grind, town is Ayr."]


def test_a_missing_file_is_named(load):
    with pytest.raises(AssistantError, match=r"actions.py:7: .*cafes.json"):
        load(SOURCE)
