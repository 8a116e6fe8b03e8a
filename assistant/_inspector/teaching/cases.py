"""Writes a chat as a test conversation: every message, with what must follow it."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import Any

from assistant._conversation import events as ev
from assistant._conversation.history import action_names, split_turns, without_handoffs
from assistant._conversation.serialisation import Json
from assistant._conversation.tracker import Tracker
from assistant._errors import AssistantError
from assistant._evaluation.cases import Case, has_test_cases, read_cases
from assistant._project.editing.additions import Additions
from assistant._project.editing.yaml_sections import insertions
from assistant._project.model.domain import REQUESTED_SLOT, Domain
from assistant._project.problems import Problems
from assistant._project.writers.yaml_text import dump

_FILES = ("test_conversations.yml", "test_conversations_taught.yml")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def case_item(name: str, events: Sequence[ev.Event], domain: Domain, shift: float) -> Json:
    """The test case of a chat whose events were moved by `shift` seconds."""
    tracker, steps, began = Tracker("", domain), list[Json](), None
    for turn in split_turns(without_handoffs(events)):
        tracker.extend(turn)
        if isinstance(message := turn[0], ev.UserUttered) and not message.is_external:
            steps += [{"user": message.text or ""}, *_checks(turn, tracker)]
            if began is None and _DATE.search(repr(steps[-1])):
                began = message.timestamp - shift
    if not steps:
        raise AssistantError("The chat has no message to test.")
    # "Tomorrow" has to stay the same day.
    clock = {"now": f"{datetime.fromtimestamp(began):%Y-%m-%d %H:%M}"} if began else {}
    return {"test_case": name, **clock, "steps": steps}


def _checks(turn: Sequence[ev.Event], after: Tracker) -> Iterator[Json]:
    """Checks the actions, and the slots that the user gave. Other slots may differ each time."""
    actions, slots = [*dict.fromkeys(action_names(turn))], after.current.slots
    if actions:
        yield {"action": actions if actions[1:] else actions[0]}
    extraction = takewhile(lambda event: not isinstance(event, ev.ActionEvent), turn)
    given = {event.name for event in extraction if isinstance(event, ev.SlotSet)}
    forms = (form for name, form in after.domain.forms.items() if name in actions)
    asked_for = {slot for form in forms for slot in form.required_slots}
    given |= asked_for & {event.name for event in turn if isinstance(event, ev.SlotSet)}
    names = [*sorted(given & slots.keys() - {REQUESTED_SLOT}), REQUESTED_SLOT]
    if values := [{name: slots[name]} for name in names if _is_plain(slots[name])]:
        yield {"slot_was_set": values}


def _is_plain(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_is_plain, value))
    return isinstance(value, str | int | float)


def add_case(edit: Additions, item: Json) -> Case | None:
    """Adds a test case, unless one has the same steps. It then returns that one."""
    said = [step["user"] for step in item["steps"] if "user" in step]

    def is_expected(old: list[Case], new: list[Case]) -> bool:
        texts = [[exchange.text for exchange in case.exchanges] for case in new[-1:]]
        return new[:-1] == old and texts == [said]

    for name in _FILES:
        draft = edit.edits.of(edit.tests / name)
        before, candidates = draft.lines, insertions(draft, "test_cases", dump([item]), gap=True)
        is_free = not before or has_test_cases(draft.path)  # it may hold test stories
        if is_free and draft.change(candidates, _cases_in, is_expected):
            added = draft.read(_cases_in)[-1].exchanges
            same = next((case for case in _cases_in(edit.tests) if case.exchanges == added), None)
            draft.lines = before if same else draft.lines
            return same
    raise AssistantError(f"The test '{item['test_case']}' cannot be written so that it reads back.")


def _cases_in(path: Path) -> list[Case]:
    return read_cases([path], Problems())
