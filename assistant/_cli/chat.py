"""A conversation in the terminal, or through a pipe."""

import io
import json
import os
import re
import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from assistant._errors import AssistantError
from assistant._runtime.assistant import Assistant
from assistant._runtime.engine import Delivery, Engine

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

    def hint(self, text: str) -> None:
        if self._interactive:
            print(self._paint(text, "2"), flush=True)

    def _paint(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self._coloured else text


def chat(engine: Engine, sender: str | None = None) -> None:
    terminal = Terminal()
    payloads: list[str] = []

    def show(replies: list[dict[str, Any]]) -> None:
        payloads.clear()
        for reply in replies:
            terminal.say(_render(reply, payloads))

    async def show_unprompted(delivery: Delivery) -> None:
        if delivery.sender == sender:
            show(delivery.replies)

    sender = sender or uuid.uuid4().hex
    engine.deliver = show_unprompted
    terminal.hint("Type a message, or a button's number. /restart starts over, /stop leaves.")
    if engine.model.interpreter is None:
        terminal.hint('This model has no NLU, so write messages as /intent{"entity": "value"}.')
    with Assistant(engine, _channel="cmdline") as assistant:
        for text in terminal.messages():
            terminal.echo(text)
            buttons = {str(number): payload for number, payload in enumerate(payloads, 1)}
            try:
                replies = assistant.respond(buttons.get(text, text), sender)
            except AssistantError as error:
                print(error, file=sys.stderr)
                continue
            show(replies)
            if not replies:
                terminal.hint("(started over)" if text == "/restart" else "(no reply)")


def _render(reply: dict[str, Any], payloads: list[str]) -> str:
    """Numbers the reply's buttons, and adds their payloads to `payloads`."""
    lines = [reply["text"]] if "text" in reply else []
    for key in ("image", "attachment", "custom"):
        if part := reply.get(key):
            shown = part if isinstance(part, str) else json.dumps(part, ensure_ascii=False)
            lines.append(f"[{key}] {shown}")
    for given in reply.get("buttons", ()):
        button = given if isinstance(given, dict) else {"title": given}
        title = str(button.get("title", button.get("payload", "")))
        payloads.append(str(button.get("payload") or title))
        lines.append(f"  {len(payloads)}. {title}")
    return "\n".join(lines)
