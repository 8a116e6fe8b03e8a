"""The stack of loops that a conversation has open."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from assistant._conversation import events as ev

REPAIR = "repair"  # stands in place of a policy, in the events of conversation repair


class SavedSlots(Struct, frozen=True):
    """The slots as they were when a form gave way, since another form may share them."""

    values: dict[str, Any]
    collected_by: dict[str, str]


class Loop(Struct, frozen=True):
    name: str
    started_at: int  # a position in the event log
    trigger_message: dict[str, Any]
    interrupted: bool = False  # the latest message does not answer its question
    rejected: bool = False  # it has given way to the policies
    suspended: bool = False  # another loop was started over it
    saved: SavedSlots | None = None  # set while conversation repair means to return to it


Loops = tuple[Loop, ...]  # the newest last


def active_loop(loops: Loops) -> Loop | None:
    """The top of the stack. A suspended loop is not active again until it is restarted."""
    return loops[-1] if loops and not loops[-1].suspended else None


def pushed(loops: Loops, loop: Loop) -> Loops:
    """The stack with `loop` on top, and without any earlier run of it."""
    if earlier := next((old for old in loops if old.name == loop.name and old.saved), None):
        loop = replace(loop, trigger_message=earlier.trigger_message)  # it resumes that run
    return (*(replace(old, suspended=True) for old in loops if old.name != loop.name), loop)


def updated(loops: Loops, event: ev.Event, saved: SavedSlots | None = None) -> Loops:
    """The stack after an event that ends, interrupts or continues the active loop."""
    if (loop := active_loop(loops)) is None:
        return loops
    match event:
        case ev.ActiveLoop():
            return loops[:-1]
        case ev.LoopInterrupted(interrupted):
            loop = replace(loop, interrupted=interrupted)
        case ev.ActionRejected(loop.name):
            loop = replace(loop, rejected=True, saved=saved)
        case ev.ActionExecuted(loop.name):
            loop = replace(loop, interrupted=False, rejected=False, saved=None)
        case ev.ActionExecuted():
            loop = replace(loop, interrupted=False)
    return (*loops[:-1], loop)
