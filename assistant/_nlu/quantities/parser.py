"""Runs the grammar on a text and chooses among the overlapping matches."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from functools import cache
from pkgutil import resolve_name
from typing import NamedTuple

from assistant._nlu.quantities import addresses, money, numerals, stamps
from assistant._nlu.quantities.context import Context, Locale
from assistant._nlu.quantities.fragments import Fragment, FragmentFinder
from assistant._nlu.quantities.grammar import WORD, Grammar, Phrase, Words
from assistant._nlu.quantities.language import Language
from assistant._nlu.quantities.periods import time_json
from assistant._nlu.quantities.values import DIMENSIONS, JSON_FORMS, DucklingMatch

_MODULES = {
    "de": "european.german",
    "en": "english.language",
    "es": "european.spanish",
    "fr": "european.french",
    "it": "european.italian",
    "nl": "european.dutch",
    "pt": "european.portuguese",
}
_ADDRESSES = frozenset({"email", "url", "phone-number"})
# One character for one, so that offsets hold.
_PLAIN_MARKS = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2011\u2013\u2014\u2212\xa0\u202f\xba\u0130\u02bc",
    "''\"\"-----  \xb0I'",
) | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
# Letters and digits in one word, such as a booking code, but for "5pm", "usd20" or "feb13".
_CODE = re.compile(r"(?<![a-z\d])[a-z\d]*[a-z]\d[a-z\d]*")
# In lower case, "M" is more often metres or minutes. After a whole number, "B" is a seat.
_SCALE_LETTER = re.compile(r"(?<=\d)M\b|(?:(?<=\.\d)|(?<=\.\d\d)|(?<=\.\d ))[MB]\b")
_DIGIT = re.compile(r"\d")


@cache
def _load(code: str) -> tuple[Language, Grammar]:
    module = _MODULES.get(code)
    language = resolve_name(f"{__package__}.{module}:LANGUAGE") if module else Language()
    rule_sets = [numerals.rules, money.rules, stamps.rules, *language.rules]
    if code != "en":
        rule_sets.append(numerals.scale_rules(code))
    return language, Grammar(rule_sets, language.pauses, language.spell)


class _Reading(NamedTuple):
    text: str  # in lower case, and with addresses masked
    words: Words
    chart: list[Phrase]  # all that the rules can build
    phrases: list[Phrase]  # the addresses, and the phrases that were asked for


class QuantityParser:
    def __init__(self, dimensions: Collection[str], language: str, locale: str | None) -> None:
        """No `dimensions` means all. The `locale`'s language overrides `language`."""
        self._locale = Locale.named(locale or language)
        code = self._locale.language
        self._wanted = DIMENSIONS.intersection(dimensions or DIMENSIONS)
        self._language, self._grammar = _load(code)
        covered = DIMENSIONS if code == "en" else _ADDRESSES | {"number"}
        if code in numerals.AMBIGUOUS_NUMBER_WORDS:
            covered |= {"ordinal"}
        if code in _MODULES:
            covered |= {"time", "duration"}
        self.unsupported = [name for name in dimensions if name not in covered]

    def parse(self, text: str, now: datetime) -> list[DucklingMatch]:
        """Returns the longest matches that do not overlap, but none that is only a fragment.

        A span may have several dimensions.
        """
        reading = self._read(text, now, self._wanted)
        to_json = JSON_FORMS | {"time": lambda time: time_json(time, now)}
        chosen = _longest((p for p in reading.phrases if p.symbol in self._wanted), len(text))
        cut = {phrase[:3] for phrase, _ in self._fragments(reading, chosen)}
        if not self._language.rules and stamps.may_lack_day(reading.text, reading.chart, chosen):
            cut |= {phrase[:3] for phrase in chosen if phrase.symbol == "time"}
        matches = []
        for dimension, start, end, value in (p for p in chosen if p[:3] not in cut):
            try:
                form = to_json[dimension](value)
            except (ValueError, OverflowError):  # beyond the calendar
                continue
            if form:  # "30 February" is nothing, and not February
                matches.append(DucklingMatch(dimension, text[start:end], start, end, form))
        return matches

    def phrases(self, text: str, now: datetime, symbols: Collection[str]) -> list[Phrase]:
        """Every e-mail address and URL, and every phrase of the grammar's `symbols`.

        Where the longest phrase of a dimension is only a fragment, there is also a "fragment".
        """
        reading = self._read(text, now, symbols)
        chosen = _longest((p for p in reading.phrases if p.symbol in DIMENSIONS), len(text))
        cuts = self._fragments(reading, chosen)
        return [*reading.phrases, *(Phrase("fragment", p.start, p.end, cut) for p, cut in cuts)]

    def _read(self, text: str, now: datetime, symbols: Collection[str]) -> _Reading:
        text, phrases = text.translate(_PLAIN_MARKS), []
        for find in (addresses.emails, addresses.urls):
            if found := list(find(text)):
                phrases += found
                text = _blanked(text, found)
        if "phone-number" in symbols:
            phrases += addresses.phone_numbers(text)
        terminals = [
            Phrase("scale", *letter.span(), 10**9 if letter[0] == "B" else 10**6)
            for letter in (_SCALE_LETTER.finditer(text) if "M" in text or "B" in text else ())
        ]
        text, context = text.lower(), Context(self._locale, now)
        tokens = list(WORD.finditer(text))
        terminals += numerals.in_words(text, tokens, self._locale.language)
        in_code: set[int] = set()
        if _DIGIT.search(text):
            terminals += [*numerals.in_digits(text, self._locale), *stamps.in_digits(text, context)]
            in_code = {i for c in _CODE.finditer(text) for i in range(c.start() + 1, c.end())}
        words = self._words(tokens)
        chart = self._grammar.parse(words, terminals, context)
        phrases += [
            phrase
            for phrase in chart
            if phrase.symbol in symbols and not (phrase.start in in_code or phrase.end in in_code)
            if not self._language.idioms.fit(text, phrase)
        ]
        return _Reading(text, words, chart, phrases)

    def _words(self, tokens: list[re.Match[str]]) -> Words:
        spell, mend = self._language.spell, self._language.mend
        spelled, spans = [token[0] for token in tokens], [token.span() for token in tokens]
        if spell:
            parts = [spell(word) for word in spelled]
            spans = [span for span, words in zip(spans, parts, strict=True) for _ in words]
            spelled = [word for words in parts for word in words]
        return Words([*map(mend, spelled)] if mend else spelled, spans)

    def _fragments(
        self, reading: _Reading, chosen: list[Phrase]
    ) -> Iterator[tuple[Phrase, Fragment]]:
        if dimensions := {phrase.symbol for phrase in chosen} - _ADDRESSES:
            finder = FragmentFinder(reading.text, reading.words, reading.chart, self._language)
            for dimension in sorted(dimensions):
                phrases = [phrase for phrase in chosen if phrase.symbol == dimension]
                yield from ((phrases[index], cut) for index, cut in finder.find(phrases).items())


def _longest(phrases: Iterable[Phrase], length: int) -> list[Phrase]:
    """The longest phrases that do not overlap unless they have one span, in order."""
    kept, taken, spans = [], bytearray(length), set()
    for phrase in sorted(phrases, key=lambda p: (p.start - p.end, p.start)):
        _, start, end, _ = phrase
        if (start, end) in spans or not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            spans.add((start, end))
            kept.append(phrase)
    return sorted(kept, key=lambda phrase: phrase.start)


def _blanked(text: str, phrases: list[Phrase]) -> str:
    """Masks the phrases, so that nothing more is found inside them."""
    characters = list(text)
    for _, start, end, _ in phrases:
        characters[start:end] = "*" * (end - start)
    return "".join(characters)
