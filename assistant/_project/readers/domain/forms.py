"""Reads forms in each shape that Rasa has had, and normalises them to one."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from assistant._project.model import domain as dm
from assistant._project.problems import Problems, suggest
from assistant._project.readers.domain.slots import read_mappings
from assistant._project.readers.nodes import Node

_KEYS = ("required_slots", "ignored_intents", "skippable_slots")


@dataclass(frozen=True)
class WrittenForm(dm.Form):
    is_action: bool = False  # 1.x lists only a name
    mappings: dict[str, tuple[dm.SlotMapping, ...]] = field(default_factory=dict)  # 2.x, by slot


def read_forms(forms: Node, rasa_version: int) -> list[WrittenForm]:
    if not forms.is_list:
        return [_form(name, body, rasa_version) for name, body in forms.entries("'forms'").items()]
    found = []
    for item in forms.items("'forms'"):
        if item.is_map:
            found += read_forms(item, rasa_version)
        elif name := item.name("the name of the form"):
            found.append(WrittenForm(name, is_action=True, place=item.place))
    return found


def add_forms(domain: dm.Domain, forms: Iterable[WrittenForm], problems: Problems) -> None:
    """Adds forms to `domain`. A 1.x form gets a custom action; 2.x mappings go to their slots."""
    for form in forms:
        domain.forms[form.name] = dm.Form(
            form.name,
            form.required_slots,
            form.ignored_intents,
            form.declares_mappings,
            form.skippable_slots,
            place=form.place,
        )
        if form.is_action:
            domain.actions.setdefault(form.name, dm.CustomAction(form.name, place=form.place))
        for name, mappings in form.mappings.items():
            if name not in domain.slots:
                advice = suggest(name, domain.slots, "Declare it, or remove it here.")
                problems.warn(form.place, f"unknown slot '{name}'. {advice}")
            slot = domain.slots.get(name) or dm.Slot(name, "any", None, False, place=form.place)
            moved = tuple(_within(form.name, name, mapping) for mapping in mappings)
            domain.slots[name] = replace(slot, mappings=slot.mappings + moved)


def _within(form: str, slot: str, mapping: dm.SlotMapping) -> dm.SlotMapping:
    """Ties a mapping to its form. Only entities and triggers fill a slot that is not asked for."""
    any_time = mapping.type in ("from_entity", "from_trigger_intent")
    condition = dm.MappingCondition(form, None if any_time else slot)
    return replace(mapping, form=form, conditions=(condition,))


def _form(name: str, body: Node, rasa_version: int) -> WrittenForm:
    ignored = body.get("ignored_intents").names("'ignored_intents'")
    skippable = body.get("skippable_slots").names("'skippable_slots'")
    if "required_slots" in body:
        body.check_keys(f"form '{name}'", _KEYS)
        required = body.get("required_slots")
        slots = required.entries("'required_slots'") if required.is_map else {}
    else:
        required = Node(body.source, body.line)
        slots = {k: v for k, v in body.entries(f"form '{name}'").items() if k not in _KEYS}
    if name in _KEYS:
        body.fail(f"'{name}' is level with the names of forms. Indent it under one.")
    if not slots and (rasa_version == 3 or (required.value and not required.is_map)):
        names = () if required.is_map else required.names("'required_slots'")
        return WrittenForm(name, names, ignored, False, skippable, place=body.place)
    mappings = {slot: _slot_mappings(slot, listed) for slot, listed in slots.items()}
    return WrittenForm(
        name, tuple(slots), ignored, True, skippable, mappings=mappings, place=body.place
    )


def _slot_mappings(slot: str, listed: Node) -> tuple[dm.SlotMapping, ...]:
    if listed.is_list and not any(item.is_map for item in listed.items("")) and listed.value:
        listed.fail(f"'{slot}' lists names, not mappings. Did you mean 'required_slots'?")
        return ()
    return read_mappings(listed) or (dm.SlotMapping("from_entity", slot, place=listed.place),)
