"""Escapes text and JSON so that each fits on one line of Markdown."""

import json
from typing import Any

from assistant._project.problems import Place, Problems


def escape_line(text: str, place: Place, problems: Problems) -> str:
    """Replaces line breaks and `<!--`, which would be read back as other data, and warns."""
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
