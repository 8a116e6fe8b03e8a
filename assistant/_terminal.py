"""Reads what a person types or pipes in, and shows text safely."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress

_PROMPT = "You: "
_SPEAKER = "Bot: "
# Text that reaches the screen from data or from users must not be able to steer the terminal.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Terminal:
    def __init__(self) -> None:
        self._interactive = sys.stdin.isatty()
        self._coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        for stream in (sys.stdin, sys.stdout):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")
        if self._interactive:
            with suppress(ImportError):  # Windows edits lines by itself
                import readline  # noqa: F401

    def messages(self) -> Iterator[str]:
        while True:
            try:
                text = input(_PROMPT if self._interactive else "").lstrip("\ufeff").strip()
            except EOFError:
                self.hint("")
                return
            if text == "/stop":
                return
            if text:
                yield text

    def echo(self, text: str) -> None:
        """Piped input is not on the screen, so show it, to make a whole transcript."""
        if not self._interactive:
            print(_PROMPT + _CONTROL_CHARACTERS.sub("", text), flush=True)

    def say(self, text: str) -> None:
        lines = _CONTROL_CHARACTERS.sub("", text).replace("\n", "\n" + " " * len(_SPEAKER))
        print(self._paint(_SPEAKER + lines, "36"), flush=True)

    def aside(self, text: str) -> None:
        print(self._paint(_CONTROL_CHARACTERS.sub("", text), "2"), flush=True)

    def hint(self, text: str) -> None:
        if self._interactive:
            print(self._paint(text, "2"), flush=True)

    def _paint(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self._coloured else text


def show(label: str, text: str) -> None:
    """Further lines of `text` are set under its first."""
    lines = _CONTROL_CHARACTERS.sub("", label + text).replace("\n", "\n" + " " * len(label))
    encoding = sys.stdout.encoding or "utf-8"
    print(lines.encode(encoding, "replace").decode(encoding))
