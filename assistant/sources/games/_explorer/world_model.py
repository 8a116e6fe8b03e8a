"""What the explorer has learned: a map, and the commands that have an effect."""

from collections import defaultdict, deque
from collections.abc import Container, Hashable, Iterator
from dataclasses import dataclass

from assistant.sources.games._explorer.facts import Facts, each_fact
from assistant.sources.games._explorer.simulator import State

ANYWHERE = None


@dataclass(slots=True, eq=False)
class Operator:
    """A command that has had an effect."""

    command: str
    room: Hashable  # or ANYWHERE, once it has had the same effect in two rooms
    leads_to: Hashable  # None if the player stays
    effects: int  # the facts that it makes true
    preconditions: int  # the facts that held each time that it worked
    repeats: int
    scores: bool
    gain: int  # in things carried
    successes: int = 1
    failures: int = 0

    @property
    def is_exit(self) -> bool:
        return self.leads_to is not None

    @property
    def reliability(self) -> float:
        return self.successes / (self.successes + self.failures)

    def explains(self, state: State, child: State) -> bool:
        if self.is_exit or child.room != state.room:
            return child.room == self.leads_to
        return bool(child.facts & ~state.facts & self.effects)


class WorldModel:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.operators: dict[Hashable, list[Operator]] = defaultdict(list)  # by room
        self._exits: dict[Hashable, list[Operator]] = defaultdict(list)
        self._by_command: dict[str, list[Operator]] = defaultdict(list)
        self._by_effect: dict[int, list[Operator]] = defaultdict(list)
        self._mobile = self._stuck = 0  # the facts that held when an exit worked, or failed

    @property
    def traps(self) -> int:
        """The facts with which the player has never got out of a room, such as sitting."""
        return self._stuck & ~self._mobile & ~self._facts.noise

    def missing(self, operator: Operator, state: State) -> int:
        return operator.preconditions & ~(state.facts | self._facts.noise)

    def record(self, state: State, command: str, child: State) -> Operator | None:
        """Learns from a step that had an effect. Returns its operator, if that is new."""
        if child.score < state.score:
            return None
        effects = child.facts & ~state.facts & ~self._facts.noise
        turns, gain = child.length - state.length, len(child.carried) - len(state.carried)
        leads_to, scores = child.room if child.room != state.room else None, child.peak > state.peak
        new = Operator(command, state.room, leads_to, effects, state.facts, turns, scores, gain)
        self._mobile |= state.facts if new.is_exit else 0
        peers = self._exits[state.room] if new.is_exit else self._by_command[command]
        same = (o for o in peers if o.command == command and o.explains(state, child))
        if any(self._merge(known, new) for known in same) or not self._adds_something(new):
            return None
        if gain < 0 and not (new.is_exit or scores) and effects.bit_count() == -gain:
            new.room = ANYWHERE  # it only drops things
        self.operators[new.room].append(new)
        peers.append(new)
        for fact in each_fact(0 if new.is_exit else effects):
            self._by_effect[fact].append(new)
        return new

    def record_failure(self, operator: Operator, state: State) -> None:
        operator.failures += 1
        if operator.is_exit and not self.missing(operator, state):
            self._stuck |= state.facts

    def paths(
        self, start: Hashable, blocked: Container[Operator]
    ) -> Iterator[tuple[Hashable, tuple[Operator, ...]]]:
        """Yields each room that can be reached, nearest first, with the exits that lead to it."""
        waiting, seen = deque[tuple[Hashable, tuple[Operator, ...]]]([(start, ())]), {start}
        while waiting:
            yield (found := waiting.popleft())
            room, path = found
            for operator in self._exits[room]:
                if operator.leads_to not in seen and operator not in blocked:
                    seen.add(operator.leads_to)
                    waiting.append((operator.leads_to, (*path, operator)))

    def _merge(self, known: Operator, new: Operator) -> bool:
        """Counts `new` as a success of `known`, unless the room makes a difference."""
        if known.room != new.room and (new.scores or known.scores or known.gain > 0):
            return False
        if known.room not in (new.room, ANYWHERE):
            self.operators[known.room].remove(known)
            self.operators[ANYWHERE].append(known)
            known.room = ANYWHERE
        known.successes += 1
        known.preconditions &= new.preconditions
        known.effects = known.effects & new.effects or known.effects
        known.scores |= new.scores
        return True

    def _adds_something(self, new: Operator) -> bool:
        """Whether no known operator does the same, reliably and with no further effects."""
        if new.is_exit:
            rivals = [o for o in self._exits[new.room] if o.leads_to == new.leads_to]
            as_good = (o.reliability > 0.3 and o.scores >= new.scores for o in rivals)
            return len(rivals) < 3 and not any(as_good)
        further, words = ~new.effects & ~self._facts.noise, new.command.count(" ")
        for fact in each_fact(new.effects):
            rivals = [o for o in self._by_effect[fact] if not o.effects & further]
            rivals = [o for o in rivals if o.scores >= new.scores]
            if len(rivals) < 4 and all(
                o.reliability < 0.2
                or (words < o.command.count(" ") and o.room in (new.room, ANYWHERE))
                for o in rivals
            ):
                return True
        return False
