"""Finds the parts of an open form that an earlier model left, and that this one cannot use.

A conversation's events outlast a swap of the model, and are replayed against the new domain.
"""

from itertools import islice
from typing import Any

from assistant._conversation import events as ev
from assistant._conversation.slots import fits_type
from assistant._conversation.tracker import Tracker
from assistant._dialogue.loops.memory import LOOK_BACK, skipped_slots
from assistant._project.model.domain import BUILT_IN_ACTIONS, REQUESTED_SLOT, Domain, Form, Slot


def has_missing_loop(tracker: Tracker) -> bool:
    """Whether the active loop is one that the domain lacks."""
    name, domain = tracker.current.loop_name, tracker.domain
    return not (name is None or name in (*BUILT_IN_ACTIONS, *domain.forms, *domain.actions))


def has_lost_question(tracker: Tracker) -> bool:
    """Whether the active form waits for no slot, or for one that it cannot have asked for."""
    current, domain = tracker.current, tracker.domain
    form, asked = domain.forms.get(current.loop_name or ""), current.slots[REQUESTED_SLOT]
    if form is None or asked in form.required_slots:
        return False
    chooses_questions = form.name in domain.actions or f"validate_{form.name}" in domain.actions
    return not (chooses_questions and str(asked) in current.slots)


def outdated_answers(tracker: Tracker) -> list[ev.SlotSet]:
    """The events that clear the answers which the active form would no longer take.

    Only conversation repair holds an answer to its slot's type.
    """
    current, domain = tracker.current, tracker.domain
    form = domain.forms.get(current.loop_name or "")
    if form is None or domain.repair is None:
        return []
    outdated = [n for n in skipped_slots(form.name, current) if n not in form.skippable_slots]
    for slot in filter(None, map(domain.slots.get, form.required_slots)):
        value = current.slots[slot.name]
        if not (slot.has_mappings or fits_type(slot, value)) and _is_answer(slot, form, tracker):
            outdated.append(slot.name)
    asked = domain.slots.get(str(current.slots[REQUESTED_SLOT]))
    if outdated and asked and asked.type == "bool":
        outdated.append(REQUESTED_SLOT)  # a yes would be to a summary that no longer holds
    return [ev.SlotSet(name, None) for name in outdated]


def _is_answer(slot: Slot, form: Form, tracker: Tracker) -> bool:
    """Whether the user gave the slot's value. The author may put anything there."""
    value = tracker.current.slots[slot.name]
    may_be_pressed = slot.type == "categorical" and not _may_offer(
        slot, value, form, tracker.domain
    )
    return any(
        event.slot_values.get(slot.name) == value
        or (may_be_pressed and any(e.get("value") == value for e in event.entities))
        for event in islice(reversed(tracker.events), LOOK_BACK)
        if isinstance(event, ev.UserUttered)
    )


def _may_offer(slot: Slot, value: Any, form: Form, domain: Domain) -> bool:
    """Whether the form's question may still have a button for the value."""
    question = form.question_for(slot.name, domain.action_names()) or ""
    contents = (variation.content for variation in domain.responses.get(question, ()))
    buttons = (content.get(key) for content in contents for key in ("buttons", "quick_replies"))
    return question in domain.actions or any(str(value) in str(b) for b in buttons if b)
