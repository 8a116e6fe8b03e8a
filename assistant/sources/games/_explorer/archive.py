"""Keeps the best state for each score, each room and each fact, and picks one to return to."""

import random
from collections.abc import Hashable
from dataclasses import dataclass

from assistant.sources.games._explorer.facts import Facts, each_fact
from assistant.sources.games._explorer.simulator import State
from assistant.sources.games._explorer.world_model import Operator, WorldModel

_RANK_DECAY = 0.7  # of a score's weight, for each higher one
_ROOM_WEIGHT, _FLAG_WEIGHT, _LOSS_WEIGHT = 4, 0.4, 0.1  # other facts weigh 1


@dataclass(slots=True)
class _Cell:
    state: State
    weight: float
    visits: float = 0


class Archive:
    def __init__(self, facts: Facts, model: WorldModel, rng: random.Random) -> None:
        self._facts, self._model, self._rng = facts, model, rng
        self._by_score: dict[int, _Cell] = {}
        self._by_fact: dict[int, _Cell] = {}
        self._others: dict[Hashable, _Cell] = {}

    def record(self, state: State, command: str, child: State) -> Operator | None:
        """Keeps the child where it is the best, and teaches the model. Returns a new operator."""
        self.add(child, child.facts & ~state.facts & ~self._facts.noise)
        return self._model.record(state, command, child)

    def add(self, state: State, gained: int = 0) -> None:
        facts, fitness = self._facts, self.fitness(state)
        cells = [
            self._by_score.setdefault(state.score, _Cell(state, 1)),
            self._others.setdefault(state.room, _Cell(state, _ROOM_WEIGHT)),
        ]
        for fact in each_fact(gained):
            kind = (
                _LOSS_WEIGHT if fact & facts.losses else _FLAG_WEIGHT if fact & facts.flags else 1
            )
            weight = kind / gained.bit_count() ** 0.5
            cells.append(self._by_fact.setdefault(fact, _Cell(state, weight)))
        for cell in cells:
            if fitness > self.fitness(cell.state):
                cell.state = state

    def put(self, key: Hashable, state: State, weight: float) -> None:
        self._others[key] = _Cell(state, weight)

    def count_visit(self, state: State) -> None:
        """Makes the state's facts less novel, so that rare facts are returned to most."""
        for fact in each_fact(state.facts & ~self._facts.noise):
            if cell := self._by_fact.get(fact):
                cell.visits += 0.15

    def select_by_score(self) -> State:
        cells = [self._by_score[score] for score in sorted(self._by_score, reverse=True)]
        weights = [_RANK_DECAY**rank / (5 + cell.visits) ** 0.5 for rank, cell in enumerate(cells)]
        return self._visit(cells, weights)

    def select_by_novelty(self) -> State:
        cells = [cell for fact, cell in self._by_fact.items() if not fact & self._facts.noise]
        cells += self._others.values()
        return self._visit(cells, [cell.weight / (1 + cell.visits) ** 1.5 for cell in cells])

    def fitness(self, state: State) -> float:
        """Ranks states by score, and then by what they have and how soon they got it."""
        facts = state.facts & ~(self._facts.noise | self._facts.losses)
        gains = facts.bit_count() - 0.8 * (facts & self._facts.flags).bit_count()
        costs = state.length / 8 + 10 * state.is_dark + 5 * bool(facts & self._model.traps)
        return 1000 * state.score + gains + 2 * len(state.carried) - costs

    def _visit(self, cells: list[_Cell], weights: list[float]) -> State:
        [cell] = self._rng.choices(cells, weights)
        cell.visits += 1
        return cell.state
