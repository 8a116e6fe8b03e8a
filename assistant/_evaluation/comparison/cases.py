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
from assistant._evaluation.comparison.pair import UNSHARED_ANSWER, ConversationPair
from assistant._evaluation.comparison.recordings import slots_to_validate
from assistant._evaluation.comparison.replay import Outcome, Replayer
from assistant._evaluation.conversations import TurnResult, check_fault
from assistant._project.model.domain import SESSION_START

_AFTER_FORM_ACTION = "whose actions were not compared, since they follow a FormAction"
_FAILED_BY_BOTH = "that fail on both models with no action running, so that a change may not show"


async def compare_cases(cases: Sequence[Case], replayers: Sequence[Replayer]) -> Tally:
    tally = Tally("Test conversations")
    for case in cases:
        with time_machine.travel(case.now.timestamp() if case.now else time.time(), tick=False):
            await _compare_case(case, replayers, tally)
    return tally


async def _compare_case(case: Case, replayers: Sequence[Replayer], tally: Tally) -> None:
    pair = ConversationPair("test", replayers)
    for tracker in pair.trackers:
        tracker.extend([ev.ActionExecuted(SESSION_START), *start_session(tracker)])
    readers = [replayer.model for replayer in replayers if replayer.model.interpreter]
    is_lost = False
    for exchange in case.exchanges:
        # If only one model can read words, it reads them for both.
        parse = readers[0].parse_batch([exchange.text])[0] if len(readers) == 1 else None
        message, results = ev.UserUttered(exchange.text, {}, "rest"), partial(_assumed, exchange)
        old, new = outcomes = [
            await replayer.replay(tracker, message, results, parse)
            for replayer, tracker in zip(replayers, pair.trackers, strict=True)
        ]
        before, after = (_failed_checks(exchange, outcome) for outcome in outcomes)
        verdict = None if is_lost else _verdict(exchange, before, after, new)
        changes = pair.changes(old, new, with_actions=not is_lost)
        tally.add(
            str(exchange.place), exchange.text, [replace(c, verdict=verdict) for c in changes]
        )
        if is_lost:
            tally.gaps[_AFTER_FORM_ACTION] += 1
        elif pair.awaits_unshared_answer:
            tally.gaps[UNSHARED_ANSWER] += 1
        elif any(exchange.checks[at].kind in ("action", "utter") for at in before & after):
            tally.gaps[_FAILED_BY_BOTH] += 1
        followed = new if verdict == "fix" else old
        is_lost |= followed.is_cut
        pair.answer_unheard(followed.events, outcomes)
        pair.add(followed.events, outcomes)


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
    names = slots_to_validate(tracker) if is_validator else values
    return [ev.SlotSet(name, value) for name, value in values.items() if name in names]


def _failed_checks(exchange: Exchange, outcome: Outcome) -> set[int]:
    result = TurnResult(outcome.events, outcome.slots)
    return {at for at, check in enumerate(exchange.checks) if check_fault(check, result)}


def _verdict(exchange: Exchange, before: set[int], after: set[int], new: Outcome) -> Verdict | None:
    """Judges by the checks that only one of the two models fails."""
    broken = {exchange.checks[at].kind for at in after - before}
    if broken and new.has_custom_action and broken <= {"bot", "utter"}:
        return None  # the action may now say it
    return "regression" if broken else "fix" if before - after else None
