"""Gathers NLU data, so that every dialect is held to the same checks."""

import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from assistant._project.model.nlu_data import Annotation, Example, Lookup, Regex, Synonym
from assistant._project.readers.annotations import read_annotated
from assistant._project.readers.source_file import SourceFile, open_source, with_plain_spaces

SECTION_KINDS = ("intent", "synonym", "regex", "lookup")

_GLOBAL_FLAGS = re.compile(r"(?<!\\)\(\?[aimsux]+\)")


@dataclass
class Section:
    """A heading or YAML item, with its entries and the line of each."""

    source: SourceFile
    line: int
    kind: str
    name: str
    entries: list[tuple[int, str]] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)


@dataclass
class NluItems:
    items: list[Example | Synonym | Regex | Lookup] = field(default_factory=list)
    lookup_files: set[Path] = field(default_factory=set)

    def add(self, section: Section) -> None:
        source, name = section.source, section.name
        entries = [(line, text.strip()) for line, text in section.entries if text.strip()]
        if not entries:
            source.warn(section.line, f"{section.kind} '{name}' is empty. Fill it, or remove it.")
        elif section.kind == "intent":
            for line, written in entries:
                text, entities = read_annotated(written, source, line)
                self.add_example(source, line, text, name, entities, section.metadata)
        elif section.kind == "regex":
            for line, written in entries:
                if pattern := _checked_pattern(written, source, line):
                    self.items.append(Regex(name, pattern, place=source.at(line)))
        else:
            words = tuple(with_plain_spaces(text) for _, text in entries)
            kind = Synonym if section.kind == "synonym" else Lookup
            self.items.append(kind(name, words, place=source.at(section.line)))

    def add_example(
        self,
        source: SourceFile,
        line: int,
        text: str,
        full_intent: str | None,
        entities: Iterable[Annotation],
        metadata: dict[str, Any],
    ) -> None:
        intent, slash, key = (full_intent or "").partition("/")
        if slash and (not intent or not key or "/" in key):
            source.error(
                line,
                f"'{full_intent}' is not a valid intent. A slash may only join a retrieval "
                "intent and its key, as in 'faq/hours'.",
            )
        elif text:
            example = Example(
                text, intent or None, tuple(entities), key or None, metadata, place=source.at(line)
            )
            self.items.append(example)

    def lookup_file_entries(
        self, written: str, source: SourceFile, line: int
    ) -> list[tuple[int, str]]:
        """Returns the lines of the file that a lookup table names."""
        path = find_lookup_file(written, source)
        if path is None:
            source.error(
                line,
                f"cannot find the lookup file '{written}'. Give its path from the project's "
                "folder; if this is an entry, start the line with '- '.",
            )
            return [(line, written)]  # so that the table is not also reported as empty
        self.lookup_files.add(path.resolve())
        return [(line, entry) for entry in open_source(path, source.problems).text.split("\n")]


def find_lookup_file(written: str, source: SourceFile) -> Path | None:
    """Looks in each folder above the data file, since the project's folder is not known here."""
    relative = written.strip().replace("\\", "/")
    for folder in (*source.path.parents, *source.path.absolute().parents, Path()):
        try:
            if (folder / relative).is_file():
                return folder / relative
        except OSError:  # too long to be a path
            return None
    return None


def _checked_pattern(pattern: str, source: SourceFile, line: int) -> str | None:
    # Python 3.10, the last that runs Rasa, took flags such as (?i) anywhere in a pattern.
    hoisted = "".join(_GLOBAL_FLAGS.findall(pattern)) + _GLOBAL_FLAGS.sub("", pattern)
    cause = None
    for attempt in (pattern, hoisted):
        try:
            with warnings.catch_warnings(action="ignore"):
                re.compile(attempt)
        except (re.error, RecursionError, OverflowError, ValueError) as error:
            cause = cause or error
        else:
            return attempt
    source.error(
        line,
        f"this is not a valid regular expression ({cause}). "
        "Put a backslash before a symbol that stands for itself.",
    )
    return None
