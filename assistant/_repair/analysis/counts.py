"""Does the sums in "me and two friends", "three nights" and "a week from Monday"."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

from assistant._repair.analysis.mentions import Mention
from assistant._repair.words import Lexicon, Word

_LONGEST_STAY = 1000


def counts(mentions: list[Mention], words: Sequence[Word], lexicon: Lexicon) -> Iterator[Mention]:
    """Finds the length of a stay, and the size of a party."""
    numbers = {m.end: m for m in mentions if m.kind == "number"}
    groups = []
    for word, noun in pairwise(words):
        is_one = word.text in lexicon["indefinite"]
        count = Mention("number", word.start, word.end, 1) if is_one else numbers.get(word.end)
        if count and noun.text in lexicon["group"]:
            groups.append(replace(count, end=noun.end))
        elif count and count.value in range(1, _LONGEST_STAY):
            for name, days in (("nights", 1), ("weeks", 7)):
                if noun.text in lexicon[name]:
                    yield Mention(
                        "stay", count.start, noun.end, timedelta(days * count.value), True
                    )
    parts = groups if groups[1:] else list(numbers.values())
    if speaker := _speaker_beside(parts, words, lexicon):
        groups = [*groups, speaker[0]] if groups[1:] else speaker
    if groups[1:]:
        start, end = min(group.start for group in groups), max(group.end for group in groups)
        yield Mention("total", start, end, sum(group.value for group in groups), is_weak=True)
        return
    for name, size in (("alone", 1), ("pair", 2)):
        for span in lexicon.find(name, words):
            yield Mention("party", words[span[0]].start, words[span[-1]].end, size, True)


def _speaker_beside(
    numbers: list[Mention], words: Sequence[Word], lexicon: Lexicon
) -> list[Mention]:
    """The "me" of "me and my 2 sons" or "2 friends plus me", and that number."""
    for name, step in (("me_and", 1), ("and_me", -1)):
        for span in lexicon.find(name, words):
            speaker = Mention("number", words[span[0]].start, words[span[-1]].end, 1)
            near = words[span.stop : span.stop + 1] if step == 1 else words[: span.start][-2:]
            if found := [number for number in numbers if any(map(number.overlaps, near))]:
                return [speaker, found[0]]
    return []


def with_offset(
    mention: Mention, mentions: list[Mention], words: Sequence[Word], lexicon: Lexicon
) -> Mention | None:
    """The day meant by "two days before Friday". "Before Friday" alone means no one day."""
    before = [word for word in words if word.end <= mention.start]
    if mention.kind != "date" or not before:
        return mention
    link, unit = before[-1].text, before[-2:][0]
    sign = (link in lexicon["after_day"]) - (link in lexicon["before_day"])
    length = next((m for m in mentions if m.kind == "duration" and m.end == unit.end), None)
    if length is None and unit.text in lexicon["one_day"]:
        length = Mention("duration", unit.start, unit.end, timedelta(days=1))
    if length and link in lexicon["from_day"] and unit.text in lexicon["weeks"]:
        leading = [word for word in before if word.end <= length.start][-1:]
        sign = not lexicon.occurs("purpose", leading)  # "for a week from Monday" is a stay
    if sign and length:
        with suppress(OverflowError):
            day = mention.value + sign * length.value
            return replace(mention, start=length.start, value=day, days=None)
    return None if sign else mention
