"""Completes a message's kind, place and distance, before the policies see them."""

import math
from typing import Any

from assistant.sdk import CollectingDispatcher, Tracker, ValidationAction

from .data_source import current_data_source
from .facility import Kind
from .geocoding import whole_name
from .query import COLUMNS, EMERGENCY_ROOM

HOSPITAL_COLUMNS = {"category", "has_emergency_services"}
MILES_PER = {"mile": 1, "m": 1, "kilometre": 0.62}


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

    def extract_miles(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any
    ) -> dict[str, Any]:
        """Converts the longest distance to miles. "A 3 inch wound" sets no limit."""
        if "miles" not in tracker.slots_to_validate():
            return {}
        infos = (entity.get("additional_info", {}) for entity in tracker.latest_message["entities"])
        bounds = [info.get("to") or info.get("from") or info for info in infos]
        miles = (b["value"] * MILES_PER[b["unit"]] for b in bounds if b.get("unit") in MILES_PER)
        return {"miles": max(map(math.ceil, miles), default=None)} if any(bounds) else {}
