"""Finds the differences between what two models made of one message."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, Literal

from assistant._conversation.selection import selection_for
from assistant._conversation.serialisation import Json
from assistant._evaluation.parses import is_pretrained
from assistant._project.model.domain import LISTEN

Verdict = Literal["fix", "regression"]

_NONE = "none"


@dataclass(frozen=True)
class Change:
    kind: Literal["intent", "entity", "slot", "action"]
    old: str
    new: str
    verdict: Verdict | None = None
    # Of an entity or a slot, as each model found it.
    values: tuple[Json | None, Json | None] | None = None


@dataclass(frozen=True)
class ChangedTurn:
    where: str
    text: str
    changes: list[Change]

    @property
    def verdict(self) -> Verdict | None:
        verdicts = {change.verdict for change in self.changes}
        return "regression" if "regression" in verdicts else "fix" if "fix" in verdicts else None


@dataclass
class Tally:
    """The result for one kind of data."""

    title: str
    compared: int = 0
    changed: list[ChangedTurn] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    gaps: Counter[str] = field(default_factory=Counter)  # turns not compared in full, by cause

    @property
    def remarks(self) -> list[str]:
        return [*self.notes, *(f"Turns {why}: {n:,}." for why, n in self.gaps.items())]

    def add(self, where: str, text: str, changes: Sequence[Change]) -> None:
        self.compared += 1
        if changes:
            self.changed.append(ChangedTurn(where, text, [*changes]))


def judge(old_score: int, new_score: int) -> Verdict | None:
    return None if old_score == new_score else "fix" if new_score > old_score else "regression"


def full_intent(parse: Json) -> str:
    """The intent that the bot acts on, such as `greet`, `faq/hours` or `nlu_fallback`."""
    name = (parse.get("intent") or {}).get("name")
    selection = selection_for(parse, name)
    return selection.key if selection else name or _NONE


def intent_changes(old: str, new: str, label: str | None = None) -> list[Change]:
    old_right, new_right = (label in (name, name.partition("/")[0]) for name in (old, new))
    return [] if old == new else [Change("intent", old, new, judge(old_right, new_right))]


def action_changes(old: Sequence[str], new: Sequence[str]) -> list[Change]:
    """The first difference. What follows it is only its consequence."""
    pairs = zip_longest(old, new, fillvalue=LISTEN)
    return [Change("action", one, other) for one, other in pairs if one != other][:1]


def entity_changes(
    old: Sequence[Json],
    new: Sequence[Json],
    labels: Sequence[Json] | None = None,
    kind: Literal["entity", "slot"] = "entity",
) -> list[Change]:
    """The entities that were lost, gained or read differently. `labels` are the right ones."""
    changes = []
    for lost, gained in _differing_pairs(old, new):
        names = [_name(entity) if entity else _NONE for entity in (lost, gained)]
        names[1] += " (another value)" * (names[0] == names[1])
        verdict = None
        if labels is not None:
            verdict = judge(_score(lost, labels), _score(gained, labels))
            only = None if lost and gained else lost or gained
            if only and verdict is None and not is_pretrained(only):  # it should not be there
                verdict = "fix" if lost else "regression"
        changes.append(Change(kind, names[0], names[1], verdict, (lost, gained)))
    return changes


def _differing_pairs(
    old: Sequence[Json], new: Sequence[Json]
) -> Iterator[tuple[Json | None, Json | None]]:
    """Pairs those that differ by their place in the text, or else by their name."""
    gained, lost = [*new], list[Json]()
    for entity in old:
        if same := [other for other in gained if _reading(other) == _reading(entity)]:
            gained.remove(same[0])
        # Two extractors may each find the same thing.
        elif all(_reading(other) != _reading(entity) for other in (*new, *lost)):
            lost.append(entity)
    gained = [e for e in gained if all(_reading(other) != _reading(e) for other in old)]
    for entity in lost:
        near = [other for other in gained if _overlap(entity, other)]
        near += [other for other in gained if other["entity"] == entity["entity"]]
        if near:
            gained.remove(near[0])
        yield entity, next(iter(near), None)
    yield from ((None, entity) for entity in gained)


def _reading(entity: Json) -> tuple[str, Any]:
    return _name(entity), entity.get("value")


def _name(entity: Json) -> str:
    return "/".join(str(entity[key]) for key in ("entity", "role", "group") if entity.get(key))


def _overlap(one: Json, other: Json) -> bool:
    starts, ends = ([entity.get(key) or 0 for entity in (one, other)] for key in ("start", "end"))
    return bool(max(starts) < min(ends))


def _score(entity: Json | None, labels: Sequence[Json]) -> int:
    """A point for a label's words, and one for its value, which a synonym may have replaced."""
    return max(
        (
            (
                label["start"] is not None
                and all(label[k] == entity.get(k) for k in ("start", "end"))
            )
            + (label["value"] is None or str(label["value"]) == str(entity.get("value")))
            for label in labels
            if entity and _name(label) == _name(entity)
        ),
        default=0,
    )
