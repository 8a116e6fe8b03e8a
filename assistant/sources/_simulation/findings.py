"""Finds the coverage and the faults of one simulated chat."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from assistant._analysis.requests import is_missed
from assistant._conversation import events as ev
from assistant._conversation.history import turn_spans
from assistant._conversation.tracker import Tracker
from assistant._project.model import domain as dm
from assistant._runtime.turn import action_limit
from assistant.sources._agents.bot import Bot
from assistant.sources._simulation.moves import MAX_TRIES, UserTurn, tries_at
from assistant.sources._simulation.outcomes import OutcomeChecker

NO_REPLY, LOOP, FALLBACK = "no reply", "endless loop", "fallback on the happy path"
FAILED, UNFILLED, UNMEANT = "failed action", "unfilled slot", "not what the user meant"

_PLACEHOLDER = re.compile(r"\{([\w.-]+)\}")


@dataclass(frozen=True)
class Fault:
    kind: str
    subject: str


@dataclass
class Findings:
    faults: dict[Fault, list[UserTurn]] = field(default_factory=dict)  # with the moves up to it
    details: dict[Fault, str] = field(default_factory=dict)  # that its chat may not show
    places: set[str] = field(default_factory=set)  # in the stories and rules
    actions: set[str] = field(default_factory=set)
    responses: set[str] = field(default_factory=set)
    unanswered: set[str] = field(default_factory=set)  # slots for which no answer was accepted


def examine_chat(bot: Bot, moves: Sequence[UserTurn], followed: Sequence[str] = ()) -> Findings:
    events, findings = bot.events, Findings(places=set(followed), actions=set(bot.called))
    tracker = Tracker("", bot.model.domain)
    outcomes = OutcomeChecker(bot.model.domain) if bot.model.domain.repair else None
    spans = [span for span in turn_spans(events) if isinstance(events[span[0]], ev.UserUttered)]
    for count, (move, (_, stop)) in enumerate(zip(moves, spans, strict=False), 1):
        turn = events[len(tracker.events) : stop]
        faults = [*_faults_of_the_turn(bot, move, turn, tracker.current.paused)]
        for subject, detail in outcomes.check(move.meaning, turn) if outcomes else ():
            faults.append(Fault(UNMEANT, subject))
            findings.details.setdefault(faults[-1], detail)
        for event in turn:
            if isinstance(event, ev.BotUttered):
                faults += _unfilled(event, tracker)
                findings.responses.add(str(event.metadata.get("utter_action")))
            elif isinstance(event, ev.ActionExecuted):
                findings.actions.add(event.name)
                findings.places.add(str(event.metadata.get("source")))
            tracker.append(event)
        form, asked = tracker.current.loop_name, move.answers
        is_asked_again = tracker.current.slots[dm.REQUESTED_SLOT] == asked
        if asked and is_asked_again and tries_at(asked, moves[:count]) >= MAX_TRIES:
            if _is_judged_by_code(bot, str(form)):  # the answers may just have been wrong
                findings.unanswered.add(asked)
            else:
                faults.append(Fault(LOOP, f"{form} keeps asking for {asked}"))
        for fault in faults:
            findings.faults.setdefault(fault, [*moves[:count]])
    return findings


def _is_judged_by_code(bot: Bot, form: str) -> bool:
    return bool({form, f"validate_{form}", "action_validate_slot_mappings"} & bot.called)


def _faults_of_the_turn(
    bot: Bot, move: UserTurn, turn: Sequence[ev.Event], was_paused: bool
) -> Iterator[Fault]:
    message = next(filter(ev.is_sent_message, turn))
    intent = message.intent
    attempts = [e for e in turn if isinstance(e, ev.ActionEvent)]
    yield from (Fault(FAILED, event.name) for event in attempts if event.failed)
    taken = [event.name for event in attempts if event.name not in (dm.LISTEN, dm.SESSION_START)]
    # With no confidence, the last listen was not a policy's choice.
    if len(taken) >= action_limit() and attempts[-1].confidence is None:
        repeated = sorted({name for name in taken if taken.count(name) > 1} or set(taken))
        yield Fault(LOOP, ", ".join(repeated))
        return
    fallen = _fallbacks(bot).intersection(taken) - set(move.expected)
    was_meant = move.said.intent == dm.NLU_FALLBACK
    if move.is_on_path and not was_meant and (fallen or is_missed(message)):
        yield Fault(FALLBACK, move.said.intent or move.said.text)
    is_silent = not any(isinstance(event, ev.BotUttered) for event in turn)
    pauses = was_paused or any(isinstance(event, ev.Paused) for event in turn)
    if is_silent and not pauses and intent not in dm.COMMAND_INTENTS:
        yield Fault(NO_REPLY, f"from {taken[-1]}" if taken else f"to {intent}")


def _fallbacks(bot: Bot) -> set[str]:
    policies = bot.model.dialogue.policies if bot.model.dialogue else []
    named = (getattr(p, key, "") for p in policies for key in ("fallback_action", "core_action"))
    return {*dm.FALLBACK_ACTIONS, *filter(None, named)}


def _unfilled(message: ev.BotUttered, tracker: Tracker) -> Iterator[Fault]:
    """Finds each placeholder that is left in braces, or that has become "None"."""
    response, slots = message.metadata.get("utter_action"), tracker.current.slots
    variations = tracker.domain.responses.get(str(response), ())
    written = {name for v in variations for name in _PLACEHOLDER.findall(str(v.content))}
    shown = f"{message.text} {[part for part in message.data.values() if part]}"
    shown = shown.removeprefix("None") if message.text is None else shown
    heard = tracker.current.message.text or "" if tracker.current.message else ""
    for name in sorted(written | slots.keys()):
        is_left = f"{{{name}}}" in shown and f"{{{name}}}" not in heard
        is_unset = name in written and slots.get(name) is None and name not in message.metadata
        if is_left or (is_unset and re.search(r"\bNone\b", shown)):
            yield Fault(UNFILLED, f"{{{name}}} in {response or tracker.current.previous_action}")
