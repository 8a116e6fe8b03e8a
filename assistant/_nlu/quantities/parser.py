"""Runs the grammar on a text and chooses among the overlapping matches."""

import re
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import cache
from pkgutil import resolve_name

from assistant._nlu.quantities import addresses, money, numerals, stamps
from assistant._nlu.quantities.context import Context, Locale
from assistant._nlu.quantities.english import idioms
from assistant._nlu.quantities.grammar import WORD, Grammar, Phrase
from assistant._nlu.quantities.periods import time_json
from assistant._nlu.quantities.values import DIMENSIONS, JSON_FORMS, DucklingMatch

_ENGLISH_RULES = ("numbers", "amounts", "durations", "dates", "holidays", "clocks", "intervals")
_IN_ANY_LANGUAGE = frozenset({"number", "email", "url", "phone-number"})
# One character for one, so that offsets hold.
_PLAIN_MARKS = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2011\u2013\u2014\u2212\xa0\u202f\xba\u0130",
    "''\"\"-----  \xb0I",
) | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
# Letters and digits in one word, such as a booking code, but for "5pm", "usd20" or "feb13".
_CODE = re.compile(r"(?<![a-z\d])[a-z\d]*[a-z]\d[a-z\d]*")


@cache
def _grammar(english: bool) -> Grammar:
    rule_sets = [numerals.rules, money.rules, stamps.rules]
    if english:
        rule_sets += [resolve_name(f"{__package__}.english.{m}:rules") for m in _ENGLISH_RULES]
    return Grammar(rule_sets)


class QuantityParser:
    def __init__(self, dimensions: Collection[str], language: str, locale: str | None) -> None:
        """No `dimensions` means all. The `locale`'s language overrides `language`."""
        self._locale = Locale.named(locale or language)
        self._english = self._locale.language == "en"
        self._wanted = DIMENSIONS.intersection(dimensions or DIMENSIONS)
        self._grammar = _grammar(self._english)
        covered = DIMENSIONS if self._english else _IN_ANY_LANGUAGE
        if self._locale.language in numerals.AMBIGUOUS_NUMBER_WORDS:
            covered |= {"ordinal"}
        self.unsupported = [name for name in dimensions if name not in covered]

    def parse(self, text: str, now: datetime) -> list[DucklingMatch]:
        """Returns the longest matches that do not overlap. A span may have several dimensions."""
        phrases = [p for p in self.phrases(text, now, self._wanted) if p.symbol in self._wanted]
        phrases.sort(key=lambda p: (p.start - p.end, p.start))
        to_json = JSON_FORMS | {"time": lambda time: time_json(time, now)}
        matches: list[DucklingMatch] = []
        taken, spans = bytearray(len(text)), set()
        for dimension, start, end, value in phrases:
            if (start, end) not in spans and any(taken[start:end]):
                continue
            try:
                form = to_json[dimension](value)
            except (ValueError, OverflowError):  # beyond the calendar
                continue
            if form or any(map(str.isdigit, text[start:end])):  # "30 February" is not February
                taken[start:end] = b"\1" * (end - start)
                spans.add((start, end))
            if form:
                matches.append(DucklingMatch(dimension, text[start:end], start, end, form))
        return sorted(matches, key=lambda match: match.start)

    def phrases(self, text: str, now: datetime, symbols: Collection[str]) -> Iterator[Phrase]:
        """Every e-mail address and URL, and every phrase of the grammar's `symbols`."""
        text = text.translate(_PLAIN_MARKS)
        for find in (addresses.emails, addresses.urls):
            found = list(find(text))
            yield from found
            text = _blanked(text, found)
        if "phone-number" in symbols:
            yield from addresses.phone_numbers(text)
        text, context = text.lower(), Context(self._locale, now)
        words = list(WORD.finditer(text))
        terminals = [
            *numerals.in_digits(text, self._locale),
            *numerals.in_words(text, words, self._locale.language),
            *stamps.in_digits(text, context),
        ]
        in_code = {i for code in _CODE.finditer(text) for i in range(code.start() + 1, code.end())}
        for phrase in self._grammar.parse(words, terminals, context):
            if phrase.symbol not in symbols or in_code & {phrase.start, phrase.end}:
                continue
            if not (self._english and idioms.is_idiom(text, phrase)):
                yield phrase


def _blanked(text: str, phrases: list[Phrase]) -> str:
    """Masks the phrases, so that nothing more is found inside them."""
    characters = list(text)
    for _, start, end, _ in phrases:
        characters[start:end] = "*" * (end - start)
    return "".join(characters)
