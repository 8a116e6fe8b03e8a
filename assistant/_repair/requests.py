"""Makes the commands that answer an intent or start a task."""

from collections.abc import Iterable, Iterator, Sequence

from assistant._conversation.commands import Command
from assistant._conversation.events import SLOT_VALUES
from assistant._nlu.entities.entity import Entity
from assistant._nlu.steps.base import ParseData
from assistant._project.model.domain import Form
from assistant._repair.analysis.acts import Clause
from assistant._repair.fields import Field
from assistant._repair.reader import Reader, Request
from assistant._repair.slots import (
    command_for,
    entity_mapping,
    intent_mapping,
    mistyped,
    with_values,
)
from assistant._repair.values.assignment import assign
from assistant._repair.values.scoring import ValueScorer


def answer_intent(reader: Reader, request: Request, unchanged: Iterable[Field]) -> Command:
    """The command to answer a request, whose entities leave the slots `unchanged` alone."""
    parse, text = _parse_of(reader, request, [request.clause]), request.clause.text
    if kept := mistyped(reader, parse) | dict.fromkeys(field.name for field in unchanged):
        parse[SLOT_VALUES] = kept
    reason = f"{request.full_intent} at {request.confidence:.2f}"
    return Command("answer_intent", text, reason, intent=request.intent, parse_data=parse)


def start_tasks(
    reader: Reader, tasks: Sequence[Request], clauses: Sequence[Clause]
) -> list[Command]:
    """The commands to start each task in turn, with the values from its part of `clauses`."""
    borders = [0, *(task.clause.start for task in tasks[1:]), len(reader.analysis.text)]
    return [
        command
        for task, start, end in zip(tasks, borders, borders[1:], strict=False)
        for command in start_task(reader, task, [c for c in clauses if start <= c.start < end])
    ]


def start_task(reader: Reader, request: Request, clauses: Sequence[Clause]) -> list[Command]:
    """The commands to start a request's form, with the values that `clauses` give it."""
    intent, text = request.intent, request.clause.text
    forms = (reader.domain.forms[name] for name in reader.routes.forms[intent][::-1])
    by_name = {
        field.name: (field, form)
        for form in forms
        for field in reader.knowledge.fields.of(form, form.required_slots)
        if field.kind != "custom"
    }
    form_of = dict(by_name.values())
    given = list(_opening_values(reader, intent, form_of, clauses))
    parse = with_values(reader, _parse_of(reader, request, clauses), list(form_of), given)
    reason = f"{intent} at {request.confidence:.2f}"
    return [Command("start_task", text, reason, intent=intent, parse_data=parse), *given]


def _opening_values(
    reader: Reader, intent: str, form_of: dict[Field, Form], clauses: Sequence[Clause]
) -> Iterator[Command]:
    fields = list(form_of)
    scorer = ValueScorer(reader.analysis, reader.lexicon, fields, {}, None)
    found = [
        value
        for clause in clauses
        for value in scorer.values_in(clause)
        if value.field.is_typed
        or entity_mapping(reader, value.field, form_of[value.field], None, intent)
    ]
    values = [value for value in assign(found, fields, {}, reader.lexicon) if not value.is_negated]
    yield from (command_for(reader, value, {}, intent) for value in values)
    for field, form in form_of.items():
        mapping = intent_mapping(field, form, None, [intent])
        if mapping and field.kind != "consent" and all(v.field is not field for v in values):
            yield Command("set_slot", "", "its mapping", field.name, mapping.value, intent)


def entities_in(reader: Reader, clauses: Sequence[Clause]) -> list[Entity]:
    return [
        entity
        for entity in reader.analysis.parse["entities"]
        if any(
            entity.get("start", 0) < c.end and c.start < entity.get("end", c.end) for c in clauses
        )
    ]


def _parse_of(reader: Reader, request: Request, clauses: Sequence[Clause]) -> ParseData:
    parse = {"intent": request.parse["intent"], "entities": entities_in(reader, clauses)}
    if selection := request.parse.get("response_selector", {}).get(request.intent):
        response = {"response": selection["response"]}
        parse["response_selector"] = {"default": response, request.intent: response}
    return parse
