"""Folds text to one spelling for searching: lower case, no accents, and ASCII digits and dashes."""

import re
import unicodedata
from functools import lru_cache

from assistant._analysis.redaction.spans import Span

# A letter or digit of a script that puts spaces between words: not Thai, Chinese, Japanese, Korean.
SPACED = r"[^\W_\u0e00-\u0eff\u1100-\u11ff\u2e80-\ud7ff]"

# English, Spanish, Portuguese, French, Italian, German and Dutch, once folded.
_NAMES = (
    "zero oh o cero null nul",
    "one uno um un eins een",
    "two dos dois deux due zwei zwo twee",
    "three tres trois tre drei drie",
    "four cuatro quatro quatre quattro vier",
    "five cinco cinq cinque funf vijf",
    "six seis meia sei sechs zes",
    "seven siete sete sept sette sieben zeven",
    "eight ocho oito huit otto acht",
    "nine nueve nove neuf neun negen",
)
# The languages in which people dictate digits in pairs.
_TEENS = (
    "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
    "dix onze douze treize quatorze quinze seize",
    "diez once doce trece catorce quince dieciseis diecisiete dieciocho diecinueve",
)
_TENS = (
    "twenty thirty forty fifty sixty seventy eighty ninety",
    "vingt trente quarante cinquante soixante septante huitante nonante",
    "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa",
)
_DIGITS = {name: str(digit) for digit, names in enumerate(_NAMES) for name in names.split()}
_DIGITS |= {name: str(n) for names in _TEENS for n, name in enumerate(names.split(), 10)}
_DIGITS |= {name: f"{n}0" for names in _TENS for n, name in enumerate(names.split(), 2)}
_DIGITS |= dict(zip("\u3007零幺一二三四五六七八九", "001123456789", strict=True))
_DIGITS |= {"hundred": "00", "dash": "-", "hyphen": "-", "et": "-", "y": "-", "vingts": "20"}
_REPEATS = {"double": 2, "triple": 3}
_NAME = re.compile(
    rf"(?:(double|triple) )?((?<![a-z])(?:{'|'.join(filter(str.isascii, _DIGITS))})(?![a-z])"
    rf"|[{''.join(name for name in _DIGITS if not name.isascii())}])"
)
# One or two such words are ordinary language.
_DICTATED = re.compile(rf"(?:{_NAME.pattern}[-,. \d]{{0,6}}){{3,}}")


class Folded:
    """The folded text, and where in the original each of its characters comes from."""

    def __init__(self, original: str) -> None:
        pieces = [*map(_fold, original)]
        self.text = "".join(pieces)
        self._places = [(at, at + 1) for at, piece in enumerate(pieces) for _ in piece]
        self._pieces = pieces
        for run in reversed([*_DICTATED.finditer(self.text)]):
            for name in reversed([*_NAME.finditer(self.text, *run.span())]):
                self._replace(*name.span(), _DIGITS[name[2]] * _REPEATS.get(name[1], 1))

    def _replace(self, start: int, end: int, digits: str) -> None:
        self.text = self.text[:start] + digits + self.text[end:]
        self._places[start:end] = [(self._places[start][0], self._places[end - 1][1])] * len(digits)

    def span(self, start: int, end: int, mask: str) -> Span:
        """The span of the original that a part of the folded text stands for."""
        stop = self._places[end - 1][1]
        while stop < len(self._pieces) and not self._pieces[stop]:  # its accents
            stop += 1
        return Span(self._places[start][0], stop, mask)


@lru_cache(maxsize=2**14)
def _fold(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if unicodedata.category(character) == "Pd" or character in "\u2212\u30fc":
        return "-"
    if character.isspace():
        return "\n" if character == "\n" else " "
    parts = unicodedata.normalize("NFKD", character).casefold()
    return "".join(c for c in parts if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
