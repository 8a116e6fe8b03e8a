"""Actions that extract and check slots, for the forms and slot mappings of Rasa 2.x and 3.x."""

import logging
from collections.abc import Mapping
from typing import Any

from assistant._dialogue.slot_mappings import VALIDATE_MAPPINGS
from assistant._project.model.domain import REQUESTED_SLOT
from assistant.sdk._action import Action, Domain
from assistant.sdk._calling import call
from assistant.sdk._dispatcher import CollectingDispatcher
from assistant.sdk._tracker import Tracker
from assistant.sdk.events import EventType, SlotSet

logger = logging.getLogger(__name__)


class ValidationAction(Action):
    """Runs its `extract_<slot>` and `validate_<slot>` methods on slots outside forms.

    Each returns a dictionary of slot values; None as a value clears the slot.
    """

    def name(self) -> str:
        return VALIDATE_MAPPINGS

    async def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[EventType]:
        turn = (dispatcher, tracker, domain)
        tracker.add_slots(await call(self.get_extraction_events, *turn))
        events: list[EventType] = await call(self.get_validation_events, *turn)
        tracker.add_slots(events)
        return events

    async def required_slots(
        self,
        domain_slots: list[str],
        dispatcher: CollectingDispatcher,
        tracker: Tracker,
        domain: Domain,
    ) -> list[str]:
        """The slots to work on, in order. Override it to let them depend on the conversation."""
        return domain_slots

    def domain_slots(self, domain: Domain) -> list[str]:
        """The slots that this action is responsible for, according to the domain."""
        return self.global_slots(domain)

    def global_slots(self, domain: Domain) -> list[str]:
        """The slots with no mapping that is tied to a form."""
        return [
            name
            for name, slot in (domain.get("slots") or {}).items()
            if not any(
                condition.get("active_loop")
                for mapping in slot.get("mappings") or ()
                for condition in mapping.get("conditions") or ()
            )
        ]

    async def get_extraction_events(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[EventType]:
        turn = (dispatcher, tracker, domain)
        found: dict[str, Any] = {}
        for slot in await self._slots_required_now(*turn):
            values = await self._call_slot_method("extract", slot, *turn)
            found.update(values)
            tracker.slots.update(values)
        return [SlotSet(slot, value) for slot, value in found.items()]

    async def get_validation_events(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[EventType]:
        turn = (dispatcher, tracker, domain)
        candidates = await self._slots_to_check(*turn)
        checked = dict(candidates)
        for slot, candidate in candidates.items():
            values = await self._call_slot_method("validate", slot, candidate, *turn)
            checked.update(values)
            tracker.slots.update(values)
        return [SlotSet(slot, value) for slot, value in checked.items()]

    async def _slots_required_now(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[str]:
        declared = self.domain_slots(domain)
        return list(await call(self.required_slots, declared, dispatcher, tracker, domain))

    async def _slots_to_check(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> dict[str, Any]:
        required = await self._slots_required_now(dispatcher, tracker, domain)
        return {slot: v for slot, v in tracker.slots_to_validate().items() if slot in required}

    async def _call_slot_method(self, verb: str, slot: str, *args: Any) -> dict[str, Any]:
        name = f"{verb}_{slot.replace('-', '_')}"
        # extract_custom_slots is a step of the form, even if a slot is called custom_slots.
        method = None if name == "extract_custom_slots" else getattr(self, name, None)
        if method is None:
            return {}
        values = await call(method, *args)
        if isinstance(values, dict):
            return values
        if values is None and verb == "extract":  # the usual way to say that nothing was found
            return {}
        logger.warning(
            "%s.%s returned %s, which was ignored. Return a dictionary, such as {%r: value}.",
            type(self).__name__,
            name,
            type(values).__name__,
            slot,
        )
        return {}


class FormValidationAction(ValidationAction):
    """Extracts and checks the slots of one form. Its name is `validate_<form>`."""

    def name(self) -> str:
        return Action.name(self)

    def form_name(self) -> str:
        return self.name().removeprefix("validate_")

    async def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[EventType]:
        turn = (dispatcher, tracker, domain)
        tracker.add_slots(await call(self.extract_custom_slots, *turn))
        events: list[EventType] = await call(self.validate, *turn)
        tracker.add_slots(events)
        request = await call(self.next_requested_slot, *turn)
        return [*events, request] if request else events

    def domain_slots(self, domain: Domain) -> list[str]:
        return [slot for slot in self._declared_slots(domain) if slot != "ignored_intents"]

    async def next_requested_slot(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> EventType | None:
        """The event that picks the next question, or None to follow the domain's order."""
        required = await self._slots_required_now(dispatcher, tracker, domain)
        if required == self.domain_slots(domain):
            return None
        empty = [slot for slot in required if tracker.slots.get(slot) is None]
        return SlotSet(REQUESTED_SLOT, empty[0] if empty else None)

    # Rasa 2.x's names for the steps. `run` goes through them, so an override of either name works.

    def slots_mapped_in_domain(self, domain: Domain) -> list[str]:
        return self.domain_slots(domain)

    async def extract_custom_slots(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[EventType]:
        return list(await call(self.get_extraction_events, dispatcher, tracker, domain))

    async def validate(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[EventType]:
        return list(await call(self.get_validation_events, dispatcher, tracker, domain))

    def _declared_slots(self, domain: Domain) -> list[str] | Mapping[str, Any]:
        """A list in a 3.x domain; in a 2.x one, a map from each slot to its mappings."""
        forms = domain.get("forms")
        form = (forms.get(self.form_name()) if isinstance(forms, Mapping) else None) or {}
        return form.get("required_slots", form) or []

    async def _slots_to_check(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> dict[str, Any]:
        if isinstance(self._declared_slots(domain), Mapping):
            return tracker.slots_to_validate()  # 2.x also checks slots that are not required now
        return await super()._slots_to_check(dispatcher, tracker, domain)
