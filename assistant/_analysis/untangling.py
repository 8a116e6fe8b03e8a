"""Takes conversation repair's own moves out of a conversation, since no story can teach them."""

from collections.abc import Sequence

from assistant._analysis.requests import split_at_messages
from assistant._conversation import events as ev
from assistant._conversation.loops import REPAIR
from assistant._project.model.domain import DEACTIVATE_LOOP


def untangled(events: Sequence[ev.Event]) -> list[list[ev.Event]]:
    """Splits events into conversations that the policies alone would have had.

    A task that interrupted a form is one of its own, and a form that was given up ends one.
    """
    untangler = _Untangler()
    for part in split_at_messages(events):
        untangler.add(part)
    return [*untangler.finished, untangler.kept]


class _Untangler:
    def __init__(self) -> None:
        self.finished: list[list[ev.Event]] = []
        self.kept: list[ev.Event] = []
        self._gave_way: dict[str, int] = {}  # for each waiting form, where in `kept` it did

    def add(self, part: Sequence[ev.Event]) -> None:
        actions = [event for event in part if isinstance(event, ev.ActionExecuted)]
        resumed = self._resumption(part)
        if any((action.name, action.policy) == (DEACTIVATE_LOOP, REPAIR) for action in actions):
            self._finish()
        elif actions and all(action.policy == REPAIR for action in actions):
            self.kept += [event for event in part if isinstance(event, ev.SlotSet)]
        else:
            self._keep(part[:resumed])
        if resumed is not None:
            self._finish()
            self._keep(part[resumed + 1 :])

    def _keep(self, part: Sequence[ev.Event]) -> None:
        match part:
            case [message, ev.ActionRejected(), ev.ActiveLoop(None), *rest]:  # a task replaces it
                self._finish()
                part = [message, *rest]
        for event in part:
            if isinstance(event, ev.ActionRejected) and event.policy == REPAIR:
                self._gave_way[event.name] = len(self.kept)
            elif isinstance(event, ev.ActionExecuted | ev.ActiveLoop):
                self._gave_way.pop(event.name or "", None)
        self.kept += part

    def _finish(self) -> None:
        """Ends the conversation of the innermost task."""
        start = max(self._gave_way.values(), default=0)
        self.finished.append(self.kept[start:])
        del self.kept[start:]

    def _resumption(self, part: Sequence[ev.Event]) -> int | None:
        """The position of the event with which repair takes up a waiting form, if it does."""
        for at, event in enumerate(part):
            if isinstance(event, ev.ActiveLoop) and event.name in self._gave_way:
                action = next((e for e in part[at:] if isinstance(e, ev.ActionExecuted)), None)
                if action and (action.name, action.policy) == (event.name, REPAIR):
                    return at
        return None
