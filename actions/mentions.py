"""Finds the place that a text names, among the index's towns and ZIP codes.

The tagger's entities are only hints here, since no model has seen every town.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .directory import Directory
from .places import Place, plain, state_code, town_key

Span = tuple[int, int]

_WORD = re.compile(r"[^\W_]+(?:['\u2019][^\W_]+)*")
_ZIP_CODE = re.compile(
    r"(?<![\d$])(\d{5})(?:-\d{4})?(?!\d)(?! (?:\w+ ){1,2}(?:st|street|ave|avenue|rd|road|blvd)\b)",
    re.IGNORECASE,
)
_LONGEST_NAME = 6  # words
_LONGEST_TEXT = 80
_SURE = 3  # the score from which words are taken for a place
_NICKNAMES = {
    "nyc": ("newyork", "NY"),
    "newyorkcity": ("newyork", "NY"),
    "la": ("losangeles", "CA"),
    "sf": ("sanfrancisco", "CA"),
    "sanfran": ("sanfrancisco", "CA"),
    "dc": ("washington", "DC"),
    "philly": ("philadelphia", "PA"),
    "vegas": ("lasvegas", "NV"),
    "queens": ("jamaica", "NY"),  # no address says Queens; this is in the middle of it
}
_DENIED = re.compile(r"\b(not|instead of)( in| near)? $", re.IGNORECASE)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BEFORE_A_PLACE = _words("in near around at to of by from outside serving covering within")
_DENIALS = _words("not instead")
# Some are towns too, but count as such only with a state, or when given as an answer.
_EVERYDAY = _BEFORE_A_PLACE | _words("""
    a about actually an and any anything are area best can care center city close closest code
    could dad day do downtown else father find for friend get give good have health hello help
    here hey hi home house how husband i id im is it its just know like list live lives local
    located look looking many me mean meant medicare mom more mother my nearby nearest need needs
    no not now oh ok okay on one ones options or other our place places please search see she show
    so some somewhere sorry sure thank thanks that the there they this today town try up us want
    alright be cool fine great guess nice welcome well
    we were what where which who why wife with would yes you your zip
