"""Slots and their mappings."""

from typing import get_args

from assistant._project.model import domain as dm
from assistant._project.problems import suggest
from assistant._project.readers.nodes import Node

_MAPPING_TYPES: tuple[dm.MappingType, ...] = get_args(dm.MappingType)
_OTHER_LANGUAGES = {"string": "text", "str": "text", "int": "float", "integer": "float"} | {
    "number": "float",
    "array": "list",
    "enum": "categorical",
}
_SLOT_KEYS = (
    *("type", "initial_value", "influence_conversation", "mappings", "auto_fill"),
    *("values", "min_value", "max_value", "value_reset_delay", "sensitive"),
)
_MAPPING_KEYS = (
    *("type", "entity", "role", "group", "value", "action"),
    *("intent", "not_intent", "conditions"),
)


def read_slot(name: str, body: Node, *, auto_fill: bool, repair: bool) -> dm.Slot:
    """`auto_fill` says whether entities fill the slots that have no mappings."""
    body.check_keys(f"slot '{name}'", _SLOT_KEYS)
    kind = _slot_type(name, body, repair)
    influence = body.get("influence_conversation").flag("'influence_conversation'", kind != "any")
    if influence and kind == "any" and body.get("type").written.lower() in ("any", "unfeaturized"):
        body.warn(f"slot '{name}' cannot influence conversations. Give it a type such as 'text'.")
    low = body.get("min_value").number("'min_value'", 0.0)
    high = body.get("max_value").number("'max_value'", 1.0)
    if kind == "float" and low >= high:
        body.error(f"slot '{name}' needs a 'max_value' (now {high}) above 'min_value' ({low}).")
    values = [value.plain() for value in body.get("values").items("'values'")]
    if None in values:
        body.get("values").warn("null means an unset slot, so this value is ignored. Quote it.")
    if "mappings" in body and body.get("auto_fill").value is True:
        body.get("auto_fill").warn("'auto_fill' is ignored beside 'mappings'. Remove it.")
    mappings = read_mappings(body.get("mappings"))
    if auto_fill and "mappings" not in body and body.get("auto_fill").flag("'auto_fill'", True):
        mappings = (dm.SlotMapping("from_entity", name, auto_fill=True, place=body.place),)
    return dm.Slot(
        name,
        kind,
        body.get("initial_value").plain(),
        influence and kind != "any",
        tuple(value for value in values if value is not None),
        float(low),
        float(high),
        mappings,
        body.get("sensitive").flag("'sensitive'", False),
        place=body.place,
    )


def _slot_type(name: str, body: Node, repair: bool) -> dm.SlotType:
    node = body.get("type")
    types: tuple[dm.SlotType, ...] = get_args(dm.SlotType if repair else dm.RasaSlotType)
    choices = f"Use one of: {', '.join(types)}."
    written = node.text("a slot's type")
    if written is None:
        if node.is_null and (body.is_map or body.is_null):
            body.error(f"slot '{name}' has no 'type' indented under it. {choices}")
        return "any"
    kind = written.strip().lower()
    if kind.startswith(("rasa.", "rasa_core.")):
        kind = kind.rpartition(".")[2].removesuffix("slot").replace("boolean", "bool")
    if kind in ("unfeaturized", "data"):
        return "any"
    if kind in types:
        return kind
    if "." in kind.strip("."):
        node.warn(
            f"slot '{name}' has a custom class, which cannot run here. It holds any value, and "
            f"does not influence conversations. {choices}"
        )
    else:
        advice = f"{suggest(_OTHER_LANGUAGES.get(kind, kind), types)} {choices}".strip()
        if kind in get_args(dm.RepairSlotType):
            advice += f" Or keep '{kind}', and add 'repair: true' to config.yml."
        node.error(f"slot '{name}' has type '{written}'. {advice}")
    return "any"


def read_mappings(mappings: Node) -> tuple[dm.SlotMapping, ...]:
    items = [mappings] if "type" in mappings else mappings.items("a slot's mappings")
    return tuple(filter(None, map(_mapping, items)))


def _mapping(item: Node) -> dm.SlotMapping | None:
    item.check_keys("a slot mapping", _MAPPING_KEYS)
    kind = item.get("type").written
    if kind not in _MAPPING_TYPES:
        if item.is_map or item.is_null:
            advice = suggest(kind, _MAPPING_TYPES, f"Use one of: {', '.join(_MAPPING_TYPES)}.")
            cause = f"unknown type of mapping '{kind}'" if kind else "this mapping has no 'type'"
            item.get("type").error(f"{cause}. {advice}")
        return None
    needed = {"from_entity": "entity", "from_intent": "value", "from_trigger_intent": "value"}
    if kind in needed and needed[kind] not in item:
        item.error(f"a '{kind}' mapping needs '{needed[kind]}'. Add it, level with 'type'.")
        return None
    return dm.SlotMapping(
        kind,
        item.get("entity").text("'entity'"),
        item.get("role").text("'role'"),
        item.get("group").text("'group'"),
        item.get("value").plain(),
        item.get("action").text("'action'"),
        item.get("intent").names("'intent'"),
        item.get("not_intent").names("'not_intent'"),
        tuple(map(_condition, item.get("conditions").items("'conditions'"))),
        place=item.place,
    )


def _condition(item: Node) -> dm.MappingCondition:
    item.check_keys("a mapping's condition", ("active_loop", "requested_slot"))
    if "requested_slot" in item and "active_loop" not in item:
        item.warn("this condition only holds outside forms. Add 'active_loop' to the same item.")
    return dm.MappingCondition(
        item.get("active_loop").text("'active_loop'"),
        item.get("requested_slot").text("'requested_slot'"),
    )
