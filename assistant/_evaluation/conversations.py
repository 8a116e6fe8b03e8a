"""Runs test conversations against the whole bot, real actions included."""

import asyncio
import unicodedata
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from assistant._conversation.events import ActionEvent, ActionExecuted, BotUttered, Event
from assistant._conversation.replies import replies_in
from assistant._evaluation.cases import Case, Check, Exchange
from assistant._project.model.domain import LISTEN
from assistant._project.problems import suggest
from assistant._runtime.engine import Engine
from assistant._text import map_strings


@dataclass(frozen=True)
class TurnResult:
    """The events of a turn, and the slots after it."""

    events: list[Event]
    slots: dict[str, Any]

    @property
    def said(self) -> list[BotUttered]:
        return [event for event in self.events if isinstance(event, BotUttered)]

    @property
    def actions(self) -> list[ActionExecuted]:
        return [e for e in self.events if isinstance(e, ActionExecuted) and e.name != LISTEN]

    @property
    def text(self) -> str:
        """All that the user reads, the titles of buttons included."""
        lines: list[str] = []
        for reply in replies_in(self.events):
            titles = [f"[{button.title}]" for button in reply.flat_buttons()]
            lines += filter(None, [reply.text, " ".join(titles)])
        return "\n".join(lines)


class CaseRunner:
    """Runs test conversations on an engine, which it owns, with an event loop of its own."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._loop = asyncio.Runner()
        self._added: list[Event] = []
        engine.observers.append(lambda events, _: self._added.extend(events))

    def failure(self, case: Case) -> str | None:
        """Runs a case. Returns its first failure with the transcript, or None if it passes."""
        if case.now is None:
            return self._first_failure(case)
        import time_machine

        # As a timestamp, since time-machine takes a datetime with no offset to be in UTC.
        with time_machine.travel(case.now.timestamp(), tick=False):
            return self._first_failure(case)

    def _first_failure(self, case: Case) -> str | None:
        sender, transcript = f"test-{uuid.uuid4().hex}", []
        for exchange in case.exchanges:
            turn = self._loop.run(self._take_turn(exchange.text, sender))
            reply = turn.text.replace("\n", "\n         ") or "(no reply)"
            transcript += [f"    You: {exchange.text}", f"    Bot: {reply}"]
            if faults := list(_faults(exchange, turn)):
                return "\n".join([*faults, *transcript])
        return None

    async def _take_turn(self, text: str, sender: str) -> TurnResult:
        self._added.clear()
        await self._engine.respond(text, sender, "rest")
        async with self._engine.conversation(sender) as tracker:
            return TurnResult(self._added.copy(), tracker.current.slots)

    def close(self) -> None:
        self._loop.run(self._engine.close())
        self._loop.close()


def _faults(exchange: Exchange, turn: TurnResult) -> Iterator[str]:
    for event in turn.events:
        if isinstance(event, ActionEvent) and event.failed:
            yield f"{exchange.place}: action '{event.name}' failed; the log has the cause."
    for check in exchange.checks:
        if fault := check_fault(check, turn):
            yield f"{check.place}: {fault}"


def check_fault(check: Check, turn: TurnResult) -> str | None:
    """Says why the turn fails the check, if it does."""
    subject = check.subject
    if check.kind in ("bot", "bot_not"):
        present = " ".join(_to_nfc(subject).split()) in " ".join(_to_nfc(turn.text).split())
        if present == (check.kind == "bot"):
            return None
        return f"the reply {'has' if present else 'lacks'} {subject!r}."
    if check.kind == "utter":
        sent = [name for message in turn.said if (name := message.metadata.get("utter_action"))]
        return _absence(subject, sent)
    if check.kind == "action":
        return _absence(subject, [action.name for action in turn.actions])
    if subject not in turn.slots:
        return f"there is no slot '{subject}'. {suggest(subject, turn.slots, 'Declare it.')}"
    value = turn.slots[subject]
    holds = value is not None if check.value is ... else _to_nfc(value) == _to_nfc(check.value)
    if holds == (check.kind == "slot_was_set"):
        return None
    wanted = "" if holds or check.value is ... else f", not {check.value!r}"
    return f"slot '{subject}' is {'unset' if value is None else repr(value)}{wanted}."


def _to_nfc(value: Any) -> Any:
    """Normalises each string to NFC, since an accent may be saved as a character of its own."""
    return map_strings(partial(unicodedata.normalize, "NFC"), value)


def _absence(name: str, among: list[str]) -> str | None:
    return None if name in among else f"expected {name}, got {', '.join(among) or 'none'}."
