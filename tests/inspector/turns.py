"""Writes the events of turns, as a bot without repair stores them."""

from assistant._conversation import events as ev

LISTEN = "action_listen"


def turn(text, intent, *then, confidence=0.9):
    """A name among `then` is an action, and any other text is a reply."""
    parsed = {"intent": {"name": intent, "confidence": confidence}}
    return [ev.UserUttered(text, parsed), *map(_event, then), ev.ActionExecuted(LISTEN)]


def _event(given):
    if not isinstance(given, str):
        return given
    return ev.ActionExecuted(given) if given.isidentifier() else ev.BotUttered(given)


def asks(slot):
    return ev.SlotSet("requested_slot", slot)


def at(time, events):
    for number, event in enumerate(events):
        event.timestamp = time + number / 1000
    return events


def opening(form="booking", slot="name"):
    return turn("book a table", "book", form, ev.ActiveLoop(form), asks(slot), f"Your {slot}?")
