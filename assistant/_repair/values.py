"""Decides which value is meant for which slot, by the question asked and the words around it."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from assistant._repair.acts import Clause
from assistant._repair.analysis import Analysis
from assistant._repair.candidates import Candidate, CandidateFinder
from assistant._repair.fields import Field
from assistant._repair.mentions import Mention, context_features
from assistant._repair.words import Lexicon, Word, normalised, split_words, stem

OPEN_KINDS = ("name", "proper", "term", "pattern", "text")

# Scores are roughly log-odds. A value is taken if its score is above 0.
_ASKED = 2.6
_EMPTY = 0.5
_RESTATED = 0.9
_TAGGED = 1.5
_NAMED = 2.2
_SIDE = 1.3
_IN_ORDER = 0.4
_BESIDE_DATE = 1.5
_MAX_CUES = 3.0
_NEGATION_REACH = 5  # words
_BEAM = 24


class Value(NamedTuple):
    candidate: Candidate
    clause: Clause
    score: float
    is_negated: bool
    is_restated: bool  # the slot has it already

    @property
    def field(self) -> Field:
        return self.candidate.field

    @property
    def mention(self) -> Mention:
        return self.candidate.mention


class ValueScorer:
    """Scores every value of a message against the fields of a form."""

    def __init__(
        self,
        analysis: Analysis,
        lexicon: Lexicon,
        fields: Sequence[Field],
        slots: dict[str, Any],
        asked: Field | None,
    ) -> None:
        self._text, self._mentions, self._lexicon = analysis.text, analysis.mentions, lexicon
        self._clauses = analysis.clauses
        self._fields, self._slots, self._asked = fields, slots, asked
        self._finder = CandidateFinder(analysis, lexicon, fields, slots)
        self._has_several_values = sum(not m.is_weak for m in analysis.mentions) > 1
        self.is_correcting = bool(slots) and (
            (asked is not None and asked.kind == "consent")
            or any(lexicon.occurs("correction", clause.words) for clause in analysis.clauses)
        )

    def values_in(self, clause: Clause) -> list[Value]:
        found = [c for field in self._fields for c in self._finder.find(field, clause)]
        listed = [c.mention for c in found if c.mention.kind == "categorical"]
        found = [  # "Patel or Chen" names doctors, and not the patient
            c
            for c in found
            if (c.field is self._asked and not self.is_correcting)
            or c.mention in listed
            or not any(m.covers(c.mention) for m in listed)
        ]
        firm = [c.mention for c in found if c.score > 0]
        is_bare = self.is_bare(clause, [c.mention for c in found])
        values = []
        for candidate in found:
            before, after = _around(candidate.mention, clause.words, firm)
            if (
                before
                and before[-1].text in self._lexicon["past"]
                and candidate.field is not self._asked
            ):
                continue
            score = self._score(candidate, clause, before, after, is_bare)
            is_negated = self._is_negated(candidate.mention, clause, firm)
            is_restated = self._is_restated(candidate)
            if score > 0:
                values.append(Value(candidate, clause, score, is_negated, is_restated))
        return values

    def is_bare(self, clause: Clause, mentions: Sequence[Mention]) -> bool:
        """Whether the clause holds nothing but these values, slots' names and function words."""
        lexicon, words = self._lexicon, clause.words
        lists = ("negation", "trailing_negation", "correction", "introduction", "count")
        plain = {at for name in lists for span in lexicon.find(name, words) for at in span}
        return all(
            at in plain
            or word.text in lexicon["carrier"]
            or any(mention.overlaps(word) for mention in mentions)
            or any(stem(word.text) in field.names for field in self._fields)
            for at, word in enumerate(words)
        )

    def _score(
        self,
        candidate: Candidate,
        clause: Clause,
        before: list[Word],
        after: list[Word],
        bare: bool,
    ) -> float:
        field, mention = candidate.field, candidate.mention
        is_asked, is_open = field is self._asked, field.kind in OPEN_KINDS
        score = candidate.score + _ASKED * is_asked + 0.01 * (mention.end - mention.start)
        score += _TAGGED * self._finder.tagger_confidence(field, mention)
        score += self._context_score(field, before, after)
        if self._is_restated(candidate):
            score += _RESTATED + 2 * (mention.is_weak and bare)
        elif self._slots.get(field.name) is None or is_asked:
            score += _EMPTY
        elif not self.is_correcting:
            score -= 2 if is_open else 0.8
        elif mention.is_weak and bare and field.kind in ("number", "time", "date", "money"):
            score += {"number": 2.1, "date": 1.9}.get(field.kind, 2)
        elif bare and field.kind in ("proper", "term", "pattern"):
            score += 1.2
        if not bare and (field.kind == "name" or not (is_asked or is_open)):
            score -= 3 * clause.probability("statement")
        if field.kind == "name" and not is_asked:
            is_introduced = self._lexicon.occurs("introduction", before[-3:] + after[:1])
            is_changed = self.is_correcting and self._slots.get(field.name) is not None
            score += 1.8 * (is_introduced or (bare and (is_changed or self._has_several_values)))
            score -= 3 * max(0.8 - mention.confidence, 0)
        if is_open and bare and not is_asked and self._resembles_current(candidate):
            score += 3.5
        if field.kind == "time" and mention.is_weak and self._follows_date(mention, before, after):
            score += _BESIDE_DATE
        if (
            field.kind == "time"
            and not bare
            and self._written(mention) in self._lexicon["for_noun"]
        ):
            score -= 3 * mention.is_weak  # "when one must leave"
        if field.kind == "number":
            score += self._counting_score(field, mention, before, after)
        return score

    def _written(self, mention: Mention) -> str:
        return normalised(self._text[mention.start : mention.end])

    def _follows_date(self, mention: Mention, before: list[Word], after: list[Word]) -> bool:
        """Whether it is the "4" of "Thursday around 4"."""
        ends = [m.end for m in self._mentions if m.kind == "date" and m.end <= mention.start]
        between = {word.text for word in before if word.start >= max(ends, default=0)}
        is_last = all(word.text in self._lexicon["carrier"] for word in after)
        return bool(ends) and is_last and between <= self._lexicon["roughly"]

    def _counting_score(
        self, field: Field, mention: Mention, before: list[Word], after: list[Word]
    ) -> float:
        """The evidence in what a number counts."""
        counted = {stem(word.text) for word in after[:2]}
        own = field.names | field.question
        if counted & own or any(
            field.cues[f"after {word}"] for word in counted - self._lexicon["carrier"]
        ):
            return 2.5
        if any(m.kind == "duration" and m.covers(mention) for m in self._mentions):
            return -2
        is_sole = sum(other.kind == "number" for other in self._fields) == 1
        listed = {
            stem(word) for f in self._fields for option in f.options for word in option.split()
        }
        is_duration = own & {stem(word) for word in self._lexicon["unit"]}
        if is_sole and not is_duration and self._word_after(mention) in listed:
            return 2.5  # "two large pizzas"
        counts = {stem(word) for word in self._lexicon["count"]}
        is_for_people = own & counts or any(field.cues[f"after {word}"] for word in counts)
        is_counted = self._lexicon.occurs("count", before[-2:] + after[:2])
        if is_for_people and (is_counted or mention.kind == "total"):
            return 2.5
        return 1.2 * bool(is_sole and is_for_people and before and before[-1].text == "for")

    def _word_after(self, mention: Mention) -> str:
        following = split_words(self._text[mention.end :].partition(",")[0])
        return stem(following[0].text) if following else ""

    def _context_score(self, field: Field, before: list[Word], after: list[Word]) -> float:
        """The evidence in the words beside a value, for this field over others of its kind."""
        rivals = [
            other for other in self._fields if other is not field and other.kind == field.kind
        ]
        nearby = {stem(word.text) for word in before[-4:] + after[:3]}
        shared = {word for rival in rivals for word in rival.names}
        score = _NAMED * bool(nearby & field.names - shared)
        score -= _NAMED * (not score and bool(nearby & shared - field.names))
        if field.profiles and (others := [rival for rival in rivals if rival.profiles]):
            ratios = (
                (field.cue_rate(cue) + 0.04) / (max(o.cue_rate(cue) for o in others) + 0.04)
                for cue in context_features(before, after)
            )
            score += min(max(0.45 * sum(map(math.log, ratios)), -_MAX_CUES), _MAX_CUES)
        if any(
            self._slots.get(rival.name) is None
            and self._fields.index(rival) < self._fields.index(field)
            for rival in rivals
        ):
            score -= _IN_ORDER
        if field.side and any(rival.side == -field.side for rival in rivals):
            score += _SIDE * field.side * self._side(field, before)
        return score

    def _side(self, field: Field, before: list[Word]) -> int:
        """Whether the nearest word that tells says "from" (1) or "to" (-1)."""
        words = before[-5:]
        if words and words[-1].text == "to" and self._lexicon.occurs("correction", words):
            words = words[:-1]  # "change it to"
        sides = [("start", 1), ("end", -1)]
        own = {
            word
            for other in self._fields
            if other.side == 1
            for word in other.question | other.names
        }
        if field.kind == "date" and not own & set(map(stem, self._lexicon["leaving"])):  # a stay
            sides += [("arriving", 1), ("leaving", -1)]
        found = [
            (span[-1], len(span), rank, side)
            for rank, (n, side) in enumerate(sides)
            for span in self._lexicon.find(n, words)
        ]
        return max(found)[-1] if found else 0

    def _resembles_current(self, candidate: Candidate) -> bool:
        """Whether it shares a word with the slot's value, as a name with one typo less does."""
        written = self._text[candidate.mention.start : candidate.mention.end]
        current = normalised(str(self._slots.get(candidate.field.name) or ""))
        old, new = set(current.split()), set(normalised(written).split())
        is_a_part = new < old and not self.is_correcting
        return bool(old & new) and not (is_a_part or self._is_restated(candidate))

    def _is_restated(self, candidate: Candidate) -> bool:
        written = self._text[candidate.mention.start : candidate.mention.end]
        value = written if candidate.value is None else candidate.value
        current = self._slots.get(candidate.field.name)
        return current is not None and normalised(str(value)) == normalised(str(current))

    def _is_negated(self, mention: Mention, clause: Clause, values: list[Mention]) -> bool:
        lexicon = self._lexicon
        before, after = _around(mention, clause.words, values)
        earlier = [value for value in values if value.end <= mention.start]
        if earlier and before and all(word.text in lexicon["alternative"] for word in before):
            return self._is_negated(max(earlier, key=lambda m: m.end), clause, values)
        if lexicon.occurs("affirmative", clause.words):
            return False
        is_plural = self._text[mention.start : mention.end].lower().endswith("days")
        if (
            is_plural
            and "".join(self._text[: mention.start].lower().split()[-1:]) in lexicon["none"]
        ):
            return True
        for span in lexicon.find("negation", before):
            if self._follows_yes(clause) and lexicon.length_at(
                "contrast", clause.words, span.start
            ):
                continue  # "Yes, except Tuesday" gives what is to be different
            between = before[span.stop :]
            if len(between) < _NEGATION_REACH and not lexicon.occurs("new_start", between):
                return True
        has_later = any(value.start >= mention.end for value in values)
        if not has_later and any(
            span.start < 2 for span in lexicon.find("trailing_negation", after)
        ):
            return True
        following = next((other for other in self._clauses if other.start > clause.start), None)
        if following and not has_later and lexicon.occurs("retraction", following.words):
            return not any(m.overlaps(word) for m in self._mentions for word in following.words)
        is_alone = not (earlier or has_later or self.is_bare(clause, [mention]))
        return is_alone and clause.probability("rule_out") > 0.6

    def _follows_yes(self, clause: Clause) -> bool:
        return any(other.act == "yes" and other.end <= clause.start for other in self._clauses)

    def assign(self, values: Sequence[Value]) -> list[Value]:
        """The best choice of values that gives each its own words, and each slot at most one."""
        beam: list[tuple[float, list[Value]]] = [(0, [])]
        for value in sorted(values, key=lambda v: v.mention.start):
            beam += [
                (total + gain, [*taken, value])
                for total, taken in beam
                for gain in self._gain(value, taken)
            ]
            beam = sorted(beam, key=lambda item: -item[0])[:_BEAM]
        chosen = [self._after_start(value, beam[0][1]) for value in beam[0][1]]
        return [value for value in chosen if value.is_negated or not value.is_restated]

    def _after_start(self, value: Value, chosen: list[Value]) -> Value:
        """Makes the "Monday" on which a stay ends the first one after it starts."""
        field, days = value.field, value.mention.days
        if not (field.side == -1 and field.is_typed and days):
            return value
        slots = self._slots | {v.field.name: v.candidate.value for v in chosen if not v.is_negated}
        starts = (slots.get(f.name) for f in self._fields if f.kind == "date" and f.side == 1)
        start = str(next(filter(None, starts), ""))
        day = next((day.isoformat() for day in days() if day.isoformat() >= start), None)
        if day in (None, value.candidate.value):
            return value
        candidate = value.candidate._replace(value=day)
        return value._replace(candidate=candidate, is_restated=self._is_restated(candidate))

    def _gain(self, value: Value, taken: list[Value]) -> Iterator[float]:
        """What a value adds to those taken before it. Yields nothing if it cannot join them."""
        gain, position = value.score, self._fields.index(value.field)
        for other in taken:
            if other.mention.overlaps(value.mention):
                return
            # A value that is ruled out or only said again leaves its slot free for another.
            if (
                any(v.is_negated or v.is_restated for v in (other, value))
                or value.field.slot.type == "list"
            ):
                continue
            if other.field is value.field:
                return
            if other.field.kind == value.field.kind:
                gain += _IN_ORDER if self._fields.index(other.field) < position else -_IN_ORDER
        # Of two values for a slot the later stands, as in "from 3 to 4", unless either will do.
        is_alternative = self._lexicon.occurs("alternative", value.clause.words)
        yield gain + value.mention.start * (-0.02 if is_alternative else 0.02) * self._is_contested(
            value
        )

    def _is_contested(self, value: Value) -> bool:
        return value.field.kind not in OPEN_KINDS and not value.mention.is_weak


def _around(
    mention: Mention, words: Sequence[Word], values: Sequence[Mention]
) -> tuple[list[Word], list[Word]]:
    """The clause's words before and after a mention, as far as the next of `values`."""
    start = max((value.end for value in values if value.end <= mention.start), default=0)
    end = min((value.start for value in values if value.start >= mention.end), default=math.inf)
    before = [word for word in words if start <= word.start and word.end <= mention.start]
    return before, [word for word in words if mention.end <= word.start and word.end <= end]
