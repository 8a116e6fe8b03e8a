"""Reads phone numbers and e-mail addresses that are spelled out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from assistant._repair.analysis.mentions import Mention
from assistant._repair.words import Word

_DIGIT_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGITS = {name: str(digit) for digit, name in enumerate(_DIGIT_NAMES)} | {"oh": "0", "o": "0"}
_REPEATS = {"double": 2, "triple": 3}
_PHONE_DIGITS = range(7, 16)
_MARKS = {"underscore": "_", "dash": "-", "hyphen": "-", "dot": "."}
_LONGEST_MAILBOX = 100  # characters, as spelled out


def spelled_phone_numbers(words: Sequence[Word]) -> Iterator[Mention]:
    """Finds runs such as "four one five, double five five, oh one three four"."""
    run: list[Word] = []
    for word in [*words, Word("", 0, 0)]:
        if word.text in _DIGITS or word.text in _REPEATS or word.text.isdecimal():
            run.append(word)
            continue
        digits, times = "", 1
        for part in run:
            digits += "" if part.text in _REPEATS else _DIGITS.get(part.text, part.text) * times
            times = _REPEATS.get(part.text, 1)
        if len(digits) in _PHONE_DIGITS and sum(part.text.isalpha() for part in run) > 2:
            yield Mention("phone", run[0].start, run[-1].end, digits)
        run = []


def with_spelled_start(email: Mention, text: str) -> Mention:
    """Adds what the parser leaves out of "ann underscore b at", "a n n at" and "ann 99 at"."""
    start, address = email.start, str(email.value)
    if "@" in text[start : email.end]:
        return email
    first = re.split(r"[ .@]", text[start : email.end])[0]
    while before := re.search(r"(\w+) $", text[max(start - _LONGEST_MAILBOX, 0) : start]):
        word = before[1].lower()
        is_letter = len(first) == 1 and (len(word) == 1 and "'" not in text[start - 3 : start])
        if not (word in _MARKS or first in _MARKS or first.isdecimal() or is_letter):
            break
        start, address, first = start - len(before[0]), _MARKS.get(word, word) + address, word
    return replace(email, start=start, value=address)
