"""Chooses among a message's scored values, so that each has its own words and its own slot."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from assistant._repair.fields import OPEN_KINDS, Field
from assistant._repair.values.cues import IN_ORDER
from assistant._repair.values.scoring import Value
from assistant._repair.words import Lexicon, spelled

_BEAM = 24
_LATER = 0.02  # for each character into the message


def assign(
    values: Sequence[Value], fields: Sequence[Field], slots: dict[str, Any], lexicon: Lexicon
) -> list[Value]:
    """The choice with the best total score, without the values that change nothing."""
    beam: list[tuple[float, list[Value]]] = [(0, [])]
    for value in sorted(values, key=lambda v: v.mention.start):
        score = value.score + _for_position(value, lexicon)
        beam += [
            (total + score + _for_order(value, taken, fields), [*taken, value])
            for total, taken in beam
            if not any(_conflict(value, other, lexicon) for other in taken)
        ]
        beam = sorted(beam, key=lambda item: -item[0])[:_BEAM]
    chosen = _with_ends_after_starts(beam[0][1], fields, slots)
    return [value for value in chosen if value.is_negated or not value.is_restated]


def _takes_slot(value: Value) -> bool:
    """A value that is ruled out or only said again leaves its slot free for another."""
    return not (value.is_negated or value.is_restated or value.field.slot.type == "list")


def _conflict(later: Value, earlier: Value, lexicon: Lexicon) -> bool:
    """Whether they share words or a slot. "Rome or Oslo" are for one slot too."""
    start, end = earlier.mention.end, later.mention.start
    between = spelled(word for word in later.clause.words if start <= word.start < end)
    is_either = between in lexicon["alternative"] and later.field.kind == earlier.field.kind
    has_same_slot = later.field is earlier.field or is_either
    is_rival = has_same_slot and _takes_slot(later) and _takes_slot(earlier)
    return is_rival or later.mention.overlaps(earlier.mention)


def _for_order(value: Value, taken: list[Value], fields: Sequence[Field]) -> float:
    return sum(
        IN_ORDER if fields.index(other.field) < fields.index(value.field) else -IN_ORDER
        for other in taken
        if other.field.kind == value.field.kind and _takes_slot(other) and _takes_slot(value)
    )


def _for_position(value: Value, lexicon: Lexicon) -> float:
    """Of two values for a slot the later stands, as in "from 3 to 4", unless either will do."""
    if value.field.kind in OPEN_KINDS or value.mention.is_weak:
        return 0
    is_either = lexicon.occurs("alternative", value.clause.words)
    return value.mention.start * (-_LATER if is_either else _LATER)


def _with_ends_after_starts(
    chosen: list[Value], fields: Sequence[Field], slots: dict[str, Any]
) -> Iterator[Value]:
    """Counts the end of a stay, be it "Monday" or "three nights", from its start."""
    given = slots | {v.field.name: v.candidate.value for v in chosen if not v.is_negated}
    starts = (given.get(f.name) for f in fields if f.kind == "date" and f.side == 1)
    start = str(next(filter(None, starts), ""))
    for value in chosen:
        field, mention = value.field, value.mention
        if mention.kind == "stay":
            with suppress(ValueError, OverflowError):  # it has no start yet
                yield _moved(value, date.fromisoformat(start) + mention.value, slots)
        elif field.side == -1 and field.is_typed and mention.days:
            day = next((day for day in mention.days() if day.isoformat() >= start), None)
            yield _moved(value, day, slots) if day else value
        else:
            yield value


def _moved(value: Value, day: date, slots: dict[str, Any]) -> Value:
    candidate = value.candidate._replace(value=day.isoformat())
    return value._replace(
        candidate=candidate, is_restated=slots.get(value.field.name) == candidate.value
    )
