"""Questions about a collection of objects, for code that imports `rasa_sdk.knowledge_base`."""

import json
import random
from collections import defaultdict
from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from typing import Any

from assistant.sdk._action import Action, Domain
from assistant.sdk._calling import call
from assistant.sdk._dispatcher import CollectingDispatcher
from assistant.sdk._tracker import Tracker
from assistant.sdk.events import EventType, SlotSet

SLOT_OBJECT_TYPE = "object_type"
SLOT_ATTRIBUTE = "attribute"
SLOT_MENTION = "mention"
SLOT_LAST_OBJECT = "knowledge_base_last_object"
SLOT_LAST_OBJECT_TYPE = "knowledge_base_last_object_type"
SLOT_LISTED_OBJECTS = "knowledge_base_listed_objects"

Record = dict[str, Any]
_Describe = Callable[[Record], str]
_Ordinals = dict[str, Callable[[list[Any]], Any]]


class KnowledgeBase:
    """Where the objects come from. A subclass may write its methods as `def` or `async def`."""

    def __init__(self) -> None:
        self.key_attribute: dict[str, str] = defaultdict(lambda: "id")
        self.representation_function: dict[str, _Describe] = defaultdict(lambda: itemgetter("name"))
        self.ordinal_mention_mapping: _Ordinals = {str(n + 1): itemgetter(n) for n in range(10)}
        self.ordinal_mention_mapping.update(LAST=itemgetter(-1), ANY=random.choice)

    def set_ordinal_mention_mapping(self, mapping: _Ordinals) -> None:
        self.ordinal_mention_mapping = mapping

    def set_key_attribute_of_object(self, object_type: str, key_attribute: str) -> None:
        self.key_attribute[object_type] = key_attribute

    def set_representation_function_of_object(
        self, object_type: str, representation_function: _Describe
    ) -> None:
        self.representation_function[object_type] = representation_function

    async def get_key_attribute_of_object(self, object_type: str) -> str:
        return self.key_attribute[object_type]

    async def get_representation_function_of_object(self, object_type: str) -> _Describe:
        return self.representation_function[object_type]

    def get_object_types(self) -> list[str]:
        return []

    async def get_attributes_of_object(self, object_type: str) -> list[str]:
        raise NotImplementedError(f"{type(self).__name__} has no get_attributes_of_object()")

    async def get_objects(
        self, object_type: str, attributes: list[Record], limit: int = 5
    ) -> list[Record]:
        raise NotImplementedError(f"{type(self).__name__} has no get_objects()")

    async def get_object(self, object_type: str, object_identifier: Any) -> Record | None:
        raise NotImplementedError(f"{type(self).__name__} has no get_object()")


class InMemoryKnowledgeBase(KnowledgeBase):
    """Reads a JSON file that maps each object type to a list of objects."""

    def __init__(self, data_file: str) -> None:
        super().__init__()
        self.data_file = data_file
        self.data: dict[str, list[Record]] = {}
        self.load()

    def load(self) -> None:
        path = Path(self.data_file).absolute()
        try:
            self.data = json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            raise ValueError(f"cannot read the knowledge base {path}: {error}") from error

    def get_object_types(self) -> list[str]:
        return list(self.data)

    async def get_attributes_of_object(self, object_type: str) -> list[str]:
        return list(dict.fromkeys(key for item in self.data.get(object_type, []) for key in item))

    async def get_objects(
        self, object_type: str, attributes: list[Record], limit: int = 5
    ) -> list[Record]:
        matches = [
            item
            for item in self.data.get(object_type, [])
            if all(item.get(wanted["name"]) == wanted["value"] for wanted in attributes)
        ]
        return random.sample(matches, min(limit, len(matches)))

    async def get_object(self, object_type: str, object_identifier: Any) -> Record | None:
        """The one object with this key or, failing that, with this text in its description."""
        wanted = str(object_identifier).lower()
        items = self.data.get(object_type, [])
        key = await call(self.get_key_attribute_of_object, object_type)
        describe = await call(self.get_representation_function_of_object, object_type)
        matches = [item for item in items if str(item[key]).lower() == wanted]
        matches = matches or [item for item in items if wanted in str(describe(item)).lower()]
        return matches[0] if len(matches) == 1 else None


def resolve_mention(tracker: Tracker, ordinal_mention_mapping: _Ordinals) -> Any:
    """The key of the object meant by "the second one" or "it"."""
    mention, listed = tracker.get_slot(SLOT_MENTION), tracker.get_slot(SLOT_LISTED_OBJECTS)
    if listed and mention in ordinal_mention_mapping:
        try:
            return ordinal_mention_mapping[mention](listed)
        except IndexError:  # "the fifth one" of three
            return None
    if mention and tracker.get_slot(SLOT_LAST_OBJECT_TYPE):
        return tracker.get_slot(SLOT_LAST_OBJECT)
    return None


