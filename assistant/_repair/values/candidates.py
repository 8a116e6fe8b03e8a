"""Lists the values that each field could take from a clause, whatever was asked."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np

from assistant._nlu.entities.entity import Entity
from assistant._repair.analysis.acts import Clause
from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.analysis.mentions import Mention
from assistant._repair.analysis.quantities import KINDS, ClockTime
from assistant._repair.fields import OPEN_KINDS, Field, is_mapped
from assistant._repair.model import NAME_TYPES
from assistant._repair.values.options import match_options
from assistant._repair.words import Lexicon, Word, spelled, stem

_LONGEST_VALUE = 6  # words
_USUAL_START, _LATE_START = 8, 11  # the hours before which few things are arranged
_POSSESSIVE = re.compile("['\u2019]s$")
_PERSON = NAME_TYPES.index("person")
_TITLE = NAME_TYPES.index("title")
_CODE = NAME_TYPES.index("code")


class Candidate(NamedTuple):
    field: Field
    mention: Mention
    value: Any  # None: the words themselves, as an entity has them
    score: float  # roughly the log-odds that it is meant for the field, before any context
    reason: str
    entity: Entity | None = None  # the pipeline's own


class CandidateFinder:
    def __init__(
        self, analysis: Analysis, lexicon: Lexicon, fields: Sequence[Field], slots: dict[str, Any]
    ) -> None:
        # Where only one slot takes names, their type matters less.
        self._least_fit = -0.5 if sum(f.kind == "proper" for f in fields) == 1 else -9
        self._lexicon, self._slots, self._text = lexicon, slots, analysis.text
        self._mentions = analysis.mentions
        self._slot_names = {name for field in fields for name in field.names}
        self._has_clauses = sum(not clause.is_stock for clause in analysis.clauses) > 1
        self._describing = [
            clause
            for clause in analysis.clauses
            if clause.probability("statement") > 0.6
            and any(lexicon.is_new(word.text) for word in clause.words)
        ]
        self._quantities = [
            m
            for m in analysis.mentions
            if m.kind not in ("proper", "match", "description") and not m.is_weak
        ]
        self._entities = [e for e in analysis.parse["entities"] if "start" in e and "end" in e]

    def find(self, field: Field, clause: Clause) -> Iterator[Candidate]:
        mentions = [
            m for m in self._mentions if clause.start <= _first_letter(m, clause) < clause.end
        ]
        yield from self._extracted(field, clause)
        yield from self._options(field, clause.words)
        if field.kind == "text" and field.profiles:
            # The author's examples show that users give this slot before they are asked.
            for span in self._descriptions(clause, mentions):
                yield Candidate(field, span, None, -0.4, "a description")
        if field.kind == "categorical":
            for number in (m for m in mentions if m.kind == "number"):
                if (option := field.options.get(str(number.value))) is not None:
                    yield Candidate(field, number, option, -1.5, "a listed value")
        elif field.kind in KINDS:
            for mention in mentions:
                yield from self._quantity(field, mention)
        elif field.kind in OPEN_KINDS:
            yield from self._known(field, clause.words, mentions)
            for mention in mentions:
                if mention.kind == "proper":
                    yield from self._name(field, mention, clause.words)
                elif mention.kind == "match" and any(
                    m.entity == mention.value for m in field.mappings
                ):
                    yield Candidate(field, mention, None, 2, "it matches a regex or lookup table")

    def tagger_confidence(self, field: Field, mention: Mention) -> float:
        """How sure the bot's tagger is that the mention is the field's entity."""
        return max(
            (
                float(entity.get("confidence_entity", 1.0))
                for entity in self._entities
                if mention.start < entity["end"] and entity["start"] < mention.end
                if _fills(entity, field)
            ),
            default=0.0,
        )

    def _descriptions(self, clause: Clause, mentions: list[Mention]) -> Iterator[Mention]:
        """The clause, if it alone describes something, or else a part that does."""
        # In the middle of a form, a remark that is about nobody is more often small talk.
        is_aside = bool(self._slots) and not self._lexicon.occurs("subject", clause.words)
        if self._has_clauses and self._describing == [clause] and not is_aside:
            yield Mention("description", clause.start, clause.end)
        else:
            yield from (mention for mention in mentions if mention.kind == "description")

    def _extracted(self, field: Field, clause: Clause) -> Iterator[Candidate]:
        """The pipeline's entities. The tagger's are only guesses, since it has few examples."""
        for entity in self._entities:
            span = Mention("entity", entity["start"], entity["end"])
            words = [word for word in clause.words if span.overlaps(word)]
            is_here = words and clause.start <= _first_letter(span, clause)
            if not (is_here and _fills(entity, field)) or (field.is_typed and field.kind in KINDS):
                continue
            is_number = any(m.kind == "number" and m.overlaps(span) for m in self._mentions)
            if spelled(words) in self._lexicon["for_noun"] and not is_number:  # "the red one"
                continue
            if field.is_typed and field.kind in ("categorical", "consent"):
                if (option := field.options.get(str(entity["value"]).lower())) is not None:
                    yield Candidate(field, span, option, 1, "a synonym of a listed value")
            elif "confidence_entity" not in entity:
                yield Candidate(
                    field, span, entity["value"], 3, f"found by {entity.get('extractor')}", entity
                )
            elif field.kind != "name" and not any(
                m.overlaps(span) and m.kind != field.kind
                for m in self._quantities
                if field.kind != "pattern"
            ):
                plain = self._lexicon["carrier"]
                if field.kind not in ("term", "text", "consent"):
                    plain |= self._lexicon["common"]
                if not all(word.text in plain for word in words):
                    score = {"term": -1, "text": -1.3, "proper": -1.6, "pattern": -1.6}.get(
                        field.kind, -3.2
                    )
                    yield Candidate(
                        field, span, entity["value"], score, "the tagger's entity", entity
                    )

    def _options(self, field: Field, words: Sequence[Word]) -> Iterator[Candidate]:
        for option, at, is_whole in match_options(field.options, words, self._lexicon):
            if field.kind == "categorical" and option.isdecimal():
                continue  # it is read as a number, which may be meant for any slot
            span = Mention("categorical", words[at[0]].start, words[at[-1]].end, None, not is_whole)
            reason = "a listed value" if is_whole else "a part of a listed value"
            yield Candidate(field, span, field.options[option], 3.5 if is_whole else 1.5, reason)

    def _known(
        self, field: Field, words: Sequence[Word], mentions: list[Mention]
    ) -> Iterator[Candidate]:
        for first in range(len(words) if field.known else 0):
            for stop in range(first + 1, min(first + _LONGEST_VALUE, len(words)) + 1):
                if spelled(words[first:stop]) not in field.known:
                    continue
                span = Mention("known", words[first].start, words[stop - 1].end)
                is_inside = any(m.kind == "proper" and m.covers(span) for m in mentions)
                is_everyday = all(
                    word.text in self._lexicon["common"] for word in words[first:stop]
                )
                if field.kind in ("term", "text") or not (is_inside or is_everyday):
                    yield Candidate(field, span, None, 1.2, "a value in the examples")

    def _name(self, field: Field, mention: Mention, words: Sequence[Word]) -> Iterator[Candidate]:
        inside = [word for word in words if mention.overlaps(word)]
        if any(m.covers(mention) for m in self._quantities if m.kind not in ("phone", "digits")):
            return
        if all(
            w.text in self._lexicon["carrier"] or stem(w.text) in self._slot_names for w in inside
        ):
            return
        previous = [word for word in words if word.end <= mention.start][-1:]
        is_lower = self._text[mention.start : mention.end].islower()
        if (
            field.kind == "name"
            and is_lower
            and not inside[1:]
            and self._lexicon.occurs("possessive", previous)
        ):
            return  # "my lodger"
        following = next((word.text for word in words if word.start > mention.end), None)
        is_owner = following and following not in self._lexicon["carrier"] | field.names
        if is_owner and _POSSESSIVE.search(self._text, mention.start, mention.end):
            mention = replace(mention, end=mention.end - 2)  # "Mei's savings"
        if field.kind == "name":
            if all(word.text.isalpha() for word in inside):
                yield Candidate(
                    field,
                    mention,
                    None,
                    _fit(mention.name_types[_PERSON] + 0.3 * mention.name_types[_TITLE]) - 2,
                    "a name",
                )
        elif field.kind == "pattern":
            if mention.name_types[_CODE] > 0.5 and any(map(str.isdigit, spelled(inside))):
                yield Candidate(field, mention, None, -2, "a code")
        elif spelled(inside).isdecimal() and not any(map(str.isdigit, "".join(field.known))):
            return
        elif field.kind != "text" and field.profiles and field.profiles[0].name_types:
            fit = _fit(float(np.dot(mention.name_types, field.profiles[0].name_types)))
            fit = -2.4 if field.kind == "term" else max(fit, self._least_fit)
            score = fit + 4 * mention.confidence - 3.7
            is_known = spelled(inside) in field.known
            yield Candidate(
                field, mention, None, score + 1.5 * is_known, "a name of the right type"
            )

    def _quantity(self, field: Field, mention: Mention) -> Iterator[Candidate]:
        kind, value, current = field.kind, mention.value, self._slots.get(field.name)
        score, reason = -1.5 if mention.is_weak else 1.5, f"a {kind}"
        if mention.kind == "shift" and field.is_typed:
            if shifted := _shifted(kind, current, value):
                yield Candidate(field, mention, shifted, 2, "a shift of the earlier value")
        elif mention.kind == kind and not field.is_typed:
            yield Candidate(field, mention, None, score, reason)
        elif mention.kind == kind:
            yield Candidate(field, mention, _held(value, current, field), score, reason)
        elif mention.kind in ("party", "total") and kind == "number":
            score = -2 if mention.kind == "party" else -1
            yield Candidate(field, mention, value if field.is_typed else str(value), score, reason)
        elif (mention.kind, kind) == ("stay", "date") and field.side == -1 and field.is_typed:
            yield Candidate(field, mention, None, 0, "the length of the stay")
        elif (mention.kind, kind) == ("number", "money"):
            yield Candidate(field, mention, None, -1.5, "a number")
        elif mention.kind == "period" and kind in ("date", "time") and not field.is_typed:
            exact = [m for m in self._mentions if m.kind in ("date", "time")]
            if not any(map(mention.overlaps, exact)):
                yield Candidate(field, mention, None, -2.8, "a period of time")


def _first_letter(mention: Mention, clause: Clause) -> int:
    """A value such as "(415) 555-0100" or "$5" begins a little before its clause's first word."""
    is_ahead = clause.start - 3 <= mention.start < clause.start < mention.end
    return clause.start if is_ahead else mention.start


