"""Collects the values that a message gives the open form, as commands."""

from collections.abc import Iterator
from typing import Any

from assistant._conversation.commands import GIVING_VALUES, Command
from assistant._repair.analysis.mentions import Mention
from assistant._repair.fields import Field
from assistant._repair.form.free_text import free_answer, restated_text
from assistant._repair.form.lists import list_edits
from assistant._repair.form.reader import FormReader
from assistant._repair.form.roles import ANSWER, OTHER, REQUEST, Reading
from assistant._repair.slots import command_for, intent_mapping
from assistant._repair.values import trimming
from assistant._repair.values.assignment import assign
from assistant._repair.values.candidates import Candidate
from assistant._repair.values.negation import follows_no
from assistant._repair.values.scoring import Value

_CERTAIN = 9.0  # a score that no other value has


def given_values(readings: list[Reading], reader: FormReader) -> list[Command]:
    """Also marks as an answer each clause that turns out to hold a value."""
    asked, values = reader.asked, [value for reading in readings for value in reading.values]
    certain = list(_named(readings, reader))
    if asked and asked.takes_text and (span := free_answer(readings, asked, reader)):
        text = reader.analysis.text[span.start : span.end]
        certain.append(_value(asked, readings[0], span, text, _CERTAIN, "free text"))
        values = [value for value in values if value.field is not asked]
    elif asked and asked.kind == "name":
        values += _bare_names(readings, asked, reader)
    elif asked and asked.kind in ("proper", "term"):
        values += _bare_values(readings, asked, reader)
    values = [v for v in values if not any(v.mention.overlaps(c.mention) for c in certain)]
    chosen = assign(values + certain, reader.fields, reader.slots, reader.lexicon)
    for reading in readings:
        if any(value.mention.overlaps(word) for value in chosen for word in reading.clause.words):
            reading.role = ANSWER
    edits = list(list_edits(chosen, reader))
    unedited = (v for v in chosen if all(edit.slot != v.field.name for edit in edits))
    commands = [*(command_for(reader, value, reader.slots) for value in unedited), *edits]
    filled = {command.slot for command in commands if command.kind in GIVING_VALUES}
    commands = [c for c in commands if c.kind in GIVING_VALUES or c.slot not in filled]
    mapped = {c.slot: c for c in _by_intent(readings, reader) if c.slot not in filled}
    return [*commands, *mapped.values()]


def _value(
    field: Field, reading: Reading, span: Mention, value: Any, score: float, reason: str
) -> Value:
    return Value(Candidate(field, span, value, score, reason), reading.clause, score, False, False)


def _plain(readings: list[Reading], reader: FormReader) -> Iterator[Reading]:
    """The clauses that could be a value as they stand."""
    for reading in readings:
        is_negative = reader.lexicon.occurs("negation", reading.clause.words)
        if reading.role in (ANSWER, OTHER) and not is_negative:
            yield reading


def _bare_names(readings: list[Reading], field: Field, reader: FormReader) -> Iterator[Value]:
    for reading in _plain(readings, reader):
        clause = reading.clause
        if name := trimming.bare_name(clause, field, reader.lexicon):
            is_sentence = clause.is_question or clause.probability("statement", "request") > 0.6
            is_other_value = any(
                v.field.kind != "name" and v.mention.overlaps(name) for v in reading.values
            )
            is_excuse = any(other.role == "wait" for other in readings)
            if not (name.is_weak and (is_sentence or is_other_value or is_excuse)):
                score = 3 if name.is_weak else 4.5
                written = reader.analysis.text[name.start : name.end]
                if written.islower() or written.istitle():  # nothing sets a part of it apart
                    parts = (v.score + 0.1 for v in reading.values if name.covers(v.mention))
                    score = max([score, *parts])
                yield _value(field, reading, name, None, score, "a name")


def _bare_values(readings: list[Reading], field: Field, reader: FormReader) -> Iterator[Value]:
    for reading in _plain(readings, reader):
        clause = reading.clause
        if field.slot.type == "list" and follows_no(
            reader.analysis.text, clause.start, reader.lexicon
        ):
            continue
        if span := trimming.bare_value(clause, field, reader.lexicon):
            is_whole = (span.start, span.end) == (clause.start, clause.end)
            parts = [v for v in reading.values if v.field is field and span.covers(v.mention)]
            if is_whole and parts and len(parts) == len(reading.values) and clause.text.islower():
                # Without capitals, the ends of a name are better told by the ends of the answer.
                yield _value(
                    field, reading, span, None, max(v.score for v in parts) + 0.1, "the answer"
                )
            elif any(other.values for other in readings):
                continue
            elif clause.probability("inform") > 0.4 or (is_whole and not clause.is_question):
                yield _value(field, reading, span, None, 0.5, "the rest of the answer")


def _named(readings: list[Reading], reader: FormReader) -> Iterator[Value]:
    """Finds "the address is 4 Mill Lane", "I meant back pain" and "it is not fragile"."""
    reason = "it names the slot"
    for reading in readings:
        clause = reading.clause
        if reading.role == REQUEST or clause.is_question or clause.is_stock:
            continue
        if toggle := reader.toggle_in(clause):
            field, word, is_on = toggle
            if reading.role not in ("why", "unsure") and not (is_on and reading.role == "wrong"):
                span = Mention("word", word.start, word.end)
                yield _value(field, reading, span, is_on, _CERTAIN, reason)
        for field in reader.fields:
            if field is not reader.asked and (
                text := restated_text(reading, readings, field, reader)
            ):
                written = reader.analysis.text[text.start : text.end]
                yield _value(field, reading, text, written, _CERTAIN, reason)


def _by_intent(readings: list[Reading], reader: FormReader) -> Iterator[Command]:
    """Applies the author's `from_intent` mappings, except where consent is needed."""
    knowledge = reader.knowledge
    for reading in readings:
        intents = knowledge.intents_for(reading.role)
        is_worded = reading.role in (ANSWER, REQUEST, OTHER)
        if is_worded and (intent := reader.intent_of(reading.clause)):
            intents = [intent] * (knowledge.spec.aliases.get(intent) not in ("yes", "no"))
        for field in reader.fillable:
            # Another intent may answer a yes-or-no question, as "outdoors" does, if it is alone.
            is_plain = is_worded and len(readings) == 1 and not reader.is_summary(field)
            mapping = intent_mapping(field, reader.form, reader.context.asked, intents)
            if mapping and (field.kind != "consent" or is_plain):
                text = reading.clause.text
                yield Command("set_slot", text, "its mapping", field.name, mapping.value)
