"""A search over saved states in the manner of Go-Explore: return to a promising one, and explore.

A cell is a score, a room and what is carried. Each keeps the state that has set off the most
events on its way, an event being a change to the world or a response that was never seen before.
Commands that did something in a room are remembered, and tried again from other states.
"""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from assistant.sources.games._game import Game, contents
from assistant.sources.games._proposals import Proposals
from assistant.sources.games._scope import masked
from assistant.sources.games._valid import Action

if TYPE_CHECKING:
    from assistant.sources.games._machine import Change, Outcome, Snapshot

_Trail: TypeAlias = "tuple[_Trail, str] | None"  # the commands so far, last first

_TRAVELLING = 0.5  # the share of outings that mostly repeat what is known to work
_OUTING = 40  # commands
_MOST_CELLS = 12  # of one room at one score
_MOST_LEVELS = 14  # scores
_LEVEL_DECAY = 0.6
_WARMING_UP = 400  # commands
_MOST_KEYS = 8  # that a game may ask for in a row
_MOST_HEARD = 40  # words that responses have brought up in a room


@dataclass(slots=True, eq=False)
class _Node:
    snapshot: "Snapshot"
    trail: _Trail
    length: int
    score: int
    room: Hashable
    held: Hashable
    load: int
    events: int  # a bit for each
    things: tuple[list[str], list[str]] | None = None
    visits: int = 0

    @property
    def merit(self) -> float:
        return self.events.bit_count() + 3 * self.load - self.length / 40


@dataclass(slots=True)
class _Known:
    """A command that has done something in a room."""

    events: int
    worth: float
    leads_to: Hashable | None = None
    successes: int = 1
    failures: int = 0


@dataclass
class _Level:
    rooms: dict[Hashable, dict[Hashable, _Node]] = field(default_factory=dict)
    effort: Counter[Hashable] = field(default_factory=Counter)
    outings: int = 0


