"""Entities as parse data holds them, and how overlapping ones are merged."""

from typing import Any

Entity = dict[str, Any]

ATTRIBUTES = ("role", "group")


def add_entities(entities: list[Entity], found: list[Entity], *, override: bool) -> None:
    """Adds `found` to `entities`, so that no span of text is the same entity twice.

    Of two that overlap, `override` keeps the new one. The one kept gets the other's role and group.
    """
    added = []
    for new in found:
        conflicts = [
            old for old in entities if old["entity"] == new["entity"] and overlap(old, new)
        ]
        for old in conflicts:
            winner, loser = (new, old) if override else (old, new)
            for attribute in ATTRIBUTES:
                if attribute in loser:
                    winner.setdefault(attribute, loser[attribute])
            if override:
                entities.remove(old)
        if override or not conflicts:
            added.append(new)
    entities += added


def overlap(first: Entity, second: Entity) -> bool:
    # A custom component's entities need not have offsets.
    return bool(first.get("start", 0) < second["end"] and second["start"] < first.get("end", 0))
