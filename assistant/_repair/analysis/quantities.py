"""Finds dates, times of day, numbers, amounts, phone numbers and e-mail addresses."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from itertools import islice
from typing import NamedTuple

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.actions.hours import DayPart, in_part
from assistant._nlu.quantities.context import Locale
from assistant._nlu.quantities.grammar import Phrase
from assistant._nlu.quantities.parser import QuantityParser
from assistant._nlu.quantities.periods import Clock, Time
from assistant._nlu.quantities.values import Amount, Grain, clean_number
from assistant._repair.analysis.calendar import RewrittenText, typos
from assistant._repair.analysis.counts import counts, with_offset
from assistant._repair.analysis.mentions import Mention
from assistant._repair.analysis.spelling import spelled_phone_numbers, with_spelled_start
from assistant._repair.words import Lexicon, Word

KINDS = ("date", "time", "number", "money", "phone", "email")

_DAYS = ("day", "date", "day-of-month", "weekdays", "offset", "day-part")
_CLOCKS = ("clock", "loose")
_OF_TIME = frozenset(
    {
        *_DAYS,
        *_CLOCKS,
        "hours",
        "part",
        "in-part",
        "duration",
        "time",
        "day-number",
        "numbered-weekday",
    }
)
_SYMBOLS = _OF_TIME | {"number", "ordinal", "amount-of-money", "phone-number"}
_LEADING = re.compile(r"(?i)(?:(?:at|on|around|about|approximately|exactly|@)\s+)+")
_SOCIAL_SECURITY = re.compile(r"\d{3}[- ]\d\d[- ]\d{4}")
_SHORT_DAYS = re.compile(r"(?i)(?:sat|sun|wed|mon)\.?")
# The parser needs an "at" before these, since "five to ten" is more often a range.
_MINUTES = {
    "five": 5,
    "ten": 10,
    "twenty": 20,
    "20": 20,
    "twenty five": 25,
    "twenty-five": 25,
    "25": 25,
}
_MINUTES_TO = re.compile(rf"(?i)(?<!from )\b({'|'.join(_MINUTES)}) to $")
_MOST_DAYS = 106  # two years of Mondays
_QUOTE_FOR_APOSTROPHE = re.compile(r'(?<=[^\W\d])"(?=[^\W\d])')
_KINDS_CUT = {"time": "date", "number": "number", "amount-of-money": "money"}
# Digits that are read only in part, as the "7" of "7:75" would be.
_DIGITS_BEFORE = re.compile(r"\d[.,:]$")
_DIGITS_AFTER = re.compile(r"[.,:]\d")
_CENTS = re.compile(r"(?i)\bcents?$")
_RANGE = re.compile(r"\d\d?-\d\d?")  # more often that than a date


class ClockTime(NamedTuple):
    minutes: int  # after midnight
    twelve_hour: bool  # it may be twelve hours later


class QuantityFinder:
    def __init__(self, locale: str, lexicon: Lexicon) -> None:
        self._parser = QuantityParser((), locale, None)
        self._lexicon = lexicon
        self._is_english = Locale.named(locale).language == "en"

    def find(self, text: str, words: Sequence[Word], now: datetime) -> list[Mention]:
        """The longest mentions of each kind, except for those inside a longer one of another."""
        phrases = self._phrases(text, words, now)
        plain = self._lexicon["carrier"] - self._lexicon["position"]
        nouns = {word.start for word in words if word.text.isalpha() and word.text not in plain}
        found = [*_dates(phrases, text, now, nouns), *_times(phrases, text, now)]
        found += self._others(phrases, text, words)
        found += spelled_phone_numbers(words)
        fragments = [phrase for phrase in phrases if phrase.symbol == "fragment"]
        found = [mention for mention in found if not _is_fragment(mention, fragments, text)]
        kept = _longest(with_offset(m, found, words, self._lexicon) for m in _longest(found))
        numbers = sorted((m for m in kept if m.kind == "number"), key=lambda m: m.start)
        if numbers[1:] and [text[m.start : m.end] for m in numbers] == text.split():
            kept = [m for m in kept if m.kind != "number"]  # "two fifty" is neither 2 nor 50
        return [*kept, *counts(kept, words, self._lexicon)]

    def _phrases(self, text: str, words: Sequence[Word], now: datetime) -> list[Phrase]:
        mistyped = typos(words, self._lexicon) if self._is_english else ()
        mended = RewrittenText(_QUOTE_FOR_APOSTROPHE.sub("'", text), mistyped)
        return [*map(mended.in_original, self._parser.phrases(mended.text, now, _SYMBOLS))]

    def _is_no_count(self, words: Sequence[Word], start: int) -> bool:
        """Whether the number at `start` is an article, as in "un ramo", or is "the red one"."""
        lexicon, spelt = self._lexicon, ["", "", *(word.text for word in words), ""]
        at = 2 + sum(word.start < start for word in words)
        if spelt[at] in lexicon["article"]:
            return spelt[at + 1] not in lexicon["count"] | lexicon["carrier"] | {""}
        is_described = (
            spelt[at - 2] in lexicon["determiner"] and spelt[at - 1] not in lexicon["link"]
        )
        return spelt[at] in lexicon["for_noun"] and is_described

    def _others(self, phrases: list[Phrase], text: str, words: Sequence[Word]) -> Iterator[Mention]:
        for symbol, start, end, value in phrases:
            if symbol == "number" and not self._is_no_count(words, start):
                yield Mention("number", start, end, clean_number(value), is_weak=True)
            elif symbol == "amount-of-money":
                yield Mention("money", start, end, getattr(value, "value", None))
                if _CENTS.search(text, start, end) and isinstance(value, Amount):
                    amount = value.value / (100 if value.unit == "cent" else 1)
                    yield Mention("number", start, end, clean_number(amount), True)
            elif symbol == "email":
                yield with_spelled_start(Mention("email", start, end, value["value"]), text)
            elif symbol == "phone-number":
                is_phone = not _SOCIAL_SECURITY.fullmatch(text[start:end])
                number = re.sub(r"[()]| (?!ext)(?<!ext )", "", value["value"])
                yield Mention("phone" if is_phone else "digits", start, end, number)
            elif symbol == "duration":
                length = timedelta(seconds=min(value.number * value.grain, 10**9))
                yield Mention("duration", start, end, length, is_weak=True)
                following = next((word for word in words if word.start >= end), None)
                for name, sign in (("later", 1), ("earlier", -1)):
                    if following and following.text in self._lexicon[name]:
                        yield Mention("shift", start, following.end, sign * length)
            elif symbol in ("time", "part", "in-part"):
                yield Mention("period", _trimmed(text, start), end, is_weak=True)


def _is_fragment(mention: Mention, fragments: list[Phrase], text: str) -> bool:
    for _, start, end, cut in fragments:
        is_inside = start <= mention.start and mention.end <= end
        if is_inside and mention.kind == _KINDS_CUT.get(cut.dimension) and not cut.spares_day:
            return True
    is_cut = _DIGITS_BEFORE.search(text, max(mention.start - 2, 0), mention.start)
    is_cut = is_cut or _DIGITS_AFTER.match(text, mention.end)
    is_bare = mention.is_weak or text[mention.start : mention.end].isdecimal()
    return bool(is_cut) and mention.kind in ("number", "time") and is_bare


def _longest(mentions: Iterable[Mention | None]) -> list[Mention]:
    kept: list[Mention] = []
    for mention in sorted(
        filter(None, mentions), key=lambda m: (m.start - m.end, m.is_weak, m.start)
    ):
        if not any(_hides(other, mention) for other in kept):
            kept.append(mention)
    return kept


def _hides(longer: Mention, mention: Mention) -> bool:
    if longer.kind == mention.kind:
        return longer.overlaps(mention)
    if longer.kind == "duration":
        return longer.covers(mention) and mention.kind in ("date", "time")
    if longer.is_weak or (longer.kind, mention.kind) == ("money", "number"):
        return False
    is_same_span = (longer.start, longer.end) == (mention.start, mention.end)
    return longer.covers(mention) and (mention.is_weak or not is_same_span)


def _trimmed(text: str, start: int) -> int:
    leading = _LEADING.match(text, start)
    return leading.end() if leading else start


def _dates(phrases: list[Phrase], text: str, now: datetime, nouns: set[int]) -> Iterator[Mention]:
    """`nouns` are the offsets of words that an ordinal may describe, as in "the 2nd floor"."""
    clock_starts = {phrase.start for phrase in phrases if phrase.symbol == "clock"}
    for symbol, start, end, value in phrases:
        if symbol == "numbered-weekday" and end + 1 in clock_starts:  # "vendredi 15 18h"
            symbol = "date"
        elif symbol == "day-number" and end - start == len(text.strip(" .")):  # a bare "5"
            symbol, value = "bare", periods.day_of(periods.every(Grain.MONTH), value)
        elif symbol not in _DAYS:
            continue
        when: Time = value[0] if symbol == "day-part" else value
        try:
            period = next(when.candidates(now), None)
        except (ValueError, OverflowError):  # beyond the calendar
            continue
        is_a_day = period and (symbol != "offset" or period.grain in (Grain.HOUR, Grain.DAY))
        if period and is_a_day and not text[start:end].lower().endswith("later"):
            start = _trimmed(text, start)
            # "the second" is more often a choice, and "sat" a verb.
            is_spelled = not any(map(str.isdigit, text[start:end]))
            is_weak = symbol == "day-of-month" and (is_spelled or end + 1 in nouns)
            if is_weak and " " not in text[start:end] and " " in text.strip():  # "do that first"
                continue
            is_weak |= symbol == "bare" or bool(_SHORT_DAYS.fullmatch(text, start, end))
            is_weak |= bool(_RANGE.fullmatch(text, start, end))
            if symbol != "day-part" or not any(_day_begins(p, start, end) for p in phrases):
                days = partial(_days, when, now)
                yield Mention("date", start, end, period.start.date(), is_weak, days=days)


def _days(when: Time, now: datetime) -> Iterator[date]:
    with suppress(ValueError, OverflowError):
        yield from (period.start.date() for period in islice(when.candidates(now), _MOST_DAYS))


def _day_begins(phrase: Phrase, start: int, end: int) -> bool:
    return phrase.symbol == "day" and start <= phrase.start and phrase.end <= end


def _times(phrases: list[Phrase], text: str, now: datetime) -> Iterator[Mention]:
    parts = [p for p in phrases if p.symbol in ("part", "in-part")]
    day_parts = [p.value[1] for p in phrases if p.symbol == "day-part"]
    day_parts += [part.value for part in parts]
    announced = {p.end for p in phrases if p.symbol == "hours"}  # as in "at 5"
    for symbol, start, end, clock in phrases:
        if symbol == "hours" and (readings := clock.pick(_midnight(now))) and not readings[0].until:
            if not any(p.symbol in _CLOCKS and start <= p.start and p.end == end for p in phrases):
                first = readings[0].start
                value = ClockTime(first.hour * 60 + first.minute, len(readings) > 1)
                yield Mention("time", _trimmed(text, start), end, value)
        elif symbol in _CLOCKS:
            start = _trimmed(text, start)
            is_weak = symbol == "loose" and end not in announced
            for part in parts:
                is_beside = not text[min(end, part.end) : max(start, part.start)].strip()
                if is_beside and text[part.start : part.end].lower() != "night":  # as in "1 night"
                    yield _time(min(start, part.start), max(end, part.end), clock, part.value)
            day_part = day_parts[0] if day_parts else None
            yield _time(start, end, clock, day_part, is_weak)
            if before := _MINUTES_TO.search(text, max(start - 30, 0), start):
                earlier = _time(before.start(), end, clock, day_part, is_weak)
                minutes, twelve_hour = earlier.value
                minutes = (minutes - _MINUTES[before[1].lower()]) % (720 if twelve_hour else 1440)
                yield replace(earlier, value=ClockTime(minutes, twelve_hour))


def _time(start: int, end: int, clock: Clock, part: DayPart | None, weak: bool = False) -> Mention:
    clock = in_part(clock, part) if part else clock
    minutes = (clock.hour * 60 + clock.minute) % (720 if clock.twelve_hour else 1440)
    return Mention("time", start, end, ClockTime(minutes, clock.twelve_hour), weak)


def _midnight(now: datetime) -> datetime:
    return now.replace(hour=0, minute=0, second=0, microsecond=0)
