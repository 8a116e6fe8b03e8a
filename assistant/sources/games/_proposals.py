"""Makes up commands to try, and learns which forms of command do things in this game."""

import random
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from assistant.sources.games._valid import DIRECTIONS, Action

if TYPE_CHECKING:
    from assistant.sources.games._machine import Machine

_ANSWERS = ("yes", "no", "wait", "look", "1", "2", "take all", "examine OBJ")
_WITHOUT_TEMPLATES = (*DIRECTIONS[:12], "take OBJ", "open OBJ", "push OBJ", "put OBJ in OBJ")
_BY_OBJECTS = (0.25, 1.0, 0.6)  # the weight of a form with no, one and two things
_DRAWS = 8
_REWEIGH_EVERY = 2000


class Proposals:
    def __init__(self, machine: "Machine", rng: random.Random, *, with_templates: bool) -> None:
        forms = [*dict.fromkeys([*(machine.templates if with_templates else _WITHOUT_TEMPLATES)])]
        self.ways = [form for form in forms if form.removeprefix("go ") in DIRECTIONS]
        self._forms = [f for f in dict.fromkeys([*forms, *_ANSWERS]) if f not in self.ways]
        self._slots = {form: form.count("OBJ") for form in self._forms}
        variants = Counter((form.split()[0], self._slots[form]) for form in self._forms)
        self._priors = [
            (5 + min(machine.popularity(form), 2000)) ** 0.5
            * _BY_OBJECTS[min(self._slots[form], 2)]
            / variants[form.split()[0], self._slots[form]] ** 0.5
            for form in self._forms
        ]
        self._rng = rng
        self._uses, self._finds = Counter[str](), Counter[str]()
        self._tries = Counter[tuple[object, Action]]()
        self._count = 0
        self._reweigh()

    def propose(self, room: object, held: Sequence[str], about: Sequence[str]) -> Action:
        """Seldom one that has been tried in this room."""
        self._count += 1
        if self._count % _REWEIGH_EVERY == 0:
            self._reweigh()
        draw, best, fewest = self._rng.random, Action("wait"), 10**9
        for _ in range(_DRAWS):
            form = self._forms[bisect(self._weights, draw() * self._weights[-1])]
            if (objects := self._objects(self._slots[form], held, about)) is None:
                continue
            action = Action(form, objects)
            if (tries := self._tries[room, action]) < fewest:
                best, fewest = action, tries
            if draw() * (1 + tries) ** 2 < 1:
                best = action
                break
        self._tries[room, best] += 1
        self._uses[best.template] += 1
        return best

    def reward(self, action: Action, amount: int) -> None:
        self._finds[action.template] += amount

    def _objects(
        self, count: int, held: Sequence[str], about: Sequence[str]
    ) -> tuple[str, ...] | None:
        if not count:
            return ()
        draw = self._rng.random
        # What is carried has been tried in other rooms, so the things of this one come first.
        pool = about if about and (draw() < 0.8 or not held) else held
        if not pool or count > 2:
            return None
        first = pool[int(draw() * len(pool))] if draw() > 0.01 else "me"
        if count == 1:
            return (first,)
        pool = held if held and draw() < 0.85 else about or held
        second = pool[int(draw() * len(pool))]
        return None if first == second else (first, second) if draw() < 0.5 else (second, first)

    def _reweigh(self) -> None:
        rates = ((1 + self._finds[form]) / (1 + self._uses[form] / 300) for form in self._forms)
        weights = (
            p * min(max(r, 0.15), 4) ** 0.5 for p, r in zip(self._priors, rates, strict=True)
        )
        self._weights = list(accumulate(weights))
