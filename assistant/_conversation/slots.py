"""Reads a slot's value as its type: to store it, to compare it, and as features for policies."""

import math
from datetime import date, time
from typing import Any

from assistant._project.model.domain import Slot

Features = tuple[float, ...]

OTHER_VALUE = "__other__"  # Rasa's name for any value that a categorical slot does not list


def stored_value(slot: Slot, value: Any) -> Any:
    if slot.type == "list" and value is not None and not isinstance(value, list):
        return [value]
    return value


def fits_type(slot: Slot, value: Any) -> bool:
    """Whether the value is unset, or can be read as the slot's type."""
    if value is None:
        return True
    match slot.type:
        case "bool":
            return _truth(value) is not None
        case "float" | "number":
            return _number(value) is not None
        case "categorical":
            return _folded(value) in map(_folded, slot.values)
        case "date" | "time":
            try:
                (date if slot.type == "date" else time).fromisoformat(str(value))
            except ValueError:
                return False
    return True


def same_value(slot: Slot | None, held: Any, wanted: Any) -> bool:
    """Whether a slot holds `wanted`, with both read as its type. Case is ignored.

    Unlike features, this tells all values apart, even numbers beyond a slot's range.
    """
    if held == wanted or held is None or wanted is None:
        return bool(held == wanted)
    match slot.type if slot else "any":
        case "bool" if _truth(held) is not None:
            return _truth(held) == _truth(wanted)
        case "float" | "number" if _number(held) is not None:
            return _number(held) == _number(wanted)
        case "categorical" if slot and wanted == OTHER_VALUE:
            return not fits_type(slot, held)
        case "list":
            ours, theirs = (v if isinstance(v, list) else [v] for v in (held, wanted))
            return [*map(_folded, ours)] == [*map(_folded, theirs)]
        case "any" if not (isinstance(held, str) and isinstance(wanted, str)):
            return False
    return _folded(held) == _folded(wanted)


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


def _folded(value: Any) -> str:
    return str(value).casefold()


def _number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return None if math.isnan(number) else number


def _scaled(slot: Slot, value: Any) -> Features:
    if (number := _number(value)) is None:
        return ()
    clamped = min(max(number, slot.min_value), slot.max_value)
    return (1.0, (clamped - slot.min_value) / ((slot.max_value - slot.min_value) or 1))
