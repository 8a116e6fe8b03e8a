"""Makes up the explorer's new commands, from the templates and the things at hand."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import islice
from typing import NamedTuple

from assistant.sources.games._emulator import Emulator
from assistant.sources.games._valid_actions import DIRECTIONS, Action

_EXTRA_TEMPLATES = (
    *("yes", "no", "wait", "look", "1", "2", "in", "out", "take all", "drop all", "examine OBJ"),
    *(f"push OBJ {direction}" for direction in DIRECTIONS[:4]),
)
_FALLBACK_TEMPLATES = (*DIRECTIONS[:12], "take OBJ", "open OBJ", "push OBJ", "put OBJ in OBJ")
# Model-written. Jericho counts only first words, and so cannot tell these from rare variants.
_USUAL_TEMPLATES = """
    turn on OBJ, look under OBJ, look behind OBJ, look in OBJ, talk to OBJ, put OBJ in OBJ,
    put OBJ on OBJ, give OBJ to OBJ, unlock OBJ with OBJ, hit OBJ with OBJ, attack OBJ with OBJ,
    kill OBJ with OBJ, cut OBJ with OBJ, tie OBJ to OBJ, throw OBJ at OBJ, ask OBJ about OBJ,
    light OBJ with OBJ, open OBJ with OBJ
"""
_MAX_TURNS = 11  # of one template in a schedule
_RANDOM_SHARE = 0.15  # of the templates, since what failed may work in another state
_PAIR_WEIGHT = 0.1


class Thing(NamedTuple):
    word: str
    key: Hashable  # of its schedule
    weight: float
    is_carried: bool


class ActionSampler:
    """Works through a schedule of templates for each thing, and each pair, in each room.

    Common verbs come first and come up again. Things that got new responses get more turns.
    """

    def __init__(self, emulator: Emulator, rng: random.Random, *, with_templates: bool) -> None:
        templates = emulator.templates if with_templates else _FALLBACK_TEMPLATES
        self.directions = [t for t in templates if t.removeprefix("go ") in DIRECTIONS]
        distinct = dict.fromkeys([*templates, *_EXTRA_TEMPLATES])
        self._schedules = [
            _schedule(
                [t for t in distinct if t.count("OBJ") == n and t not in self.directions], emulator
            )
            for n in range(3)
        ]
        self._with_tool: dict[str, list[str]] = defaultdict(list)  # by verb
        for template in self._schedules[2]:
            self._with_tool[template.split()[0]].append(template)
        self._rng = rng
        self._positions = Counter[Hashable]()
        self._interest = Counter[Hashable]()
        self._rooms: dict[str, set[Hashable]] = defaultdict(set)  # where a word named something
        self.depth: dict[Hashable, float] = defaultdict(float)  # how far a room's schedules are

    def thing(self, word: str, room: Hashable, version: int, weight: float = 1) -> Thing:
        """`room` is None for what is carried. With a new `version`, its schedule begins anew."""
        weight *= (1 + self._interest[room, word]) ** 0.6
        if room is not None:  # what is in many rooms, such as the floor, is seldom of use
            self._rooms[word].add(room)
            weight /= len(self._rooms[word]) ** 0.5
        return Thing(word, (room, word, version), weight, room is None)

    def actions(self, room: Hashable, things: Sequence[Thing], count: int) -> list[Action]:
        """Returns new actions. Each is from the schedule that is furthest behind, of a few."""
        rng, positions, actions, depth = self._rng, self._positions, [], 0.0
        mean = sum(thing.weight for thing in things) / len(things)
        targets, tools = (
            iter(
                rng.choices(things, [t.weight * shares[t.is_carried] for t in things], k=4 * count)
            )
            for shares in ((1, 0.4), (0.25, 1))
        )
        for _ in range(count):
            options: list[tuple[Hashable, float, tuple[str, ...]]] = [(room, 0.8 * mean, ())]
            for word, key, weight, is_carried in islice(targets, 2):
                is_local = is_carried and rng.random() < 0.5  # a tool may work in only one place
                options.append(
                    ((room, word), weight / 10, (word,)) if is_local else (key, weight, (word,))
                )
            for pair in zip(islice(targets, 2), tools, strict=False):
                a, b = pair if rng.random() < 0.5 else pair[::-1]
                if a is not b and self._schedules[2]:
                    weight = _PAIR_WEIGHT * a.weight * b.weight / mean
                    weight *= 0.4 if a.is_carried == b.is_carried else 1
                    options.append(((a.key, b.key), weight, (a.word, b.word)))
            key, weight, words = min(options, key=lambda o: (positions[o[0]] + 1) / o[1])
            depth += (positions[key] + 1) / weight / count
            schedule = self._schedules[len(words)]
            if rng.random() < _RANDOM_SHARE:
                actions.append(Action(rng.choice(schedule), words))
            else:
                actions.append(Action(schedule[positions[key] % len(schedule)], words))
                positions[key] += 1
        self.depth[room] = (self.depth[room] + depth) / 2
        return actions

    def with_tool(self, action: Action, carried: Sequence[str]) -> Action:
        """Returns the action with something carried as its tool, if its verb takes one."""
        targets = [word for word in action.objects if word not in carried] or action.objects[:1]
        templates = self._with_tool.get(action.template.split()[0])
        if not (templates and targets and carried):
            return action
        target, tool = targets[0], self._rng.choice(carried)
        template = action.template if len(action.objects) == 2 else self._rng.choice(templates)
        return Action(template, (target, tool) if action.objects[0] == target else (tool, target))

    def reward(self, room: Hashable, action: Action) -> None:
        if len(action.objects) == 1:
            self._interest.update([(room, *action.objects), (None, *action.objects)])


def _schedule(templates: list[str], emulator: Emulator) -> list[str]:
    """Orders the templates by how often people use them, and repeats the commonest."""
    usual = [template.split() for template in _USUAL_TEMPLATES.split(",")]
    variants = Counter(template.split()[0] for template in templates)
    due = []
    for template in templates:
        verb, *words = template.split()
        count: float = min(emulator.verb_count(template), 3000)
        if any(u[0].startswith(verb) and u[1:] == words for u in usual):  # verbs may be cut short
            count = 2000
        elif words not in ([], ["OBJ"]):
            count = min(count, 200) / variants[verb]
        due += [((turn + 1) ** 2 / (10 + count) ** 0.5, template) for turn in range(_MAX_TURNS)]
    end = max((time for time, _ in due[::_MAX_TURNS]), default=0)  # when the rarest has had a turn
    return [template for time, template in sorted(due) if time <= end]
