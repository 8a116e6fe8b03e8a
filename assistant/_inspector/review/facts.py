"""Reduces a conversation to the facts that the overview counts and Review filters by."""

import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

import msgspec

from assistant._conversation import events as ev
from assistant._inspector.review.form_runs import GAVE_UP, OPEN, form_runs
from assistant._inspector.review.turn_tags import review_turns
from assistant._project.model.domain import HANDOFF

# The kinds of fact, beside the outcomes of forms.
MESSAGE, TROUBLE, HANDED_OFF, INTENT, MISS = "message", "trouble", "handoff", "intent", "miss"
PATIENCE_SECONDS = 3600  # after which a form that still waits has been given up

_LATEST_TIME = 7e9  # that every platform's clock can hold


class Fact(NamedTuple):
    kind: str
    name: str  # the trouble, intent or form; for a miss, its normalised text
    detail: str  # the action before an intent, a form's last question, or a miss as JSON
    day: int  # an ordinal, in local time


class Miss(msgspec.Struct):
    """A message that was not understood."""

    text: str
    intent: str | None
    entities: list[dict[str, object]]


def facts_of(events: Sequence[ev.Event], now: float) -> Iterator[tuple[Fact, ev.Event]]:
    """Yields each fact, with the event that shows it."""
    last_message, is_handed_off = 0.0, False
    for event in events:
        if isinstance(event, ev.UserUttered):
            is_handed_off = False
            if not event.is_part:
                last_message = event.timestamp
                yield Fact(MESSAGE, "", "", day_of(last_message)), event
        elif not is_handed_off and _hands_off(event):
            is_handed_off = True
            yield Fact(HANDED_OFF, "", "", day_of(last_message or event.timestamp)), event
    for turn in review_turns(events):
        message, after = turn.message, turn.after or ""
        day = day_of(message.timestamp)
        for trouble in turn.troubles:
            yield Fact(TROUBLE, trouble, "", day), message
        for intent in turn.intents:
            yield Fact(INTENT, intent, after, day), message
            after = ""
        if turn.was_not_understood:
            miss = Miss(text := message.text or "", message.intent, message.entities)
            yield Fact(MISS, normalised(text), msgspec.json.encode(miss).decode(), day), message
    is_over = now - last_message > PATIENCE_SECONDS
    for run in form_runs(events):
        outcome = GAVE_UP if run.outcome == OPEN and is_over else run.outcome
        asked = run.asked if outcome == GAVE_UP else ""
        yield Fact(outcome, run.form, asked, day_of(run.start.timestamp)), run.latest


def _hands_off(event: ev.Event) -> bool:
    """Bots from Rasa hand off by pausing, or with an `action_handoff` of their own."""
    if isinstance(event, ev.ActionExecuted):
        return event.name == HANDOFF
    return isinstance(event, ev.Paused)


def day_of(timestamp: float) -> int:
    return date.fromtimestamp(min(timestamp, _LATEST_TIME) if timestamp > 0 else 0).toordinal()


def normalised(text: str) -> str:
    """Case-folds a text, and tidies its spaces and its closing punctuation."""
    words = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return words.rstrip(" .!?。") or words
