"""Puts the requests, values and moves of a message together, as commands for the open form."""

from assistant._conversation.commands import Command
from assistant._repair.context import MAX_MISSES
from assistant._repair.form.answers import given_values
from assistant._repair.form.consent import consent_in
from assistant._repair.form.moves import moves_in
from assistant._repair.form.reader import FormReader
from assistant._repair.form.roles import ANSWER, OTHER, REQUEST, Reading, authors_request, read
from assistant._repair.model import OWN_INTENT
from assistant._repair.reader import Request, Understanding, with_intent
from assistant._repair.requests import answer_intent, entities_in, start_tasks
from assistant._repair.slots import with_values
from assistant._repair.suggestions import in_place_of, suggestions


def understand_in_form(reader: FormReader) -> Understanding:
    readings = [read(clause, reader) for clause in reader.analysis.clauses]
    requests = reader.distinct([reading.request for reading in readings if reading.request])
    tasks = [request for request in requests if reader.is_task(request.intent)]
    # What follows the request for another task belongs to that task.
    own = [r for r in readings if not tasks or r.clause.start < tasks[0].clause.start]
    if any(request.clause.is_question and request not in tasks for request in requests):
        own = [
            r
            for r in own
            if not reader.lexicon.length_at("background", r.clause.words, 0) or r.role != ANSWER
        ]
    given = given_values(own, reader)
    moves = moves_in(own, given, bool(requests), reader)
    is_cancelled = any(move.kind == "cancel" for move in moves)
    if is_cancelled:
        given = []
    elif consent := consent_in(readings, given + moves, reader):
        given, moves = [*given, consent], []

    commands = [answer_intent(reader, r, reader.fields) for r in requests if r not in tasks]
    commands += [move for move in moves if move.kind == "answer_intent"] + given
    if tasks:
        commands += _switch(tasks, readings, is_cancelled, reader)
    else:
        commands += [move for move in moves if move.kind != "answer_intent"]
    if len(commands) == len(requests) == 1 and not tasks:
        commands = [in_place_of(reader, requests[0], requests[0].clause) or commands[0]]
    commands = commands or [_nothing_found(readings, reader)]

    entities = entities_in(reader, [reading.clause for reading in own if reading.role != REQUEST])
    values = [command for command in commands if command.intent is None]
    answer = with_values(reader, {"entities": entities}, reader.fillable, values)
    if (parse := next((r.clause.parse for r in own if r.role == ANSWER), None)) and requests:
        answer["intent"] = parse["intent"]  # the whole message's is that of the request
    for intent in (i for c in values for i in reader.knowledge.intents_for(c.kind)[:1]):
        answer = with_intent(answer, intent, 1.0)  # as `affirm`, which a validator may look for
    return Understanding(commands, answer)


def _switch(
    tasks: list[Request], readings: list[Reading], is_cancelled: bool, reader: FormReader
) -> list[Command]:
    """The commands to start other tasks, which may replace the open one."""
    words = [word for r in readings if r.role != "filler" for word in r.clause.words]
    later = [r for r in readings if r.clause.start >= tasks[0].clause.start]
    starts = start_tasks(reader, tasks, [r.clause for r in later if r.request in (None, *tasks)])
    roles = {reading.role for reading in readings}
    is_refused = reader.is_at_summary and "no" in roles and "wait" not in roles
    is_replaced = is_refused or reader.lexicon.occurs("replacement", words)
    if is_cancelled or (is_replaced and not reader.lexicon.occurs("postponing", words)):
        return [Command("replace", reader.analysis.text, "another task instead"), *starts]
    return starts


def _nothing_found(readings: list[Reading], reader: FormReader) -> Command:
    """The command for a message with no value, request or move."""
    text, asked = reader.analysis.text, reader.asked
    roles = {reading.role for reading in readings}
    unknown = [reading for reading in readings if reading.role == OTHER]
    if request := next(filter(None, (authors_request(r, reader) for r in unknown)), None):
        return answer_intent(reader, request, reader.fields)
    if asked is None or asked.kind == "custom":
        return Command("answer_form", text, "the author's code reads it")
    if ANSWER in roles or roles <= {"filler", "yes"} or {"yes", "no"} <= roles:
        return Command("resume", text, "it changes nothing")
    if "no" in roles and asked.kind == "consent":
        return Command("clear_slot", text, "a no, with a change that was not understood")
    for clause in (reading.clause for reading in unknown):
        intent = reader.intent_of(clause)
        if intent and reader.is_task(intent) and not reader.is_request(intent):
            if clause.probability("request", OWN_INTENT + intent) > 0.5:
                return Command("resume", text, "it asks for the task that is open")
        elif clause.is_question and (offer := suggestions(reader, clause)):
            return offer
    misses = reader.context.misses % MAX_MISSES + 1
    return Command("unclear", text, "it is no answer, request or move", value=misses)
