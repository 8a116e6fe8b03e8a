"""A tour walks the map from a state, and repeats a random choice of the commands that have worked.

It brings together what was found in different states, and can equip itself before a one-way door.
"""

import random
from collections.abc import Hashable

from assistant.sources.games._explorer.archive import Archive
from assistant.sources.games._explorer.simulator import Simulator, State
from assistant.sources.games._explorer.world_model import ANYWHERE, Operator, WorldModel

_MAX_HELPERS = 12


class Tour:
    def __init__(
        self,
        state: State,
        simulator: Simulator,
        model: WorldModel,
        archive: Archive,
        rng: random.Random,
    ) -> None:
        self.state = state
        self._simulator, self._model, self._archive, self._rng = simulator, model, archive, rng
        self._needed = 0  # the preconditions of the exits, and of what scores
        for operators in model.operators.values():
            for operator in operators:
                if operator.successes > 2 and (operator.scores or operator.is_exit):
                    self._needed |= operator.preconditions
        # Tours differ, since it is not known which commands are needed and which do harm.
        self._eagerness, self._care = rng.choice((0.15, 0.5, 0.95)), rng.choice((0.6, 0.9, 1))
        self._picks_up = rng.random() < 0.6
        self._picked_up: set[Hashable] = set()  # rooms
        self._wanted: dict[Hashable, list[Operator]] = {}
        self._blocked: set[Operator] = set()
        self._retry_below: dict[Operator, int] = {}  # a count of missing preconditions

    def paths(self) -> dict[Hashable, tuple[Operator, ...]]:
        return dict(self._model.paths(self.state.room, self._blocked))

    def advance(self) -> bool:
        """Goes to a near room that has something left to do. Returns False if there is none."""
        for room, path in self._model.paths(self.state.room, self._blocked):
            goals = (o for o in self._pending(room) if o.scores or not o.is_exit)
            goal = next((o for o in goals if o.effects & ~self.state.history), None)
            if (goal or self._has_dropped_in(room)) and self._rng.random() < 0.85:
                if self.walk(path) and goal and goal in self._pending(room):
                    self._apply(goal)
                return True
        return False

    def walk(self, path: tuple[Operator, ...]) -> bool:
        """Follows the exits, and does what can be done in each room. Returns False if one fails."""
        for operator in path:
            self._work_here()
            if not (self._apply(operator) or self._prepare_and_apply(operator)):
                self._blocked.add(operator)
                return False
        self._work_here()
        return True

    def drop(self, count: int) -> None:
        before, held = self.state, self._simulator.facts.holdings
        drops = [o for o in self._model.operators[ANYWHERE] if o.gain == -1]
        drops = [o for o in drops if o.effects & ~before.facts]
        drops = [o for o in drops if not self._model.missing(o, before) & held] or drops
        for operator in self._rng.sample(drops, min(len(drops), 2 + count)):
            if len(before.carried) - len(self.state.carried) < count:
                self._try_here(operator.command)

    def _work_here(self) -> None:
        room = self.state.room
        for _ in range(3):  # one command may make another possible
            before = self.state
            for operator in self._pending(room) + self._pending(ANYWHERE):
                if operator.is_exit or not operator.effects & ~self.state.facts:
                    continue
                is_goal = operator.effects & ~self.state.history and operator.room == room
                if not self._apply(operator) and is_goal:
                    self._prepare_and_apply(operator)
            if self.state is before:
                break
        if self._has_dropped_in(room):
            self._picked_up.add(room)
            self._try_here("take all")

    def _has_dropped_in(self, room: Hashable) -> bool:
        places = (place for _, place in self.state.dropped)
        return self._picks_up and room not in self._picked_up and room in places

    def _pending(self, room: Hashable) -> list[Operator]:
        if room not in self._wanted:
            wanted = filter(self._wants, self._model.operators[room])
            self._wanted[room] = sorted(wanted, key=lambda o: (o.is_exit, o.command.count(" ")))
        absent = ~(self.state.facts | self._simulator.facts.noise)
        return [o for o in self._wanted[room] if o.effects & absent and self._may_try(o)]

    def _may_try(self, operator: Operator) -> bool:
        limit = self._retry_below.get(operator)
        return limit is None or self._model.missing(operator, self.state).bit_count() < limit

    def _wants(self, operator: Operator) -> bool:
        if operator.scores:
            return self._rng.random() < min(0.95, 8 * operator.reliability)
        facts, is_wait = self._simulator.facts, operator.command == "wait"
        if operator.effects & self._needed:
            chance = 0.3 if operator.gain < 0 or is_wait else self._care
        elif operator.gain < 0 or is_wait:
            chance = 0.02
        elif operator.gain > 0:
            chance = self._eagerness**0.2
        else:
            chance = self._eagerness * (1 if operator.effects & ~facts.flags else 0.4)
        chance *= 0.1 if operator.effects & self._model.traps else 1
        return self._rng.random() < chance * min(1, 4 * operator.reliability)

    def _prepare_and_apply(self, operator: Operator) -> bool:
        """Tries a command that failed again, after meeting the preconditions that it can here."""
        before, operators = self.state, self._model.operators
        missing = self._model.missing(operator, before)
        if operator.gain > 0 and len(before.carried) > 3 and operator.reliability > 0.3:
            self.drop(1)  # many games limit what can be carried
        elif missing and self._rng.random() < 0.4:
            here = (o for o in operators[before.room] + operators[ANYWHERE] if not o.is_exit)
            helpers = (o for o in here if o.effects & missing and o.reliability > 0.2)
            for helper in sorted(helpers, key=lambda o: o.gain < 0)[:_MAX_HELPERS]:
                if helper.effects & missing & ~self.state.facts:
                    self._try_here(helper.command, helper.repeats)
        if self.state is not before and self._apply(operator):
            return True
        self.state = before
        return False

    def _try_here(self, command: str, repeats: int = 1) -> None:
        child = self._simulator.step(self.state, command, repeats)
        if child and child.room == self.state.room and child.score >= self.state.score:
            self.state = child

    def _apply(self, operator: Operator) -> bool:
        state, repeats = self.state, operator.repeats + 3 * (operator.repeats > 1)
        if child := self._simulator.step(state, operator.command, repeats):
            self._archive.record(state, operator.command, child)
        if child and child.score >= state.score and operator.explains(state, child):
            self.state, self._retry_below[operator] = child, 0
            self._blocked = {o for o in self._blocked if not self._may_try(o)}
            return True
        missing = self._model.missing(operator, state).bit_count()
        was_due = operator.is_exit or operator.effects & ~state.history
        is_excused = operator in self._retry_below or (missing and operator.room is ANYWHERE)
        if was_due and not is_excused:
            self._model.record_failure(operator, state)
        self._retry_below[operator] = (missing + 1) // 2
        return False
