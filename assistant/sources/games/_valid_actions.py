"""Finds the commands that change the world, by trying them."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from assistant.sources.games._emulator import Emulator, descendants
from assistant.sources.games._frotz import Snapshot
from assistant.sources.games._scope import Scope

DIRECTIONS = (
    *("north", "south", "east", "west", "up", "down", "enter", "exit"),
    *("northeast", "northwest", "southeast", "southwest", "ne", "nw", "se", "sw"),
)

_ALWAYS_TRIED = (*DIRECTIONS, "take all")  # an object that they do not name can make them valid
_MAX_CACHED = 500_000
_READ_ONLY = ("look", "inventory", "examine OBJ")


class Action(NamedTuple):
    template: str
    objects: tuple[str, ...] = ()

    def __str__(self) -> str:
        text = self.template
        for name in self.objects:
            text = text.replace("OBJ", name, 1)
        return text


class ValidActions:
    """Finds and caches valid actions. A scene is a room with the objects that are fixed in it.

    A command that did nothing is tried again only if the scene changes, or if one of its objects
    is taken or dropped.
    """

    def __init__(self, emulator: Emulator, scope: Scope) -> None:
        self._emulator = emulator
        self._scope = scope
        # Of commands with the same effect, the first is kept.
        self._templates = sorted(
            (t for t in emulator.templates if not (emulator.textworld and t in _READ_ONLY)),
            key=lambda t: (t.count("OBJ"), "OBJ" in t and t.count(" "), -emulator.verb_count(t)),
        )
        self._by_state: dict[object, list[Action]] = {}
        self._effective: dict[object, list[Action]] = {}
        self._portable: set[int] = set()

    def find(
        self, snapshot: Snapshot, look: str, inventory: str, score: int | None, use_tree: bool
    ) -> list[Action]:
        """Returns the valid actions of `snapshot`, and leaves the emulator in that state."""
        state, scene, names = (
            self._read_tree(snapshot, look) if use_tree else ((look, inventory), look, "")
        )
        if state not in self._by_state:
            if len(self._by_state) + len(self._effective) > _MAX_CACHED:
                self._by_state, self._effective = {}, {}
            words = self._scope.carried_and_nearby(snapshot, inventory, names + look, scene)
            self._by_state[state] = self._try_all(snapshot, words, scene, score)
        self._emulator.restore(snapshot)
        return self._by_state[state]

    def _read_tree(self, snapshot: Snapshot, look: str) -> tuple[object, object, str]:
        """Returns the cache keys of the state and of the scene, and the nearby objects' names."""
        emulator, player = self._emulator, self._emulator.player or 0
        parents, table = emulator.parents(snapshot), emulator.object_table(snapshot)
        room, carried = int(parents[player]), descendants(parents, player)
        nearby = [n for n in descendants(parents, room) if n != player and n not in carried]
        self._portable.update(carried)  # dropping an object does not change the scene
        fixed = [number - 1 for number in [room, *nearby] if number not in self._portable]
        scene = room, table[fixed].tobytes(), look.strip()[:30]
        present = (*nearby, *carried)
        state = scene, table[[number - 1 for number in present]].tobytes(), present, look
        return state, scene, f"{emulator.names_of(nearby)} "

    def _try_all(
        self, start: Snapshot, words: tuple[list[str], list[str]], scene: object, score: int | None
    ) -> list[Action]:
        carried, nearby = words
        effects: dict[object, Action] = {}
        for objects in _combinations(sorted([*carried, *nearby]), carried):
            key = scene, objects, tuple(name in carried for name in objects)
            known = self._effective.get(key)
            tried = self._candidates(objects) if known is None else known
            found = [(a, e) for a in tried if (e := self._effect(start, a, score))]
            for action, effect in found:
                effects.setdefault(effect, action)
            if known is None:
                always = [a for a in tried if a.template.removeprefix("go ") in _ALWAYS_TRIED]
                self._effective[key] = [*dict.fromkeys([*_one_per_effect(found), *always])]
        return list(effects.values())

    def _candidates(self, objects: tuple[str, ...]) -> list[Action]:
        return [Action(t, objects) for t in self._templates if t.count("OBJ") == len(objects)]

    def _effect(self, snapshot: Snapshot, action: Action, score: int | None) -> object:
        emulator = self._emulator
        outcome = emulator.step_from(snapshot, str(action))
        if emulator.has_halted or "(Taken)" in outcome.text or "(first taking" in outcome.text:
            return None
        changes = emulator.changes()
        is_valid = changes or outcome.score != score or outcome.is_over
        return (changes, outcome.score, outcome.is_over) if is_valid else None


def _one_per_effect(found: Sequence[tuple[Action, object]]) -> list[Action]:
    return [*{effect: action for action, effect in reversed(found)}.values()][::-1]


def _combinations(names: Sequence[str], carried: Sequence[str]) -> Iterator[tuple[str, ...]]:
    yield ()
    yield from ((name,) for name in names)
    yield from (pair for pair in permutations(names, 2) if pair[0] in carried or pair[1] in carried)
