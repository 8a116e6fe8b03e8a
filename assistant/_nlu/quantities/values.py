"""Amounts and durations, and their shapes in Duckling's replies."""

from enum import IntEnum
from typing import Any, NamedTuple

Json = dict[str, Any]


def tidy(number: float) -> float:
    """Without the noise of binary fractions, and as an int if it is whole."""
    if isinstance(number, float):
        number = float(f"{number:.15g}")
    return int(number) if number % 1 == 0 and abs(number) < 2**63 else float(number)


def plain_json(number: float) -> Json:
    return {"type": "value", "value": tidy(number)}


class Amount(NamedTuple):
    value: float
    unit: str


class Between(NamedTuple):
    low: Amount | None
    high: Amount | None


def amount_json(amount: Amount | Between) -> Json:
    if isinstance(amount, Amount):
        return {**plain_json(amount.value), "unit": amount.unit}
    ends = {"from": amount.low, "to": amount.high}
    known = {side: {"value": tidy(e.value), "unit": e.unit} for side, e in ends.items() if e}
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
        """Half an hour becomes 30 minutes."""
        while tidy(number) % 1 and grain > Grain.SECOND:
            number, grain = number * (grain // grain.finer), grain.finer
        return cls(round(number), grain)


def duration_json(duration: Duration) -> Json:
    number, unit = tidy(duration.number), duration.grain.name.lower()
    normalized = {"value": tidy(duration.number * duration.grain), "unit": "second"}
    return {**plain_json(number), "unit": unit, unit: number, "normalized": normalized}
