"""Reads conversations from the store, and reduces each to its entry of the index."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from assistant._conversation import events as ev
from assistant._inspector.review.facts import TROUBLE, facts_of, normalised
from assistant._inspector.review.form_runs import OPEN
from assistant._inspector.review.index import Entry
from assistant._inspector.review.turn_tags import WEIGHTS
from assistant._project.model.config import StoreSettings
from assistant._stores.backend import LastEvent
from assistant._stores.opening import existing_backend
from assistant._stores.rows import decode_events

Listing = Sequence[tuple[str, LastEvent]]  # conversations, the newest first

_READ_AT_ONCE = 100


def read_entries(settings: StoreSettings, listing: Listing) -> list[Entry]:
    entries, now = [], time.time()
    with existing_backend(settings, Path()) as backend:
        for start in range(0, len(listing), _READ_AT_ONCE):
            last_events = dict(listing[start : start + _READ_AT_ONCE])
            for sender, rows in backend.read_whole([*last_events]).items():
                entries.append(_entry(sender, last_events[sender], decode_events(rows), now))
    return entries


def _entry(sender: str, last: LastEvent, events: Sequence[ev.Event], now: float) -> Entry:
    facts = Counter(fact for fact, _ in facts_of(events, now))
    weight = sum(WEIGHTS[fact.name] * n for fact, n in facts.items() if fact.kind == TROUBLE)
    position = None if any(fact.kind == OPEN for fact in facts) else last.position
    said = (e.text for e in events if isinstance(e, ev.UserUttered) and e.text and not e.is_part)
    words = normalised(" ".join([*said, sender]))
    return Entry(sender, last.updated, position, weight, words, [*facts.items()])
