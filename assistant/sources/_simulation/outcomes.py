"""Compares how each form ends with what the simulated user meant."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from assistant._analysis.requests import is_missed, request_of
from assistant._conversation import events as ev
from assistant._conversation.tracker import Snapshot, Tracker
from assistant._dialogue.slot_mappings import VALIDATE_MAPPINGS
from assistant._project.model import domain as dm
from assistant.sources._simulation.moves import Meaning

_UNWILLING = {"hesitate": "hesitated", "give_up": "gave up"}


@dataclass
class _Run:
    """What the user has meant in one run of a form."""

    values: dict[str, Any] = field(default_factory=dict)
    unwilling: str | None = None  # a key of `_UNWILLING`

    def accept(self, slot: str, value: Any) -> None:
        """Takes a rightful change for what was meant, so that a later one still shows."""
        if value is None:
            self.values.pop(slot, None)
        elif slot in self.values:
            self.values[slot] = value


class OutcomeChecker:
    """Follows one chat. It needs only the moves, so it can judge a replay of some of them too."""

    def __init__(self, domain: dm.Domain) -> None:
        self._domain = domain
        self._tracker = Tracker("", domain)
        self._runs: dict[str, _Run] = {}
        self._is_asking = False  # the form's events are now those of a custom `action_ask_<slot>`

    def check(self, meaning: Meaning | None, turn: Sequence[ev.Event]) -> Iterator[tuple[str, str]]:
        """Takes the next turn. Gives the subject and the details of each mismatch in it."""
        is_known = self._note(meaning, next(filter(ev.is_sent_message, turn)))
        for event in turn:
            current = self._tracker.current
            form = current.loop_name or ""
            match event:
                case ev.ActionExecuted():
                    self._is_asking = False
                case ev.SlotSet(dm.REQUESTED_SLOT, slot) if form in self._domain.forms:
                    question = self._domain.forms[form].question_for(slot, self._domain.actions)
                    self._is_asking = question is not None
                case ev.SlotSet(name, value) if form in self._runs:
                    is_change = value != current.slots.get(name)
                    if is_change and self._may_change(event, current, is_known):
                        self._runs[form].accept(name, value)
                case ev.ActiveLoop(str(name)):
                    self._start(name, current)
                case ev.ActiveLoop() if run := self._runs.pop(form, None):
                    if current.previous_action == form and form in self._domain.forms:
                        yield from _mismatches(self._domain.forms[form], run, current.slots)
            self._tracker.append(event)

    def _note(self, meaning: Meaning | None, message: ev.UserUttered) -> bool:
        """Records what a message means. Returns False if that is not known."""
        current = self._tracker.current
        run = self._runs.get(current.loop_name or "")
        if run and run.unwilling == "hesitate":
            run.unwilling = None
        # In a shortened chat, a message may meet another question than it was written for.
        if meaning is None or run is None or meaning.form != current.loop_name:
            return False
        is_asked = meaning.slot == current.slots[dm.REQUESTED_SLOT]
        if not (meaning.slot in run.values if meaning.kind == "correct" else is_asked):
            return False
        if is_missed(message):  # the bot says so, and the user knows that nothing has changed
            return False
        if meaning.kind not in _UNWILLING:
            run.values[meaning.slot] = meaning.value
        elif request_of(message) is None:  # or else the author's own rule or story answers it
            run.values[meaning.slot] = current.slots.get(meaning.slot)
            run.unwilling = run.unwilling or meaning.kind
        return True

    def _start(self, form: str, current: Snapshot) -> None:
        if form not in self._runs or all(loop.name != form for loop in current.loops):
            self._runs[form] = _Run()
        elif _starts_task(current.message):  # the request to go back to it may bring new values
            for slot in current.slots_set_since_message():
                self._runs[form].accept(slot, current.slots[slot])

    def _may_change(self, event: ev.SlotSet, current: Snapshot, is_known: bool) -> bool:
        """Whether a validator sets the slot, or a message whose meaning is not known."""
        form, actions = current.loop_name, self._domain.actions
        if current.previous_action == form and not self._is_asking:
            return not is_known or form in actions or f"validate_{form}" in actions
        if current.previous_action != dm.LISTEN or current.message is None:
            return False
        if _starts_task(current.message):
            return False  # the values are for that task, and this form gets its own back
        is_as_read = event.value == current.message.slot_values.get(event.name)
        return not is_known or (VALIDATE_MAPPINGS in actions and not is_as_read)


def _starts_task(message: ev.UserUttered | None) -> bool:
    request = request_of(message) if message else None
    return request is not None and request.kind == "start_task"


def _mismatches(form: dm.Form, run: _Run, slots: dict[str, Any]) -> Iterator[tuple[str, str]]:
    last = slots.get(form.required_slots[-1]) if form.required_slots else None
    if run.unwilling and last is not None and last is not False:
        did = _UNWILLING[run.unwilling]
        yield f"{form.name} ends although the user {did}", f"The user {did}, yet the form ended."
        return
    for slot, meant in run.values.items():
        if not _is_same(held := slots.get(slot), meant):
            wanted = "gave no value" if meant is None else f"meant {meant!r}"
            yield f"{slot} in {form.name}", f"The user {wanted}, and the form ended with {held!r}."


def _is_same(held: Any, meant: Any) -> bool:
    return bool(held == meant) or str(held).casefold() == str(meant).casefold()
