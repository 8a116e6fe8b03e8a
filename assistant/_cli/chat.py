"""A conversation in the terminal, or through a pipe."""

import json
import sys
import uuid
from typing import Any

from assistant._cli.explaining import Explainer
from assistant._conversation.replies import Reply, replies_json
from assistant._errors import AssistantError
from assistant._runtime.assistant import Assistant
from assistant._runtime.engine import Delivery, Engine
from assistant._terminal import Terminal


def chat(engine: Engine, sender: str | None = None, *, explaining: bool = False) -> None:
    terminal = Terminal()
    payloads: list[str] = []

    def show(replies: list[dict[str, Any]]) -> None:
        payloads.clear()
        for reply in replies:
            terminal.say(_render(reply, payloads))

    def show_unprompted(delivery: Delivery) -> None:
        if delivery.sender == sender:
            show(replies_json(delivery.replies, delivery.sender))

    sender = sender or uuid.uuid4().hex
    explainer = Explainer(engine) if explaining else None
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
            if explainer:
                terminal.aside(explainer.latest_turn(assistant.tracker(sender)))


def _render(reply: dict[str, Any], payloads: list[str]) -> str:
    """Numbers the reply's buttons, and adds their payloads to `payloads`."""
    lines = [reply["text"]] if "text" in reply else []
    for key in ("image", "attachment", "custom"):
        if part := reply.get(key):
            shown = part if isinstance(part, str) else json.dumps(part, ensure_ascii=False)
            lines.append(f"[{key}] {shown}")
    for button in Reply(buttons=reply.get("buttons")).flat_buttons():
        payloads.append(button.payload)
        lines.append(f"  {len(payloads)}. {button.title}")
    return "\n".join(lines)
