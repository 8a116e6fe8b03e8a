"""Numbers in digits, in any language, and in words, in those that text2num knows."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from text_to_num import find_numbers

from assistant._nlu.quantities.context import Locale
from assistant._nlu.quantities.grammar import Phrase, RuleSet, same
from assistant._nlu.quantities.values import clean_number

# By language, the number words that are more often something else, such as an article.
AMBIGUOUS_NUMBER_WORDS = {
    "da": {"en", "et", "anden", "andet"},
    "de": {"ein", "eine", "einen", "einem", "einer", "eines"},
    "en": set(),
    "es": {"un", "una", "segundo", "segundos", "cuarto"},
    "fr": {"un", "une", "seconde", "secondes"},
    "it": {"un", "una", "uno", "sei", "secondo", "secondi", "prima"},
    "nl": {"een"},
    "pt": {"um", "uma", "segundo", "segundos", "segunda", "quarta", "quarto", "quinta", "sexta"},
}
# Plurals, and the "and" of "between one hundred and two hundred".
_NEVER_IN_ENGLISH = re.compile(
    r"(?:o|ones|firsts|seconds|thirds|[a-z]{3,9}ths)\b"
    r"|(?<=hundred )and \w{3,9} hundred|(?<=thousand )and \w{3,9} thousand"
)
_WITH_POINT = re.compile(
    r"(?<!\d)(?<!\d\.)(?:(?P<whole>[1-9]\d{0,2}(?:,\d{2,3}){0,5},\d{3}|\d{1,30})|(?<![\w.])(?=\.\d))"
    r"(?:\.(?P<part>\d{1,30}))?(?!\.?\d)"
)
_WITH_COMMA = re.compile(
    r"(?<!\d)(?<!\d\.)(?P<whole>[1-9]\d{0,2}(?:[. ]\d{3}){1,6}|\d{1,30})"
    r"(?:[,.](?P<part>\d{1,30}))?(?!\.?\d)"
)
_MINUS = re.compile(r"(?<![^\s(])(?<!\d )-")
_FRACTION = re.compile(r"(?<![\d/.,])(\d{1,3})/([1-9]\d{0,2})(?![/.,]?\d)")

rules = RuleSet()
rules.add("number", same, "<whole>")


def in_digits(text: str, locale: Locale) -> Iterator[Phrase]:
    for match in (_WITH_POINT if locale.decimal_point else _WITH_COMMA).finditer(text):
        start, end = match.span()
        whole = re.sub(r"\D", "", match["whole"] or "0")
        value = float(f"{whole}.{match['part']}") if match["part"] else int(whole)
        if match[0].isdecimal():
            yield Phrase("digits", start, end, match[0])
        yield Phrase("whole" if match[0].isdecimal() else "number", start, end, value)
        if start and _MINUS.match(text, start - 1):
            yield Phrase("number", start - 1, end, -value)
        if text.startswith("k", end):
            yield Phrase("number", start, end + 1, value * 1000)
    for match in _FRACTION.finditer(text):
        yield Phrase("fraction", *match.span(), int(match[1]) / int(match[2]))
        yield Phrase("number", *match.span(), int(match[1]) / int(match[2]))


class _Word(NamedTuple):
    """A token as text2num wants it."""

    match: re.Match[str]
    excluded: bool

    def text(self) -> str:
        return self.match[0]

    def nt_separated(self, previous: "_Word") -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return self.excluded


def in_words(text: str, words: Sequence[re.Match[str]], language: str) -> Iterator[Phrase]:
    if language not in AMBIGUOUS_NUMBER_WORDS:
        return
    tokens = [
        _Word(word, language == "en" and bool(_NEVER_IN_ENGLISH.match(text, word.start())))
        for word in words
        if word[0] != "-" or text.startswith(" ", word.end())
    ]
    for found in find_numbers(tokens, language, 0):
        start, end = tokens[found.start].match.start(), tokens[found.end - 1].match.end()
        if text[start:end] in AMBIGUOUS_NUMBER_WORDS[language] and len(tokens) > 1:
            continue
        value = clean_number(found.value)
        kind = "whole" if isinstance(value, int) else "number"
        yield Phrase("ordinal" if found.is_ordinal else kind, start, end, value)
