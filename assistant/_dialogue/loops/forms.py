"""Runs a form once: takes the user's answer, validates it, and asks for what is missing."""

from collections.abc import Sequence

from assistant._conversation import events as ev
from assistant._conversation.tracker import Tracker
from assistant._dialogue.loops.interruptions import has_answer, is_rejection
from assistant._dialogue.loops.memory import events_before_start, skipped_slots
from assistant._dialogue.slot_mappings import RunAction, extract_for_form, extract_slots, overridden
from assistant._project.model.domain import REQUESTED_SLOT, Form


async def run_form(form: Form, tracker: Tracker, run_action: RunAction) -> list[ev.Event]:
    """Returns the form's events. They hold an `ActionRejected` if the message was not for it."""
    if tracker.current.loop_name == form.name:
        asked = tracker.current.slots[REQUESTED_SLOT]
        events = await _take_answer(form, tracker, run_action)
    else:
        asked = None
        events = await _activate(form, tracker, run_action)
    if is_rejection(events):
        return events
    # The action that asks sees the slot that this form last asked for, so it can tell a repeat.
    after = tracker.fork([ev.SlotSet(REQUESTED_SLOT, asked), ev.ActionExecuted(form.name), *events])
    chosen = _requests_in(events)
    empty = (slot for slot in form.required_slots if after.current.slots.get(slot) is None)
    missing = (slot for slot in empty if slot not in skipped_slots(form.name, after.current))
    wanted = chosen[-1] if chosen else next(missing, None)
    if after.current.loop is None or wanted is None:
        return [*events, ev.SlotSet(REQUESTED_SLOT, None), ev.ActiveLoop(None)]
    if not chosen:
        events.append(ev.SlotSet(REQUESTED_SLOT, wanted))
    question = form.question_for(str(wanted), tracker.domain.action_names())
    return events + await run_action(question, after) if question else events


async def _activate(form: Form, tracker: Tracker, run_action: RunAction) -> list[ev.Event]:
    forgotten = events_before_start(form, tracker) if tracker.domain.repair else []
    activation: list[ev.Event] = [*forgotten, ev.ActiveLoop(form.name)]
    active = tracker.fork(activation)
    if form.declares_mappings:
        extracted = extract_for_form(form, active, activating=True)
    else:  # again, because mappings that are tied to this form did not apply a moment ago
        found = await extract_slots(active, run_action, auto_fill=False)
        extracted = [event for event in found if isinstance(event, ev.SlotSet)]
    active.extend(extracted)
    slots = active.current.slots
    filled = [ev.SlotSet(n, slots[n]) for n in form.required_slots if slots.get(n) is not None]
    return [*activation, *overridden(extracted, await _validate(form, active, filled, run_action))]


async def _take_answer(form: Form, tracker: Tracker, run_action: RunAction) -> list[ev.Event]:
    current = tracker.current
    if not has_answer(current):
        if not tracker.domain.repair:
            return await _validate(form, tracker, [], run_action)
        # With nothing asked, an `extract_` method does not take the latest message for an answer.
        unasked = tracker.fork([ev.SlotSet(REQUESTED_SLOT, None)])
        return await _validate(form, unasked, _set_on_return(tracker), run_action)
    requested = current.slots[REQUESTED_SLOT]
    decided = current.message.slot_values if current.message else {}
    wanted = {*decided} if form.declares_mappings else {*form.required_slots, requested, *decided}
    given = [
        ev.SlotSet(n, current.slots[n]) for n in current.slots_set_since_message() if n in wanted
    ]
    unrecorded = extract_for_form(form, tracker, activating=False) if form.declares_mappings else []
    # A slot that the user has cleared is no answer to validate.
    candidates = [e for e in given if e.value is not None or e.name not in decided] + unrecorded
    validated = await _validate(form, tracker, candidates, run_action)
    sets_a_slot = any(isinstance(e, ev.SlotSet) and e.name != REQUESTED_SLOT for e in validated)
    if requested and not (candidates or sets_a_slot or is_rejection(validated)):
        # After a swap of the model, the form may have no more use for the slot.
        is_wanted = requested in (*form.required_slots, *_requests_in(validated))
        dropped = [] if is_wanted else [ev.SlotSet(REQUESTED_SLOT, None)]
        return [*dropped, ev.ActionRejected(form.name)]
    return overridden(unrecorded, validated)


def _requests_in(events: Sequence[ev.Event]) -> list[object]:
    """The slots that a validator's events ask for."""
    return [e.value for e in events if isinstance(e, ev.SlotSet) and e.name == REQUESTED_SLOT]


def _set_on_return(tracker: Tracker) -> list[ev.SlotSet]:
    """The slot events that end the log, if they follow the one that resumes the form."""
    found: list[ev.SlotSet] = []
    for event in reversed(tracker.events):
        if not isinstance(event, ev.SlotSet):
            return found if isinstance(event, ev.LoopInterrupted) else []
        found.insert(0, event)
    return []


async def _validate(
    form: Form, tracker: Tracker, candidates: Sequence[ev.SlotSet], run_action: RunAction
) -> list[ev.Event]:
    validator = f"validate_{form.name}"
    if validator not in tracker.domain.actions:
        return []
    # Or else a validator that chooses the next question would ask for a skipped slot again.
    skipped = [ev.SlotSet(slot, "") for slot in skipped_slots(form.name, tracker.current)]
    # A validator takes the slot events that end the log for its candidates.
    seen = tracker.fork([*skipped, ev.ActionExecuted(form.name), *candidates])
    return await run_action(validator, seen)
