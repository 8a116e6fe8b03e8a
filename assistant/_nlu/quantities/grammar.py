"""A bottom-up chart parser, and the notation for its rules.

A rule's pattern is a list of parts: `word`, `this|that`, `optional?` or `<symbol>`. Its action gets
the context and the value of each symbol, and returns the phrase's value, or None to decline.
A pattern may open with START, to match only where a clause starts. It may close with END, to
match only where one ends, or with PAUSE, to match only where no noun follows ("at 5", but not
"at 5 shops").
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple, TypeVar

from assistant._nlu.quantities.context import Context

SemanticAction = Callable[..., Any]
_ActionT = TypeVar("_ActionT", bound=SemanticAction)
_Edge = tuple[str, int, Any]  # a phrase that ends at the current word: symbol, first word, value

# With one value for each symbol and span of words, this keeps the work linear.
_LONGEST_PHRASE = 24
WORD = re.compile(r"\d+|[a-zß-öø-ɏ]+|\S")
_CLAUSE_MARKS = frozenset(["", *'.,;:!?()"。、'])
_AFTER_A_PHRASE = (
    "a about after also an and are as at because before but by can could do does during for from "
    "i if in instead is it maybe my near next ok okay on or our please pls sharp should so thank "
    "thanks that the then this till to too until was we when which will with works would you your"
)
_PAUSES = _CLAUSE_MARKS | frozenset(_AFTER_A_PHRASE.split())
_FOLLOWERS = {"END": _CLAUSE_MARKS, "PAUSE": _PAUSES}


class Phrase(NamedTuple):
    symbol: str
    start: int  # in characters
    end: int
    value: Any


class _Completion(NamedTuple):
    symbol: str
    action: SemanticAction
    opens_clause: bool
    followers: frozenset[str] | None


@dataclass(slots=True)
class _Node:
    """A node in the trie of all patterns."""

    children: dict[str, "_Node"] = field(default_factory=dict)
    completions: list[_Completion] = field(default_factory=list)


def same(context: Context, value: Any) -> Any:
    return value


def constant(value: Any) -> SemanticAction:
    return lambda context: value


def pure(function: Callable[..., Any]) -> SemanticAction:
    """Makes an action of a function that needs no context."""
    return lambda context, *values: function(*values)


def swapped(action: SemanticAction) -> SemanticAction:
    """Adapts an action to a pattern that has its two symbols in the other order."""
    return lambda context, first, second: action(context, second, first)


class RuleSet:
    def __init__(self) -> None:
        self.entries: list[tuple[list[list[str]], _Completion]] = []

    def add(self, symbol: str, action: SemanticAction, *patterns: str) -> None:
        for pattern in patterns:
            parts = pattern.split()
            opens, followers = parts[0] == "START", _FOLLOWERS.get(parts[-1])
            choices = [
                [*part[:-1].split("|"), ""] if part.endswith("?") else part.split("|")
                for part in parts[opens : -1 if followers else None]
            ]
            self.entries.append((choices, _Completion(symbol, action, opens, followers)))

    def rule(self, symbol: str, *patterns: str) -> Callable[[_ActionT], _ActionT]:
        def register(action: _ActionT) -> _ActionT:
            self.add(symbol, action, *patterns)
            return action

        return register

    def words(self, symbol: str, values: Mapping[str, Any]) -> None:
        """Gives values to patterns with no symbols. A key may list several, separated by ", "."""
        for patterns, value in values.items():
            self.add(symbol, constant(value), *patterns.split(", "))


class Grammar:
    def __init__(self, rule_sets: Iterable[RuleSet]) -> None:
        self._root = _Node()
        for rules in rule_sets:
            for choices, completion in rules.entries:
                for path in product(*choices):
                    node = self._root
                    for key in filter(None, path):
                        node = node.children.setdefault(key, _Node())
                    node.completions.append(completion)

    def parse(
        self, words: Sequence[re.Match[str]], terminals: Iterable[Phrase], context: Context
    ) -> list[Phrase]:
        """Returns every phrase that the rules can build from the words and `terminals`."""
        first_at = {word.start(): index for index, word in enumerate(words)}
        by_end: dict[int, list[_Edge]] = {}
        for symbol, start, end, value in terminals:
            if start in first_at:
                by_end.setdefault(end, []).append((f"<{symbol}>", first_at[start], value))
        chart = _Chart(self._root, [word[0] for word in words], context)
        return [
            Phrase(symbol[1:-1], words[first].start(), word.end(), value)
            for last, word in enumerate(words)
            for (symbol, first), value in chart.read(last, by_end.get(word.end(), ())).items()
        ]


class _Chart:
    def __init__(self, root: _Node, words: list[str], context: Context) -> None:
        self._root = root
        self._words = [*words, ""]  # the blank stands both after the last and before the first
        self._context = context
        # For each word, the patterns that are matched up to it: node, first word, values so far.
        self._open: list[list[tuple[_Node, int, tuple[Any, ...]]]] = [[(root, 0, ())]]

    def read(self, last: int, terminals: Iterable[_Edge]) -> dict[tuple[str, int], Any]:
        """Takes in a word. Returns the phrases that end with it, by symbol and first word."""
        self._open.append([(self._root, last + 1, ())])
        found: dict[tuple[str, int], Any] = {}
        agenda = deque(terminals)
        agenda += self._advance(self._words[last], last, last, ())
        while agenda:
            symbol, first, value = agenda.popleft()
            if (symbol, first) not in found:
                found[symbol, first] = value
                agenda += self._advance(symbol, first, last, (value,))
        return found

    def _advance(self, key: str, first: int, last: int, value: tuple[Any, ...]) -> list[_Edge]:
        finished = []
        for node, origin, values in self._open[first]:
            child = node.children.get(key)
            if child is None or last - origin >= _LONGEST_PHRASE:
                continue
            if child.children:
                self._open[last + 1].append((child, origin, values + value))
            for symbol, action, opens_clause, followers in child.completions:
                if opens_clause and self._words[origin - 1] not in _CLAUSE_MARKS:
                    continue
                if followers and self._words[last + 1] not in followers:
                    continue
                try:
                    result = action(self._context, *values, *value)
                except (ValueError, OverflowError):  # no such date
                    continue
                if result is not None:
                    finished.append((f"<{symbol}>", origin, result))
        return finished
