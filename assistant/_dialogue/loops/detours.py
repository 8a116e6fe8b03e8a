"""Shows the stories a conversation without the detours that conversation repair took.

No story need tell of a request inside a form, or of a form that goes on after one.
"""

from msgspec.structs import replace

from assistant._conversation.tracker import HistoryEntry, Snapshot, Tracker
from assistant._project.model.domain import LISTEN


def without_detours(tracker: Tracker) -> Tracker | None:
    """A view for the policies. It is None if the turn has nothing to do with a detour."""
    history, message = tracker.history, tracker.current.visible_message
    is_detour = bool(message and message.is_part)
    for index in reversed(range(len(history))):
        entry = history[index]
        if entry.action in tracker.domain.forms and _is_open(entry.action, entry):
            return _joined(tracker, index)
        if entry.action == LISTEN:
            if not any(loop.saved or not loop.suspended for loop in entry.before.loops):
                break
            is_detour = True
    return tracker if is_detour else None


def _joined(tracker: Tracker, last_run: int) -> Tracker:
    """The tracker as if the form that ran at `last_run` had not been left since it started."""
    history, first_run = tracker.history, last_run
    while first_run and _is_open(history[last_run].action, history[first_run]):
        first_run -= 1
    trigger = history[first_run].before

    def as_seen(snapshot: Snapshot) -> Snapshot:
        if any(e.action == LISTEN and e.at < snapshot.visible_at for e in history[last_run:]):
            return snapshot
        return replace(
            snapshot, visible_message=trigger.visible_message, visible_at=trigger.visible_at
        )

    later = (
        replace(e, before=as_seen(e.before), story_state=None) for e in history[last_run + 1 :]
    )
    view = tracker.fork()
    view.current, view.history = as_seen(tracker.current), [*history[: first_run + 1], *later]
    view.story_history = [entry for entry in view.history if not entry.hidden]
    return view


def _is_open(form: str, entry: HistoryEntry) -> bool:
    return any(loop.name == form for loop in entry.before.loops)
