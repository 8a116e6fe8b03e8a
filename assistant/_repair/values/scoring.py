"""Scores each value for each slot, by the question that was asked and the words around it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from assistant._repair.analysis.acts import Clause
from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.analysis.mentions import Mention, Surroundings, surroundings
from assistant._repair.fields import OPEN_KINDS, Field
from assistant._repair.values.candidates import Candidate, CandidateFinder
from assistant._repair.values.cues import CueScorer
from assistant._repair.values.negation import NegationFinder, follows_no
from assistant._repair.words import Lexicon, normalised, stem

# Scores are roughly log-odds. A value is taken if its score is above 0.
_ASKED = 2.6
_EMPTY = 0.5
_RESTATED = 0.9
_TAGGED = 1.5
_PER_CHARACTER = 0.01  # so that the longer of two readings wins
_IN_DESCRIPTION = -3.0  # as the day in "it has hurt since Monday"
_INTRODUCED = 1.8
_RESPELLED = 3.5
# What a correction of one or two words adds. A bare "4" is sooner a number than a time or a day.
_WEAK_CORRECTION = {"number": 2.1, "time": 2.0, "money": 2.0, "categorical": 2.0, "date": 1.9}
_NAME_CORRECTION = 1.2
_RULED_OUT = 0.6  # the probability that suffices with no word of negation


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
        self._text, self._lexicon = analysis.text, lexicon
        self._cues = CueScorer(analysis, lexicon, fields, slots)
        self._negations = NegationFinder(analysis, lexicon)
        self._fields, self._slots, self._asked = fields, slots, asked
        self._finder = CandidateFinder(analysis, lexicon, fields, slots)
        self._has_several_values = sum(not m.is_weak for m in analysis.mentions) > 1
        self.is_correcting = bool(slots) and (
            (asked is not None and asked.kind == "consent")
            or any(lexicon.occurs("correction", clause.words) for clause in analysis.clauses)
        )

    def values_in(self, clause: Clause) -> list[Value]:
        found = self._candidates(clause)
        firm = [candidate.mention for candidate in found if candidate.score > 0]
        is_bare = self.is_bare(clause, [candidate.mention for candidate in found])
        values = []
        for candidate in found:
            around = surroundings(candidate.mention, clause.words, firm)
            is_past = self._lexicon.occurs("past", around.before[-1:])
            score = self._score(candidate, clause, around, is_bare)
            if score > 0 and (candidate.field is self._asked or not is_past):
                is_negated = self._is_negated(candidate, clause, firm)
                values.append(
                    Value(candidate, clause, score, is_negated, self._is_restated(candidate))
                )
        return values

    def _candidates(self, clause: Clause) -> list[Candidate]:
        found = [c for field in self._fields for c in self._finder.find(field, clause)]
        listed = [c.mention for c in found if c.mention.kind == "categorical"]
        return [  # "Patel or Chen" names doctors, and not the patient
            c
            for c in found
            if (c.field is self._asked and not self.is_correcting)
            or c.mention in listed
            or not any(m.covers(c.mention) for m in listed)
        ]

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
        self, candidate: Candidate, clause: Clause, around: Surroundings, is_bare: bool
    ) -> float:
        field, mention = candidate.field, candidate.mention
        is_asked, is_open = field is self._asked, field.kind in OPEN_KINDS
        score = candidate.score + _ASKED * is_asked + _PER_CHARACTER * (mention.end - mention.start)
        score += _TAGGED * self._finder.tagger_confidence(field, mention)
        score += self._cues.score(field, mention, around) + self._for_slot(candidate, is_bare)
        if field.kind == "name" and not is_asked:
            score += self._for_unasked_name(candidate, around, is_bare)
        if is_bare:
            return score + _RESPELLED * (is_open and not is_asked and self._is_respelled(candidate))
        is_pronoun = mention.is_weak and self._written(mention) in self._lexicon["for_noun"]
        if field.kind == "time" and is_pronoun:  # "when one must leave"
            return 0
        may_describe = field.kind == "name" or not (is_asked or is_open)
        return score + _IN_DESCRIPTION * may_describe * clause.probability("statement")

    def _for_slot(self, candidate: Candidate, is_bare: bool) -> float:
        """The evidence in what the slot holds now."""
        field, is_weak = candidate.field, candidate.mention.is_weak
        if self._is_restated(candidate):
            return _RESTATED + _WEAK_CORRECTION["time"] * (is_weak and is_bare)
        if self._slots.get(field.name) is None or field is self._asked:
            return _EMPTY
        if not self.is_correcting:
            return -2 if field.kind in OPEN_KINDS else -0.8
        if is_bare and field.kind in ("proper", "term", "pattern"):
            return _NAME_CORRECTION
        return _WEAK_CORRECTION.get(field.kind, 0) * (is_weak and is_bare)

    def _for_unasked_name(self, candidate: Candidate, around: Surroundings, is_bare: bool) -> float:
        is_introduced = self._lexicon.occurs("introduction", around.before[-3:])
        is_introduced |= self._lexicon.occurs("signing", around.after[:1])
        is_changed = self.is_correcting and self._slots.get(candidate.field.name) is not None
        is_given = is_introduced or (is_bare and (is_changed or self._has_several_values))
        doubt = max(0.8 - candidate.mention.confidence, 0)
        return _INTRODUCED * is_given - 3 * doubt

    def _written(self, mention: Mention) -> str:
        return normalised(self._text[mention.start : mention.end])

    def _is_respelled(self, candidate: Candidate) -> bool:
        """Whether it shares a word with the slot's value, as a name with one typo less does."""
        old = set(normalised(str(self._slots.get(candidate.field.name) or "")).split())
        new = set(self._written(candidate.mention).split())
        is_a_part = new < old and not self.is_correcting
        return bool(old & new) and not (is_a_part or self._is_restated(candidate))

    def _is_restated(self, candidate: Candidate) -> bool:
        value = self._written(candidate.mention) if candidate.value is None else candidate.value
        current = self._slots.get(candidate.field.name)
        return current is not None and normalised(str(value)) == normalised(str(current))

    def _is_negated(self, candidate: Candidate, clause: Clause, values: list[Mention]) -> bool:
        field, mention, lexicon = candidate.field, candidate.mention, self._lexicon
        if self._negations.is_negated(mention, clause, values):
            return True
        # "No vanilla" corrects another flavour, but with none chosen it rules vanilla out.
        is_item = field.slot.type == "list"
        is_open_choice = mention.kind == "categorical" and self._slots.get(field.name) is None
        if (is_item or is_open_choice) and follows_no(self._text, mention.start, lexicon):
            return True
        before = surroundings(mention, clause.words, values).before
        if is_item and lexicon.occurs("removal", before):
            return True
        is_alone = all(map(mention.overlaps, values)) and not self.is_bare(clause, [mention])
        is_denied = clause.probability("rule_out") > _RULED_OUT
        return is_alone and is_denied and not self._lexicon.occurs("affirmative", clause.words)
