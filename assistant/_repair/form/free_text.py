"""Finds the part of a message that is the value of a slot which takes any text."""

import re

from assistant._dialogue.slot_mappings import accepts_intent
from assistant._repair.analysis.mentions import Mention
from assistant._repair.fields import OPEN_KINDS, Field
from assistant._repair.form.reader import FormReader
from assistant._repair.form.roles import ANSWER, OTHER, REQUEST, Reading
from assistant._repair.values import trimming
from assistant._repair.words import spelled, split_words, stem

_CLOSING_MARKS = ")]\"'%"
_CODE = re.compile(r"(?<![\w-])(?=[\w-]*\d)\w[\w-]{2,}\w")


def free_answer(readings: list[Reading], field: Field, reader: FormReader) -> Mention | None:
    """The clauses that answer the open question, with those between and beside them."""
    answers = [at for at, reading in enumerate(readings) if _is_answer(reading, field, reader)]
    if field.name in reader.form.skippable_slots and _says_nothing(readings, reader):
        readings[0].role = "skip"
        return None
    if not answers and ([r.role for r in readings] == ["yes"] or _says_nothing(readings, reader)):
        # "Any notes?" can be answered so, and "What is it for?" cannot.
        answers = [] if reader.lexicon.occurs("question_word", reader.question_words) else [0]
    if not answers:
        return None
    first, last = answers[0], answers[-1]
    intent, mappings = reader.intent_of(readings[first].clause), field.of_type("from_text")
    if mappings and not any(accepts_intent(intent, m.intents, m.not_intents) for m in mappings):
        return None
    while readings[last + 1 :] and _belongs(readings[last + 1], reader):
        last += 1
    while first and _belongs(readings[first - 1], reader):
        first -= 1
    text = reader.analysis.text
    if first and readings[first - 1].role == "no":  # with no comma, "no nuts" is the answer
        first -= text[readings[first - 1].clause.end : readings[first].clause.start].isspace()
    start = readings[first].clause.start if first else len(text) - len(text.lstrip())
    start = trimming.named_value(readings[first].clause, field, reader.lexicon) or start
    end = readings[last].clause.end if readings[last + 1 :] else len(text.rstrip())
    span = Mention("text", start, end + (text[end : end + 1] in tuple(_CLOSING_MARKS)))
    return _code_in(span, field, reader) or span


def _says_nothing(readings: list[Reading], reader: FormReader) -> bool:
    """Whether the whole message is a no, or a word such as "none"."""
    said = spelled(word for reading in readings for word in reading.clause.words)
    return [reading.role for reading in readings] == ["no"] or said in reader.lexicon["nothing"]


def _code_in(span: Mention, field: Field, reader: FormReader) -> Mention | None:
    """The reference in "it's AB-123", or the last one if the user corrects it."""
    lexicon, text = reader.lexicon, reader.analysis.text
    codes = [Mention("text", *match.span()) for match in _CODE.finditer(text, span.start, span.end)]
    rest = [
        w for w in split_words(text) if span.covers(w) and not any(c.overlaps(w) for c in codes)
    ]
    is_bare = all(
        word.text in lexicon["carrier"] or stem(word.text) in field.names | field.question
        for word in rest
    )
    is_one = len(codes) == 1 or lexicon.occurs("correction", rest)
    is_reference = not (field.names | field.question).isdisjoint(map(stem, lexicon["reference"]))
    return codes[-1] if codes and is_bare and is_one and is_reference else None


def restated_text(
    reading: Reading, readings: list[Reading], field: Field, reader: FormReader
) -> Mention | None:
    """A value for a slot that was not asked for: it is named, or it was the last to be filled."""
    if not field.takes_text or reading.role == "wrong":
        return None
    start = trimming.named_value(reading.clause, field, reader.lexicon)
    if start is None and not reading.values and field is reader.last_filled:
        start = trimming.restated_value(reading.clause, reader.lexicon)
    if start is None:
        return None
    for later in readings[readings.index(reading) + 1 :]:
        if later.role not in (ANSWER, OTHER) or later.values:
            break
        reading = later
    return Mention("text", start, reading.clause.end)


def _is_answer(reading: Reading, field: Field, reader: FormReader) -> bool:
    clause, lexicon = reading.clause, reader.lexicon
    if reading.role not in (ANSWER, OTHER) or trimming.is_gibberish(clause.words):
        return False
    if any(trimming.named_value(clause, f, lexicon) for f in reader.fields if f is not field):
        return False
    if reading.values:
        return not _is_about_its_values(reading, field, reader)
    last = reader.last_filled
    if last and last.takes_text and trimming.restated_value(clause, lexicon):
        return False
    is_for_the_bot = clause.is_question and clause.probability("statement") < 0.5
    own = {word.text for word in clause.words} - lexicon["carrier"] - lexicon["relation"]
    return bool(own or len(reader.analysis.clauses) == 1) and not is_for_the_bot


def _is_about_its_values(reading: Reading, field: Field, reader: FormReader) -> bool:
    """Whether it is "sorry, Tuesday", as opposed to "it has hurt since Tuesday"."""
    clause, is_correcting = reading.clause, reader.values.is_correcting
    others = [
        value
        for value in reading.values
        if value.field is not field
        and (is_correcting or not (value.mention.is_weak or value.field.kind in OPEN_KINDS))
    ]
    own = [value for value in reading.values if value.field is field]
    if reader.values.is_bare(clause, [value.mention for value in others + own]):
        return True
    is_proposal = clause.probability("inform", "rule_out", "wrong") > 0.6
    return bool(others) and is_proposal and (is_correcting or clause.is_question)


def _belongs(reading: Reading, reader: FormReader) -> bool:
    """Whether a clause beside free text is part of it, as the town in an address is."""
    if reading.role == ANSWER:
        is_vague = all(v.field.kind in OPEN_KINDS or v.mention.is_weak for v in reading.values)
        return is_vague and not reader.values.is_correcting
    is_for_the_bot = reading.role in (REQUEST, OTHER, "cancel") or reading.clause.is_question
    return not (is_for_the_bot or reading.clause.is_stock)
