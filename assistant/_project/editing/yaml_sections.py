"""Finds where an item can join a top-level section of a YAML file."""

import re
import textwrap
from collections.abc import Iterator

from assistant._project.editing.edits import EditedFile
from assistant._project.writers.yaml_text import VERSION


def insertions(draft: EditedFile, key: str, item: str, *, gap: bool = False) -> Iterator[list[str]]:
    """Yields ways to add `item`, which is unindented YAML. If `gap`, a blank line goes above."""
    lines = draft.lines
    heading = re.compile(rf"(\ufeff?[\"']?{key}[\"']?\s*:)\s*(.*?)(\s+#.*)?\s*$")
    start = next((at for at, line in enumerate(lines) if heading.match(line)), None)
    if start is None:
        opening = "\n" if lines else f'version: "{VERSION}"\n\n'
        yield draft.inserted(len(lines), f"{opening}{key}:\n{item}")
        return
    ends = (at for at in range(start + 1, len(lines)) if re.match(r"[^\s#-]|---", lines[at]))
    body = range(start + 1, next(ends, len(lines)))
    filled = [at for at in body if lines[at].strip() and not lines[at].lstrip().startswith("#")]
    last = filled[-1] if filled else start
    margin = re.match(r"\s*", lines[filled[0]]) if filled else None
    indented = textwrap.indent(item, margin[0] if margin else "  ")
    spaced = "\n" * (gap and bool(filled)) + indented
    yield draft.inserted(last + 1, spaced)

    # What looked like comments may be the end of a block of text.
    if below := [at for at in body if at > last and re.match(r"\s+#", lines[at])]:
        yield draft.inserted(below[-1] + 1, spaced)

    # A list in brackets, such as `intents: [greet, bye]`.
    if (bracket := lines[last].rfind("]")) >= 0 and item.startswith("- "):
        head = lines[last][:bracket].rstrip(", ")
        comma = "" if head.endswith("[") else ", "
        joined = f"{head}{comma}{item[2:].strip()}{lines[last][bracket:]}"
        yield [*lines[:last], joined, *lines[last + 1 :]]
