"""Tells whether a message is a clear yes or a clear no to the question that was asked."""

from assistant._conversation.commands import Command
from assistant._repair.form.reader import FormReader
from assistant._repair.form.roles import ANSWER, OTHER, Reading
from assistant._repair.knowledge import SMALL_TALK
from assistant._repair.slots import intent_mapping
from assistant._repair.values.negation import follows_no
from assistant._repair.words import spelled

_DOUBTS = ("no", "unsure", "wait", "cancel", "wrong", "rule_out", "skip")
_CHANGES = ("inform", "wrong", "rule_out")


def consent_in(
    readings: list[Reading], others: list[Command], reader: FormReader
) -> Command | None:
    """The yes or no, unless another clause or one of the `others` takes it back."""
    field = reader.asked
    answers = [reading for reading in readings if reading.role in ("yes", "no")]
    if field is None or field.kind != "consent" or len({a.role for a in answers}) != 1:
        return None
    if reader.context.has_offered or _only_acknowledges(answers, readings, reader):
        return None
    for command in others:
        is_new_value = command.kind == "set_slot" and (
            reader.is_at_summary or command.slot == field.name
        )
        if is_new_value or command.kind in ("correct_slot", "clear_slot", "rule_out"):
            return None
    answer, is_yes = answers[-1], answers[-1].role == "yes"
    for other in readings:
        if other in answers:
            continue
        if not (_allows_yes(other, reader) if is_yes else _allows_no(other, answer, reader)):
            return None
    intents = reader.knowledge.intents_for(answer.role)
    mapping = intent_mapping(field, reader.form, field.name, intents)
    value, reason = mapping.value if mapping else is_yes, f"a clear {answer.role}"
    return Command("yes" if is_yes else "no", answer.clause.text, reason, field.name, value)


def _only_acknowledges(answers: list[Reading], readings: list[Reading], reader: FormReader) -> bool:
    """Whether an "ok" is for the bot's last remark, or only leads up to a doubt."""
    lexicon, context = reader.lexicon, reader.context
    said = {spelled(answer.clause.words) for answer in answers}
    if context.has_asked_what_to_change:
        return said <= lexicon["acknowledging"] | lexicon["interjection"]
    doubts = (
        other.role == "goodbye"
        or other.clause.is_contrasted
        or lexicon.occurs("background", other.clause.words)
        or (other.clause.is_question and other.role == ANSWER)
        for other in readings
    )
    return said <= lexicon["acknowledging"] and (context.has_waited or any(doubts))


def _allows_yes(reading: Reading, reader: FormReader) -> bool:
    clause = reading.clause

    def has(*lists: str) -> bool:
        return any(reader.lexicon.occurs(name, clause.words) for name in lists)

    if reading.role in ("filler", "resume", *SMALL_TALK):
        trails_off = clause is reader.analysis.clauses[-1] and len(clause.words) == 1
        is_put_off = reading.role == "goodbye" and clause.is_contrasted
        return not (is_put_off or (trails_off and has("correction")))  # "yes but"
    if reading.role == "cancel":
        return reader.echoes_question(clause)
    is_amended = not clause.is_question and has("amending")  # "yes, one more seat"
    if reading.request:
        is_faq = clause.is_question and not reader.is_task(reading.request.intent)
        if is_faq:
            return not (clause.is_contrasted and has("postponing"))
        return not (is_amended or clause.is_contrasted or has("replacement", "postponing"))
    # Beside a yes, asking for options is a question that the bot cannot answer.
    if reading.role in (ANSWER, "options"):
        return not clause.is_contrasted
    if reading.role != OTHER or is_amended or clause.is_contrasted or has("contrast", "correction"):
        return False
    # It may hold a value that no slot took.
    has_value = any(m.overlaps(w) for m in reader.analysis.mentions for w in clause.words)
    is_change = has_value and clause.probability(*_CHANGES) > 0.5
    is_negative = has("negation") and not has("affirmative")
    is_doubtful = clause.probability(*_DOUBTS) > (0.4 if reader.is_at_summary else 0.6)
    return not (is_change or is_negative or is_doubtful)


def _allows_no(reading: Reading, answer: Reading, reader: FormReader) -> bool:
    clause = reading.clause
    if reading.role in ("wait", "unsure"):
        return clause.start < answer.clause.start
    if reading.request:
        return not reader.is_task(reading.request.intent)
    if reading.role in (ANSWER, OTHER):
        # A no to the summary throws the form away, so one that goes on to a change is none.
        is_change = reading.role == ANSWER or clause.probability(*_CHANGES) > 0.5
        is_noun = reader.lexicon.is_new(clause.words[0].text)
        is_change |= is_noun and follows_no(reader.analysis.text, clause.start, reader.lexicon)
        return not (is_change and reader.is_at_summary)
    return reading.role in ("filler", *SMALL_TALK)
