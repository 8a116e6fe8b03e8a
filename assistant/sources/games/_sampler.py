"""Samples the search's commands, and learns which templates have an effect in this game."""

import random
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from assistant.sources.games._emulator import Emulator
from assistant.sources.games._valid_actions import DIRECTIONS, Action

_EXTRA_TEMPLATES = ("yes", "no", "wait", "look", "1", "2", "take all", "examine OBJ")
_FALLBACK_TEMPLATES = (*DIRECTIONS[:12], "take OBJ", "open OBJ", "push OBJ", "put OBJ in OBJ")
_ARITY_WEIGHTS = (0.25, 1.0, 0.6)  # for templates with no, one and two objects
_DRAWS = 8
_REWEIGHT_EVERY = 2000


class ActionSampler:
    def __init__(self, emulator: Emulator, rng: random.Random, *, with_templates: bool) -> None:
        templates = emulator.templates if with_templates else _FALLBACK_TEMPLATES
        self.directions = [t for t in templates if t.removeprefix("go ") in DIRECTIONS]
        distinct = dict.fromkeys([*templates, *_EXTRA_TEMPLATES])
        self._templates = [t for t in distinct if t not in self.directions]
        self._arity = {t: t.count("OBJ") for t in self._templates}
        variants = Counter((t.split()[0], self._arity[t]) for t in self._templates)
        self._priors = [
            (5 + min(emulator.verb_count(t), 2000)) ** 0.5
            * _ARITY_WEIGHTS[min(self._arity[t], 2)]
            / variants[t.split()[0], self._arity[t]] ** 0.5
            for t in self._templates
        ]
        self._rng = rng
        self._uses, self._rewards = Counter[str](), Counter[str]()
        self._tries = Counter[tuple[object, Action]]()
        self._count = 0
        self._reweight()

    def sample(self, room: object, carried: Sequence[str], nearby: Sequence[str]) -> Action:
        """Returns a random action, preferring those that have been tried least in this room."""
        self._count += 1
        if self._count % _REWEIGHT_EVERY == 0:
            self._reweight()
        draw, best, fewest = self._rng.random, Action("wait"), 10**9
        for _ in range(_DRAWS):
            template = self._templates[bisect(self._cumulative, draw() * self._cumulative[-1])]
            if (objects := self._sample_objects(self._arity[template], carried, nearby)) is None:
                continue
            action = Action(template, objects)
            if (tries := self._tries[room, action]) < fewest:
                best, fewest = action, tries
            if draw() * (1 + tries) ** 2 < 1:
                best = action
                break
        self._tries[room, best] += 1
        self._uses[best.template] += 1
        return best

    def reward(self, action: Action, amount: int) -> None:
        self._rewards[action.template] += amount

    def _sample_objects(
        self, count: int, carried: Sequence[str], nearby: Sequence[str]
    ) -> tuple[str, ...] | None:
        if not count:
            return ()
        draw = self._rng.random
        # What is carried has been tried in other rooms, so nearby objects come first.
        pool = nearby if nearby and (draw() < 0.8 or not carried) else carried
        if not pool or count > 2:
            return None
        first = pool[int(draw() * len(pool))] if draw() > 0.01 else "me"
        if count == 1:
            return (first,)
        pool = carried if carried and draw() < 0.85 else nearby or carried
        second = pool[int(draw() * len(pool))]
        return None if first == second else (first, second) if draw() < 0.5 else (second, first)

    def _reweight(self) -> None:
        rates = ((1 + self._rewards[t]) / (1 + self._uses[t] / 300) for t in self._templates)
        weights = (
            p * min(max(r, 0.15), 4) ** 0.5 for p, r in zip(self._priors, rates, strict=True)
        )
        self._cumulative = list(accumulate(weights))
