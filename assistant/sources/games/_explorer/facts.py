"""Facts are the ways in which a state differs from the start, such as a door that is open.

A set of facts is an integer with a bit for each, since the search compares millions of them.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator


class Facts:
    """Gives each value of a variable its bit, and keeps sets of facts of one kind."""

    def __init__(self) -> None:
        self._bits: dict[Hashable, dict[Hashable, int]] = defaultdict(dict)
        self.known = 0
        self.holdings = 0  # that something is carried
        self.losses = 0  # that something was dropped or put away
        self.flags = 0  # that the game wrote to memory outside the object tree
        self.noise = 0  # flags that turned out to mean nothing

    def bit(self, variable: Hashable, value: Hashable) -> int:
        """Returns the fact that the variable has this value. None, its first value, is no fact."""
        bits = self._bits[variable]
        if value is not None and value not in bits:
            bits[value] = self.known + 1
            self.known |= bits[value]
        return bits.get(value, 0)

    def about(self, variable: Hashable) -> int:
        return sum(self._bits[variable].values())

    def assign(self, facts: int, variable: Hashable, value: Hashable) -> int:
        return facts & ~self.about(variable) | self.bit(variable, value)


def each_fact(facts: int) -> Iterator[int]:
    while facts:
        yield (fact := facts & -facts)
        facts ^= fact
