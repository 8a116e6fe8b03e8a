"""Searches saved states as Go-Explore does: select a promising one, and do a rollout from it.

A cell is a score, a room and an inventory. Each keeps the state whose trajectory caused the most
events, an event being a change to the world or a response that was never seen before.
Commands that had an effect in a room are remembered, and tried again from other states.
"""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from assistant.sources.games._emulator import Change, Snapshot, StepResult, descendants
from assistant.sources.games._game import Game
from assistant.sources.games._sampler import ActionSampler
from assistant.sources.games._scope import normalized_response
from assistant.sources.games._valid_actions import Action

_Trajectory: TypeAlias = "tuple[_Trajectory, str] | None"  # the commands so far, last first

_EXPLOIT_RATE = 0.5  # the share of rollouts that mostly repeat what is known to work
_ROLLOUT_STEPS = 40
_MAX_CELLS = 12  # of one room at one score
_MAX_LEVELS = 14  # scores
_LEVEL_DECAY = 0.6
_WARM_UP_STEPS = 400
_MAX_KEYS = 8  # that a game may ask for in a row
_MAX_MENTIONS = 40  # words kept from the responses in a room


@dataclass(slots=True, eq=False)
class _Node:
    snapshot: Snapshot
    trajectory: _Trajectory
    length: int
    score: int
    room: Hashable
    carried: Hashable  # the inventory: object numbers, or words without the tree
    item_count: int
    events: int  # a bit for each
    objects: tuple[list[str], list[str]] | None = None
    visits: int = 0

    @property
    def fitness(self) -> float:
        return self.events.bit_count() + 3 * self.item_count - self.length / 40


@dataclass(slots=True)
class _ActionStats:
    """The record of a command that has had an effect in a room."""

    events: int
    value: float
    leads_to: Hashable | None = None
    successes: int = 1
    failures: int = 0


@dataclass
class _Level:
    """The cells of one score, by room and then by inventory."""

    rooms: dict[Hashable, dict[Hashable, _Node]] = field(default_factory=dict)
    visits: Counter[Hashable] = field(default_factory=Counter)


