"""Numbers in digits, in any language, and in words, in those that text2num knows."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from text_to_num import find_numbers

from assistant._nlu.quantities import cldr
from assistant._nlu.quantities.context import Context, Locale
from assistant._nlu.quantities.grammar import WORD, Phrase, RuleSet, same
from assistant._nlu.quantities.values import clean_number

# By language, the number words that are more often something else, such as an article.
AMBIGUOUS_NUMBER_WORDS = {
    "da": {"en", "et", "anden", "andet"},
    "de": {"ein", "eine", "einen", "einem", "einer", "eines"},
    "en": set(),
    "es": {"un", "una", "unos", "unas", "segundo", "segundos", "cuarto"},
    "fr": {"un", "une", "seconde", "secondes"},
    "it": {"un", "una", "uno", "sei", "secondo", "secondi", "prima"},
    "nl": {"een"},
    "pt": {"um", "uma", "segundo", "segundos", "segunda", "quarta", "quarto", "quinta", "sexta"},
}
# The parts of number words that text2num knows only with their accents.
_ACCENTS = {
    "de": {"funf": "fünf", "fuenf": "fünf", "zwolf": "zwölf", "zwoelf": "zwölf"},
    "es": {
        "veintidos": "veintidós",
        "decimo": "décimo",
        "septim": "séptim",
        "veintiun": "veintiún",
        "veintiúno": "veintiuno",
        "veintiúna": "veintiuna",
    },
    "fr": {"ieme": "ième", "iere": "ière", "zero": "zéro"},
    "pt": {"decim": "décim", "setim": "sétim", "milhao": "milhão", "milhoes": "milhões"},
}
# Plurals, and the "and" of "between one hundred and two hundred".
_NEVER_IN_ENGLISH = re.compile(
    r"(?:o|ones|firsts|seconds|thirds|[a-z]{3,9}ths)\b"
    r"|(?<=hundred )and \w{3,9} hundred|(?<=thousand )and \w{3,9} thousand"
    r"|(?<=\d )(?:hundred|thousand|[mb]illion)\b"  # which scales the digits
)
_AFTER_A = re.compile(r"(?<=\ba )(?:hundred|thousand|[mb]illion)\b")
_WITH_POINT = re.compile(
    r"(?<!\d)(?<!\d\.)(?:(?P<whole>[1-9]\d{0,2}(?:,\d{2,3}){0,5},\d{3}|\d{1,30})|(?<![\w.])(?=\.\d))"
    r"(?:\.(?P<part>\d{1,30}))?(?!\.?\d)"
)
_WITH_COMMA = re.compile(
    r"(?<!\d)(?<!\d\.)(?P<whole>[1-9]\d{0,2}(?:[. ]\d{3}){1,6}|\d{1,30})"
    r"(?:[,.](?P<part>\d{1,30}))?(?!\.?\d)"
)
# What makes digits an ordinal. The parser has replaced "º" with "°".
_ORDINAL_MARKS = {
    "de": re.compile(r"\.(?!\d)|s?te[mnrs]?\b"),
    "es": re.compile(r"\.?[°ª]|(?:er|e?r[oa]|[dtmvn][oa]|o)\b"),
    "fr": re.compile(r"(?:[ i]?er|[eè]?re|i?[eè]me|nde?|e)\b"),
    "it": re.compile(r"[°ª]|o\b"),
    "nl": re.compile(r"(?:ste|de|e)\b"),
    "pt": re.compile(r"\.?[°ª]|o\b"),
}
_MINUS = re.compile(r"(?<![^\s(])(?<!\d )-")
_USUAL_PARTS = {
    1 / 2,
    1 / 3,
    2 / 3,
    1 / 4,
    3 / 4,
    1 / 8,
    3 / 8,
    5 / 8,
    7 / 8,
}  # others may be dates
_FRACTION = re.compile(r"(?<![\d/.,])(\d{1,3})/([1-9]\d{0,2})(?![/.,]?\d)")

rules = RuleSet()
rules.words("ratio", {"½": 0.5, "¼": 0.25, "¾": 0.75})
rules.add("fraction", same, "<ratio>")
rules.add("number", same, "<whole>|<ratio>")
rules.add(
    "number", lambda c, n, part: n + part if part in _USUAL_PARTS else None, "<whole> <ratio>"
)
rules.add("number", lambda c, scaled: scaled[0], "<scaled>|<thousands>")


@rules.rule("scaled", "<number> <scale>")
def _scaled(context: Context, number: float, scale: int) -> tuple[float, int] | None:
    return (number * scale, scale) if number < (10_000 if scale > 100 else 100) else None


def scaled_sum(context: Context, scaled: tuple[float, int], rest: float) -> float | None:
    number, scale = scaled
    return number + rest if scale >= 100 and 0 < rest < scale else None


def scale_rules(language: str) -> RuleSet:
    """The rules for the language's words for thousands, millions and so on."""
    scales = RuleSet()
    for word, scale in cldr.scale_words(language).items():
        scales.words("scale", {" ".join(WORD.findall(word)): scale})
    return scales


