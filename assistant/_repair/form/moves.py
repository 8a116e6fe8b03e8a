"""Turns the repair moves of a message, such as giving up or asking why, into commands."""

from collections.abc import Iterator

from assistant._conversation.commands import Command, Kind
from assistant._repair.form.reader import FormReader
from assistant._repair.form.roles import ANSWER, MOVES, OTHER, Reading, authors_request
from assistant._repair.knowledge import SMALL_TALK
from assistant._repair.requests import answer_intent

_SURE = 0.8
_COMMANDS: dict[str, Kind] = {
    "cancel": "cancel",
    "why": "why",
    "options": "options",
    "repeat": "repeat",
    "wait": "wait",
    "skip": "skip",
}
# Beside a value or a request, these only lead up to it.
_IDLE = ("wait", "unsure", "resume", "yes", "no", "repeat", *SMALL_TALK)


def moves_in(
    readings: list[Reading], given: list[Command], has_request: bool, reader: FormReader
) -> list[Command]:
    """The commands for the moves that the `given` values and any request leave standing."""
    found = {}
    for reading in readings:
        is_idle = reading.role in _IDLE and (given or has_request)
        if not is_idle and _counts(reading, readings, given, reader):
            for command in _commands(reading, given, reader):
                found[command.kind, command.slot, command.intent] = command
    moves = list(found.values())
    # "Wait" before another move only gets the bot's attention.
    firm = [move for move in moves if move.kind not in ("wait", "resume")]
    return firm or [move for move in moves if move.kind == "wait"] or moves


def _counts(
    reading: Reading, readings: list[Reading], given: list[Command], reader: FormReader
) -> bool:
    role, asked = reading.role, reader.asked
    if role == "cancel":
        # As in "never mind, make it Tuesday", and "yes, cancel it" to "Cancel the order?".
        later = readings[readings.index(reading) :]
        is_outweighed = given and any(other.role == ANSWER for other in later)
        has_yes = any(other.role == "yes" for other in readings)
        is_outweighed = is_outweighed or (
            not reading.clause.is_stock and any(other.role == "skip" for other in readings)
        )
        # Beside a request or a value, a doubtful wish to stop is more often a remark on it.
        is_doubtful = reading.clause.probability(role) < _SURE
        is_outweighed = is_outweighed or (
            is_doubtful and (given or any(o.request for o in readings))
        )
        return not (is_outweighed or (has_yes and reader.echoes_question(reading.clause)))
    if role == "wait":
        return not any(other.role == OTHER and other.clause.is_question for other in readings)
    if role in ("yes", "no"):
        is_alone = all(other.role in ("yes", "no", "filler", "thanks") for other in readings)
        return is_alone and not (asked and asked.kind in ("consent", "custom"))
    return role in (*MOVES, *SMALL_TALK)


def _commands(reading: Reading, given: list[Command], reader: FormReader) -> Iterator[Command]:
    role, clause, asked = reading.role, reading.clause, reader.context.asked
    reason = f"{role} at {clause.probability(role):.2f}"
    if role == "goodbye" and not (reader.is_free_text or reader.is_at_summary):
        yield Command("cancel", clause.text, reason)
    if not given and (request := authors_request(reading, reader)):
        yield answer_intent(reader, request, reader.fields)
        return
    if role == "no":  # to a question that asks for a value
        declines = reader.lexicon.occurs("declining", clause.words)
        if declines or (asked in reader.form.skippable_slots and not clause.words[1:]):
            role = "skip"
        elif clause.words[1:]:
            role = "wrong"
        else:
            return
    if role == "restart":
        if not given:
            yield from (Command("clear_slot", clause.text, reason, f.name) for f in reader.filled)
        yield Command("resume", clause.text, reason)
    elif role == "wrong":
        slot = field.name if (field := reader.named_field(clause)) else None
        if not any(slot in (None, command.slot) for command in given):
            yield Command("clear_slot", clause.text, reason, slot)
    elif role != "skip" or all(command.slot != asked for command in given):
        slot = asked if role in ("why", "options", "skip") else None
        yield Command(_COMMANDS.get(role, "resume"), clause.text, reason, slot)
