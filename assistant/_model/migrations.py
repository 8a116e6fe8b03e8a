"""Upgrades the files of an older archive in memory.

A migration works on plain JSON and imports none of today's classes, so later changes cannot
break it.
"""

from typing import Any

import msgspec

from assistant._model.archive import Files

FORMAT_VERSION = 2


def migrate(files: Files, version: int) -> Files:
    """The files of an archive of format `version`, in today's format."""
    for older in range(version, FORMAT_VERSION):
        files = _MIGRATIONS[older](files)
    return files


def _mappings_to_slots(files: Files) -> Files:
    """Format 2 keeps every mapping with its slot, and lists a `FormAction` as an action."""
    domain = msgspec.json.decode(files["domain.json"])
    slots = domain["slots"]
    for name, slot in slots.items():
        implied = [_from_entity(name, slot) | {"auto_fill": True}] if slot["auto_fill"] else []
        written = [mapping | {"auto_fill": False, "form": None} for mapping in slot["mappings"]]
        slot["mappings"] = implied + written
    for name, form in domain["forms"].items():
        form["declares_mappings"] = form["filled_by"] == "form_mappings" or bool(form["mappings"])
        if form["filled_by"] == "action":
            action = {"place": form["place"], "name": name, "send_domain": False}
            domain["actions"].setdefault(name, action)
        for slot, mappings in form["mappings"].items():
            slots.setdefault(slot, _undeclared_slot(slot, form))
            for mapping in mappings or [_from_entity(slot, form)]:
                any_time = mapping["type"] in ("from_entity", "from_trigger_intent")
                condition = {"active_loop": name, "requested_slot": None if any_time else slot}
                tied = {"auto_fill": False, "form": name, "conditions": [condition]}
                slots[slot]["mappings"].append(mapping | tied)
    return files | {"domain.json": msgspec.json.encode(domain)}


def _from_entity(entity: str, owner: dict[str, Any]) -> dict[str, Any]:
    given = {"place": owner["place"], "type": "from_entity", "entity": entity, "auto_fill": False}
    unset = dict.fromkeys(("role", "group", "value", "action", "form"))
    return given | unset | {"intents": [], "not_intents": [], "conditions": []}


def _undeclared_slot(name: str, owner: dict[str, Any]) -> dict[str, Any]:
    given = {"place": owner["place"], "name": name, "type": "any", "influence_conversation": False}
    return given | {"initial_value": None, "values": [], "mappings": []} | _UNIT_RANGE


_UNIT_RANGE = {"min_value": 0, "max_value": 1}
_MIGRATIONS = {1: _mappings_to_slots}
