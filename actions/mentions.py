"""Finds the place that a text names, among the index's towns and ZIP codes.

The tagger's entities are only hints here, since no model has seen every town.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .directory import Directory
from .places import Place, fold, state_code, town_key

Span = tuple[int, int]

_WORD = re.compile(r"[^\W_]+(?:['\u2019][^\W_]+)*")
_ZIP_CODE = re.compile(
    r"(?<![\d$])(\d{5})(?:-\d{4})?(?!\d)(?! (?:\w+ ){1,2}(?:st|street|ave|avenue|rd|road|blvd)\b)",
    re.IGNORECASE,
)
_MAX_NAME_WORDS = 6
_MAX_WORDS = 80
_MIN_SCORE = 3  # the score from which words are taken for a place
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
_NEGATED = re.compile(r"\b(not|instead of)( in| near)? $", re.IGNORECASE)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PREPOSITIONS = _words("in near around at to of by from outside serving covering within")
_NEGATIONS = _words("not instead")
# Some are towns too, but count as such only with a state, or when given as an answer.
_STOP_WORDS = _PREPOSITIONS | _words("""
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
    is_excluded: bool


def has_only_stop_words(text: str) -> bool:
    """Returns True for a text that names no place, such as "my area"."""
    return all(fold(word) in _STOP_WORDS for word in _WORD.findall(text))


def find_place(
    text: str,
    directory: Directory,
    hints: Sequence[Span] = (),
    excluded: Sequence[Span] = (),
    *,
    is_expected: bool = False,
) -> Mention | None:
    """Returns the likeliest place. `hints` are probably places; `excluded` spans are not."""
    zip_codes = [
        z for z in _ZIP_CODE.finditer(text) if not _NEGATED.search(text[: z.start()][-30:])
    ]
    if zip_codes:
        last = zip_codes[-1]
        if places := directory.zip_code(last[1]):
            return Mention(last[0], places, is_whole=last[0] == text.strip(" .?!"))
    words = [
        _Word(fold(word[0]), *word.span(), _within(word, hints), _within(word, excluded))
        for word in _WORD.finditer(text)
    ][:_MAX_WORDS]
    candidates = _Matcher(text, words, directory).candidates()
    score, best = max(candidates, key=lambda candidate: candidate[0], default=(0, None))
    if score + 2 * is_expected >= _MIN_SCORE:
        return best
    return Mention(zip_codes[-1][0], []) if zip_codes else None


def _within(word: re.Match[str], spans: Sequence[Span]) -> bool:
    return any(start < word.end() and word.start() < end for start, end in spans)


@dataclass(frozen=True)
class _Matcher:
    text: str
    words: list[_Word]
    directory: Directory

    def candidates(self) -> Iterator[tuple[float, Mention]]:
        """Yields each run of words that could be a town, with or without a state, and its score."""
        for first in range(len(self.words)):
            for stop in range(first + 1, min(first + _MAX_NAME_WORDS, len(self.words)) + 1):
                for state, end in [(None, stop), *self._states_from(stop)]:
                    if candidate := self._candidate(first, stop, state, end):
                        yield candidate

    def _candidate(
        self, first: int, stop: int, state: str | None, end: int
    ) -> tuple[float, Mention] | None:
        name = self.words[first:stop]
        is_whole = end - first == len(self.words)
        is_stop_words = all(word.text in _STOP_WORDS or word.is_excluded for word in name)
        if is_stop_words and not (is_whole or (state and self._is_boundary(stop))):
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
            if is_stop_words or any(word.is_excluded for word in name) or score - 1.5 < _MIN_SCORE:
                return None
            places, score = self._correct_spelling(key, state), score - 1.5
            # With "Springfield, Alaska", no other Springfield will do.
            if not places and not (state and self.directory.towns(key)):
                return None
            score += 0 if places else 1.5
        return score, Mention(self._text(first, end), places, is_mistyped, is_whole)

    def _correct_spelling(self, key: str, state: str | None) -> list[Place]:
        if len(key) < (4 if state else 5):
            return []
        near = self.directory.similar_towns(key, 1 if len(key) < 9 else 2, state)
        likeliest = max(near, key=self.directory.count, default=None)
        return [town for town in near if likeliest and town.key == likeliest.key]

    def _states_from(self, at: int) -> Iterator[tuple[str, int]]:
        """Yields each state named next, as in "Gary IN" or "Gary in Indiana", and its end."""
        for first in [at, at + 1] if self._word(at) == "in" else [at]:
            for end in range(first + 1, min(first + 3, len(self.words)) + 1):
                written = self._text(first, end)
                if not (state := state_code(written)):
                    continue
                is_code = len(written) == 2
                if is_code and first > at and not written.isupper():
                    continue
                is_word = written in ("in", "or", "me")
                if not is_word or self._is_boundary(first) or self._is_boundary(end):
                    yield state, end

    def _score(self, first: int, end: int) -> float:
        span = self.words[first:end]
        before = [self._word(first - back) for back in (1, 2, 3)]
        has_preposition = before[0] in _PREPOSITIONS or (
            before[0] in ("the", "downtown") and before[1] in _PREPOSITIONS
        )
        score = 2.0 * any(word.is_hinted for word in span) + 1.5 * has_preposition
        score += 0.5 * (first > 0 and self.text[span[0].start].isupper())
        score += 0.3 * sum(word.text not in _STOP_WORDS for word in span) + 0.05 * len(span)
        is_correction = self._word(0) in _NEGATIONS and first > 1 and self._is_boundary(first)
        for at, gap in ((first - 1, first), (end, end)):
            other = self.words[at] if 0 <= at < len(self.words) else None
            is_neutral = other is None or other.is_excluded or other.text in _STOP_WORDS
            if other and other.is_hinted and not is_neutral and not is_correction:
                score -= 2.5  # "Mirkwood Springs" is not Springs, nor "Toronto, Canada" in Ohio
            else:
                score += 0.75 if self._is_boundary(gap) else 0.5 * is_neutral
        rest = self.words[:first] + self.words[end:]
        score += bool(rest) and all(word.is_excluded for word in rest)  # "hospital Warren"
        is_negated = before[0] in _NEGATIONS or (has_preposition and before[1] in _NEGATIONS)
        # In a tie the last place counts, but not in "in Miami for my mother, who lives in Boston".
        is_home = has_preposition and before[1] in ("live", "lives")
        is_second = any(word.is_hinted for word in self.words[: max(first - 2, 0)])
        return score - 3 * is_negated - (is_home and is_second) + first / 1000

    def _is_boundary(self, at: int) -> bool:
        """Returns whether a phrase ends before this word."""
        if at in (0, len(self.words)):
            return True
        return bool(
            re.search("[,;:!?()]", self.text[self.words[at - 1].end : self.words[at].start])
        )

    def _word(self, at: int) -> str:
        return self.words[at].text if 0 <= at < len(self.words) else ""

    def _text(self, first: int, stop: int) -> str:
        return self.text[self.words[first].start : self.words[stop - 1].end]
