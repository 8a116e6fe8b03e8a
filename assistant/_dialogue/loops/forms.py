"""One run of a form: take in what the user gave, validate it, and ask for what is missing."""

from typing import Any

from assistant._conversation.events import (
    ActionExecuted,
    ActionRejected,
    ActiveLoop,
    Event,
    SlotSet,
)
from assistant._conversation.tracker import Tracker
from assistant._dialogue.slot_mappings import (
    RunAction,
    apply_form_mappings,
    apply_slot_mappings,
    overridden,
)
from assistant._project.model.domain import LISTEN, REQUESTED_SLOT, Form


async def run_form(form: Form, tracker: Tracker, run_action: RunAction) -> list[Event]:
    """Returns an `ActionRejected` among the events where the message was not for this form."""
    if tracker.current.loop_name == form.name:
        asked = tracker.current.slots[REQUESTED_SLOT]
        events = await _take_answer(form, tracker, run_action)
    else:
        asked = None
        events = await _activate(form, tracker, run_action)
    if any(isinstance(event, ActionRejected) for event in events):
        return events

    # The action that asks sees the slot that this form last asked for, so it can tell a repeat.
    after = tracker.fork([SlotSet(REQUESTED_SLOT, asked), ActionExecuted(form.name), *events])
    chosen = [e.value for e in events if isinstance(e, SlotSet) and e.name == REQUESTED_SLOT]
    missing = (slot for slot in form.required_slots if after.current.slots.get(slot) is None)
    wanted = chosen[-1] if chosen else next(missing, None)
    if after.current.loop is None or wanted is None:
        return [*events, SlotSet(REQUESTED_SLOT, None), ActiveLoop(None)]
    if not chosen:
        events.append(SlotSet(REQUESTED_SLOT, wanted))
    question = question_for(form, str(wanted), tracker.domain.action_names())
    return events + await run_action(question, after) if question else events


def question_for(form: Form, slot: str, actions: list[str]) -> str | None:
    names = (
        f"{kind}_ask_{subject}"
        for subject in (f"{form.name}_{slot}", slot)
        for kind in ("action", "utter")
    )
    return next((name for name in names if name in actions), None)


async def _activate(form: Form, tracker: Tracker, run_action: RunAction) -> list[Event]:
    activation = ActiveLoop(form.name)
    active = tracker.fork([activation])
    extracted: list[Event]
    if form.filled_by == "form_mappings":
        extracted = _slot_events(apply_form_mappings(form, active, activating=True))
    else:
        # Again, because mappings that are tied to this form did not apply a moment ago.
        found = await apply_slot_mappings(active, run_action)
        extracted = [event for event in found if isinstance(event, SlotSet)]
    active.extend(extracted)
    slots = active.current.slots
    prefilled = {name: slots[name] for name in form.required_slots if slots.get(name) is not None}
    verdict = await _validate(form, active, prefilled, run_action)
    return [activation, *overridden(extracted, verdict)]


async def _take_answer(form: Form, tracker: Tracker, run_action: RunAction) -> list[Event]:
    current = tracker.current
    if current.previous_action != LISTEN or (current.loop and current.loop.interrupted):
        return await _validate(form, tracker, {}, run_action)

    requested = current.slots[REQUESTED_SLOT]
    if form.filled_by == "form_mappings":
        candidates = apply_form_mappings(form, tracker, activating=False)
        unrecorded = _slot_events(candidates)
    else:
        fresh = sorted(
            (at, name) for name, at in current.slots_set_at.items() if at > current.message_at
        )
        wanted = {*form.required_slots, requested}
        candidates = {name: current.slots[name] for _, name in fresh if name in wanted}
        unrecorded = []
    verdict = await _validate(form, tracker, candidates, run_action)
    decided = any(
        isinstance(event, ActionRejected)
        or (isinstance(event, SlotSet) and event.name != REQUESTED_SLOT)
        for event in verdict
    )
    if requested and not candidates and not decided:
        return [ActionRejected(form.name)]
    return overridden(unrecorded, verdict)


async def _validate(
    form: Form, tracker: Tracker, candidates: dict[str, Any], run_action: RunAction
) -> list[Event]:
    validator = f"validate_{form.name}"
    if validator not in tracker.domain.actions:
        return []
    # A validator takes the slot events that end the log for its candidates.
    trailing = [ActionExecuted(form.name), *_slot_events(candidates)]
    return await run_action(validator, tracker.fork(trailing))


def _slot_events(values: dict[str, Any]) -> list[Event]:
    return [SlotSet(name, value) for name, value in values.items()]
