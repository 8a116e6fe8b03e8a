"""Follows each run of a form, from its start to its end."""

from collections.abc import Iterable
from dataclasses import dataclass

from assistant._conversation import events as ev
from assistant._project.model import domain as dm

FINISHED, GAVE_UP, OPEN = "finished", "gave up", "open"

_RESETS = (ev.Restarted, ev.SessionStarted)


@dataclass(slots=True)
class FormRun:
    form: str
    start: ev.Event
    latest: ev.Event  # with which it last asked, or finished
    asked: str = ""  # the slot
    is_answered: bool = True
    outcome: str = OPEN


def form_runs(events: Iterable[ev.Event]) -> list[FormRun]:
    """The runs in order. A form that another interrupts and that then resumes is one run.

    A run is finished if the form itself ends it, with an answer to its last question.
    """
    runs: list[FormRun] = []
    waiting: dict[str, FormRun] = {}
    active: FormRun | None = None
    action, is_judged = None, False
    for event in events:
        if isinstance(event, ev.ActionExecuted):
            action, is_judged = None if event.failed else event.name, False
        elif isinstance(event, ev.SlotSet):
            if active is None:
                continue
            if event.name == dm.REQUESTED_SLOT and event.value is not None:
                active.asked, active.is_answered, active.latest = str(event.value), False, event
            elif event.name == active.asked and not is_judged:
                active.is_answered = event.value is not None or event.form is not None
                # The form's first word is its verdict. It may clear its slots as it submits.
                is_judged = action == active.form
        elif isinstance(event, ev.ActiveLoop) and event.name:
            if event.name not in waiting and event.name != dm.TWO_STAGE_FALLBACK:
                runs.append(waiting.setdefault(event.name, FormRun(event.name, event, event)))
            active = waiting.get(event.name)
        elif isinstance(event, (ev.ActiveLoop, *_RESETS)):
            if active and action == active.form and active.is_answered:
                active.outcome, active.latest = FINISHED, event
            ended = [*waiting.values()] if isinstance(event, _RESETS) else filter(None, [active])
            for run in ended:
                run.outcome = FINISHED if run.outcome == FINISHED else GAVE_UP
                del waiting[run.form]
            active = None
    for run in [] if active else waiting.values():  # nothing has come back to it
        run.outcome = GAVE_UP
    return runs