def _ordinal_mark(language: str, text: str, at: int) -> re.Match[str] | None:
    return _ORDINAL_MARKS[language].match(text, at) if language in _ORDINAL_MARKS else None


def in_digits(text: str, locale: Locale) -> Iterator[Phrase]:
    for match in (_WITH_POINT if locale.decimal_point else _WITH_COMMA).finditer(text):
        start, end = match.span()
        whole = re.sub(r"\D", "", match["whole"] or "0")
        value = float(f"{whole}.{match['part']}") if match["part"] else int(whole)
        if match[0].isdecimal():
            yield Phrase("digits", start, end, match[0])
        yield Phrase("whole" if match[0].isdecimal() else "number", start, end, value)
        if match[0].isdecimal() and (mark := _ordinal_mark(locale.language, text, end)):
            yield Phrase("marked-ordinal", start, mark.end(), value)
            if mark[0].isalpha():
                yield Phrase("ordinal", start, mark.end(), value)
        if start > 1 and text[start - 1] in "$€£" and _MINUS.match(text, start - 2):
            yield Phrase("minus", start - 2, start - 1, -1)
        if start and _MINUS.match(text, start - 1):
            yield Phrase("number", start - 1, end, -value)
        if text.startswith("k", end):
            yield Phrase("thousands", start, end + 1, (value * 1000, 1000))
    for match in _FRACTION.finditer(text):
        yield Phrase("ratio", *match.span(), int(match[1]) / int(match[2]))


class _Word(NamedTuple):
    """A token as text2num wants it."""

    match: re.Match[str]
    spelled: str
    excluded: bool

    def text(self) -> str:
        return self.spelled

    def nt_separated(self, previous: "_Word") -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return self.excluded


def _with_accents(word: str, language: str) -> str:
    word = unicodedata.normalize("NFC", word)
    for plain, accented in _ACCENTS.get(language, {}).items():
        word = word.replace(plain, accented)
    return word


def in_words(text: str, words: Sequence[re.Match[str]], language: str) -> Iterator[Phrase]:
    if language not in AMBIGUOUS_NUMBER_WORDS:
        return
    tokens = [
        _Word(word, word[0], bool(_NEVER_IN_ENGLISH.match(text, word.start())))
        if language == "en"
        else _Word(word, _with_accents(word[0], language), False)
        for word in words
        if word[0] != "-" or text.startswith(" ", word.end())
    ]
    for found in find_numbers(tokens, language, 0):
        start, end = tokens[found.start].match.start(), tokens[found.end - 1].match.end()
        if text[start:end] in AMBIGUOUS_NUMBER_WORDS[language] and len(tokens) > 1:
            continue
        if language == "en" and not found.is_ordinal and _AFTER_A.match(text, start):
            start -= len("a ")
        value = clean_number(found.value)
        kind = "whole" if isinstance(value, int) else "number"
        yield Phrase("ordinal" if found.is_ordinal else kind, start, end, value)
