"""Tells whether a message is a clear yes or a clear no."""

from collections.abc import Sequence

from assistant._repair.reader import SMALL_TALK
from assistant._repair.roles import ANSWER, OTHER, REQUEST, ClauseReader, Reading

_DOUBTS = ("no", "unsure", "wait", "cancel", "wrong", "rule_out", "skip")
_CHANGES = ("inform", "wrong", "rule_out")


def consent_in(readings: Sequence[Reading], reader: ClauseReader) -> Reading | None:
    """The clause that says yes or no, if no other takes it back."""
    answers = [reading for reading in readings if reading.role in ("yes", "no")]
    if len({reading.role for reading in answers}) != 1:
        return None
    allows = _allows_yes if answers[0].role == "yes" else _allows_no
    others = (reading for reading in readings if reading not in answers)
    return answers[0] if all(allows(other, answers[-1], reader) for other in others) else None


def _allows_yes(reading: Reading, answer: Reading, reader: ClauseReader) -> bool:
    clause, lexicon = reading.clause, reader.lexicon
    if reading.role in ("filler", *SMALL_TALK, "resume"):
        trails_off = clause is reader.analysis.clauses[-1] and len(clause.words) == 1
        return not (trails_off and lexicon.occurs("correction", clause.words))  # "yes but"
    if reading.role == "cancel":
        return reader.echoes_question(clause)
    if reading.role == REQUEST and reading.request:
        is_answered = clause.is_question and not reader.is_task(reading.request.intent)
        is_instead = lexicon.occurs("replacement", clause.words) or lexicon.occurs(
            "first", clause.words
        )
        return is_answered or not (clause.is_contrasted or is_instead)
    if reading.role == ANSWER:
        return not clause.is_contrasted
    if reading.role == "options":  # beside a yes, it is a question that the bot cannot answer
        return not clause.is_contrasted
    if reading.role != OTHER or lexicon.occurs("contrast", clause.words):
        return False
    is_negative = lexicon.occurs("negation", clause.words) and not lexicon.occurs(
        "affirmative", clause.words
    )
    is_change = lexicon.occurs("correction", clause.words) or (
        _has_value(reading, reader) and clause.probability(*_CHANGES) > 0.5
    )
    return not (
        clause.is_contrasted or is_negative or is_change or clause.probability(*_DOUBTS) > 0.4
    )


def _allows_no(reading: Reading, answer: Reading, reader: ClauseReader) -> bool:
    clause = reading.clause
    if reading.role in ("wait", "unsure"):
        return clause.start < answer.clause.start
    if reading.role == REQUEST and reading.request:
        return not reader.is_task(reading.request.intent)
    if reading.role == OTHER:
        return clause.probability(*_CHANGES) < 0.5 or not reader.is_at_summary
    return reading.role in ("filler", *SMALL_TALK) or (
        reading.role == ANSWER and not reader.is_at_summary
    )


def _has_value(reading: Reading, reader: ClauseReader) -> bool:
    """Whether the clause holds something like a value, which no slot took."""
    return any(m.overlaps(word) for m in reader.analysis.mentions for word in reading.clause.words)
