"""Compares two models on stored conversations. Each turn is taken after the recorded ones."""

import time
from collections import deque
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

import time_machine

from assistant._analysis.redaction.conversations import Masker
from assistant._analysis.redaction.responses import Templates
from assistant._analysis.redaction.sensitive import SecretFinder, TurnSecrets
from assistant._conversation import events as ev
from assistant._conversation.history import split_turns, without_handoffs
from assistant._errors import AssistantError
from assistant._evaluation.comparison.changes import Change, Tally
from assistant._evaluation.comparison.pair import UNSHARED_ANSWER, ConversationPair
from assistant._evaluation.comparison.recordings import Recording
from assistant._evaluation.comparison.replay import Outcome, Replayer
from assistant._runtime.limits import check_message
from assistant._stores.backend import Summary
from assistant._stores.store import Store

STORED = "Stored conversations"
MAX_TURNS = 200  # of one conversation

_LATEST_TIME = 7e9  # that every platform's clock can hold
_EARLY = f"left out, as they came before a conversation's last {MAX_TURNS}"
_UNANSWERED = "left out, as they came while the bot was paused"
_REFUSED = "left out, as they are beyond the limits on a message"


class StoredComparison:
    """Replays a store's conversations on both models, and counts the changed turns."""

    def __init__(self, replayers: Sequence[Replayer]) -> None:
        self._replayers = replayers
        self._domains = old, new = [replayer.model.domain for replayer in replayers]
        sensitive = {name: slot for name, slot in old.slots.items() if slot.sensitive}
        self._masked_domain = replace(new, slots=new.slots | sensitive)
        self._templates = Templates(new)
        self._tally = Tally(STORED)
        self._slots_set: set[str] = set()

    async def run(self, store: Store, limit: int) -> Tally:
        """Replays the newest conversations, one at a time."""
        tally, summaries = self._tally, await store.summaries(limit + 1)
        for summary in summaries[:limit]:
            await self._compare(summary, _turns(store, summary.sender))
        if summaries[limit:]:
            tally.notes.append(
                f"Only the newest {limit:,} in {store.title} were read. "
                "For more, raise --max-conversations."
            )
        else:
            tally.notes.append(f"Conversations in {store.title}: {len(summaries):,}.")
        old, new = self._domains
        if lost := sorted(self._slots_set & old.slots.keys() - new.slots.keys()):
            tally.notes.append(
                f"They set slots that the new model lacks: {', '.join(lost)}. If an action now "
                "sets another, the changes after it are not real."
            )
        return tally

    async def _compare(self, summary: Summary, turns: AsyncIterator[list[ev.Event]]) -> None:
        pair = ConversationPair(summary.sender, self._replayers)
        finder, number = SecretFinder(self._masked_domain), 0
        latest: deque[tuple[int, list[ev.Event], TurnSecrets]] = deque()
        async for turn in turns:
            number += isinstance(turn[0], ev.UserUttered)
            latest.append((number, turn, finder.read(turn)))
            if len(latest) > MAX_TURNS:
                pair.add(early := latest.popleft()[1])
                self._tally.gaps.update([_EARLY] * isinstance(early[0], ev.UserUttered))
        name = repr(summary.sender)
        if self._masker(finder, TurnSecrets()).is_personal(summary.sender):
            name = f"with the last timestamp {summary.updated}"
        for number, turn, found in latest:
            message, outcomes = turn[0], await self._replay(pair, turn)
            if isinstance(message, ev.UserUttered) and outcomes:
                changes = pair.changes(*outcomes)
                while pair.answer_unheard(turn, outcomes):  # to see what the question kept back
                    outcomes = await self._replay(pair, turn)
                    known = {change.old for change in changes}
                    changes += [c for c in pair.changes(*outcomes) if c.old not in known]
                self._tally.gaps.update([UNSHARED_ANSWER] * pair.awaits_unshared_answer)
                text, changes = self._masked(message.text or "", changes, finder, found)
                self._tally.add(f"conversation {name}, turn {number}", text, changes)
            pair.add(turn, outcomes)
            self._slots_set.update(event.name for event in turn if isinstance(event, ev.SlotSet))

    async def _replay(self, pair: ConversationPair, turn: list[ev.Event]) -> list[Outcome]:
        """What each model makes of a turn, or nothing if it is left out."""
        if not isinstance(message := turn[0], ev.UserUttered):
            return []
        if pair.trackers[0].current.paused and message.intent != "restart":
            self._tally.gaps[_UNANSWERED] += 1
            return []
        try:
            check_message(message.text or "")
        except AssistantError:
            self._tally.gaps[_REFUSED] += 1
            return []
        can_read = all(replayer.model.interpreter for replayer in self._replayers)
        is_read = can_read and message.text and not message.is_external
        parse = None if is_read else _as_parsed(message)
        recording, outcomes = Recording(turn, self._domains), []
        results, handbacks = recording.result, recording.handbacks()
        moment = message.timestamp if 0 < message.timestamp < _LATEST_TIME else time.time()
        with time_machine.travel(moment, tick=False):
            for replayer, tracker in zip(self._replayers, pair.trackers, strict=True):
                recording.rewind()
                outcomes.append(await replayer.replay(tracker, message, results, parse, handbacks))
        return outcomes

    def _masker(self, finder: SecretFinder, found: TurnSecrets) -> Masker:
        return Masker(self._masked_domain, self._templates, finder, found)

    def _masked(
        self, text: str, changes: list[Change], finder: SecretFinder, found: TurnSecrets
    ) -> tuple[str, list[Change]]:
        """Masks a turn as `export --redact` would, since reports end up in the logs of CI."""
        if not changes:
            return "", []
        # A model may find a sensitive entity that was missed when the turn was stored.
        entities = (entity for change in changes for entity in change.values or () if entity)
        found.entities += [entity for entity in entities if entity["entity"] in finder.names]
        masker = self._masker(finder, found)
        sent, masked = masker.message(text), []
        for change in changes:
            if change.values:
                old, new = (entity and masker.entity(entity, sent) for entity in change.values)
                change = replace(change, values=(old, new))
            masked.append(change)
        return sent.text, masked


async def _turns(store: Store, sender: str) -> AsyncIterator[list[ev.Event]]:
    """Reads a conversation a page at a time. A handoff is part of the turn that began it."""
    last: list[ev.Event] = []
    async for events in await store.read(sender):
        *whole, last = split_turns(without_handoffs([*last, *events]))
        for turn in whole:
            yield turn
    if last:
        yield last


def _as_parsed(message: ev.UserUttered) -> dict[str, object]:
    """The stored parse data, without what conversation repair added to it."""
    kept = {k: v for k, v in message.parse_data.items() if k not in (ev.COMMANDS, ev.SLOT_VALUES)}
    intent = kept.get("intent") or {"name": None, "confidence": 0.0}
    return kept | {"text": message.text or "", "intent": intent, "entities": message.entities}