""")


@dataclass(frozen=True)
class Mention:
    text: str
    places: list[Place]  # none if it is unknown, and several if they share the name
    is_mistyped: bool = False
    is_whole: bool = False  # the text holds nothing else


@dataclass(frozen=True)
class _Word:
    text: str
    start: int
    end: int
    is_hinted: bool
    is_taken: bool


def names_nothing(text: str) -> bool:
    """As "my area" does."""
    return all(plain(word) in _EVERYDAY for word in _WORD.findall(text))


def find_place(
    text: str,
    directory: Directory,
    hints: Sequence[Span] = (),
    taken: Sequence[Span] = (),
    *,
    is_awaited: bool = False,
) -> Mention | None:
    """`hints` are likely to be a place, and `taken` are known to be something else."""
    zip_codes = [z for z in _ZIP_CODE.finditer(text) if not _DENIED.search(text[: z.start()][-30:])]
    if zip_codes:
        last = zip_codes[-1]
        if places := directory.zip_code(last[1]):
            return Mention(last[0], places, is_whole=last[0] == text.strip(" .?!"))
    words = [
        _Word(plain(word[0]), *word.span(), _within(word, hints), _within(word, taken))
        for word in _WORD.finditer(text)
    ][:_LONGEST_TEXT]
    readings = _Reader(text, words, directory).readings()
    score, best = max(readings, key=lambda reading: reading[0], default=(0, None))
    if score + 2 * is_awaited >= _SURE:
        return best
    return Mention(zip_codes[-1][0], []) if zip_codes else None


def _within(word: re.Match[str], spans: Sequence[Span]) -> bool:
    return any(start < word.end() and word.start() < end for start, end in spans)


@dataclass(frozen=True)
class _Reader:
    text: str
    words: list[_Word]
    directory: Directory

    def readings(self) -> Iterator[tuple[float, Mention]]:
        """Each run of words that could be a town, alone or with a state, and how likely it is."""
        for first in range(len(self.words)):
            for stop in range(first + 1, min(first + _LONGEST_NAME, len(self.words)) + 1):
                for state, end in [(None, stop), *self._states_from(stop)]:
                    if reading := self._reading(first, stop, state, end):
                        yield reading

    def _reading(
        self, first: int, stop: int, state: str | None, end: int
    ) -> tuple[float, Mention] | None:
        name = self.words[first:stop]
        is_whole = end - first == len(self.words)
        is_everyday = all(word.text in _EVERYDAY or word.is_taken for word in name)
        if is_everyday and not (is_whole or (state and self._is_set_off(stop))):
            return None
        score = self._score(first, end) + 2 * bool(state) + 3 * is_whole
        key = town_key(self._text(first, stop))
        nickname, home = _NICKNAMES.get(key, (key, None))
        if home and state in (None, home):
            key, state = nickname, home
        elif (key, state) == ("manhattan", "NY"):  # with no state, it may be that in Kansas
            key = "newyork"
        places = [town for town in self.directory.towns(key) if state in (None, town.state)]
        is_mistyped = not places
        if is_mistyped:
            if is_everyday or any(word.is_taken for word in name) or score - 1.5 < _SURE:
                return None
            places, score = self._spelled_like(key, state), score - 1.5
            # With "Springfield, Alaska", no other Springfield will do.
            if not places and not (state and self.directory.towns(key)):
                return None
            score += 0 if places else 1.5
        return score, Mention(self._text(first, end), places, is_mistyped, is_whole)

    def _spelled_like(self, key: str, state: str | None) -> list[Place]:
        if len(key) < (4 if state else 5):
            return []
        near = self.directory.towns_spelled_like(key, 1 if len(key) < 9 else 2, state)
        likeliest = max(near, key=self.directory.count, default=None)
        return [town for town in near if likeliest and town.key == likeliest.key]

    def _states_from(self, at: int) -> Iterator[tuple[str, int]]:
        """The states that are named next, as in "Gary IN" or "Gary in Indiana", and their ends."""
        for first in [at, at + 1] if self._word(at) == "in" else [at]:
            for end in range(first + 1, min(first + 3, len(self.words)) + 1):
                written = self._text(first, end)
                if not (state := state_code(written)):
                    continue
                is_code = len(written) == 2
                if is_code and first > at and not written.isupper():
                    continue
                is_word = written in ("in", "or", "me")
                if not is_word or self._is_set_off(first) or self._is_set_off(end):
                    yield state, end

    def _score(self, first: int, end: int) -> float:
        span = self.words[first:end]
        before = [self._word(first - back) for back in (1, 2, 3)]
        is_led = before[0] in _BEFORE_A_PLACE or (
            before[0] in ("the", "downtown") and before[1] in _BEFORE_A_PLACE
        )
        score = 2.0 * any(word.is_hinted for word in span) + 1.5 * is_led
        score += 0.5 * (first > 0 and self.text[span[0].start].isupper())
        score += 0.3 * sum(word.text not in _EVERYDAY for word in span) + 0.05 * len(span)
        is_correction = self._word(0) in _DENIALS and first > 1 and self._is_set_off(first)
        for at, gap in ((first - 1, first), (end, end)):
            other = self.words[at] if 0 <= at < len(self.words) else None
            is_idle = other is None or other.is_taken or other.text in _EVERYDAY
            if other and other.is_hinted and not is_idle and not is_correction:
                score -= 2.5  # "Mirkwood Springs" is not Springs, nor "Toronto, Canada" in Ohio
            else:
                score += 0.75 if self._is_set_off(gap) else 0.5 * is_idle
        rest = self.words[:first] + self.words[end:]
        score += bool(rest) and all(word.is_taken for word in rest)  # "hospital Warren"
        is_denied = before[0] in _DENIALS or (is_led and before[1] in _DENIALS)
        # In a tie the last place counts, but not in "in Miami for my mother, who lives in Boston".
        is_home = is_led and before[1] in ("live", "lives")
        is_second = any(word.is_hinted for word in self.words[: max(first - 2, 0)])
        return score - 3 * is_denied - (is_home and is_second) + first / 1000

    def _is_set_off(self, at: int) -> bool:
        """Whether a phrase ends before this word."""
        if at in (0, len(self.words)):
            return True
        return bool(
            re.search("[,;:!?()]", self.text[self.words[at - 1].end : self.words[at].start])
        )

    def _word(self, at: int) -> str:
        return self.words[at].text if 0 <= at < len(self.words) else ""

    def _text(self, first: int, stop: int) -> str:
        return self.text[self.words[first].start : self.words[stop - 1].end]
