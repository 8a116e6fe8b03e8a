"""Compares two models on test conversations, whose checks stand in for their custom actions."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import time_machine

from assistant._conversation import events as ev
from assistant._conversation.tracker import Tracker
from assistant._dialogue.default_actions import start_session
from assistant._dialogue.slot_mappings import VALIDATE_MAPPINGS
from assistant._evaluation.cases import Case, Exchange
from assistant._evaluation.comparison.changes import Tally, Verdict
from assistant._evaluation.comparison.pair import ConversationPair
from assistant._evaluation.comparison.recordings import candidates
from assistant._evaluation.comparison.replay import Outcome, Replayer
from assistant._evaluation.conversations import TurnResult, check_fault
from assistant._project.model.domain import SESSION_START


async def compare_cases(cases: Sequence[Case], players: Sequence[Replayer]) -> Tally:
    tally = Tally("Test conversations")
    blind = 0
    for case in cases:
        with time_machine.travel(case.now.timestamp() if case.now else time.time(), tick=False):
            blind += await _compare_case(case, players, tally)
    if blind:
        tally.notes.append(
            f"Turns whose actions were not compared, since they follow a FormAction: {blind:,}."
        )
    return tally


async def _compare_case(case: Case, players: Sequence[Replayer], tally: Tally) -> int:
    """Returns the number of turns that came after the context was lost."""
    pair = ConversationPair("test", players)
    for tracker in pair.trackers:
        tracker.extend([ev.ActionExecuted(SESSION_START), *start_session(tracker)])
    readers = [player.model for player in players if player.model.interpreter]
    blind, is_lost = 0, False
    for exchange in case.exchanges:
        # If only one model can read words, it reads them for both.
        parse = readers[0].parse_batch([exchange.text])[0] if len(readers) == 1 else None
        message, results = ev.UserUttered(exchange.text, {}, "rest"), partial(_assumed, exchange)
        old, new = outcomes = [
            await player.replay(tracker, message, results, parse)
            for player, tracker in zip(players, pair.trackers, strict=True)
        ]
        verdict = None if is_lost else _verdict(exchange, old, new)
        changes = pair.changes(old, new, with_actions=not is_lost)
        tally.add(
            str(exchange.place), exchange.text, [replace(c, verdict=verdict) for c in changes]
        )
        blind += is_lost
        followed = new if verdict == "fix" else old
        is_lost |= followed.is_cut
        pair.add(followed.events, outcomes)
    return blind


def _assumed(exchange: Exchange, action: str, tracker: Tracker) -> list[ev.Event] | None:
    """Takes a custom action to set the slots as the turn's checks say, and to do no more."""
    if action in tracker.domain.forms:
        return None
    if action == SESSION_START:
        return start_session(tracker)
    values = {
        check.subject: None if check.value is ... else check.value
        for check in exchange.checks
        if check.kind == ("slot_was_not_set" if check.value is ... else "slot_was_set")
    }
    is_validator = action.startswith("validate_") or action == VALIDATE_MAPPINGS
    names = candidates(tracker) if is_validator else values
    return [ev.SlotSet(name, value) for name, value in values.items() if name in names]


def _verdict(exchange: Exchange, old: Outcome, new: Outcome) -> Verdict | None:
    """Judges by the checks that only one of the two passes."""
    before, after = (
        {at for at, check in enumerate(exchange.checks) if check_fault(check, result)}
        for result in (TurnResult(outcome.events, outcome.slots) for outcome in (old, new))
    )
    return "regression" if after - before else "fix" if before - after else None
