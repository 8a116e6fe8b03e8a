"""YAML or JSON values with their line numbers. Their accessors report values of the wrong type.

Messages never quote a value, since the file may hold secrets.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from assistant._project.problems import Place, suggest
from assistant._project.readers.source_file import SourceFile, with_plain_spaces

Scalar = str | int | float | bool | None

TIGHT_DASH = re.compile(r"-[^\W\d]")
NEEDS_SPACE = "a list item needs a space after its dash. Write '- ' instead of '-'."


@dataclass(slots=True)
class Node:
    source: SourceFile
    line: int  # of its key, if it has one
    value: "Scalar | list[Node] | dict[str, Node]" = None
    written: str = ""  # a scalar as the author typed it: `007`, not 7
    style: str = ""  # a scalar's quote or block sign
    text_line: int = 0  # where a scalar's text begins

    @property
    def place(self) -> Place:
        return self.source.at(self.line)

    @property
    def is_null(self) -> bool:
        return self.value is None

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)

    @property
    def is_map(self) -> bool:
        return isinstance(self.value, dict)

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def get(self, key: str) -> "Node":
        """Returns the value under `key`, or a null at this node's line."""
        if isinstance(self.value, dict) and key in self.value:
            return self.value[key]
        return Node(self.source, self.line)

    def error(self, message: str) -> None:
        self.source.error(self.line, message)

    def warn(self, message: str) -> None:
        self.source.warn(self.line, message)

    def fail(self, message: str) -> None:
        self.source.fail(self.line, message)

    def plain(self) -> Any:
        """Returns the value as plain lists, dicts and scalars."""
        if isinstance(self.value, list):
            return [item.plain() for item in self.value]
        if isinstance(self.value, dict):
            return {key: item.plain() for key, item in self.value.items()}
        return self.value

    def items(self, what: str) -> list["Node"]:
        if isinstance(self.value, list):
            return self.value
        if not self.is_null and not self._report_tight_dash():
            self.fail(f"{what} must be a list, not {self._kind()}. Start each item with '- '.")
        return []

    def entries(self, what: str) -> dict[str, "Node"]:
        if isinstance(self.value, dict):
            self._report_tight_dash()
            return {key: item for key, item in self.value.items() if not TIGHT_DASH.match(key)}
        if not self.is_null:
            fix = "Remove the dashes." if self.is_list else "Put a space after each colon."
            self.fail(f"{what} must be 'key: value' lines, not {self._kind()}. {fix}")
        return {}

    def check_keys(self, what: str, known: Collection[str]) -> None:
        """Warns of each key that is not `known`."""
        for key, item in self.entries(what).items():
            if key not in known:
                advice = suggest(key, known, f"The keys are: {', '.join(known)}.")
                item.warn(f"unknown key '{key.partition(':')[0]}' in {what} is ignored. {advice}")

    def text(self, what: str) -> str | None:
        """Returns a scalar as it was typed, or None for a null."""
        if self.is_list or self.is_map:
            self.fail(
                f"{what} must be text, not {self._kind()}. If it is text, put it in quotes; "
                "otherwise check the indentation."
            )
            return None
        return None if self.is_null else self.written

    def texts_by_key(self, what: str) -> dict[str, str]:
        entries = self.entries(what).items()
        return {key: value.text(f"each value of {what}") or "" for key, value in entries}

    def label(self, what: str) -> str:
        """Returns stripped text with no-break spaces made plain, or "" for a null."""
        return with_plain_spaces(self.text(what) or "").strip()

    def name(self, what: str) -> str | None:
        """Returns a required name. A missing one is an error."""
        if self._is_blank():
            self.error(f"{what} is missing. Write it, or remove the line.")
        return self.label(what) or None

    def name_or_skip(self, what: str) -> str | None:
        """Returns the name of an item that can be skipped. A missing one is a warning."""
        if self._is_blank():
            self.warn(f"{what} has no name, and so is ignored. Name it, or remove it.")
        return self.label(f"the name of {what}") or None

    def names(self, what: str) -> tuple[str, ...]:
        """Returns the names in a list. A single name counts as a list of one."""
        items = self.items(what) if self.is_list or self.is_map else [self]
        return tuple(filter(None, (item.label(f"each item of {what}") for item in items)))

    def flag(self, what: str, default: bool) -> bool:
        word = self.written.strip().lower()
        if word in ("true", "yes", "on", "false", "no", "off"):
            return word in ("true", "yes", "on")
        if not self.is_null:
            self.error(f"{what} must be true or false.")
        return default

    def number(self, what: str, default: float) -> float:
        if isinstance(self.value, int | float) and not isinstance(self.value, bool):
            return self.value
        if re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]+)?", self.written):
            return float(self.written)
        if not self.is_null:
            self.error(f"{what} must be a number, such as 10 or 0.5.")
        return default

    def _is_blank(self) -> bool:
        return self.is_null or not (self.is_list or self.is_map or self.written.strip())

    def _kind(self) -> str:
        if self.is_map:
            return "'key: value' lines"
        return "a list" if self.is_list else "a single value"

    def _report_tight_dash(self) -> bool:
        if isinstance(self.value, dict):
            lines = [item.line for key, item in self.value.items() if TIGHT_DASH.match(key)]
        else:
            lines = [self.text_line] if TIGHT_DASH.match(self.written) else []
        for line in lines:
            self.source.fail(line, NEEDS_SPACE)
        return bool(lines)
