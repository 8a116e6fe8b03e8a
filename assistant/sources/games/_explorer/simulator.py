"""The explorer's states, and the steps between them."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from assistant.sources.games._emulator import StepResult, descendants, without_status_line
from assistant.sources.games._explorer.facts import Facts
from assistant.sources.games._explorer.novelty import Flags, Responses
from assistant.sources.games._frotz import Snapshot
from assistant.sources.games._game import Game

_Route: TypeAlias = "tuple[_Route, str] | None"  # the commands so far, last first
_Change = tuple[str, Hashable, Hashable]

DARKNESS = re.compile(r"(?i)pitch.(black|dark)|too dark|^\W*darkness")

_MENU_ITEM = re.compile(r"(?m)^\W*(\d)\b")
_MAX_KEYS = 8  # that a game may ask for in a row
_MAX_REPEATS = 8


@dataclass(slots=True, eq=False)
class State:
    snapshot: Snapshot
    route: _Route
    score: int
    peak: int  # the highest score on the route
    room: Hashable
    carried: frozenset[Hashable]  # object numbers, or words without the tree
    length: int = 0
    facts: int = 0
    history: int = 0  # the facts that have held at any time
    dropped: tuple[tuple[Hashable, Hashable], ...] = ()  # things, each with its room
    is_dark: bool = False

    def commands(self) -> list[str]:
        route, commands = self.route, []
        while route:
            route, command = route
            commands.append(command)
        return commands[::-1]


def answers(snapshot: Snapshot) -> list[str]:
    """Returns the answers to the question or the menu that the game has just shown, if any."""
    text = snapshot.text.decode("cp1252", "replace")
    return _MENU_ITEM.findall(text) + ["yes", "no"] * ("?" in text[-200:])


class Simulator:
    """Tries commands from saved states, and tells which facts they change."""

    def __init__(self, game: Game) -> None:
        self._emulator, self._scope = game._emulator, game._scope
        self._player = self._emulator.player if game._may_use("tree") else None
        self._sees_changes, self._max_score = game._may_use("changes"), game.max_score
        route, opening = self._skip_key_prompts(None, self._emulator.reset(game.seed))
        self.facts = Facts()
        self._responses, self._flags = Responses(self._emulator), Flags(self._emulator, self.facts)
        self._first_changes: dict[Hashable, str] = {}  # of each attribute
        self._effective: set[str] = set()  # the starts of responses that came with a change
        self.steps = 0
        self.text, self.is_new_response = opening.text, False  # of the last step
        snapshot, score = self._emulator.save(), opening.score or 0
        self.start = self.best = State(snapshot, route, score, score, *self._locate(snapshot))

    def step(self, state: State, command: str, repeats: int = 1) -> State | None:
        """Returns the state after the command, or None if it did nothing or ended the game.

        It is given up to `repeats` times, and more while it gets new responses, as in a fight.
        """
        emulator, route = self._emulator, state.route
        emulator.restore(state.snapshot)
        self.text, self.is_new_response = "", False
        for turn in range(1, max(repeats, _MAX_REPEATS) + 1):
            self.steps += 1
            route, outcome = self._skip_key_prompts((route, command), emulator.step(command))
            score = outcome.score or 0
            if emulator.has_halted or score > (self._max_score or score):
                return None
            if score > self.best.score:
                self.best = replace(state, route=route, score=score)
            if outcome.is_over or emulator.awaits_key:
                return None
            self.text += (text := without_status_line(outcome.text))
            is_new, is_stock = self._responses.add(command, text)
            self.is_new_response |= is_new
            changes = [*self._changes(text, is_stock=is_stock)]
            if len(command) < 4 and command in answers(state.snapshot) and answers(emulator.save()):
                changes.append(("asked", None, text[:60]))  # a dialogue has gone on
            if changes or score != state.score:
                child = self._child(state, route, turn, score, changes)
                if (child.facts, child.room, score) != (state.facts, state.room, state.score):
                    self._effective.add(text[:30])
                    return child
                emulator.restore(child.snapshot)
            if turn >= repeats and not is_new:
                break
        return None

    def follow(self, commands: list[str]) -> Iterator[tuple[State, str, State]]:
        """Yields each command of a route, between the states before and after it."""
        state, emulator = self.start, self._emulator
        for command in filter(None, commands):  # keys are pressed as they are asked for
            outcome = emulator.step_from(state.snapshot, command)
            route, outcome = self._skip_key_prompts((state.route, command), outcome)
            if outcome.is_over:
                return
            self.text, changes = outcome.text, emulator.changes() if self._sees_changes else ()
            before, state = state, self._child(state, route, 1, outcome.score or 0, changes)
            self.best = state if state.score > self.best.score else self.best
            yield before, command, state

    def texts(self, state: State) -> tuple[str, str, str]:
        """Returns the inventory, the description, and the names of the room's objects."""
        inventory, look = (
            self._emulator.peek(state.snapshot, verb) for verb in ("inventory", "look")
        )
        if self._player is None:
            return inventory, look, ""
        parents, names_of = self._emulator.parents(state.snapshot), self._emulator.names_of
        others = (n for n in descendants(parents, parents[self._player]) if n != self._player)
        return f"{inventory} {names_of(descendants(parents, self._player))}", look, names_of(others)

    def _changes(self, text: str, *, is_stock: bool) -> Sequence[_Change]:
        if not self._sees_changes:  # then only the inventory and the description can tell
            return [("said", None, None)] if not is_stock or text[:30] in self._effective else []
        return self._emulator.changes() or [
            ("flag", *write) for write in self._flags.written(text, is_stock=is_stock)
        ]

    def _child(
        self, state: State, route: _Route, turns: int, score: int, changes: Sequence[_Change]
    ) -> State:
        snapshot = self._emulator.save()
        room, carried = self._locate(snapshot)
        child = State(snapshot, route, score, max(score, state.peak), room, carried)
        child.length, child.facts = state.length + turns, self._facts_after(state, child, changes)
        child.history = state.history | child.facts
        lost = state.carried - carried if score <= state.peak else ()
        still_dropped = (pair for pair in state.dropped if pair[0] not in carried)
        child.dropped = *still_dropped, *((thing, room) for thing in lost)
        stays_dark = state.is_dark and room == state.room and len(self.text) < 100
        child.is_dark = stays_dark or DARKNESS.search(self.text[:100]) is not None
        return child

    def _facts_after(self, state: State, child: State, changes: Sequence[_Change]) -> int:
        table, facts, player = self.facts, state.facts, self._emulator.player
        gained, lost = child.carried - state.carried, state.carried - child.carried
        for thing in sorted(gained | lost, key=str):
            facts = table.assign(facts, ("carried", thing), thing in gained)
        table.holdings |= sum(table.bit(("carried", thing), True) for thing in gained)
        table.losses |= sum(table.bit(("carried", thing), False) for thing in lost)
        for kind, subject, value in changes:
            variable: Hashable = kind, subject
            if kind in ("set", "cleared"):
                variable = subject, value
                value = kind if self._first_changes.setdefault(variable, kind) == kind else None
            elif kind == "said" and not (gained or lost) and child.room == state.room:
                variable, value = child.room, self._emulator.peek(child.snapshot, "look")
            elif kind == "moved" and (player in (subject, value) or (lost and value == child.room)):
                value = None  # the room and the inventory tell that
            elif kind == "moved" and lost:
                table.losses |= table.bit(variable, value)
            elif kind == "flag":
                table.flags |= table.bit(variable, value)
            facts = table.assign(facts, variable, value)
        if child.score > state.peak:
            facts |= table.bit(("scored", state.room, child.score - state.score), True)
        return facts

    def _locate(self, snapshot: Snapshot) -> tuple[Hashable, frozenset[Hashable]]:
        """Returns the room and what is carried."""
        if self._player is None:
            words = self._scope.words_in(self._emulator.peek(snapshot, "inventory"))
            return self._emulator.peek(snapshot, "look").partition(".")[0][:120], frozenset(words)
        parents = self._emulator.parents(snapshot)
        holder = int(parents[self._player])  # it may be a bed or a boat, so its parent counts too
        carried = frozenset((parents == self._player).nonzero()[0].tolist())
        return holder + (int(parents[holder]) << 16), carried

    def _skip_key_prompts(self, route: _Route, outcome: StepResult) -> tuple[_Route, StepResult]:
        for _ in range(_MAX_KEYS):
            if outcome.is_over or not self._emulator.awaits_key:
                break
            later = self._emulator.step("")
            route, outcome = (route, ""), later._replace(text=outcome.text + later.text)
        return route, outcome
