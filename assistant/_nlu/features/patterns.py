"""Finds regexes and lookup entries in a message."""

import logging
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple, Self

from msgspec import Struct, field

from assistant._nlu.features.tokens import Token, compiled, fold, inside_word
from assistant._plugins.options import Options

logger = logging.getLogger(__name__)

_REGEX_SECONDS = 0.25  # an author's regex may backtrack for ever on a user's message
# Group 1, an escape or a count, is kept. The rest is plain text to `re` and syntax to `regex`.
_DIALECT = r"(\\N\{.*?\}|\\.|\{(?:\d+|\d*,\d*)\})|\{|(?<=\[):"
_INTRODUCTION = r"(?i)\b(name is|name['\u2019]s|named|called)\s+$"


class PatternMatch(NamedTuple):
    name: str
    start: int
    end: int

    def cuts_word(self, text: str) -> bool:
        return inside_word(text, self.start) or inside_word(text, self.end)


class PatternOptions(Struct, frozen=True):
    use_regexes: bool = field(name="use_regexes", default=True)
    use_lookups: bool = field(name="use_lookups", default=True)
    cased_regexes: bool = field(name="cased_regexes", default=True)
    cased_lookups: bool = field(name="cased_lookups", default=False)
    whole_words: bool = field(name="whole_words", default=True)

    @classmethod
    def read(cls, options: Options, cased_regexes: bool) -> Self:
        cased = options.get("case_sensitive", bool, "true or false")
        return cls(
            use_regexes=options.flag("use_regexes", True),
            use_lookups=options.flag("use_lookup_tables", True),
            cased_regexes=cased_regexes if cased is None else cased,
            cased_lookups=bool(cased),
            whole_words=options.flag("use_word_boundaries", True),
        )


class PatternData(Struct, frozen=True):
    options: PatternOptions = field(name="options")
    regexes: list[tuple[str, str]] = field(name="regexes")  # name and pattern
    lookups: dict[str, list[str]] = field(name="lookups")  # folded and sorted
    # For each table, the names that are also everyday words.
    ambiguous: dict[str, list[str]] = field(name="doubtful", default_factory=dict)


def find_phrases(
    phrases: list[str], text: str, tokens: list[Token], *, cased: bool, whole_words: bool = True
) -> Iterator[tuple[int, int, str]]:
    """Finds the longest of the folded, sorted `phrases` at each token, without overlaps.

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
    """Whether the span has a capital that no sentence's start explains, or follows 'name is'."""
    before, entry = text[max(start - 20, 0) : start], text[start:end]
    if compiled(_INTRODUCTION).search(before):
        return True
    if len(entry) == 1 or text.isupper():
        return False
    alone = len(text) < len(entry) + 4 and text.strip(" .!") == entry
    opens_sentence = before.rstrip(" \"'(")[-1:] in ("", ".", "!", "?", "\n")
    telling = entry if alone or not opens_sentence else entry[1:]
    return any(map(str.isupper, telling))


def _escaped(pattern: str) -> str:
    """Makes a pattern written for `re` mean the same to `regex`, which alone has a time-out."""
    return compiled(_DIALECT).sub(lambda match: match[1] or f"\\{match[0]}", pattern)


class Patterns:
    def __init__(self, data: PatternData) -> None:
        import regex  # see `compiled`

        self.data = data
        flags = 0 if data.options.cased_regexes else regex.IGNORECASE
        self._regexes = [(name, regex.compile(_escaped(p), flags)) for name, p in data.regexes]
        self._ambiguous = {name: set(entries) for name, entries in data.ambiguous.items()}

    def find(self, text: str, tokens: list[Token]) -> list[PatternMatch]:
        matches: list[PatternMatch] = []
        for name, pattern in self._regexes:
            try:
                spans = pattern.finditer(text, timeout=_REGEX_SECONDS)
                matches += [PatternMatch(name, *m.span()) for m in spans if m.group().strip()]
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
            ambiguous = self._ambiguous.get(name, ())
            matches += [
                PatternMatch(name, start, end)
                for start, end, phrase in found
                if phrase.casefold() not in ambiguous or _written_as_name(text, start, end)
            ]
        return matches
