"""Splits text in any script into tokens that know their offsets."""

import unicodedata
from bisect import bisect_left, bisect_right
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from assistant._text import without_surrogates

if TYPE_CHECKING:
    import regex

# Scripts written without spaces. Each of their characters is a token.
_UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    r"\u3006\u30fc\uff70\uff9e\uff9f"  # Japanese marks that Unicode gives to no one script
)
_LETTER = rf"[\p{{L}}--[{_UNSPACED}]]"
_WORD = rf"{_LETTER}[{_LETTER}\p{{M}}]*"
# Letters and digits are separate tokens, so the date in "from3Mar20" can be an entity.
_TOKEN = (
    r"(?V1)"
    rf"{_WORD}(?:[\u200c\u200d]{_WORD})*"  # joiners shape the letters of Hindi and Persian words
    r"|\d+(?![\ufe0f\u20e3])|(?![\s\p{Cc}\p{Cf}])\X"
)
_WORD_CHARACTER = rf"(?V1)[{_LETTER}\p{{M}}\d]"
_UNSEEN_DIFFERENCES = str.maketrans({"\u2019": "'", "\u2018": "'", "\ufe0f": None})


class Token(NamedTuple):
    text: str
    start: int
    end: int


@cache
def compiled(pattern: str) -> "regex.Pattern[str]":
    import regex  # on first use, since planning imports this module and matches nothing

    return regex.compile(pattern)


def tokenize(text: str) -> list[Token]:
    return [Token(match.group(), *match.span()) for match in compiled(_TOKEN).finditer(text)]


def fold(text: str, cased: bool = False) -> str:
    """Normalises the Unicode form, the spacing and, unless `cased`, the case."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", without_surrogates(text))
        text = text.translate(_UNSEEN_DIFFERENCES)
    return " ".join((text if cased else text.casefold()).split())


def strip_accents(text: str) -> str:
    if text.isascii():
        return text
    # Only the marks of Latin, Greek and Cyrillic: those of other scripts are vowels.
    return "".join(c for c in unicodedata.normalize("NFD", text) if not "\u0300" <= c <= "\u036f")


def inside_word(text: str, offset: int) -> bool:
    is_in_word = compiled(_WORD_CHARACTER).match
    return 0 < offset < len(text) and all(map(is_in_word, text[offset - 1 : offset + 1]))


def covering(tokens: list[Token], start: int, end: int) -> range:
    """The indices of the tokens that overlap a span of characters."""
    first = bisect_right(tokens, start, key=lambda token: token.end)
    return range(first, bisect_left(tokens, end, key=lambda token: token.start))
