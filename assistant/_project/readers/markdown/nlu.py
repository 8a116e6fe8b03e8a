"""Reads NLU data in Markdown."""

import re

from assistant._project.problems import suggest
from assistant._project.readers.markdown.lines import Line
from assistant._project.readers.nlu_items import SECTION_KINDS, NluItems, Section
from assistant._project.readers.source_file import SourceFile, with_plain_spaces

NLU_HEADING = re.compile(rf"({'|'.join(SECTION_KINDS)})\s*:", re.IGNORECASE)
_WITHOUT_COLON = re.compile(rf"({'|'.join(SECTION_KINDS)})\s+(\S+)")
_BULLETS = ("-", "*", "+")


def read_markdown_nlu(lines: list[Line], source: SourceFile, items: NluItems) -> None:
    sections: list[Section] = []
    for line in lines:
        if line.is_heading:
            if section := _section(line, source):
                sections.append(section)
        elif sections and not sections[-1].kind:
            continue  # its heading has been reported
        elif sections and line.marker in _BULLETS:
            sections[-1].entries.append((line.number, line.text))
        elif sections and sections[-1].kind == "lookup" and not line.marker:
            sections[-1].entries += items.lookup_file_entries(line.text, source, line.number)
        elif line.marker in _BULLETS:
            source.warn(
                line.number, "this item is ignored: put a heading such as '## intent:greet' above."
            )
        else:
            source.warn(
                line.number,
                "this line is ignored. Start an example with '- ', or put a note in <!-- -->.",
            )
    for section in sections:
        if section.kind:
            items.add(section)


def _section(heading: Line, source: SourceFile) -> Section | None:
    """Starts a section. Returns None for a mere title, and an empty kind for a bad heading."""
    text = with_plain_spaces(heading.text)
    kind, colon, name = (part.strip() for part in text.partition(":"))
    if kind.lower() in SECTION_KINDS and name:
        return Section(source, heading.number, kind.lower(), name)
    if heading.marker == "#":
        return None
    if not colon and (typo := _WITHOUT_COLON.fullmatch(text)):
        source.warn(heading.number, f"the colon is missing. Write '## {typo[1]}:{typo[2]}'.")
        return Section(source, heading.number, typo[1], typo[2])
    if kind.lower() in SECTION_KINDS:
        source.warn(
            heading.number, f"this {kind} has no name, and so is ignored. Write '## {kind}:name'."
        )
    elif colon:
        advice = suggest(kind, SECTION_KINDS, f"Use one of: {', '.join(SECTION_KINDS)}.")
        source.fail(heading.number, f"unknown kind of section '{kind}'. {advice}")
    else:
        source.warn(
            heading.number,
            "this heading starts no section, so its items belong to the one above. "
            "Write '## intent:name', or put a note in <!-- -->.",
        )
        return None
    return Section(source, heading.number, "", "")
