"""A bottom-up chart parser, and the notation for its rules.

A rule's pattern is a list of parts: `word`, `this|that`, `optional?` or `<symbol>`. Its action gets
the context and the value of each symbol, and returns the phrase's value, or None to decline.
A pattern may open with START, to match only where a clause starts. It may close with END, to
match only where one ends, or with PAUSE, to match only where no noun follows ("at 5", but not
"at 5 shops"). One that opens with ALONE matches only the whole message. A symbol for words that
mean nothing by themselves, such as articles, gives the action no value.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from assistant._nlu.quantities.context import Context

SemanticAction = Callable[..., Any]
_ActionT = TypeVar("_ActionT", bound=SemanticAction)
_Edge = tuple[str, int, Any]  # a phrase that ends at the current word: symbol, first word, value

# With one value for each symbol and span of words, this keeps the work linear.
_LONGEST_PHRASE = 24
WORD = re.compile(r"\d+|[a-zß-öø-ɏ][a-zß-öø-ɏ\u0300-\u036f]*|\S")
CLAUSE_MARKS = frozenset(["", *'.,;:!?¿¡()"。、'])
_NO_VALUE = object()


class Phrase(NamedTuple):
    symbol: str
    start: int  # in characters
    end: int
    value: Any


class Words(NamedTuple):
    """The words of a text as the rules spell them. The parts of a contraction share its span."""

    spelled: list[str]
    spans: list[tuple[int, int]]


class _Completion(NamedTuple):
    symbol: str
    action: SemanticAction
    opening: str  # START, ALONE or nothing
    closing: str  # END, PAUSE or nothing


@dataclass(slots=True)
class _Node:
    """A node in the trie of all patterns."""

    children: dict[str, "_Node"] = field(default_factory=dict)
    completions: list[_Completion] = field(default_factory=list)

    def descendant(self, path: Iterable[str]) -> "_Node":
        """The node at the end of the path, which is made if there is none."""
        node = self
        for key in path:
            if key not in node.children:
                node.children[key] = _Node()
            node = node.children[key]
        return node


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
            opening = parts.pop(0) if parts[0] in ("START", "ALONE") else ""
            closing = parts.pop() if parts[-1] in ("END", "PAUSE") else ""
            choices = [
                [*part[:-1].split("|"), ""] if part.endswith("?") else part.split("|")
                for part in parts
            ]
            self.entries.append((choices, _Completion(f"<{symbol}>", action, opening, closing)))

    def rule(self, symbol: str, *patterns: str) -> Callable[[_ActionT], _ActionT]:
        def register(action: _ActionT) -> _ActionT:
            self.add(symbol, action, *patterns)
            return action

        return register

    def words(self, symbol: str, values: Mapping[str, Any]) -> None:
        """Gives values to patterns with no symbols. A key may list several, separated by ", "."""
        for patterns, value in values.items():
            self.add(symbol, constant(value), *patterns.split(", "))

    def first_words(self, symbols: Collection[str]) -> Iterator[str]:
        """The words that the patterns of those symbols may open with."""
        for choices, completion in self.entries:
            for keys in choices if completion.symbol[1:-1] in symbols else ():
                yield from filter(None, keys)
                if "" not in keys:
                    break

    def vocabulary(self, symbols: Collection[str] | None = None) -> Iterator[str]:
        """The words in the patterns of those symbols, or of all."""
        for choices, completion in self.entries:
            if symbols is None or completion.symbol[1:-1] in symbols:
                yield from (key for keys in choices for key in keys if key.isalpha())

    def markers(self, patterns: Mapping[str, str]) -> None:
        """Gives, for each symbol that has no value, its patterns, separated by ", "."""
        for symbol, listed in patterns.items():
            self.words(symbol, {listed: _NO_VALUE})


class Grammar:
    def __init__(
        self,
        rule_sets: Iterable[RuleSet],
        pauses: frozenset[str],
        spell: Callable[[str], Sequence[str]] | None = None,
    ) -> None:
        """`pauses` are the words that PAUSE allows. `spell` respells each word of a pattern."""
        self._root = _Node()
        self._followers = {"END": CLAUSE_MARKS, "PAUSE": CLAUSE_MARKS | pauses}
        for rules in rule_sets:
            for choices, completion in rules.entries:
                nodes = [self._root]
                for keys in choices:
                    paths = [spell(key) if spell and key else key.split() for key in keys]
                    nodes = [node.descendant(path) for node in nodes for path in paths]
                for node in nodes:
                    node.completions.append(completion)

    def parse(self, words: Words, terminals: Iterable[Phrase], context: Context) -> list[Phrase]:
        """Returns every phrase that the rules can build from the words and `terminals`."""
        spans = words.spans
        first_at = {start: index for index, (start, _) in enumerate(spans)}
        by_end: dict[int, list[_Edge]] = {}
        for symbol, start, end, value in terminals:
            if start in first_at:
                by_end.setdefault(end, []).append((f"<{symbol}>", first_at[start], value))
        chart = _Chart(self._root, words.spelled, self._followers, context)
        edges = [
            (symbol, first, last, value)
            for last, (_, end) in enumerate(spans)
            for (symbol, first), value in chart.read(last, by_end.get(end, ())).items()
        ]
        if len(first_at) < len(spans):  # of phrases with one span, keep that of the most words
            edges.sort(key=lambda edge: edge[2] - edge[1])
            edges = list({(e[0], spans[e[1]], spans[e[2]]): e for e in edges}.values())
        return [
            Phrase(symbol[1:-1], spans[first][0], spans[last][1], value)
            for symbol, first, last, value in edges
        ]


class _Chart:
    def __init__(
        self,
        root: _Node,
        words: list[str],
        followers: Mapping[str, frozenset[str]],
        context: Context,
    ) -> None:
        self._root, self._followers, self._context = root, followers, context
        self._words = [*words, ""]  # the blank stands both after the last and before the first
        # For each word, the patterns that are matched up to it: node, first word, values so far.
        self._open: list[list[tuple[_Node, int, tuple[Any, ...]]]] = [[(root, 0, ())]]

    def read(self, last: int, terminals: Iterable[_Edge]) -> dict[tuple[str, int], Any]:
        """Takes in a word. Returns the phrases that end with it, by symbol and first word."""
        self._open.append([(self._root, last + 1, ())])
        found: dict[tuple[str, int], Any] = {}
        agenda = [*terminals]
        self._advance(self._words[last], last, last, (), agenda)
        for symbol, first, value in agenda:  # which grows meanwhile
            if (symbol, first) not in found:
                found[symbol, first] = value
                self._advance(symbol, first, last, () if value is _NO_VALUE else (value,), agenda)
        return found

    def _advance(
        self, key: str, first: int, last: int, value: tuple[Any, ...], finished: list[_Edge]
    ) -> None:
        for node, origin, values in self._open[first]:
            child = node.children.get(key)
            if child is None or last - origin >= _LONGEST_PHRASE:
                continue
            if child.children:
                self._open[last + 1].append((child, origin, values + value))
            for symbol, action, opening, closing in child.completions:
                if opening and not self._opens(opening, origin, last):
                    continue
                if closing and self._words[last + 1] not in self._followers[closing]:
                    continue
                try:
                    result = action(self._context, *values, *value)
                except (ValueError, OverflowError):  # no such date
                    continue
                if result is not None:
                    finished.append((symbol, origin, result))

    def _opens(self, opening: str, first: int, last: int) -> bool:
        if self._words[first - 1] not in CLAUSE_MARKS:
            return False
        outside = chain(islice(self._words, first), islice(self._words, last + 1, None))
        return opening == "START" or CLAUSE_MARKS.issuperset(outside)
