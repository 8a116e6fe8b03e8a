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
        """Prints piped input, which is not on the screen, so that the transcript is complete."""
        if not self._interactive:
            print(_PROMPT + _CONTROL_CHARACTERS.sub("", text), flush=True)

    def say(self, text: str) -> None:
        print(self._paint(_labelled(_SPEAKER, text), "36"), flush=True)

    def aside(self, text: str) -> None:
        print(self._paint(_CONTROL_CHARACTERS.sub("", text), "2"), flush=True)

    def hint(self, text: str) -> None:
        if self._interactive:
            print(self._paint(text, "2"), flush=True)

    def _paint(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self._coloured else text


def show(label: str, text: str) -> None:
    """Prints `text` after `label`, with `?` for what the terminal cannot encode."""
    encoding = sys.stdout.encoding or "utf-8"
    print(_labelled(label, text).encode(encoding, "replace").decode(encoding))


def _labelled(label: str, text: str) -> str:
    """Puts `label` before the first line, and indents the others to match."""
    return _CONTROL_CHARACTERS.sub("", label + text).replace("\n", "\n" + " " * len(label))
