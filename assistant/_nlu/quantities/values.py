"""The dimensions and their values, with the shapes that those have in Duckling's replies."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

from msgspec import Struct, field

Json = dict[str, Any]


class DucklingMatch(Struct):
    """An entry of Duckling's reply, which the built-in parser gives too."""

    dim: str = field(name="dim")
    body: str = field(name="body")
    start: int = field(name="start")
    end: int = field(name="end")
    value: Json = field(name="value")


def clean_number(number: float) -> float:
    """Rounds off floating-point noise, and returns an int if the number is whole."""
    if isinstance(number, float):
        number = float(f"{number:.15g}")
    return int(number) if number % 1 == 0 and abs(number) < 2**63 else float(number)


def plain_json(number: float) -> Json:
    return {"type": "value", "value": clean_number(number)}


class Amount(NamedTuple):
    value: float
    unit: str


class AmountRange(NamedTuple):
    low: Amount | None
    high: Amount | None


def amount_json(amount: Amount | AmountRange) -> Json:
    if isinstance(amount, Amount):
        return {**plain_json(amount.value), "unit": amount.unit}
    ends = ((side, end) for side, end in zip(("from", "to"), amount, strict=True) if end)
    known = {side: {"value": clean_number(end.value), "unit": end.unit} for side, end in ends}
    return {"type": "interval", **known}


class Grain(IntEnum):
    """A unit of time, with its usual length in seconds."""

    SECOND = 1
    MINUTE = 60
    HOUR = 3600
    DAY = 86_400
    WEEK = 7 * DAY
    MONTH = 30 * DAY
    QUARTER = 90 * DAY
    YEAR = 365 * DAY

    @property
    def finer(self) -> "Grain":
        """The grain in which parts of this one are counted."""
        if self > Grain.MONTH:
            return Grain.MONTH
        if self > Grain.DAY:
            return Grain.DAY
        return max((grain for grain in Grain if grain < self), default=self)


class Duration(NamedTuple):
    number: int
    grain: Grain

    @classmethod
    def of(cls, number: float, grain: Grain) -> "Duration":
        """Moves to finer grains until the number is whole: half an hour is 30 minutes."""
        while clean_number(number) % 1 and grain > Grain.SECOND:
            number, grain = number * (grain // grain.finer), grain.finer
        return cls(round(number), grain)


def duration_json(duration: Duration) -> Json:
    number, unit = clean_number(duration.number), duration.grain.name.lower()
    normalized = {"value": clean_number(duration.number * duration.grain), "unit": "second"}
    return {**plain_json(number), "unit": unit, unit: number, "normalized": normalized}


JSON_FORMS: dict[str, Callable[[Any], Json]] = {
    "number": plain_json,
    "ordinal": plain_json,
    "amount-of-money": amount_json,
    "distance": amount_json,
    "temperature": amount_json,
    "volume": amount_json,
    "duration": duration_json,
    "email": dict,
    "url": dict,
    "phone-number": dict,
}
DIMENSIONS = frozenset({*JSON_FORMS, "time"})