class Search:
    """The explorer's search. Unless that aid is off, it reads the tree, hidden objects too."""

    def __init__(self, game: Game, seed: int) -> None:
        game._use("save", "seed")
        self._game, self._emulator, self._rng = game, game._emulator, random.Random(seed)
        self._player = self._emulator.player if game._may_use("tree") else None
        self._sees_changes = game._may_use("changes")
        with_templates = game._may_use("templates")
        self._sampler = ActionSampler(self._emulator, self._rng, with_templates=with_templates)
        self._scope = game._scope
        self._levels: dict[int, _Level] = defaultdict(_Level)
        self._stats: dict[Hashable, dict[str, _ActionStats]] = defaultdict(dict)
        self._mentions: dict[Hashable, dict[str, None]] = defaultdict(dict)
        self._room_visits = Counter[Hashable]()
        self._event_bits: dict[Hashable, int] = {}
        self._responses: set[str] = set()
        self.steps = 0
        trajectory, opening = self._skip_key_prompts(None, self._emulator.reset(game.seed))
        self._best_score = opening.score or 0
        self._improved: _Trajectory = None  # a new best that is not yet reported
        self._root = root = self._new_node(trajectory, 0, self._best_score, 0)
        self._ever_written = root.snapshot[0] != root.snapshot[0]
        self._add_mentions(root.room, opening.text)
        self._archive(root)

    def follow(self, commands: list[str]) -> None:
        """Replays the route of an earlier search, so that this one can go on from it."""
        node = self._root
        for command in filter(None, commands):  # keys are pressed as they are asked for
            if (child := self._expand(node, Action(command))) is None:
                if (outcome := self._emulator.step_from(node.snapshot, command)).is_over:
                    return
                trajectory = node.trajectory, command
                child = self._new_node(trajectory, node.length + 1, outcome.score or 0, node.events)
            node = child

    def improvements(self, seconds: float) -> Iterator[list[str] | None]:
        """Yields after each rollout: the commands of a new best score, or else None."""
        deadline, top = time.monotonic() + seconds, self._game.max_score
        while time.monotonic() < deadline and (top is None or self._best_score < top):
            self._rollout(self._select())
            yield _commands(self._improved) or None
            self._improved = None

    def _select(self) -> _Node:
        rng = self._rng
        scores = sorted(self._levels, reverse=True)
        for dropped in scores[_MAX_LEVELS:]:
            del self._levels[dropped]
        levels = [self._levels[score] for score in scores[:_MAX_LEVELS]]
        weights = [
            _LEVEL_DECAY**at / (30 + level.visits.total()) ** 0.5 for at, level in enumerate(levels)
        ]
        [level] = rng.choices(levels, weights)
        weights = [
            1 / (1 + level.visits[r]) ** 0.7 / (3 + self._room_visits[r]) for r in level.rooms
        ]
        [room] = rng.choices(list(level.rooms), weights)
        cells = list(level.rooms[room].values())
        top = max(cell.fitness for cell in cells)
        [node] = rng.choices(
            cells, [1 / (2 + top - c.fitness) / (1 + c.visits) ** 0.5 for c in cells]
        )
        level.visits[room] += 1
        self._room_visits[room] += 1
        node.visits += 1
        return node

    def _rollout(self, node: _Node) -> None:
        rng, exploits = self._rng, self._rng.random() < _EXPLOIT_RATE
        for _ in range(_ROLLOUT_STEPS // 2 if exploits else _ROLLOUT_STEPS):
            draw, action = rng.random(), None
            if draw < (0.75 if exploits else 0.05):
                action = self._sample_known(node, may_leave=exploits)
            prefers_moving = exploits or node.room not in self._stats
            if action is None and rng.random() < (0.6 if prefers_moving else 0.08):
                action = Action(rng.choice(self._sampler.directions or ["wait"]))
            action = action or self._sampler.sample(node.room, *self._objects(node))
            child = self._expand(node, action)
            if child and (exploits or child.room == node.room):
                # Dropping things is seldom progress, so it is archived but seldom built on.
                is_loss = child.item_count < node.item_count and child.score <= node.score
                node = node if is_loss and rng.random() < 0.8 else child

    def _sample_known(self, node: _Node, *, may_leave: bool) -> Action | None:
        level, commands, weights = self._levels[node.score], [], []
        for command, stats in self._stats[node.room].items():
            weight = stats.value * (stats.successes / (stats.successes + stats.failures)) ** 0.7
            is_new = stats.events & ~node.events
            if stats.leads_to is not None and may_leave:
                is_unreached = stats.leads_to not in level.rooms
                weight *= 1 + 3 * is_unreached + 2 * bool(is_new)
            elif not is_new or stats.leads_to is not None:
                continue
            commands.append(command)
            weights.append(weight)
        return Action(self._rng.choices(commands, weights)[0]) if commands else None

    def _expand(self, node: _Node, action: Action) -> _Node | None:
        """Takes the action. Returns the next state, if it is worth exploring further."""
        emulator, command = self._emulator, str(action)
        outcome = emulator.step_from(node.snapshot, command)
        self.steps += 1
        trajectory: _Trajectory = node.trajectory, command
        if emulator.awaits_key:
            trajectory, outcome = self._skip_key_prompts(trajectory, outcome)
        score = outcome.score or 0
        if emulator.has_halted or score > (self._game.max_score or score):
            return None
        if score > self._best_score:
            self._best_score, self._improved = score, trajectory
        if emulator.awaits_key:
            return None
        stats = self._stats[node.room].get(command)
        changes = emulator.changes() if self._sees_changes else ()
        events = 0 if outcome.is_over else self._events(node, action, outcome, changes)
        if outcome.is_over or not (events or changes or score != node.score):
            if stats:
                stats.failures += 1
            if command == "wait" and not outcome.is_over and self._rng.random() < 0.3:
                return self._new_node(trajectory, node.length + 1, score, node.events)
            return None
        child = self._new_node(trajectory, node.length + 1, score, node.events | events)
        if child.room == node.room:
            self._add_mentions(node.room, outcome.text)
        self._update_stats(node, child, action, events, stats)
        self._archive(child)
        return child

    def _skip_key_prompts(
        self, trajectory: _Trajectory, outcome: StepResult
    ) -> tuple[_Trajectory, StepResult]:
        for _ in range(_MAX_KEYS):
            if outcome.is_over or not self._emulator.awaits_key:
                break
            later = self._emulator.step("")
            trajectory, outcome = (trajectory, ""), later._replace(text=outcome.text + later.text)
        return trajectory, outcome

    def _events(
        self, node: _Node, action: Action, outcome: StepResult, changes: tuple[Change, ...]
    ) -> int:
        """Returns the bit mask of the events that a step caused."""
        causes: list[Hashable] = [c for c in changes if not self._is_undoing(node, c)]
        if (outcome.score or 0) > node.score:
            causes.append(("scored", node.room, (outcome.score or 0) - node.score))
        if not changes:
            response = normalized_response(outcome.text, str(action).split())
            if response not in self._responses:
                self._responses.add(response)
                self._add_mentions(node.room, outcome.text)
                # A new response matters if the game also wrote where it never had: a flag was set.
                written = self._emulator.save()[0] != node.snapshot[0]
                if self.steps < _WARM_UP_STEPS:  # the parser still writes to new addresses
                    self._responses.remove(response)
                elif (written & ~self._ever_written).any() or not self._sees_changes:
                    causes.append(response)
                self._ever_written |= written
            elif str(action) in self._stats[node.room] and response in self._event_bits:
                causes.append(response)
        bits = self._event_bits
        return sum({bits.setdefault(cause, 1 << len(bits)) for cause in causes})

    def _is_undoing(self, node: _Node, change: Change) -> bool:
        kind, subject, value = change
        is_dropped = kind == "moved" and isinstance(node.carried, tuple) and subject in node.carried
        return kind == "cleared" or (is_dropped and value != self._player)

    def _update_stats(
        self, node: _Node, child: _Node, action: Action, events: int, stats: _ActionStats | None
    ) -> None:
        has_scored, has_left = child.score > node.score, child.room != node.room
        if stats:
            stats.successes += 1
            stats.value = 8 if has_scored else stats.value
            return
        peers = self._stats[node.room].values()
        if has_left:
            is_novel = all(other.leads_to != child.room for other in peers)
        else:
            is_novel = bool(events) and all(events & ~other.events for other in peers)
        if is_novel or (has_scored and all(other.value < 8 for other in peers)):
            gain = child.item_count - node.item_count
            value = 8 if has_scored else 1 if has_left else 4 if gain > 0 else 0.3 if gain else 1.5
            leads_to = child.room if has_left else None
            self._stats[node.room][str(action)] = _ActionStats(events, value, leads_to)
            self._sampler.reward(action, 5 if has_scored else 1)

    def _archive(self, node: _Node) -> None:
        cells = self._levels[node.score].rooms.setdefault(node.room, {})
        rival = cells.get(node.carried)
        if rival is None and len(cells) >= _MAX_CELLS:
            rival = min(cells.values(), key=lambda cell: cell.fitness - cell.visits / 4)
            if node.fitness > rival.fitness - rival.visits / 4:
                del cells[rival.carried]
                rival = None
        if rival is None or (rival.carried == node.carried and node.fitness > rival.fitness):
            cells[node.carried] = node

    def _new_node(self, trajectory: _Trajectory, length: int, score: int, events: int) -> _Node:
        snapshot = self._emulator.save()
        room: Hashable
        carried: Hashable
        if self._player is None:
            room = self._peek(snapshot, "look").partition("\n")[0][:60]
            carried = " ".join(sorted(self._scope.words_in(self._peek(snapshot, "inventory"))))
            count = carried.count(" ")
        else:
            parents = self._emulator.parents(snapshot)
            carried = tuple((parents == self._player).nonzero()[0].tolist())
            room, count = int(parents[self._player]), len(carried)
        return _Node(snapshot, trajectory, length, score, room, carried, count, events)

    def _objects(self, node: _Node) -> tuple[list[str], list[str]]:
        if node.objects is None:
            look = self._peek(node.snapshot, "look")
            inventory = self._peek(node.snapshot, "inventory")
            names = ""
            if self._player and isinstance(node.room, int):
                inside = descendants(self._emulator.parents(node.snapshot), node.room)
                names = self._emulator.names_of(inside)
                own = node.carried if isinstance(node.carried, tuple) else ()
                inventory += " " + self._emulator.names_of(own)
            texts = f"{' '.join(self._mentions[node.room])} {names} {look}"
            # What was out of reach may not be any more, so each is examined again now and then.
            scene = node.room, look[:40], self._room_visits[node.room].bit_length()
            carried, nearby = self._scope.carried_and_nearby(node.snapshot, inventory, texts, scene)
            # A topic, a password or a spell cannot be examined.
            mentions = list(self._mentions[node.room])
            node.objects = carried, nearby + self._rng.sample(mentions, min(len(mentions), 1))
        return node.objects

    def _add_mentions(self, room: Hashable, text: str) -> None:
        mentions = self._mentions[room]
        mentions |= dict.fromkeys(self._scope.words_in(text))
        for word in list(mentions)[:-_MAX_MENTIONS]:
            del mentions[word]

    def _peek(self, snapshot: Snapshot, command: str) -> str:
        return self._emulator.step_from(snapshot, command).text.strip()


def _commands(trajectory: _Trajectory) -> list[str]:
    commands = []
    while trajectory:
        trajectory, command = trajectory
        commands.append(command)
    return commands[::-1]
