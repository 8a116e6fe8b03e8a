"""Reads and writes, in parse data, the response that was selected for a retrieval intent."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Selection(NamedTuple):
    key: str  # such as `faq/hours`
    confidence: float


def selection_for(parse_data: Mapping[str, Any], intent: str | None) -> Selection | None:
    """None for an intent that selects no response. Parse data from the API may have any shape."""
    selector = parse_data.get("response_selector")
    match selector.get(intent) if isinstance(selector, dict) else None:
        case {"response": {"intent_response_key": str(key)} as response}:
            confidence = response.get("confidence")
            if key.startswith(f"{intent}/"):
                return Selection(key, confidence if isinstance(confidence, int | float) else 1.0)
    return None


def response_selector_for(key: str) -> dict[str, Any]:
    """The `response_selector` of parse data that selects a key such as `faq/hours` for certain."""
    response = {"intent_response_key": key, "utter_action": f"utter_{key}", "confidence": 1.0}
    return {key.partition("/")[0]: {"response": response}}
