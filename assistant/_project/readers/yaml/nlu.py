"""Reads NLU data in YAML."""

from typing import Any

from assistant._project.problems import suggest
from assistant._project.readers.nlu_items import SECTION_KINDS, NluItems, Section, find_lookup_file
from assistant._project.readers.nodes import Node


def read_yaml_nlu(nlu: Node, items: NluItems) -> None:
    for item in nlu.items("'nlu'"):
        keys = item.entries("each item of 'nlu'")
        kind = next((key for key in keys if key in SECTION_KINDS), None)
        if kind is None:
            if keys:
                first = next(iter(keys))
                advice = suggest(first, SECTION_KINDS, f"Use one of: {', '.join(SECTION_KINDS)}.")
                report = item.warn if first == "examples" else item.fail
                report(f"an item of 'nlu' cannot start with '{first}', so it is ignored. {advice}")
            continue
        item.check_keys(f"this {kind}", (kind, "examples", "metadata"))
        if name := item.get(kind).name_or_skip(f"this {kind}"):
            _read_item(item, kind, name, items)


def _read_item(item: Node, kind: str, name: str, items: NluItems) -> None:
    """Reads an item. As in Rasa, its metadata goes in `intent`, and an example's in `example`."""
    examples = item.get("examples")
    shared = _metadata(item, "intent")
    if not examples.is_list or not examples.value:
        failures = item.source.failures
        entries = _block_entries(examples, kind, items)
        if item.source.failures == failures:
            items.add(Section(item.source, item.line, kind, name, entries, shared))
        return
    sections: list[Section] = []
    for example in examples.items("'examples'"):
        if example.is_map and "text" not in example:
            example.error("this example has no 'text'. If it is a sentence, put it in quotes.")
            continue
        if example.is_map:
            example.check_keys("an example", ("text", "metadata"))
        written = example.get("text") if example.is_map else example
        text = written.text("an example (write 'examples: |' above the list)")
        if text is None:
            continue
        metadata = shared | _metadata(example, "example")
        if not sections or sections[-1].metadata != metadata:
            sections.append(Section(item.source, item.line, kind, name, [], metadata))
        sections[-1].entries.append((written.text_line, text))
    for section in sections:
        items.add(section)


def _metadata(node: Node, key: str) -> dict[str, Any]:
    metadata = node.get("metadata")
    return {} if metadata.is_null else {key: metadata.plain()}


def _block_entries(examples: Node, kind: str, items: NluItems) -> list[tuple[int, str]]:
    source, entries = examples.source, []
    block = "" if examples.is_list else examples.text("'examples'") or ""
    if examples.style == ">" and " - " in block:
        examples.warn("'>' joins the examples into one line. Write 'examples: |'.")
    for offset, written in enumerate(block.split("\n")):
        line = examples.text_line + (offset if examples.style == "|" else 0)
        text = written.strip()
        if text.startswith("-"):
            entries.append((line, text[1:]))
        elif text and kind == "lookup" and find_lookup_file(text, source):
            entries += items.lookup_file_entries(text, source, line)
        elif text and not text.startswith("#"):
            source.warn(line, "this line is ignored. Start each example with '- '.")
    return entries
