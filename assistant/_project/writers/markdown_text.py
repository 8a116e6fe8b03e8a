"""What a line of Markdown can hold."""

import json
from typing import Any

from assistant._project.problems import Place, Problems


def one_line(text: str, place: Place, problems: Problems) -> str:
    """Keeps text from ending its line or opening a comment, and so from becoming other data."""
    safe = " ".join(text.splitlines()).replace("<!--", "<!- -")
    if safe != text:
        problems.warn(
            place, "Markdown cannot hold a line break or '<!--', so this was changed. Use YAML."
        )
    return safe


def inline_json(values: dict[str, Any] | list[dict[str, Any]]) -> str:
    text = json.dumps(values, ensure_ascii=False).replace("<!--", "\\u003c!--") if values else ""
    # The readers take an odd space or an invisible character for a space, unless it is escaped.
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)
