"""Forms, in each of the shapes that Rasa has had."""

from assistant._project.model.domain import Form, SlotMapping
from assistant._project.readers.domain.slots import read_mappings
from assistant._project.readers.nodes import Node

_KEYS = ("required_slots", "ignored_intents")


def read_forms(forms: Node, generation: int) -> list[Form]:
    if not forms.is_list:
        return [_form(name, body, generation) for name, body in forms.entries("'forms'").items()]
    found = []
    for item in forms.items("'forms'"):
        if item.is_map:
            found += read_forms(item, generation)
        elif name := item.name("the name of the form"):
            found.append(Form(name, "action", place=item.place))
    return found


def _form(name: str, body: Node, generation: int) -> Form:
    ignored = body.get("ignored_intents").names("'ignored_intents'")
    if "required_slots" in body:
        body.check_keys(f"form '{name}'", _KEYS)
        required = body.get("required_slots")
        slots = required.entries("'required_slots'") if required.is_map else {}
    else:
        required = Node(body.source, body.line)
        slots = {k: v for k, v in body.entries(f"form '{name}'").items() if k not in _KEYS}
    if name in _KEYS:
        body.lose(f"'{name}' is level with the names of forms. Indent it under one.")
    if not slots and (generation == 3 or (required.value and not required.is_map)):
        names = () if required.is_map else required.names("'required_slots'")
        return Form(name, "slot_mappings", names, {}, ignored, place=body.place)
    mappings = {slot: _slot_mappings(slot, listed) for slot, listed in slots.items()}
    return Form(name, "form_mappings", tuple(slots), mappings, ignored, place=body.place)


def _slot_mappings(slot: str, listed: Node) -> tuple[SlotMapping, ...]:
    if listed.is_null:
        return (SlotMapping("from_entity", entity=slot, place=listed.place),)
    if listed.is_list and not any(item.is_map for item in listed.items("")) and listed.value:
        listed.lose(f"'{slot}' lists names, not mappings. Did you mean 'required_slots'?")
        return ()
    return read_mappings(listed)
