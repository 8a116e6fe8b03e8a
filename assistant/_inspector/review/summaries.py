"""Summarises a conversation for Review's list: its troubles, and the turn to open it at."""

import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

from assistant._conversation import events as ev
from assistant._conversation.history import turn_spans
from assistant._conversation.serialisation import Json
from assistant._inspector.review.facts import MESSAGE, TROUBLE, facts_of, normalised
from assistant._inspector.review.queries import Selection, search_words
from assistant._inspector.review.turn_tags import WEIGHTS, ExpectedIntents, review_turns

_QUOTED = 200  # characters

Tagged = Sequence[tuple[ev.UserUttered, list[str]]]  # each turn's message and troubles


def summarise(events: Sequence[ev.Event], selection: Selection, expected: ExpectedIntents) -> Json:
    tagged = [(turn.message, expected.troubles_of(turn)) for turn in review_turns(events)]
    troubles = Counter(trouble for _, own in tagged for trouble in own)
    shown = next(_by_relevance(events, tagged, selection), events[0])
    at = next(at for at, event in enumerate(events) if event is shown)
    starts = [start for start, _ in turn_spans(events)] or [0]
    number = max(bisect_right(starts, at) - 1, 0)
    message = events[starts[number]]
    return {
        "turns": sum(isinstance(events[start], ev.UserUttered) for start in starts),
        "troubles": [(trouble, troubles[trouble]) for trouble in WEIGHTS if troubles[trouble]],
        "turn": number,
        "quote": (message.text or "")[:_QUOTED] if isinstance(message, ev.UserUttered) else "",
    }


def _by_relevance(
    events: Sequence[ev.Event], tagged: Tagged, selection: Selection
) -> Iterator[ev.Event]:
    """Yields the events that match the search, then those that match the filter, then the worst."""
    words = search_words(selection.search)
    messages = (event for event in events if isinstance(event, ev.UserUttered))
    hits = [(m, sum(word in normalised(m.text or "") for word in words)) for m in messages]
    yield from (message for message, count in sorted(hits, key=lambda hit: -hit[1]) if count)
    if selection.kind == TROUBLE:
        yield from (message for message, own in tagged if selection.name in own)
    elif selection.kind != MESSAGE:
        facts = facts_of(events, time.time())
        yield from (event for fact, event in facts if selection.matches(fact))
    worst_first = sorted(tagged, key=lambda turn: -sum(map(WEIGHTS.__getitem__, turn[1])))
    yield from (message for message, _ in worst_first)
