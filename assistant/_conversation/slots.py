"""Converts a slot's value for storing, and into features for the policies."""

import math
from typing import Any

from assistant._project.model.domain import Slot

Features = tuple[float, ...]


def stored_value(slot: Slot, value: Any) -> Any:
    if slot.type == "list" and value is not None and not isinstance(value, list):
        return [value]
    return value


def slot_features(slot: Slot, value: Any) -> Features:
    """The features of a value. There are none if the slot counts as unset."""
    if value is None or not slot.influence_conversation:
        return ()
    match slot.type:
        case "text" | "date" | "time" | "number" | "name" | "phone" | "email":
            return (1.0,)
        case "list":
            return (1.0,) if value else ()
        case "bool":
            truth = _truth(value)
            return () if truth is None else (1.0, float(truth))
        case "categorical":
            known = [str(option).lower() for option in slot.values]
            hits = [float(option == str(value).lower()) for option in known]
            return (*hits, float(not any(hits)))
        case "float":
            return _scaled(slot, value)
    return ()


def _truth(value: Any) -> bool | None:
    if isinstance(value, bool | int | float):
        return value == 1
    word = str(value).strip().lower()
    if word.isdecimal():
        return word.lstrip("0") == "1"
    return {"true": True, "false": False}.get(word)


def _scaled(slot: Slot, value: Any) -> Features:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return ()
    if math.isnan(number):
        return ()
    clamped = min(max(number, slot.min_value), slot.max_value)
    return (1.0, (clamped - slot.min_value) / ((slot.max_value - slot.min_value) or 1))
