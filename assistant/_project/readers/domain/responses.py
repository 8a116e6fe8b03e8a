"""Responses in YAML, in the domain or beside the NLU data."""

from typing import Any

from assistant._project.model.domain import Variation
from assistant._project.problems import suggest
from assistant._project.readers.nodes import Node

_CONTENT = ("text", "buttons", "image", "attachment", "custom", "elements", "quick_replies")
_SELECTORS = ("channel", "condition", "id")
VARIATION_KEYS = (*_CONTENT, *_SELECTORS, "metadata", "button_type")


def read_responses(responses: Node) -> dict[str, tuple[Variation, ...]]:
    found = {}
    failures = responses.source.failures
    entries = responses.entries("'responses'")
    intact = responses.source.failures == failures  # or else a variation may have slipped out
    for name, listed in entries.items():
        has_variations = listed.is_list and any("text" in item for item in listed.items(name))
        if name in VARIATION_KEYS and not has_variations:
            listed.fail(f"'{name}' is level with the names of responses. Indent it under one.")
            continue
        single = isinstance(listed.value, str) or any(key in listed for key in _CONTENT)
        items = [listed] if single else listed.items(f"response '{name}'")
        if intact and not listed.value:
            report = listed.warn if listed.is_list else listed.error
            report(f"response '{name}' is empty. Add a line such as '- text: Hello'.")
        found[name] = tuple(filter(None, (_variation(item, name) for item in items)))
    return found


def _variation(item: Node, name: str) -> Variation | None:
    if not item.is_map:
        text = item.text(f"each variation of '{name}'")
        if item.is_null:
            item.error(f"a variation of '{name}' is empty. Write 'text:' after the dash.")
        return None if text is None else Variation({"text": text}, place=item.place)
    content: dict[str, Any] = {}
    entries = item.entries("a variation")
    for key, value in entries.items():
        if key in _SELECTORS or value.is_null:
            continue
        if key in ("text", "image"):
            content[key] = value.text(f"the {key} of '{name}'") or ""
        elif key in ("buttons", "quick_replies"):
            content[key] = [_button(button) for button in value.items(f"'{key}'")]
        else:
            content[key] = value.plain()
    unknown = [key for key in entries if key not in VARIATION_KEYS]
    if not any(key in item for key in _CONTENT):
        advice = suggest(unknown[0] if unknown else "", _CONTENT, "Add 'text:', after the dash.")
        item.error(f"a variation of '{name}' has nothing to send. {advice}")
        return None
    for key in unknown:
        advice = suggest(key, VARIATION_KEYS, "Put what a channel needs under 'custom'.")
        entries[key].warn(f"unknown key '{key}' in a response may never reach the user. {advice}")
    return Variation(
        content,
        item.get("channel").text("'channel'"),
        _conditions(item.get("condition")),
        item.get("id").text("'id'"),
        place=item.place,
    )


def _button(button: Node) -> dict[str, Any]:
    if not button.is_map:
        button.error("a button needs 'title:' and 'payload:'.")
    return {
        key: (value.text(f"a button's {key}") or "")
        if key in ("title", "payload")
        else value.plain()
        for key, value in (button.entries("a button") if button.is_map else {}).items()
    }


def _conditions(condition: Node) -> tuple[tuple[str, Any], ...]:
    found = []
    for item in condition.items("a response's 'condition'"):
        item.check_keys("a response's condition", ("type", "name", "value"))
        if item.get("type").value not in ("slot", None):
            item.warn("a response's condition can only be on a slot. Write 'type: slot'.")
        if item.is_map and (slot := item.get("name").name("the slot's 'name' in this condition")):
            found.append((slot, item.get("value").plain()))
    return tuple(found)