class Search:
    """It reads the object tree if it may, which shows hidden things too."""

    def __init__(self, game: Game, seed: int) -> None:
        game._use("save", "seed")
        self._game, self._machine, self._rng = game, game._machine, random.Random(seed)
        self._player = self._machine.player if game._may_use("tree") else None
        self._sees_changes = game._may_use("changes")
        with_templates = game._may_use("templates")
        self._proposals = Proposals(self._machine, self._rng, with_templates=with_templates)
        self._scope = game._scope
        self._levels: dict[int, _Level] = defaultdict(_Level)
        self._known: dict[Hashable, dict[str, _Known]] = defaultdict(dict)
        self._heard: dict[Hashable, dict[str, None]] = defaultdict(dict)
        self._room_effort = Counter[Hashable]()
        self._bits: dict[Hashable, int] = {}
        self._responses: set[str] = set()
        self.steps = 0
        trail, opening = self._press_on(None, self._machine.reset(game.seed))
        self._best, self._found = opening.score or 0, list[_Trail]()
        self._root = root = self._node(trail, 0, self._best, 0)
        self._ever_written = root.snapshot[0] != root.snapshot[0]
        self._hear(root.room, opening.text)
        self._keep(root)

    def follow(self, commands: list[str]) -> None:
        """Takes up the route of an earlier search."""
        node = self._root
        for command in filter(None, commands):  # keys are pressed as they are asked for
            if (following := self._try(node, Action(command))) is None:
                self._machine.restore(node.snapshot)
                if (outcome := self._machine.step(command)).is_over:
                    return
                trail = node.trail, command
                following = self._node(trail, node.length + 1, outcome.score or 0, node.events)
            node = following

    def improvements(self, seconds: float) -> Iterator[list[str] | None]:
        """The commands of each better score, and None now and then as a sign of life."""
        deadline, most = time.monotonic() + seconds, self._game.max_score
        while time.monotonic() < deadline and (most is None or self._best < most):
            self._outing(self._choose())
            yield _commands(self._found.pop()) if self._found else None
            self._found.clear()

    def _choose(self) -> _Node:
        rng = self._rng
        scores = sorted(self._levels, reverse=True)
        for dropped in scores[_MOST_LEVELS:]:
            del self._levels[dropped]
        levels = [self._levels[score] for score in scores[:_MOST_LEVELS]]
        weights = [
            _LEVEL_DECAY**at / (30 + level.outings) ** 0.5 for at, level in enumerate(levels)
        ]
        [level] = rng.choices(levels, weights)
        weights = [
            1 / (1 + level.effort[r]) ** 0.7 / (3 + self._room_effort[r]) for r in level.rooms
        ]
        [room] = rng.choices(list(level.rooms), weights)
        cells = list(level.rooms[room].values())
        top = max(cell.merit for cell in cells)
        [node] = rng.choices(
            cells, [1 / (2 + top - c.merit) / (1 + c.visits) ** 0.5 for c in cells]
        )
        level.outings += 1
        level.effort[room] += 1
        self._room_effort[room] += 1
        node.visits += 1
        return node

    def _outing(self, node: _Node) -> None:
        rng, is_travelling = self._rng, self._rng.random() < _TRAVELLING
        for _ in range(_OUTING // 2 if is_travelling else _OUTING):
            luck, action = rng.random(), None
            if luck < (0.75 if is_travelling else 0.05):
                action = self._recall(node, may_leave=is_travelling)
            is_roaming = is_travelling or node.room not in self._known
            if action is None and rng.random() < (0.6 if is_roaming else 0.08):
                action = Action(rng.choice(self._proposals.ways or ["wait"]))
            action = action or self._proposals.propose(node.room, *self._things(node))
            following = self._try(node, action)
            if following and (is_travelling or following.room == node.room):
                # Putting things away is seldom progress, so it is kept but seldom built on.
                is_a_loss = following.load < node.load and following.score <= node.score
                node = node if is_a_loss and rng.random() < 0.8 else following

    def _recall(self, node: _Node, *, may_leave: bool) -> Action | None:
        level, commands, weights = self._levels[node.score], [], []
        for command, known in self._known[node.room].items():
            weight = known.worth * (known.successes / (known.successes + known.failures)) ** 0.7
            is_new = known.events & ~node.events
            if known.leads_to is not None and may_leave:
                is_unreached = known.leads_to not in level.rooms
                weight *= 1 + 3 * is_unreached + 2 * bool(is_new)
            elif not is_new or known.leads_to is not None:
                continue
            commands.append(command)
            weights.append(weight)
        return Action(self._rng.choices(commands, weights)[0]) if commands else None

    def _try(self, node: _Node, action: Action) -> _Node | None:
        """The state that follows, if it is worth going on from."""
        machine, command = self._machine, str(action)
        machine.restore(node.snapshot)
        outcome = machine.step(command)
        self.steps += 1
        trail: _Trail = node.trail, command
        if machine.awaits_key:
            trail, outcome = self._press_on(trail, outcome)
        score = outcome.score or 0
        if machine.has_halted or score > (self._game.max_score or score):
            return None
        if score > self._best:
            self._best = score
            self._found.append(trail)
        if machine.awaits_key:
            return None
        known = self._known[node.room].get(command)
        changes = machine.changes() if self._sees_changes else ()
        events = 0 if outcome.is_over else self._events(node, action, outcome, changes, known)
        if outcome.is_over or not (events or changes or score != node.score):
            if known:
                known.failures += 1
            if command == "wait" and not outcome.is_over and self._rng.random() < 0.3:
                return self._node(trail, node.length + 1, score, node.events)
            return None
        following = self._node(trail, node.length + 1, score, node.events | events)
        if following.room == node.room:
            self._hear(node.room, outcome.text)
        self._learn(node, following, action, events, known)
        self._keep(following)
        return following

    def _press_on(self, trail: _Trail, outcome: "Outcome") -> tuple[_Trail, "Outcome"]:
        for _ in range(_MOST_KEYS):
            if outcome.is_over or not self._machine.awaits_key:
                break
            later = self._machine.step("")
            trail, outcome = (trail, ""), later._replace(text=outcome.text + later.text)
        return trail, outcome

    def _events(
        self,
        node: _Node,
        action: Action,
        outcome: "Outcome",
        changes: tuple["Change", ...],
        known: _Known | None,
    ) -> int:
        causes: list[Hashable] = [c for c in changes if not self._is_undoing(node, c)]
        if (outcome.score or 0) > node.score:
            causes.append(("scored", node.room, (outcome.score or 0) - node.score))
        if not changes:
            response = masked(outcome.text, str(action).split())
            if response not in self._responses:
                self._responses.add(response)
                self._hear(node.room, outcome.text)
                # A new response matters if the game also wrote where it never had: a flag was set.
                written = self._machine.save()[0] != node.snapshot[0]
                if self.steps < _WARMING_UP:  # the parser's own memory is still new
                    self._responses.remove(response)
                elif (written & ~self._ever_written).any() or not self._sees_changes:
                    causes.append(response)
                self._ever_written |= written
            elif known and response in self._bits:
                causes.append(response)
        return sum({self._bits.setdefault(cause, 1 << len(self._bits)) for cause in causes})

    def _is_undoing(self, node: _Node, change: "Change") -> bool:
        kind, subject, value = change
        is_dropped = kind == "moved" and isinstance(node.held, tuple) and subject in node.held
        return kind == "cleared" or (is_dropped and value != self._player)

    def _learn(
        self, node: _Node, following: _Node, action: Action, events: int, known: _Known | None
    ) -> None:
        has_scored, has_left = following.score > node.score, following.room != node.room
        if known:
            known.successes += 1
            known.worth = 8 if has_scored else known.worth
            return
        peers = self._known[node.room].values()
        if has_left:
            is_news = all(other.leads_to != following.room for other in peers)
        else:
            is_news = bool(events) and all(events & ~other.events for other in peers)
        if is_news or (has_scored and all(other.worth < 8 for other in peers)):
            gain = following.load - node.load
            worth = 8 if has_scored else 1 if has_left else 4 if gain > 0 else 0.3 if gain else 1.5
            leads_to = following.room if has_left else None
            self._known[node.room][str(action)] = _Known(events, worth, leads_to)
            self._proposals.reward(action, 5 if has_scored else 1)

    def _keep(self, node: _Node) -> None:
        cells = self._levels[node.score].rooms.setdefault(node.room, {})
        rival = cells.get(node.held)
        if rival is None and len(cells) >= _MOST_CELLS:
            rival = min(cells.values(), key=lambda cell: cell.merit - cell.visits / 4)
            if node.merit > rival.merit - rival.visits / 4:
                del cells[rival.held]
                rival = None
        if rival is None or (rival.held == node.held and node.merit > rival.merit):
            cells[node.held] = node

    def _node(self, trail: _Trail, length: int, score: int, events: int) -> _Node:
        snapshot = self._machine.save()
        if self._player is None:
            title = self._peek(snapshot, "look").partition("\n")[0][:60]
            words = " ".join(sorted(self._scope.words_in(self._peek(snapshot, "inventory"))))
            return _Node(snapshot, trail, length, score, title, words, words.count(" "), events)
        parents = self._machine.parents(snapshot)
        held = tuple((parents == self._player).nonzero()[0].tolist())
        room = int(parents[self._player])
        return _Node(snapshot, trail, length, score, room, held, len(held), events)

    def _things(self, node: _Node) -> tuple[list[str], list[str]]:
        if node.things is None:
            seen, carried = (
                self._peek(node.snapshot, "look"),
                self._peek(node.snapshot, "inventory"),
            )
            names = ""
            if self._player and isinstance(node.room, int):
                inside = contents(self._machine.parents(node.snapshot), node.room)
                names = " ".join(self._machine.object_names[number] for number in inside)
                own = node.held if isinstance(node.held, tuple) else ()
                carried += " " + " ".join(self._machine.object_names[number] for number in own)
            texts = f"{' '.join(self._heard[node.room])} {names} {seen}"
            # What was out of reach may not be any more, so each is examined again now and then.
            setting = node.room, seen[:40], self._room_effort[node.room].bit_length()
            held, about = self._scope.held_and_about(node.snapshot, carried, texts, setting)
            # A topic, a password or a spell cannot be examined.
            heard = list(self._heard[node.room])
            node.things = held, about + self._rng.sample(heard, min(len(heard), 1))
        return node.things

    def _hear(self, room: Hashable, text: str) -> None:
        heard = self._heard[room]
        heard |= dict.fromkeys(self._scope.words_in(text))
        for word in list(heard)[:-_MOST_HEARD]:
            del heard[word]

    def _peek(self, snapshot: "Snapshot", command: str) -> str:
        self._machine.restore(snapshot)
        return self._machine.step(command).text.strip()


def _commands(trail: _Trail) -> list[str]:
    commands = []
    while trail:
        trail, command = trail
        commands.append(command)
    return commands[::-1]