def get_object_name(
    tracker: Tracker, ordinal_mention_mapping: _Ordinals, use_last_object_mention: bool = True
) -> Any:
    """The object that the user pointed to, named, or last talked about."""
    if tracker.get_slot(SLOT_MENTION):
        return resolve_mention(tracker, ordinal_mention_mapping)
    last = tracker.get_slot(SLOT_LAST_OBJECT) if use_last_object_mention else None
    return tracker.slots.get(tracker.get_slot(SLOT_OBJECT_TYPE)) or last


def get_attribute_slots(tracker: Tracker, object_attributes: list[str]) -> list[Record]:
    values = ((name, tracker.slots.get(name)) for name in object_attributes)
    return [{"name": name, "value": value} for name, value in values if value is not None]


def reset_attribute_slots(tracker: Tracker, object_attributes: list[str]) -> list[EventType]:
    return [SlotSet(slot["name"]) for slot in get_attribute_slots(tracker, object_attributes)]


def match_extracted_entities_to_object_type(
    tracker: Tracker, object_types: list[str]
) -> str | None:
    return next((name for name in _entity_types(tracker) if name in object_types), None)


def _entity_types(tracker: Tracker) -> list[str]:
    return [entity["entity"] for entity in tracker.latest_message.get("entities") or ()]


def _answered(object_type: str, last_object: Any) -> list[EventType]:
    return [
        SlotSet(SLOT_OBJECT_TYPE),
        SlotSet(SLOT_MENTION),
        SlotSet(SLOT_ATTRIBUTE),
        SlotSet(SLOT_LAST_OBJECT, last_object),
        SlotSet(SLOT_LAST_OBJECT_TYPE, object_type),
    ]


class ActionQueryKnowledgeBase(Action):
    """Lists the objects of a type, or tells one attribute of one of them."""

    def __init__(self, knowledge_base: KnowledgeBase, use_last_object_mention: bool = True) -> None:
        self.knowledge_base = knowledge_base
        self.use_last_object_mention = use_last_object_mention

    def name(self) -> str:
        return "action_query_knowledge_base"

    async def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[EventType]:
        object_type = tracker.get_slot(SLOT_OBJECT_TYPE)
        if not object_type:
            known = await call(self.knowledge_base.get_object_types)
            object_type = match_extracted_entities_to_object_type(tracker, known)
            tracker.add_slots([SlotSet(SLOT_OBJECT_TYPE, object_type)])
        if object_type and SLOT_ATTRIBUTE not in _entity_types(tracker):
            return await self._query_objects(dispatcher, object_type, tracker)
        object_type = object_type or tracker.get_slot(SLOT_LAST_OBJECT_TYPE)
        attribute = tracker.get_slot(SLOT_ATTRIBUTE)
        if object_type and attribute:
            return await self._query_attribute(dispatcher, object_type, attribute, tracker)
        dispatcher.utter_message(response="utter_ask_rephrase")
        return []

    async def utter_objects(
        self, dispatcher: CollectingDispatcher, object_type: str, objects: list[Record]
    ) -> None:
        if not objects:
            dispatcher.utter_message(f"I know of no matching {object_type}.")
            return
        describe = await call(
            self.knowledge_base.get_representation_function_of_object, object_type
        )
        dispatcher.utter_message(f"Here is what I have under {object_type}:")
        for number, item in enumerate(objects, 1):
            dispatcher.utter_message(f"{number}: {describe(item)}")

    def utter_attribute_value(
        self,
        dispatcher: CollectingDispatcher,
        object_name: str,
        attribute_name: str,
        attribute_value: Any,
    ) -> None:
        value = "not known" if attribute_value in (None, "") else attribute_value
        dispatcher.utter_message(f"For {object_name}, {attribute_name} is {value}.")

    async def _query_objects(
        self, dispatcher: CollectingDispatcher, object_type: str, tracker: Tracker
    ) -> list[EventType]:
        base = self.knowledge_base
        attributes = await call(base.get_attributes_of_object, object_type)
        found = await call(base.get_objects, object_type, get_attribute_slots(tracker, attributes))
        await call(self.utter_objects, dispatcher, object_type, found)
        cleared = reset_attribute_slots(tracker, attributes)
        if not found:
            return cleared
        key = await call(base.get_key_attribute_of_object, object_type)
        keys = [item[key] for item in found]
        only = keys[0] if len(keys) == 1 else None
        return [*_answered(object_type, only), SlotSet(SLOT_LISTED_OBJECTS, keys), *cleared]

    async def _query_attribute(
        self, dispatcher: CollectingDispatcher, object_type: str, attribute: str, tracker: Tracker
    ) -> list[EventType]:
        base = self.knowledge_base
        name = get_object_name(tracker, base.ordinal_mention_mapping, self.use_last_object_mention)
        item = None if name is None else await call(base.get_object, object_type, name)
        if not item or attribute not in item:
            dispatcher.utter_message(response="utter_ask_rephrase")
            return [SlotSet(SLOT_MENTION)]
        describe = await call(base.get_representation_function_of_object, object_type)
        key = await call(base.get_key_attribute_of_object, object_type)
        await call(
            self.utter_attribute_value, dispatcher, describe(item), attribute, item[attribute]
        )
        return _answered(object_type, item[key])
