"""Turns a message's values into commands and entities, as the slots' mappings allow."""

from collections.abc import Iterable, Sequence
from typing import Any, get_args

from assistant._conversation.commands import GIVING_VALUES, Command, Kind
from assistant._conversation.events import SLOT_VALUES
from assistant._dialogue.slot_mappings import accepts_intent, holds_in
from assistant._nlu.entities.entity import Entity
from assistant._nlu.steps.base import ParseData
from assistant._project.model.domain import Form, RepairSlotType, SlotMapping
from assistant._repair.fields import Field
from assistant._repair.reader import Reader
from assistant._repair.values.candidates import Candidate
from assistant._repair.values.scoring import Value


def entity_mapping(
    reader: Reader, field: Field, form: Form, asked: str | None, intent: str | None
) -> SlotMapping | None:
    """The mapping that lets an entity fill the slot now. A correction counts as asked for."""
    is_corrected = reader.slots[field.name] is not None and reader.context.form is form
    requested = field.name if is_corrected else asked
    for mapping in field.of_type("from_entity"):
        # A mapping for `inform` means any answer, whatever the pipeline took this one for.
        means_answer = asked and not all(map(reader.is_request, mapping.intents))
        is_accepted = means_answer or accepts_intent(intent, mapping.intents, mapping.not_intents)
        if is_accepted and holds_in(mapping, form.name, requested):
            return mapping
    return None


def intent_mapping(
    field: Field, form: Form, asked: str | None, intents: Iterable[str]
) -> SlotMapping | None:
    found = (
        mapping
        for intent in intents
        for mapping in field.of_type("from_intent")
        if accepts_intent(intent, mapping.intents, mapping.not_intents + form.ignored_intents)
        and holds_in(mapping, form.name, asked)
    )
    return next(found, None)


def command_for(
    reader: Reader, value: Value, slots: dict[str, Any], intent: str | None = None
) -> Command:
    """`intent` is that of the request which the value belongs to."""
    candidate, slot = value.candidate, value.field.name
    written = reader.analysis.text[value.mention.start : value.mention.end]
    if value.is_negated:
        return Command("clear_slot" if value.is_restated else "rule_out", written, "negated", slot)
    held = written if candidate.value is None else candidate.value
    entity = candidate.entity or _as_entity(reader, candidate, held)
    kind: Kind = "set_slot" if slots.get(slot) is None else "correct_slot"
    reason = candidate.reason + ", as asked" * (slot == reader.context.asked and intent is None)
    if entity is None:
        return Command(kind, written, reason, slot, held, intent)
    return Command(kind, written, reason, slot, entity["value"], intent, {"entities": [entity]})


def _as_entity(reader: Reader, candidate: Candidate, held: Any) -> Entity | None:
    """The entity that the slot's mapping reads, for stories and actions that look for it."""
    mappings, span = candidate.field.of_type("from_entity"), candidate.mention
    mapping = next((m for m in mappings if m.entity in reader.domain.entities), None)
    if mapping is None:
        return None
    labels = {"entity": mapping.entity, "role": mapping.role, "group": mapping.group}
    entity: Entity = {key: label for key, label in labels.items() if label}
    entity |= {"start": span.start, "end": span.end, "extractor": "repair", "value": held}
    if candidate.value is None and reader.knowledge.interpreter:
        reader.knowledge.interpreter.map_synonyms([entity])
    return entity


def with_values(
    reader: Reader, parse: ParseData, fields: Sequence[Field], commands: list[Command]
) -> ParseData:
    """The parse data, in which the fields' values and entities are those of the commands."""
    mapped = {mapping.entity for field in fields for mapping in field.mappings}
    entities = [entity for entity in parse["entities"] if entity["entity"] not in mapped]
    values = mistyped(reader, parse) | dict.fromkeys(field.name for field in fields)
    for command in commands:
        if command.kind in GIVING_VALUES and command.slot:
            entities += command.parse_data.get("entities", ())
            is_list = reader.domain.slots[command.slot].type == "list"
            is_item = is_list and not isinstance(command.value, list)
            earlier = values.get(command.slot) or []
            values[command.slot] = [*earlier, command.value] if is_item else command.value
    return parse | {"entities": entities, SLOT_VALUES: values}


def mistyped(reader: Reader, parse: ParseData) -> dict[str, Any]:
    """No value for each typed slot that a tagged entity of its name would fill unchecked."""
    tagged = {entity["entity"] for entity in parse["entities"] if "confidence_entity" in entity}
    forms, slots = reader.domain.forms.values(), reader.domain.slots
    required = (
        slots[n] for form in forms for n in form.required_slots if n in tagged and n in slots
    )
    typed = (slot for slot in required if slot.type in get_args(RepairSlotType))
    return dict.fromkeys(slot.name for slot in typed if not slot.has_mappings)
