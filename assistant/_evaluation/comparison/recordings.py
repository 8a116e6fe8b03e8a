"""Tells what each custom action of a stored turn returned, so that none has to run again."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from assistant._conversation import events as ev
from assistant._conversation.handoff import ends_handoff, handoff_ended
from assistant._conversation.loops import REPAIR
from assistant._conversation.tracker import Tracker
from assistant._dialogue.slot_mappings import VALIDATE_MAPPINGS
from assistant._errors import AssistantError
from assistant._project.model import domain as dm


class _Run(NamedTuple):
    action: ev.ActionEvent
    events: list[ev.Event]


class Recording:
    """One stored turn. It answers the old model's calls, and after `rewind`, the new one's."""

    def __init__(self, turn: Sequence[ev.Event], domains: Sequence[dm.Domain]) -> None:
        self._turn, self._domains = turn, domains
        before_actions = takewhile(lambda event: not isinstance(event, ev.ActionEvent), turn)
        self._extracted = [event for event in before_actions if isinstance(event, ev.SlotSet)]
        self._checked: dict[int, set[str]] = {}  # the slots that each validator was first given
        self.rewind()

    def rewind(self) -> None:
        self._runs = dict(enumerate(_runs(self._turn)))

    def result(self, name: str, tracker: Tracker) -> Sequence[ev.Event] | None:
        """The events of an action, or None if it did not run in the recorded turn."""
        domain = tracker.domain
        if name.startswith("validate_") and name.removeprefix("validate_") in domain.forms:
            return self._validated(name.removeprefix("validate_"), tracker)
        if found := self._take(name):
            return _outcome(found[1])
        if name == VALIDATE_MAPPINGS:
            return [event for event in self._extracted if event.name in slots_to_validate(tracker)]
        slots = domain.slots.values()
        filled = [slot.name for slot in slots if any(m.action == name for m in slot.mappings)]
        if filled or name == dm.EXTRACT_SLOTS:
            return [event for event in self._extracted if event.name in filled or not filled]
        return [] if name.startswith("action_ask_") and tracker.current.loop else None

    def handbacks(self) -> list[list[ev.Event]]:
        """For each handoff after which the bot went on, the slots that were set during it."""
        ended: list[list[ev.Event]] = []
        slots_set: list[ev.Event] = []
        for event in self._turn:
            if isinstance(event, ev.Paused):
                slots_set = []
            elif isinstance(event, ev.SlotSet):
                slots_set.append(event)
            elif ends_handoff(event) and event.metadata != handoff_ended("user_left").metadata:
                ended.append(slots_set.copy())
        return ended

    def _take(self, name: str) -> tuple[int, _Run] | None:
        found = next((n for n, run in self._runs.items() if run.action.name == name), None)
        return None if found is None else (found, self._runs.pop(found))

    def _validated(self, form: str, tracker: Tracker) -> list[ev.Event]:
        """Tells a validator's events from those of its form, with which they were stored."""
        if not (found := self._take(form)):
            return []
        number, run = found
        given = slots_to_validate(tracker)
        unlike = given ^ self._checked.setdefault(number, given)
        if unlike and not (given and isinstance(run.action, ev.ActionExecuted)):
            return []
        events = _outcome(run)
        starts = [at for at, e in enumerate(events) if isinstance(e, ev.ActiveLoop) and e.name]
        own: list[ev.Event] = []
        requests = []
        for event in events[starts[0] if starts else 0 :]:
            if _is_request(event):
                requests.append(event)
            elif isinstance(event, ev.ActiveLoop | ev.LoopInterrupted | ev.BotUttered):
                if requests:  # the form has had its say
                    break
            elif not (isinstance(event, ev.SlotSet) and event.name in unlike):
                own.append(event)
        slots = tracker.fork(own).current.slots
        forms = (domain.forms[form] for domain in self._domains if form in domain.forms)
        usual = [next((s for s in f.required_slots if slots.get(s) is None), None) for f in forms]
        # A question that neither domain would ask next was the validator's choice.
        chosen = [e for e in requests[-1:] if isinstance(e, ev.SlotSet) and e.value not in usual]
        return own if unlike else [*own, *chosen]


def slots_to_validate(tracker: Tracker) -> set[str]:
    """The slots that a validator is to check: those of the events that end the log."""
    last = takewhile(lambda event: isinstance(event, ev.SlotSet), reversed(tracker.events))
    return {event.name for event in last if isinstance(event, ev.SlotSet)}


def _outcome(run: _Run) -> list[ev.Event]:
    if run.action.failed:
        raise AssistantError("it failed in the recorded conversation.")
    return [run.action] if isinstance(run.action, ev.ActionRejected) else run.events


def _runs(turn: Sequence[ev.Event]) -> list[_Run]:
    runs: list[_Run] = []
    for at, event in enumerate(turn):
        if isinstance(event, ev.ActionEvent) and not (runs and _is_returned(turn, at, runs[-1])):
            if runs and event.policy == REPAIR:
                runs[-1] = _before_return(runs[-1], event.name)
            runs.append(_Run(event, []))
        elif runs:
            runs[-1].events.append(event)
    # Repair also records a form that only gives way, or gets the floor back, without running.
    return [run for run in runs if run.action.policy != REPAIR or any(map(_is_request, run.events))]


def _is_returned(turn: Sequence[ev.Event], at: int, run: _Run) -> bool:
    """Whether the event is a listen that an action returned, with a session or a message."""
    event = turn[at]
    if not isinstance(event, ev.ActionExecuted) or event.confidence is not None:
        return False
    has_session = any(isinstance(earlier, ev.SessionStarted) for earlier in run.events)
    has_message = any(map(ev.is_sent_message, turn[at + 1 : at + 2]))
    return event.name == dm.LISTEN and (has_session or has_message)


def _before_return(run: _Run, form: str) -> _Run:
    """The run without the events by which repair then went back to a form."""
    for at, event in enumerate(run.events):
        resumes = isinstance(event, ev.ActiveLoop) and event.name == form != run.action.name
        if resumes or isinstance(event, ev.LoopInterrupted):
            return _Run(run.action, run.events[:at])
    return run


def _is_request(event: ev.Event) -> bool:
    return isinstance(event, ev.SlotSet) and event.name == dm.REQUESTED_SLOT
