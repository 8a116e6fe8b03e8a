"""Tells which requests a turn holds, and whether conversation repair understood its message."""

from collections.abc import Sequence
from itertools import pairwise

from assistant._conversation import events as ev
from assistant._conversation.commands import Command
from assistant._project.model.domain import NLU_FALLBACK


def split_at_messages(events: Sequence[ev.Event]) -> list[Sequence[ev.Event]]:
    """Splits events before each message, and before each further part of one."""
    starts = [at for at, event in enumerate(events) if at and isinstance(event, ev.UserUttered)]
    return [events[start:stop] for start, stop in pairwise([0, *starts, len(events)]) if stop]


def request_of(message: ev.UserUttered) -> Command | None:
    """The request that a message stands for. Its other commands follow it as parts."""
    commands = [c for c in message.commands if c.kind not in ("press_button", "replace")]
    answers = (command for command in commands if command.kind == "answer_intent")
    # What is meant for the open form is carried out before another task starts.
    starts = commands[0] if commands and commands[0].kind == "start_task" else None
    return next(answers, starts)


def is_taken_by_intent(message: ev.UserUttered) -> bool:
    """Whether the bot acts on its intent. That of a form's answer or a repair move is idle."""
    return not message.commands or request_of(message) is not None


def is_missed(message: ev.UserUttered) -> bool:
    """Whether the bot did not understand the message."""
    if any(command.kind in ("unclear", "clarify") for command in message.commands):
        return True
    return message.intent == NLU_FALLBACK and is_taken_by_intent(message)