def _fills(entity: Entity, field: Field) -> bool:
    labels = entity["entity"], entity.get("role"), entity.get("group")
    return any(is_mapped(mapping, *labels) for mapping in field.mappings)


def _fit(share: float) -> float:
    """The evidence in how well a name's type agrees with a field's."""
    return float(max(1.1 * np.log(share / 0.35 + 1e-9), -2.2))


def _held(value: Any, current: Any, field: Field) -> Any:
    """A quantity as a typed slot holds it."""
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, ClockTime):
        return value
    minutes = value.minutes
    if value.twelve_hour:
        readings = [minutes, minutes + 720]
        minutes = readings[minutes < 60 * (_LATE_START if field.is_late else _USUAL_START)]
        with suppress(ValueError):
            earlier = datetime.strptime(str(current), "%H:%M")
            near = (m for m in readings if abs(m - earlier.hour * 60 - earlier.minute) <= 180)
            minutes = next(near, minutes)
    return f"{minutes // 60:02}:{minutes % 60:02}"


def _shifted(kind: str, current: Any, change: timedelta) -> str | None:
    """The current value, moved as by "an hour later" or "a day earlier"."""
    with suppress(ValueError, OverflowError):
        if kind == "date" and abs(change) >= timedelta(days=1):
            return (date.fromisoformat(str(current)) + change).isoformat()
        if kind == "time" and abs(change) < timedelta(days=1):
            return f"{datetime.strptime(str(current), '%H:%M') + change:%H:%M}"
    return None
