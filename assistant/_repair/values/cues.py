"""The evidence in the words beside a value, as roughly log-odds that it is meant for a field."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.analysis.mentions import Mention, Surroundings, context_features
from assistant._repair.fields import Field
from assistant._repair.words import Lexicon, Word, split_words, stem

IN_ORDER = 0.4  # people give values in the order in which a form asks

_NAMED = 2.2
_SIDE = 1.3
_BESIDE_DATE = 1.5
_COUNTED = 2.5
_PARTY = 1.2  # "for four"
_PER_CUE, _MAX_CUES = 0.45, 3.0
_SMOOTHING = 0.04  # added to the rate of a cue in the examples


class CueScorer:
    def __init__(
        self, analysis: Analysis, lexicon: Lexicon, fields: Sequence[Field], slots: dict[str, Any]
    ) -> None:
        self._text, self._mentions = analysis.text, analysis.mentions
        self._lexicon, self._fields, self._slots = lexicon, fields, slots

    def score(self, field: Field, mention: Mention, around: Surroundings) -> float:
        score = self._over_rivals(field, around)
        if field.kind == "number":
            score += self._counting(field, mention, around)
        elif field.kind == "time" and mention.is_weak:
            score += _BESIDE_DATE * self._follows_date(mention, around)
            score -= _COUNTED * self._lexicon.occurs("count", around.before[-2:] + around.after[:2])
        return score

    def _over_rivals(self, field: Field, around: Surroundings) -> float:
        """The evidence for this field over the others of its kind."""
        rivals = [f for f in self._fields if f is not field and f.kind == field.kind]
        nearby = _stems(around.before[-4:] + around.after[:3])
        theirs = {word for rival in rivals for word in rival.names}
        score = 0.0
        if nearby & field.names - theirs:
            score += _NAMED
        elif nearby & theirs - field.names:
            score -= _NAMED
        if field.profiles and (others := [rival for rival in rivals if rival.profiles]):
            ratios = (
                (field.cue_rate(cue) + _SMOOTHING)
                / (max(other.cue_rate(cue) for other in others) + _SMOOTHING)
                for cue in context_features(*around)
            )
            score += min(max(_PER_CUE * sum(map(math.log, ratios)), -_MAX_CUES), _MAX_CUES)
        earlier = self._fields[: self._fields.index(field)]
        if any(rival in earlier and self._slots.get(rival.name) is None for rival in rivals):
            score -= IN_ORDER
        if field.side and any(rival.side == -field.side for rival in rivals):
            score += _SIDE * field.side * self._side(field, around.before[-5:])
        return score

    def _side(self, field: Field, words: list[Word]) -> int:
        """Whether the last word that tells says "from" (1) or "to" (-1)."""
        lexicon = self._lexicon
        if words and words[-1].text == "to" and lexicon.occurs("correction", words):
            words = words[:-1]  # "change it to"
        sides = [("start", 1), ("end", -1)]
        starts = (other for other in self._fields if other.side == 1)
        is_journey = any(self._is_about(start, "leaving") for start in starts)
        if field.kind == "date" and not is_journey:
            sides += [("arriving", 1), ("leaving", -1)]
        found = [
            (span[-1], len(span), rank, side)
            for rank, (name, side) in enumerate(sides)
            for span in lexicon.find(name, words)
        ]
        return max(found)[-1] if found else 0

    def _follows_date(self, mention: Mention, around: Surroundings) -> bool:
        """Whether it is the "4" of "Thursday around 4"."""
        ends = [m.end for m in self._mentions if m.kind == "date" and m.end <= mention.start]
        between = {word.text for word in around.before if word.start >= max(ends, default=0)}
        is_last = all(word.text in self._lexicon["carrier"] for word in around.after)
        return bool(ends) and is_last and between <= self._lexicon["roughly"]

    def _counting(self, field: Field, mention: Mention, around: Surroundings) -> float:
        """The evidence in what a number counts."""
        lexicon, (before, after) = self._lexicon, around
        counted = _stems(after[:2])
        is_as_in_examples = any(field.cues[f"after {w}"] for w in counted - lexicon["carrier"])
        if counted & (field.names | field.question) or is_as_in_examples:
            return _COUNTED
        if any(m.kind in ("duration", "stay") and m.covers(mention) for m in self._mentions):
            return -_COUNTED
        is_sole = sum(other.kind == "number" for other in self._fields) == 1
        if is_sole and not self._is_about(field, "unit") and self._precedes_option(mention):
            return _COUNTED
        cued = (field.cues[f"after {stem(word)}"] for word in lexicon["count"])
        if not (self._is_about(field, "count") or any(cued)):
            return 0
        if mention.kind == "total" or lexicon.occurs("count", before[-2:] + after[:2]):
            return _COUNTED
        return _PARTY * bool(is_sole and before and before[-1].text == "for")

    def _precedes_option(self, mention: Mention) -> bool:
        """Whether it is the "two" of "two large pizzas"."""
        following = _stems(split_words(self._text[mention.end :].partition(",")[0])[:1])
        options = (option for field in self._fields for option in field.options)
        return any(stem(word) in following for option in options for word in option.split())

    def _is_about(self, field: Field, name: str) -> bool:
        """Whether the field's name or question has a word of that list."""
        return not (field.names | field.question).isdisjoint(map(stem, self._lexicon[name]))


def _stems(words: Iterable[Word]) -> set[str]:
    return {stem(word.text) for word in words}
