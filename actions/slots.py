"""Completes the kind and the place that a message gives, before the policies see them."""

from typing import Any

from assistant.sdk import CollectingDispatcher, Tracker, ValidationAction

from .data_source import current_data_source
from .facility import Kind
from .geocoding import whole_name
from .query import COLUMNS, EMERGENCY_ROOM

HOSPITAL_COLUMNS = {"category", "has_emergency_services"}


class ValidateSlots(ValidationAction):
    def extract_facility_type(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any
    ) -> dict[str, Any]:
        """Keeps every kind that a search names. "An ER" and "a psych ward" are hospitals."""
        given = tracker.slots_to_validate()
        if "facility_type" not in given:
            columns = {COLUMNS.get(str(feature)) for feature in given.get("features") or ()}
            return {"facility_type": "hospital"} if columns & HOSPITAL_COLUMNS else {}
        text = str([*tracker.get_latest_entity_values("facility_type")]).lower()
        kinds = [kind for kind in (*Kind, EMERGENCY_ROOM) if kind.removesuffix(" agency") in text]
        if tracker.latest_message["intent"]["name"].startswith("need_"):
            kinds = [kind for kind in kinds if kind != Kind.HOSPITAL]  # "the hospital says rehab"
        return {"facility_type": ", ".join(kinds) or given["facility_type"]}

    def extract_location(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any
    ) -> dict[str, Any]:
        """Completes the tagged place. If a search has none, looks for a town with its state."""
        given, message = tracker.slots_to_validate(), tracker.latest_message
        is_search = message["intent"]["name"] in ("inform", "search_provider")
        tagged = given.get("location", is_search and not given.get("names") and message["text"])
        name = tagged and whole_name(str(tagged), message["text"], current_data_source().directory)
        return {"location": name} if name else {}
