"""Writes NLU data as YAML or Markdown, with the examples grouped by intent."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from assistant._project.model.nlu_data import Example, NluData
from assistant._project.problems import Place, Problems
from assistant._project.writers.annotations import annotated
from assistant._project.writers.markdown_text import escape_line


def nlu_items(nlu: NluData, problems: Problems) -> list[dict[str, Any]]:
    """Returns the list under `nlu:`."""
    items: list[dict[str, Any]] = []
    for intent, examples in _by_intent(nlu, problems).items():
        for shared, run in groupby(examples, lambda example: example.metadata.get("intent")):
            item = {"intent": intent} | ({} if shared is None else {"metadata": shared})
            items.append(item | {"examples": _examples(list(run), problems)})
    for kind, name, entries, _ in _other_sections(nlu):
        multiline = any("\n" in entry for entry in entries)
        items.append({kind: name, "examples": entries if multiline else _block(entries)})
    return items


def nlu_to_markdown(nlu: NluData, problems: Problems) -> str:
    sections = []
    for intent, examples in _by_intent(nlu, problems).items():
        lines = [f"## intent:{intent}"]
        for example in examples:
            written = annotated(example.text, example.entities, example.place, problems)
            lines.append(f"- {escape_line(written, example.place, problems)}")
            if example.metadata:
                problems.warn(example.place, "Markdown cannot hold metadata. Use YAML to keep it.")
        sections.append(lines)
    for kind, name, entries, place in _other_sections(nlu):
        listed = (f"- {escape_line(entry, place, problems)}" for entry in entries)
        sections.append([f"## {kind}:{name}", *listed])
    return "\n".join("\n".join(lines) + "\n" for lines in sections)


def _by_intent(nlu: NluData, problems: Problems) -> dict[str, list[Example]]:
    grouped: dict[str, list[Example]] = {}
    for example in nlu.examples:
        if example.full_intent:
            grouped.setdefault(example.full_intent, []).append(example)
        else:
            problems.warn(example.place, "an example with no intent is left out. Give it one.")
    return grouped


def _other_sections(nlu: NluData) -> Iterator[tuple[str, str, list[str], Place]]:
    for synonym in nlu.synonyms:
        yield "synonym", synonym.value, list(synonym.spellings), synonym.place
    for name, run in groupby(nlu.regexes, lambda regex: regex.name):
        regexes = list(run)
        yield "regex", name, [regex.pattern for regex in regexes], regexes[0].place
    for lookup in nlu.lookups:
        yield "lookup", lookup.name, list(lookup.entries), lookup.place


def _examples(examples: list[Example], problems: Problems) -> str | list[dict[str, Any]]:
    listed = []
    for example in examples:
        item = {"text": annotated(example.text, example.entities, example.place, problems)}
        metadata = {key: value for key, value in example.metadata.items() if key != "intent"}
        listed.append(item | ({"metadata": metadata.get("example", metadata)} if metadata else {}))
    if any("metadata" in item or "\n" in item["text"] for item in listed):
        return listed
    return _block([item["text"] for item in listed])


def _block(entries: list[str]) -> str:
    return "".join(f"- {entry}\n" for entry in entries)
