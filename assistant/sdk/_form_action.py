"""Rasa 1.x's `FormAction`: the methods that its subclasses override, over our slot mappings."""

from collections.abc import Awaitable, Mapping
from copy import copy, deepcopy
from typing import Any

from assistant._dialogue.slot_mappings import accepts_intent, entity_labels, entity_values
from assistant._project.model.domain import REQUESTED_SLOT
from assistant.sdk._action import Action, ActionExecutionRejection, Domain
from assistant.sdk._calling import call
from assistant.sdk._dispatcher import CollectingDispatcher
from assistant.sdk._tracker import Tracker
from assistant.sdk.events import ActionExecutionRejected, ActiveLoop, EventType, SlotSet

SlotMapping = dict[str, Any]
_Intents = str | list[str] | None

# Rasa sends an action server the path of the slot's class.
_LIST_TYPES = ("list", "rasa.core.slots.ListSlot", "rasa.shared.core.slots.ListSlot")
# A slot with one of these names would be taken for a part of the question that asks for it.
_MESSAGE_FIELDS = frozenset(
    "attachment buttons custom elements image json_message response self template text".split()  # noqa: SIM905
)


def _listed(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def _is_list(slot: str, domain: Domain | None) -> bool:
    declared = (domain.get("slots") or {}).get(slot) if isinstance(domain, Mapping) else None
    return (declared or {}).get("type") in _LIST_TYPES


def _mapping(kind: str, intent: _Intents, not_intent: _Intents, **fields: Any) -> SlotMapping:
    if intent and not_intent:
        raise ValueError(f"A {kind} mapping takes intent or not_intent, not both.")
    return {"type": kind, "intent": _listed(intent), "not_intent": _listed(not_intent), **fields}


class FormAction(Action):
    """Asks for each of `required_slots` with `utter_ask_<slot>`, then calls `submit`."""

    def required_slots(self, tracker: Tracker) -> list[str]:
        raise NotImplementedError(f"{type(self).__name__} has no required_slots() method")

    def submit(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[EventType] | Awaitable[list[EventType]]:
        raise NotImplementedError(f"{type(self).__name__} has no submit() method")

    def slot_mappings(self) -> dict[str, SlotMapping | list[SlotMapping]]:
        """How each slot is filled. One that is left out takes the entity of its own name."""
        return {}

    def from_entity(
        self,
        entity: str,
        intent: _Intents = None,
        not_intent: _Intents = None,
        role: str | None = None,
        group: str | None = None,
    ) -> SlotMapping:
        return _mapping("from_entity", intent, not_intent, entity=entity, role=role, group=group)

    def from_intent(
        self, value: Any, intent: _Intents = None, not_intent: _Intents = None
    ) -> SlotMapping:
        return _mapping("from_intent", intent, not_intent, value=value)

    def from_trigger_intent(
        self, value: Any, intent: _Intents = None, not_intent: _Intents = None
    ) -> SlotMapping:
        return _mapping("from_trigger_intent", intent, not_intent, value=value)

    def from_text(self, intent: _Intents = None, not_intent: _Intents = None) -> SlotMapping:
        return _mapping("from_text", intent, not_intent)

    async def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[EventType]:
        turn = (dispatcher, tracker, domain)
        try:
            events: list[EventType] = [
                *await call(self._activate_if_required, *turn),
                *await call(self._validate_if_required, *turn),
            ]
        except ActionExecutionRejection:
            if not await self._has_dropped_question(tracker):
                raise
            return [SlotSet(REQUESTED_SLOT, None), ActionExecutionRejected(self.name())]
        if any(e.get("event") in ("active_loop", "form") and not e.get("name") for e in events):
            return events

        updated = copy(tracker)
        updated.slots = deepcopy(tracker.slots)
        updated.slots.update((e["name"], e["value"]) for e in events if e.get("event") == "slot")
        question = await call(self.request_next_slot, dispatcher, updated, domain)
        if question is not None:
            return [*events, *question]
        submitted = await call(self.submit, dispatcher, updated, domain)
        return [*events, *(submitted or ()), *await call(self.deactivate)]

    async def validate(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[EventType]:
        """Fill slots from the last message; decline the turn if it answers nothing."""
        turn = (dispatcher, tracker, domain)
        values = await call(self.extract_other_slots, *turn)
        if requested := tracker.get_slot(REQUESTED_SLOT):
            values.update(await call(self.extract_requested_slot, *turn))
            if not values:
                reason = f"The form '{self.name()}' found no value for '{requested}'."
                raise ActionExecutionRejection(self.name(), reason)
        return list(await call(self.validate_slots, values, *turn))

    async def validate_slots(
        self,
        slot_dict: dict[str, Any],
        dispatcher: CollectingDispatcher,
        tracker: Tracker,
        domain: Domain,
    ) -> list[EventType]:
        """Pass each value through `validate_<slot>`, where there is one."""
        checked = dict(slot_dict)
        for slot, value in slot_dict.items():
            validator = None if slot == "slots" else getattr(self, f"validate_{slot}", None)
            result = (
                await call(validator, value, dispatcher, tracker, domain) if validator else value
            )
            # The earliest validators returned the bare value.
            checked.update(result if validator and isinstance(result, dict) else {slot: result})
        return [SlotSet(slot, value) for slot, value in checked.items()]

    def request_next_slot(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[EventType] | None:
        """Ask for the first empty slot, or return None if all are filled."""
        empty = (s for s in self.required_slots(tracker) if self._should_request_slot(tracker, s))
        slot = next(empty, None)
        if slot is None:
            return None
        # The values go along because the bot has not yet seen this turn's slot events.
        values = {name: v for name, v in tracker.slots.items() if name not in _MESSAGE_FIELDS}
        dispatcher.utter_message(response=f"utter_ask_{slot}", **values)
        return [SlotSet(REQUESTED_SLOT, slot)]

    def deactivate(self) -> list[EventType]:
        return [ActiveLoop(None), SlotSet(REQUESTED_SLOT, None)]

    def extract_requested_slot(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, *rest: Any, **named: Any
    ) -> dict[str, Any]:
        """The answer to the question just asked.

        1.x passes `domain` after the tracker, and 2.x `slot_to_fill, domain`.
        """
        slot = rest[0] if len(rest) == 2 else named.get("slot_to_fill")
        slot = slot or tracker.get_slot(REQUESTED_SLOT)
        mappings = self.get_mappings_for_slot(slot)
        usable = [mapping for mapping in mappings if mapping["type"] != "from_trigger_intent"]
        domain = named.get("domain") or (rest[-1] if rest else None)
        return self._first_value(slot, usable, tracker, domain)

    def extract_other_slots(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> dict[str, Any]:
        """Values that the user gave without being asked."""
        requested = tracker.get_slot(REQUESTED_SLOT)
        asked = self.get_mappings_for_slot(requested) if requested else []
        asked_entities = {m.get("entity") for m in asked if m["type"] == "from_entity"}

        def works_unasked(slot: str, mapping: SlotMapping) -> bool:
            if mapping["type"] != "from_entity":
                starting = tracker.active_loop_name != self.name()
                return starting and mapping["type"] == "from_trigger_intent"
            told_apart = bool(mapping.get("role") or mapping.get("group"))
            entity = mapping.get("entity")
            return entity == slot or (told_apart and asked_entities == {entity})

        values: dict[str, Any] = {}
        for slot in self.required_slots(tracker):
            if slot != requested:
                usable = [m for m in self.get_mappings_for_slot(slot) if works_unasked(slot, m)]
                values.update(self._first_value(slot, usable, tracker, domain))
        return values

    def get_mappings_for_slot(self, slot_to_fill: str) -> list[SlotMapping]:
        mappings = _listed(self.slot_mappings().get(slot_to_fill, self.from_entity(slot_to_fill)))
        kinds = ("from_entity", "from_intent", "from_trigger_intent", "from_text")
        if not all(isinstance(m, dict) and m.get("type") in kinds for m in mappings):
            raise TypeError(
                f"{type(self).__name__}.slot_mappings() has a bad entry for '{slot_to_fill}'. "
                f"Build each one with one of these methods: {', '.join(kinds)}."
            )
        return mappings

    @staticmethod
    def intent_is_desired(requested_slot_mapping: SlotMapping, tracker: Tracker) -> bool:
        intent = (tracker.latest_message.get("intent") or {}).get("name")
        lists = (_listed(requested_slot_mapping.get(key)) for key in ("intent", "not_intent"))
        return accepts_intent(intent, *lists)

    @staticmethod
    def get_entity_value(
        name: str, tracker: Tracker, role: str | None = None, group: str | None = None
    ) -> Any:
        """The entity's value in the last message: None, the one value, or a list of several."""
        entities = tracker.latest_message.get("entities") or ()
        values = entity_values(entities, [entity_labels(name, role, group, exact=False)])
        return values[0] if len(values) == 1 else values or None

    def _first_value(
        self, slot: str, mappings: list[SlotMapping], tracker: Tracker, domain: Domain | None
    ) -> dict[str, Any]:
        for mapping in mappings:
            if mapping["type"] == "from_entity":
                role, group = mapping.get("role"), mapping.get("group")
                value = self.get_entity_value(mapping["entity"], tracker, role, group)
            elif mapping["type"] == "from_text":
                value = tracker.latest_message.get("text")
            else:
                value = mapping.get("value")
            if value is not None and self.intent_is_desired(mapping, tracker):
                if mapping["type"] == "from_entity" and _is_list(slot, domain):
                    items = self._entity_values(mappings, tracker)
                    value = items if len(items) > len(_listed(value)) else value
                return {slot: value}
        return {}

    def _entity_values(self, mappings: list[SlotMapping], tracker: Tracker) -> list[Any]:
        """The values of the entities that any of the mappings takes."""
        wanted = [
            entity_labels(m["entity"], m.get("role"), m.get("group"), exact=False)
            for m in mappings
            if m["type"] == "from_entity" and self.intent_is_desired(m, tracker)
        ]
        return entity_values(tracker.latest_message.get("entities") or (), wanted)

    async def _has_dropped_question(self, tracker: Tracker) -> bool:
        """Whether an earlier version of the form asked for a slot that this one does not need."""
        asked = (
            tracker.get_slot(REQUESTED_SLOT) if tracker.active_loop_name == self.name() else None
        )
        asks_in_order = type(self).request_next_slot is FormAction.request_next_slot
        return bool(asked and asks_in_order) and asked not in await call(
            self.required_slots, tracker
        )

    @staticmethod
    def _has_new_message(tracker: Tracker) -> bool:
        interrupted = tracker.active_loop.get("is_interrupted")
        return tracker.latest_action_name == "action_listen" and not interrupted

    # Private in name only: published bots call and override these three.

    @staticmethod
    def _should_request_slot(tracker: Tracker, slot_name: str) -> bool:
        return tracker.get_slot(slot_name) is None

    async def _activate_if_required(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[EventType]:
        if tracker.active_loop_name == self.name():
            return []
        turn = (dispatcher, tracker, domain)
        filled = {
            slot: tracker.get_slot(slot)
            for slot in await call(self.required_slots, tracker)
            if not self._should_request_slot(tracker, slot)
        }
        if filled and self._has_new_message(tracker) and type(self).validate is FormAction.validate:
            # `validate` is about to check what this message gave; no validator should run twice.
            given = await call(self.extract_other_slots, *turn)
            filled = {slot: value for slot, value in filled.items() if slot not in given}
        checked = await call(self.validate_slots, filled, *turn) if filled else []
        return [ActiveLoop(self.name()), *checked]

    async def _validate_if_required(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[EventType]:
        if not self._has_new_message(tracker):
            return []
        return list(await call(self.validate, dispatcher, tracker, domain))
