"""One conversation: its append-only event log, and the state that the log adds up to."""

import copy
from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from assistant._conversation import events as ev
from assistant._conversation.slots import stored_value
from assistant._project.model.domain import BUILT_IN_SLOTS, LISTEN, SESSION_START, Domain


class Loop(Struct, frozen=True):
    name: str
    started_at: int
    trigger_message: dict[str, Any]
    interrupted: bool = False
    rejected: bool = False


class Snapshot(Struct, frozen=True):
    """The conversation at one point. Moments are never changed, so going back is a look-up.

    Fields that end in `_at` are positions in the event log.
    """

    slots: dict[str, Any]
    slots_set_at: dict[str, int]
    message: ev.UserUttered | None = None
    message_at: int = -1
    # What the policies take for the latest message: they do not see a form's questions answered.
    heard: ev.UserUttered | None = None
    heard_at: int = -1
    previous_action: str | None = None
    loop: Loop | None = None
    followup: str | None = None
    paused: bool = False

    @property
    def loop_name(self) -> str | None:
        return self.loop.name if self.loop else None

    @property
    def intent(self) -> str | None:
        return self.message.intent if self.message else None


class Step(Struct):
    """An action of the effective history, with the moment just before it."""

    before: Snapshot
    action: str
    at: int
    hidden: bool
    story_state: object = None  # worked out once, since the steps before it never change


class Tracker:
    """Applying an event costs the same however long the conversation is."""

    def __init__(self, sender: str, domain: Domain) -> None:
        self.sender = sender
        self.domain = domain
        self.events: list[ev.Event] = []
        self.session_from = 0
        self.last_message_time: float | None = None
        self.just_rewound = False
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.current = Snapshot(initial_slots(self.domain), {})
        self.steps: list[Step] = []
        self.story_steps: list[Step] = []  # `steps` without the turns that only rules know
        self.reminders: dict[str, ev.ReminderScheduled] = {}

    def fork(self, events: Iterable[ev.Event] = ()) -> "Tracker":
        """A copy that goes on with `events`, leaving this tracker as it is."""
        twin = copy.copy(self)
        twin.events = self.events.copy()
        twin.steps = self.steps.copy()
        twin.story_steps = self.story_steps.copy()
        twin.reminders = self.reminders.copy()
        twin.extend(events)
        return twin

    def extend(self, events: Iterable[ev.Event]) -> None:
        for event in events:
            self.append(event)

    def append(self, event: ev.Event) -> None:
        match event:
            case ev.UserUttered():
                self._hear(event)
            case ev.ActionExecuted():
                self._act(event)
            case ev.Restarted() | ev.SessionStarted():
                self._begin(event)
            case ev.Undo():
                self._go_back_to(len(self.steps) - 1)
            case ev.Rewind():
                self._rewind()
            case ev.ReminderScheduled():
                self.reminders[event.name] = event
            case ev.ReminderCancelled():
                self._cancel_reminders(event)
            case _:
                self.current = self._after(event)
        if not isinstance(event, ev.BotUttered):
            self.just_rewound = isinstance(event, ev.Rewind)
        self.events.append(event)

    def _after(self, event: ev.Event) -> Snapshot:
        current, at = self.current, len(self.events)
        match event:
            case ev.SlotSet(name, value) if name in current.slots:
                slot = self.domain.slots.get(name)
                slots = current.slots | {name: stored_value(slot, value) if slot else value}
                return replace(current, slots=slots, slots_set_at=current.slots_set_at | {name: at})
            case ev.SlotsReset():
                return replace(current, slots=initial_slots(self.domain), slots_set_at={})
            case ev.ActiveLoop(name):
                trigger = current.message.parse_data if current.message else {}
                return replace(current, loop=Loop(name, at, trigger) if name else None)
            case ev.LoopInterrupted(interrupted) if current.loop:
                return replace(current, loop=replace(current.loop, interrupted=interrupted))
            case ev.ActionRejected(name) if current.loop and name == current.loop.name:
                return replace(current, loop=replace(current.loop, rejected=True), followup=None)
            case ev.ActionRejected():
                return replace(current, followup=None)
            case ev.FollowupAction(name):
                return replace(current, followup=name)
            case ev.Paused() | ev.Resumed():
                return replace(current, paused=isinstance(event, ev.Paused))
        return current

    def _hear(self, message: ev.UserUttered) -> None:
        at = len(self.events)
        self.current = replace(
            self.current, message=message, message_at=at, heard=message, heard_at=at, followup=None
        )
        self.last_message_time = message.timestamp
        if message.metadata.get("is_external"):
            self.reminders.pop(str(message.metadata.get("reminder")), None)
        elif self.reminders:
            self.reminders = {n: r for n, r in self.reminders.items() if not r.kill_on_user_msg}

    def _act(self, event: ev.ActionExecuted) -> None:
        current = self.current
        first_run = self._run_being_continued(event.name)
        if first_run is None:
            continues_turn = self.steps and (
                current.followup or current.previous_action == current.loop_name
            )
            hidden = self.steps[-1].hidden if continues_turn else event.hide_rule_turn
            step = Step(current, event.name, len(self.events), hidden)
            self.steps.append(step)
            if not hidden:
                self.story_steps.append(step)
        else:
            self._drop_steps_from(first_run + 1)
            before = self.steps[first_run].before
            current = replace(current, heard=before.heard, heard_at=before.heard_at)
        loop = current.loop
        if loop:
            rejected = loop.rejected and event.name != loop.name
            loop = replace(loop, interrupted=False, rejected=rejected)
        self.current = replace(current, previous_action=event.name, followup=None, loop=loop)

    def _run_being_continued(self, action: str) -> int | None:
        """Where `action` is a loop that has gone smoothly since it last ran: that earlier step."""
        loop = self.current.loop
        if loop is None or loop.name != action or loop.rejected:
            return None
        for index in reversed(range(len(self.steps))):
            step = self.steps[index]
            if step.action == action:
                return index
            if step.before.previous_action == LISTEN or step.before.loop_name != action:
                break
        return None

    def _begin(self, event: ev.Restarted | ev.SessionStarted) -> None:
        opening = self.steps[-1] if self.steps else None
        self._start_afresh()
        if isinstance(event, ev.Restarted):
            self.session_from = len(self.events) + 1
            self.current = replace(self.current, followup=SESSION_START)
        elif opening and opening.action == SESSION_START:
            self.session_from = opening.at
        else:
            self.session_from = len(self.events)

    def _rewind(self) -> None:
        """Takes back the latest message and the action before it."""
        index = len(self.steps) - 1
        while index > 0 and self.steps[index].at > self.current.heard_at:
            index -= 1
        self._go_back_to(index)

    def _go_back_to(self, index: int) -> None:
        if index >= 0:
            self.current = replace(self.steps[index].before, followup=None)
            self._drop_steps_from(index)

    def _drop_steps_from(self, index: int) -> None:
        while len(self.steps) > index:
            if not self.steps.pop().hidden:
                self.story_steps.pop()

    def _cancel_reminders(self, event: ev.ReminderCancelled) -> None:
        given = [name for name in ("name", "intent", "entities") if getattr(event, name)]
        self.reminders = {
            name: reminder
            for name, reminder in self.reminders.items()
            if any(getattr(reminder, key) != getattr(event, key) for key in given)
        }


def initial_slots(domain: Domain) -> dict[str, Any]:
    declared = {name: stored_value(s, s.initial_value) for name, s in domain.slots.items()}
    return declared | {name: None for name in BUILT_IN_SLOTS if name not in declared}
