"""Writes a conversation as test stories."""

from collections.abc import Iterator, Sequence
from typing import Any

from assistant._dialogue import events as ev
from assistant._project.domain import LISTEN, NLU_FALLBACK, SESSION_METADATA_SLOT, SESSION_START
from assistant._project.problems import Problems
from assistant._project.stories import (
    ActionStep,
    LoopStep,
    SlotStep,
    Step,
    Story,
    StoryEntity,
    UserStep,
)
from assistant._project.writers.yaml_files import data_to_yaml
from assistant._runtime.history import applied


def as_test_stories(sender: str, sessions: Sequence[Sequence[ev.Event]]) -> str:
    told = [steps for events in sessions if (steps := tuple(_steps(applied(events))))]
    stories = [
        Story(f"{sender}, story {number}" if len(told) > 1 else sender, steps)
        for number, steps in enumerate(told, 1)
    ]
    return data_to_yaml(Problems(), stories=stories)


def _steps(events: Sequence[ev.Event]) -> Iterator[Step]:
    for event in events:
        match event:
            case ev.UserUttered():
                yield _user_step(event)
            case ev.ActionExecuted(name) if name not in (LISTEN, SESSION_START):
                yield ActionStep(name)
            case ev.SlotSet(name, value) if name != SESSION_METADATA_SLOT:
                yield SlotStep(name, value)
            case ev.ActiveLoop(name):
                yield LoopStep(name)


def _user_step(message: ev.UserUttered) -> UserStep:
    text = message.text or ""
    words = "" if text.startswith("/") or message.metadata.get("is_external") else text
    entities = tuple(_entity(entity, words) for entity in message.entities)
    return UserStep(message.intent or NLU_FALLBACK, entities, words or None)


def _entity(entity: dict[str, Any], words: str) -> StoryEntity:
    start, end = entity.get("start"), entity.get("end")
    if not (isinstance(start, int) and isinstance(end, int) and 0 <= start < end <= len(words)):
        start = end = None
    labels = entity.get("role"), entity.get("group")
    return StoryEntity(entity["entity"], entity.get("value"), *labels, start, end)
