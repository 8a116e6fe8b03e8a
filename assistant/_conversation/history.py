"""Selects from a conversation's events: by turn, by time, by session, or those not undone."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise, takewhile

from assistant._conversation import events as ev
from assistant._conversation.handoff import HandoffEvent, handoff_after
from assistant._conversation.tracker import Tracker
from assistant._project.model.domain import LISTEN, SESSION_START, Domain

_TURN_TAKING = (ev.ActionExecuted, ev.UserUttered, ev.UserFeaturization)


def action_names(events: Iterable[ev.Event]) -> list[str]:
    """The actions that ran, other than listening and starting a session."""
    names = (event.name for event in events if isinstance(event, ev.ActionExecuted))
    return [name for name in names if name not in (LISTEN, SESSION_START)]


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


def turn_spans(events: Sequence[ev.Event]) -> list[tuple[int, int]]:
    """The start and end of each turn.

    The events before the first message count as a turn if the bot speaks or an action fails.
    """
    turns = [*split_turns(events)]
    spans = [*pairwise(accumulate(map(len, turns), initial=0))]
    has_failed = any(isinstance(event, ev.ActionEvent) and event.failed for event in turns[0])
    has_words = any(isinstance(event, ev.UserUttered | ev.BotUttered) for event in turns[0])
    return spans if has_words or has_failed else spans[1:]


def up_to(events: Sequence[ev.Event], time: float) -> list[ev.Event]:
    return list(takewhile(lambda event: event.timestamp <= time, events))


def without_handoffs(events: Iterable[ev.Event]) -> list[ev.Event]:
    """The events, less what users and agents said to each other while the bot was silent.

    What the bot does when it gets the conversation back is then part of the turn that handed off.
    """
    kept, handoff = [], None
    for event in events:
        if not (handoff and isinstance(event, ev.UserUttered | ev.AgentUttered)):
            kept.append(event)
        if isinstance(event, HandoffEvent if handoff else ev.Paused):  # only a pause starts one
            handoff = handoff_after(handoff, event)
    return kept


def sessions(events: Sequence[ev.Event]) -> list[Sequence[ev.Event]]:
    """Splits events into sessions. There is always one, though it may be empty."""
    starts = [
        at - 1 if at and opens_session(events[at - 1]) else at
        for at, event in enumerate(events)
        if isinstance(event, ev.SessionStarted)
    ]
    if starts and all(isinstance(event, ev.SlotSet) for event in events[: starts[0]]):
        del starts[0]  # the first message's metadata is set ahead of its session
    return [events[start:end] for start, end in pairwise([0, *starts, len(events)])]


def opens_session(event: ev.Event) -> bool:
    return isinstance(event, ev.ActionExecuted) and event.name == SESSION_START


def applied(events: Sequence[ev.Event]) -> list[ev.Event]:
    """The session's events, without those undone and the turns in which a form got its answer."""
    tracker = Tracker("", Domain())
    kept: dict[int, ev.Event] = {}
    for at, event in enumerate(events):
        tracker.append(event)
        match event:
            case ev.Restarted() | ev.SessionStarted():
                kept.clear()
            case ev.Undo():
                _drop_through(kept, ev.ActionExecuted)
            case ev.Rewind():
                _drop_through(kept, ev.UserUttered)
                _drop_through(kept, ev.ActionExecuted)
            case ev.ActionExecuted() if (first_run := tracker.history[-1].at) != at:
                for between in range(first_run + 1, at):
                    if isinstance(events[between], _TURN_TAKING):
                        kept.pop(between, None)
            case _:
                kept[at] = event
    return list(kept.values())


def _drop_through(kept: dict[int, ev.Event], kind: type) -> None:
    while kept:
        if isinstance(kept.popitem()[1], kind):
            return
