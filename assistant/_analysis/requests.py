"""Tells which requests a turn holds, and whether the bot understood and answered them."""

from collections.abc import Sequence
from itertools import pairwise

from assistant._conversation import events as ev
from assistant._conversation.commands import Command
from assistant._conversation.selection import selection_for
from assistant._project.model.domain import FALLBACK_ACTIONS, LISTEN, NLU_FALLBACK


def split_at_messages(events: Sequence[ev.Event]) -> list[Sequence[ev.Event]]:
    """Splits events before each message, and before each further part of one."""
    starts = [at for at, event in enumerate(events) if at and isinstance(event, ev.UserUttered)]
    return [events[start:stop] for start, stop in pairwise([0, *starts, len(events)]) if stop]


def request_of(message: ev.UserUttered) -> Command | None:
    """The request that a message stands for. Its other commands follow it as parts."""
    return _request_among(message.commands)


def _request_among(commands: Sequence[Command]) -> Command | None:
    commands = [c for c in commands if c.kind not in ("press_button", "replace")]
    answers = (command for command in commands if command.kind == "answer_intent")
    # What is meant for the open form is carried out before another task starts.
    starts = commands[0] if commands and commands[0].kind == "start_task" else None
    return next(answers, starts)


def is_taken_by_intent(message: ev.UserUttered) -> bool:
    """Whether the bot acts on its intent. That of a form's answer or a repair move is idle."""
    commands = message.commands
    return not commands or _request_among(commands) is not None


def is_missed(message: ev.UserUttered) -> bool:
    """Whether the bot did not understand the message."""
    if any(command.kind in ("unclear", "clarify") for command in message.commands):
        return True
    return message.intent == NLU_FALLBACK and is_taken_by_intent(message)


def has_words(message: ev.UserUttered) -> bool:
    """Whether the user wrote it in their own words, and not as an `/intent`."""
    text = (message.text or "").strip()
    return bool(text) and not text.startswith("/") and not message.is_external


def full_intent(message: ev.UserUttered) -> str | None:
    """The intent with its response key, such as `faq/hours`."""
    selection = selection_for(message.parse_data, message.intent)
    return selection.key if selection else message.intent


def is_fallback(action: ev.ActionEvent) -> bool:
    """Whether an action ran as a fallback. A config may name any action for that."""
    policy = action.policy or ""
    is_default = policy.endswith("RulePolicy") and (action.confidence or 1) < 1
    is_named = is_default or policy.endswith("FallbackPolicy")
    return action.name in FALLBACK_ACTIONS or (is_named and action.name != LISTEN)
