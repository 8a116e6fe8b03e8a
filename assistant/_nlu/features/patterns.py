"""Finds regexes and lookup entries in a message."""

import logging
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import regex

from assistant._nlu.features.tokens import Token, fold, inside_word
from assistant._nlu.settings import PatternOptions

logger = logging.getLogger(__name__)

PATTERNS = "patterns.json"
_REGEX_SECONDS = 0.25  # an author's regex may backtrack for ever on a user's message
# An escape or a count, which stay; or a symbol that is plain text to `re` and syntax to `regex`.
_DIALECT = regex.compile(r"(\\N\{.*?\}|\\.|\{(?:\d+|\d*,\d*)\})|\{|(?<=\[):")
_INTRODUCTION = regex.compile(r"\b(name is|name['\u2019]s|named|called)\s+$", regex.IGNORECASE)


class Hit(NamedTuple):
    name: str
    start: int
    end: int


class PatternData(msgspec.Struct, frozen=True):
    options: PatternOptions
    regexes: list[tuple[str, str]]  # name and pattern
    lookups: dict[str, list[str]]  # folded and sorted
    doubtful: dict[str, list[str]] = {}  # of each table, the names that are everyday words too


def find_phrases(
    phrases: list[str], text: str, tokens: list[Token], *, cased: bool, whole_words: bool = True
) -> Iterator[tuple[int, int, str]]:
    """The longest of the folded, sorted `phrases` from each place on, without overlaps.

    A sorted list serves as a trie that needs no building, and its size hardly matters.
    """
    if not whole_words:
        tokens = [Token(text[i], i, i + 1) for token in tokens for i in range(*token[1:])]
    spellings = [fold(token.text, cased) for token in tokens]
    free_from = 0
    for first, (_, start, _) in enumerate(tokens):
        if start < free_from or (whole_words and inside_word(text, start)):
            continue
        longest, phrase = None, ""
        for last in range(first, len(tokens)):
            spaced = last > first and tokens[last].start > tokens[last - 1].end
            phrase += " " * spaced + spellings[last]
            at = bisect_left(phrases, phrase)
            if at == len(phrases) or not phrases[at].startswith(phrase):
                break
            end = tokens[last].end
            if phrases[at] == phrase and not (whole_words and inside_word(text, end)):
                longest = (start, end, phrase)
        if longest:
            free_from = longest[1]
            yield longest


def _written_as_name(text: str, start: int, end: int) -> bool:
    """With a capital that no sentence's start explains, or after words that announce a name."""
    before, entry = text[max(start - 20, 0) : start], text[start:end]
    if _INTRODUCTION.search(before):
        return True
    if len(entry) == 1 or text.isupper():
        return False
    alone = len(text) < len(entry) + 4 and text.strip(" .!") == entry
    opens_sentence = before.rstrip(" \"'(")[-1:] in ("", ".", "!", "?", "\n")
    telling = entry if alone or not opens_sentence else entry[1:]
    return any(map(str.isupper, telling))


def _compile(pattern: str, flags: int) -> regex.Pattern[str]:
    """Authors write for `re`, which the readers check with, but only `regex` has a time-out."""
    return regex.compile(_DIALECT.sub(lambda match: match[1] or f"\\{match[0]}", pattern), flags)


class Patterns:
    def __init__(self, data: PatternData) -> None:
        self.data = data
        flags = 0 if data.options.cased_regexes else regex.IGNORECASE
        self._regexes = [(name, _compile(pattern, flags)) for name, pattern in data.regexes]
        self._doubtful = {name: set(entries) for name, entries in data.doubtful.items()}

    @classmethod
    def load(cls, content: bytes) -> "Patterns":
        return cls(msgspec.json.decode(content, type=PatternData))

    def find(self, text: str, tokens: list[Token]) -> list[Hit]:
        hits: list[Hit] = []
        for name, pattern in self._regexes:
            try:
                matches = pattern.finditer(text, timeout=_REGEX_SECONDS)
                hits += [Hit(name, *match.span()) for match in matches if match.group().strip()]
            except TimeoutError:
                logger.warning(
                    "The regex '%s' was too slow on a message and was skipped for it. "
                    "Look for nested repetition in: %s",
                    name,
                    pattern.pattern,
                )
        options = self.data.options
        for name, phrases in self.data.lookups.items():
            found = find_phrases(
                phrases, text, tokens, cased=options.cased_lookups, whole_words=options.whole_words
            )
            doubtful = self._doubtful.get(name, ())
            hits += [
                Hit(name, start, end)
                for start, end, phrase in found
                if phrase.casefold() not in doubtful or _written_as_name(text, start, end)
            ]
        return hits
