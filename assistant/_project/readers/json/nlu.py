"""Reads NLU data in Rasa's JSON format."""

import json
import re

from assistant._project.model.nlu_data import Annotation
from assistant._project.readers.nlu_items import NluItems, Section
from assistant._project.readers.nodes import Node
from assistant._project.readers.source_file import SourceFile, with_plain_spaces
from assistant._project.readers.yaml.tree import parse_yaml

_EXAMPLE_LISTS = ("common_examples", "intent_examples", "entity_examples")
_OTHER_LISTS = {  # the kind of section, and the keys of its name and its entries
    "entity_synonyms": ("synonym", "value", "synonyms"),
    "regex_features": ("regex", "name", "pattern"),
    "lookup_tables": ("lookup", "name", "elements"),
}


def read_json_nlu(source: SourceFile, items: NluItems) -> None:
    source.text = with_plain_spaces(source.text)
    try:
        json.loads(source.text, parse_int=str, strict=False)
    except json.JSONDecodeError as error:
        source.fail(
            error.lineno,
            f"this is not valid JSON ({error.msg}). Check the commas and quotes, and remove any "
            "comment, ``` line or comma after a last item.",
        )
        return
    except RecursionError:
        pass  # the parser below names the line and the limit
    data = parse_yaml(source).get("rasa_nlu_data")  # JSON is YAML, whose parser gives lines
    data.check_keys("'rasa_nlu_data'", (*_EXAMPLE_LISTS, *_OTHER_LISTS))
    for key in _EXAMPLE_LISTS:
        for example in data.get(key).items(f"'{key}'"):
            if example.entries("an example"):
                _read_example(example, items)
    for key, (kind, name_key, entries_key) in _OTHER_LISTS.items():
        for item in data.get(key).items(f"'{key}'"):
            if not (name := item.get(name_key).name(f"the {kind}'s '{name_key}'")):
                continue
            listed = item.get(entries_key)
            if kind == "lookup" and isinstance(listed.value, str):
                entries = items.lookup_file_entries(listed.value, source, listed.line)
            else:
                entries = [(listed.line, entry) for entry in listed.names(f"'{entries_key}'")]
            items.add(Section(source, item.line, kind, name, entries))


def _read_example(example: Node, items: NluItems) -> None:
    if example.get("text").name("the example's 'text'") is None:
        return
    text = with_plain_spaces(example.get("text").written)
    found = (_annotation(entity, text) for entity in example.get("entities").items("'entities'"))
    entities = sorted((entity for entity in found if entity), key=lambda entity: entity.start)
    intent = (example.get("intent").text("'intent'") or "").strip()
    metadata = example.get("metadata")
    kept = metadata.plain() if metadata.is_map else {}
    items.add_example(example.source, example.line, text.strip(), intent, entities, kept)


def _annotation(entity: Node, text: str) -> Annotation | None:
    name = entity.get("entity").name("the name under 'entity'")
    if name is None:
        return None
    start, end = _offset(entity.get("start")), _offset(entity.get("end"))
    if start is None or end is None or start >= min(end, len(text)):
        entity.warn("this entity is ignored: its 'start' and 'end' must be offsets into the text.")
        return None
    marked = text[start:end]
    if not (words := marked.strip()):
        entity.warn("this entity is ignored: it marks only spaces. Mend its 'start' and 'end'.")
        return None
    start += len(marked) - len(marked.lstrip()) - (len(text) - len(text.lstrip()))
    value = entity.get("value").plain()
    return Annotation(
        name,
        start,
        start + len(words),
        words if value in (None, marked) else value,
        entity.get("role").text("'role'"),
        entity.get("group").text("'group'"),
    )


def _offset(node: Node) -> int | None:
    """Reads a whole number, which a spreadsheet may have exported as 3.0 or "3"."""
    whole = re.fullmatch(r"([0-9]{1,9})(?:\.0+)?", node.written)
    return int(whole[1]) if whole else None
