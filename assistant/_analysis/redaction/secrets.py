"""Finds known values in a text, however they are spaced, cased or formatted there."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time
from functools import cache
from typing import Any, Literal
from urllib.parse import quote

from assistant._analysis.redaction.folding import SPACED, Folded
from assistant._analysis.redaction.spans import REDACTED, Span

_LANGUAGES = ("en", "es", "pt", "fr", "it", "de", "nl")
_WIDTHS: tuple[Literal["wide", "abbreviated"], ...] = ("wide", "abbreviated")
_LETTER = re.compile(rf"(?!\d){SPACED}")
_SHORT = 2  # characters
_UNMISTAKABLE = 5  # digits, which are found even inside a longer number


class Secrets:
    """A set of strings to be masked."""

    def __init__(self) -> None:
        self._skeletons: set[str] = set()  # their letters and digits
        self._patterns: set[str] = set()

    def add(self, secret: str) -> None:
        # An action may put it into a link, or into JSON.
        for spelling in {secret, quote(secret, errors="replace"), json.dumps(secret)[1:-1]}:
            self._add(spelling)

    def _add(self, secret: str) -> None:
        folded = Folded(secret).text.strip()
        skeleton = "".join(filter(str.isalnum, folded))
        if len(skeleton) > _SHORT or not (skeleton.isascii() or re.match(SPACED, skeleton)):
            self._skeletons.add(skeleton)
        elif folded:  # as it is, and not as part of a word, a date or a time
            edge = rf"{SPACED}|'"
            self._patterns.add(
                rf"(?<!{SPACED})(?<!\w')(?<!\d[-./:,]){re.escape(folded)}(?!{edge}|[-./:,]\d)"
            )
        if skeleton.isdecimal() and len(skeleton) >= 7:
            self._skeletons.add(skeleton[-4:])  # as a reply may quote it
        with suppress(ValueError):
            if re.match(r"\d{4}-\d\d-\d\d", secret):
                self._patterns.add(_day_pattern(date.fromisoformat(secret[:10])))
            elif re.fullmatch(r"\d\d:\d\d", secret):
                self._patterns.add(_time_pattern(time.fromisoformat(secret)))

    def find(self, folded: Folded) -> Iterator[Span]:
        text = folded.text
        for pattern in self._patterns:
            yield from (folded.span(*m.span(), REDACTED) for m in re.finditer(pattern, text))
        places = [at for at, c in enumerate(text) if c.isalnum()] if self._skeletons else []
        letters = "".join(text[at] for at in places)
        for skeleton in self._skeletons:
            at = -1
            while (at := letters.find(skeleton, at + 1)) >= 0:
                start, end = places[at], places[at + len(skeleton) - 1] + 1
                is_long_number = skeleton.isdecimal() and len(skeleton) >= _UNMISTAKABLE
                if is_long_number or not (_is_inside(text, start) or _is_inside(text, end)):
                    yield folded.span(start, end, REDACTED)


def _is_inside(text: str, at: int) -> bool:
    """Whether a position is in the middle of a word or of a number."""
    pair = text[at - 1 : at + 1] if 0 < at < len(text) else ""
    return pair.isdecimal() or len(_LETTER.findall(pair)) == 2


def spellings(value: Any) -> Iterator[str]:
    """Each string and number in a value, as text. A boolean has no spelling of its own."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from spellings(item)
    elif isinstance(value, str):
        yield value
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield from {str(value), str(value).removesuffix(".0")}
        if isinstance(value, float):
            yield f"{value:.2f}"
            if abs(value) >= 100:  # rounded, a smaller one could be any other number
                yield from (format(value, spec) for spec in (".0f", ".1f", "g"))


def _day_pattern(day: date) -> str:
    number, month = rf"0?{day.day}(?:st|nd|rd|th|er|o)?", f"0?{day.month}"
    name, year = rf"(?:{_month_names(day.month)})\.?", f"(?:{day.year // 100})?{day.year % 100:02}"
    worded = rf"(?:{name} (?:the )?{number}|{number}[-. ]*(?:of |de )?{name})"
    return (
        rf"(?<![a-z\d])(?:{worded}(?:[-, ]+(?:de )?{year})?"
        rf"|(?:{number}[-./ ]?{month}|{month}[-./ ]?{number})[-./ ]?{year}"
        rf"|{day.year}[-./年]{month}[-./月]{number}日?)(?![a-z\d])"
    )


@cache
def _month_names(month: int) -> str:
    from babel.dates import get_month_names

    tables = (get_month_names(w, locale=code) for code in _LANGUAGES for w in _WIDTHS)
    return "|".join(sorted({Folded(table[month]).text.rstrip(".") for table in tables})[::-1])


def _time_pattern(clock: time) -> str:
    minutes = rf"[:.]{clock.minute:02}" if clock.minute else "(?:[:.]00)?"
    return rf"(?<![\d:]){clock.hour % 12 or 12}{minutes} ?{'a' if clock.hour < 12 else 'p'}\.?m\b"
