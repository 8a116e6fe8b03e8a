"""Writes YAML that means the same under YAML 1.1 and 1.2, laid out as people write it."""

import re
from typing import Any

import yaml

from assistant._project.readers.source_file import NO_BREAK_SPACES
from assistant._project.readers.yaml.tree import resolve_scalar

VERSION = "3.1"

# What the readers would take for an escape or for indentation, unless it is in double quotes.
_NEEDS_QUOTES = re.compile(rf"\\[uU]|[{NO_BREAK_SPACES}\x85\u2028\u2029]")


class Verbatim(str):
    """Text that stays unquoted if it can, so that Rasa fills in its `${NAME}`."""


class _Dumper(yaml.SafeDumper):  # the C emitter would escape every emoji
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    style = None
    if _NEEDS_QUOTES.search(text) or resolve_scalar(text) != text:
        style = '"'
    elif "\n" in text:
        style = '"' if text.endswith("\n\n") or not text.strip() else "|"
    elif "${" in text and not isinstance(text, Verbatim):
        style = '"'
    return dumper.represent_scalar("tag:yaml.org,2002:str", str(text), style)


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(Verbatim, _represent_text)
_Dumper.add_representer(tuple, yaml.SafeDumper.represent_list)


def document(sections: dict[str, Any]) -> str:
    """Writes the non-empty sections, with blank lines between them and between data items."""
    parts = []
    for key, value in sections.items():
        if key in ("nlu", "stories", "rules") and value:
            parts.append(f"{key}:\n" + "\n".join(dump([item]) for item in value))
        elif value:
            parts.append(dump({key: value}))
    return "\n".join(parts)


def without_blanks(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value not in (None, (), [], {})}


def dump(value: Any, *, in_brackets: bool = False) -> str:
    return yaml.dump(
        value,
        Dumper=_Dumper,
        allow_unicode=True,
        sort_keys=False,
        width=2**30,
        default_flow_style=in_brackets,
    )
