"""What a form forgets and gets back under conversation repair, as it starts, ends and resumes."""

from collections.abc import Collection, Iterable

from assistant._conversation.events import Event, SlotSet
from assistant._conversation.loops import SavedSlots
from assistant._conversation.tracker import Snapshot, Tracker
from assistant._project.model.domain import LISTEN, REQUESTED_SLOT, Form, Slot

LOOK_BACK = 400  # events

# These describe the user and not the task, so what one form learns holds for another.
_PERSONAL_TYPES = ("name", "phone", "email")


def collected_slots(form: str, current: Snapshot) -> list[str]:
    return [slot for slot, collector in current.collected_by.items() if collector == form]


def skipped_slots(form: str, current: Snapshot) -> list[str]:
    return [slot for slot in collected_slots(form, current) if current.slots[slot] is None]


def cleared(slots: Collection[str], tracker: Tracker) -> list[SlotSet]:
    declared = tracker.domain.slots
    return [SlotSet(name, declared[name].initial_value) for name in slots if name in declared]


def undoing(events: Iterable[Event], before: Snapshot) -> list[SlotSet]:
    """The events that put the slots which `events` change back as they were."""
    values = {event.name: event.value for event in events if isinstance(event, SlotSet)}
    return [
        SlotSet.collected(name, before.slots[name], before.collected_by.get(name))
        for name, value in values.items()
        if before.slots.get(name, value) != value
    ]


def events_before_start(form: Form, tracker: Tracker) -> list[SlotSet]:
    """Gives a suspended form its slots back, and makes any other forget its last run."""
    current = tracker.current
    given = current.slots_set_since_message()
    if any(loop.name == form.name for loop in current.loops):
        stale = []
        events = [event for event in restored(form, tracker) if event.name not in given]
    else:
        stale = [slot for slot in collected_slots(form.name, current) if slot not in given]
        events = []
    slots = (tracker.domain.slots.get(name) for name in form.required_slots)
    stale += [slot.name for slot in slots if slot and _is_old_consent(slot, tracker)]
    return cleared(dict.fromkeys(stale), tracker) + events


def restored(form: Form, tracker: Tracker) -> list[SlotSet]:
    """The events that undo what other forms did to the slots of a suspended one."""
    current = tracker.current
    if (saved := _saved_slots(form, current)) is None:
        return []
    own = [slot for slot, collector in saved.collected_by.items() if collector == form.name]
    events = []
    for name in dict.fromkeys([*form.required_slots, *own]):
        slot, value = tracker.domain.slots.get(name), saved.values.get(name)
        collector = saved.collected_by.get(name)
        if slot is None or (value is None and not collector and slot.type in _PERSONAL_TYPES):
            continue
        events.append(SlotSet.collected(name, value, collector))
    return events


def learned_meanwhile(form: Form, tracker: Tracker) -> list[SlotSet]:
    """What other forms found out about the user while this one was suspended."""
    current = tracker.current
    saved = _saved_slots(form, current)
    personal = (name for name, slot in tracker.domain.slots.items() if slot.type in _PERSONAL_TYPES)
    return [
        SlotSet.collected(name, current.slots[name], current.collected_by.get(name))
        for name in personal
        if saved and saved.values[name] is None and name not in saved.collected_by
        if current.slots[name] is not None
    ]


def _saved_slots(form: Form, current: Snapshot) -> SavedSlots | None:
    return next((loop.saved for loop in current.loops if loop.name == form.name), None)


def _is_old_consent(slot: Slot, tracker: Tracker) -> bool:
    """Whether it holds a yes or no that a form asked for, or that an earlier session left."""
    current = tracker.current
    if not isinstance(current.slots[slot.name], bool) and slot.type != "bool":
        return False
    opened = next((entry.at for entry in tracker.history if entry.action == LISTEN), -1)
    if slot.name in current.collected_by or current.slots_set_at.get(slot.name, opened) < opened:
        return True
    return current.slots[slot.name] is not None and _was_asked_for(slot.name, tracker)


def _was_asked_for(slot: str, tracker: Tracker) -> bool:
    """Whether it was set as the requested slot. A form that the model has lost collects nothing."""
    set_at = tracker.current.slots_set_at.get(slot, 0)
    earlier = (tracker.events[at] for at in reversed(range(max(set_at - LOOK_BACK, 0), set_at)))
    asked = (e.value for e in earlier if isinstance(e, SlotSet) and e.name == REQUESTED_SLOT)
    return next(asked, None) == slot
