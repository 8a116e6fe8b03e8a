"""Finds the commands that change the world, by trying them."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import TYPE_CHECKING, NamedTuple

from assistant.sources.games._scope import Scope

if TYPE_CHECKING:
    from assistant.sources.games._machine import Machine, Snapshot

_MOST_CACHED = 500_000
_ONLY_LOOKING = ("look", "inventory", "examine OBJ")


class Action(NamedTuple):
    template: str
    objects: tuple[str, ...] = ()

    def __str__(self) -> str:
        text = self.template
        for name in self.objects:
            text = text.replace("OBJ", name, 1)
        return text


class Surroundings(NamedTuple):
    texts: str  # that may name things
    carried: str
    state: object  # equal where the same commands are valid
    setting: object  # equal where the same things are about, whatever is carried


class ValidActions:
    """A command that did nothing is not tried again in that setting, with its things as held."""

    def __init__(self, machine: "Machine", scope: Scope) -> None:
        self._machine = machine
        self._scope = scope
        # Of commands with the same effect, the first is kept.
        self._templates = sorted(
            (t for t in machine.templates if not (machine.notes and t in _ONLY_LOOKING)),
            key=lambda t: (t.count("OBJ"), "OBJ" in t and t.count(" "), -machine.popularity(t)),
        )
        self._by_state: dict[object, list[Action]] = {}
        self._worthwhile: dict[object, list[Action]] = {}

    def at(self, snapshot: "Snapshot", here: Surroundings, score: int | None) -> list[Action]:
        """Restore the machine afterwards."""
        if here.state not in self._by_state:
            if len(self._by_state) + len(self._worthwhile) > _MOST_CACHED:
                self._by_state, self._worthwhile = {}, {}
            self._by_state[here.state] = self._find(snapshot, here, score)
        return self._by_state[here.state]

    def _find(self, snapshot: "Snapshot", here: Surroundings, score: int | None) -> list[Action]:
        scope = self._scope
        effects: dict[object, Action] = {}
        held, about = scope.held_and_about(snapshot, here.carried, here.texts, here.setting)
        things = sorted([*held, *about])
        for objects in _combinations(things, held):
            key = here.setting, objects, tuple(name in held for name in objects)
            known = self._worthwhile.get(key)
            tried = self._candidates(objects) if known is None else known
            found = [(a, e) for a in tried if (e := self._effect(snapshot, a, score))]
            for action, effect in found:
                effects.setdefault(effect, action)
            if known is None:  # a way may open with something that the command does not name
                ways = [] if objects else [a for a in tried if _is_a_way(a.template)]
                self._worthwhile[key] = [*dict.fromkeys([*_distinct(found), *ways])]
        return list(effects.values())

    def _candidates(self, objects: tuple[str, ...]) -> list[Action]:
        return [Action(t, objects) for t in self._templates if t.count("OBJ") == len(objects)]

    def _effect(self, snapshot: "Snapshot", action: Action, score: int | None) -> object:
        machine = self._machine
        machine.restore(snapshot)
        outcome = machine.step(str(action))
        if machine.has_halted or "(Taken)" in outcome.text or "(first taking" in outcome.text:
            return None
        changes = machine.changes()
        is_valid = changes or outcome.score != score or outcome.is_over
        return (changes, outcome.score, outcome.is_over) if is_valid else None


DIRECTIONS = (
    *("north", "south", "east", "west", "up", "down", "enter", "exit"),
    *("northeast", "northwest", "southeast", "southwest", "ne", "nw", "se", "sw"),
)


def _is_a_way(template: str) -> bool:
    return template.removeprefix("go ") in (*DIRECTIONS, "take all")


def _distinct(found: Sequence[tuple[Action, object]]) -> list[Action]:
    return [*{effect: action for action, effect in reversed(found)}.values()][::-1]


def _combinations(things: Sequence[str], held: Sequence[str]) -> Iterator[tuple[str, ...]]:
    yield ()
    yield from ((name,) for name in things)
    yield from (pair for pair in permutations(things, 2) if pair[0] in held or pair[1] in held)
