"""Splits a conversation's events at the messages that reached the bot from outside."""

from collections.abc import Iterable, Iterator

from assistant._conversation import events as ev
from assistant._project.model.domain import LISTEN


def split_turns(events: Iterable[ev.Event]) -> Iterator[list[ev.Event]]:
    """Yields each message with the events up to the next. The first may lack the message.

    A further part of a message begins no turn, and nor does a message that an action returned.
    """
    turn: list[ev.Event] = []
    for event in events:
        if turn and ev.is_sent_message(event) and not _is_from_action(event, turn):
            yield turn
            turn = []
        turn.append(event)
    yield turn


def _is_from_action(message: ev.UserUttered, turn: list[ev.Event]) -> bool:
    """Whether it comes while the bot is still acting, with no id of its own."""
    sent = turn[0]
    if not (isinstance(sent, ev.UserUttered) and sent.message_id) or message.is_external:
        return False
    actions = [event for event in turn if isinstance(event, ev.ActionExecuted)]
    has_listened = any(a.name == LISTEN and a.confidence is not None for a in actions)
    return bool(actions) and not has_listened and message.message_id in (None, sent.message_id)
