"""Takes one turn on a model with the engine's own stages, but runs no custom action."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from assistant._conversation import events as ev
from assistant._conversation.commands import Command
from assistant._conversation.serialisation import Json
from assistant._conversation.tracker import Tracker
from assistant._evaluation.comparison.changes import full_intent
from assistant._project.model import domain as dm
from assistant._project.model.config import HandoffSettings
from assistant._repair.analysis.analyzer import Analysis
from assistant._runtime.actions.custom import CustomActions
from assistant._runtime.actions.runner import ActionRunner
from assistant._runtime.bot import Bot
from assistant._runtime.handoff import hand_back
from assistant._runtime.inference import Inference
from assistant._runtime.intent_messages import drop_undeclared_entities
from assistant._runtime.model import Model
from assistant._runtime.repair.turn import take_turn
from assistant._runtime.responses import ResponseGenerator
from assistant._runtime.settings import project_folder
from assistant._runtime.turn import Turn, action_limit

# Gives the events that a custom action would return, or None if they are not known.
Results = Callable[[str, Tracker], Sequence[ev.Event] | None]

_VALUES = ("set_slot", "correct_slot")


@dataclass(frozen=True)
class Outcome:
    """What a model made of a message."""

    parse: Json
    commands: list[Command]
    actions: list[str]
    is_cut: bool  # its last action has no known result, so what follows is not known either
    events: list[ev.Event]
    slots: dict[str, Any]
    has_custom_action: bool

    @property
    def meaning(self) -> str:
        """The requests and moves that conversation repair found."""
        names = []
        for command in self.commands:
            if command.kind in ("answer_intent", "start_task", "answer_form"):
                names.append(full_intent(self.parse | command.parse_data))
            elif not command.intent and command.kind not in ("press_button", "replace"):
                names.append("(answer)" if command.kind in _VALUES else f"({command.kind})")
        return " + ".join(dict.fromkeys(names))

    @property
    def values(self) -> list[Json]:
        """The values that conversation repair found, in the shape of entities."""
        given = (command for command in self.commands if command.kind in _VALUES)
        return [{"entity": command.slot, "value": command.value} for command in given]


class _KnownResults(CustomActions):
    def __init__(self) -> None:
        self.results: Results = lambda *_: None
        self.unknown: list[tuple[int, str]] = []  # each such action, after its place in the log

    async def call(self, request: dict[str, Any], tracker: Tracker) -> object:
        events = self.results(name := request["next_action"], tracker)
        if events is None:
            self.unknown.append((len(tracker.events), name))
        return {"events": msgspec.json.decode(msgspec.json.encode(events or []))}


class Replayer:
    """One model, with no store, channel, scheduler, action server or NLG server behind it."""

    def __init__(self, model: Model, inference: Inference) -> None:
        self.model = model
        self._inference, self._custom = inference, _KnownResults()
        responses = ResponseGenerator(None, seed=0)
        runner = ActionRunner(model, self._custom, responses, HandoffSettings())
        self._bot = Bot(model, runner, responses, project_folder(model.path))
        self._limit = action_limit()

    async def replay(
        self,
        context: Tracker,
        sent: ev.UserUttered,
        results: Results,
        parse: Json | None = None,
        handbacks: Sequence[Sequence[ev.Event]] = (),
    ) -> Outcome:
        """Takes the turn on a copy of `context`. With `parse`, the message is not parsed again.

        Each of `handbacks` ends one handoff, and has the slots that the agent set meanwhile.
        """
        tracker = context.fork()
        tracker.last_message_time = None  # the context already has any session that was due
        if parse is None:
            analysis = await self._inference.analyse(self.model, sent.text or "")
            drop_undeclared_entities(analysis.parse, tracker.domain, tracker)
        else:
            analysis = Analysis(copy.deepcopy(parse))
        parsed, message = copy.deepcopy(analysis.parse), replace(sent, parse_data=analysis.parse)
        self._custom.results, self._custom.unknown = results, []
        channel = sent.input_channel or ""
        turn = Turn(tracker, channel, self._bot, self._limit, self._inference, _no_store)
        await take_turn(turn, message, analysis)
        for slots_set in handbacks:
            if tracker.routing.handoff:
                tracker.extend(slots_set)
                await hand_back(turn, "handed_back")
        start, unknown = len(context.events), self._custom.unknown[:1]
        known = tracker.events[start : unknown[0][0] if unknown else None]
        actions = action_labels(known, context) + [name for _, name in unknown]
        events, slots = tracker.events[start:], tracker.current.slots
        has_custom = any(name in tracker.domain.actions for name in actions)
        return Outcome(parsed, message.commands, actions, bool(unknown), events, slots, has_custom)


async def _no_store() -> None:
    """There is no store that could be down."""


def action_labels(events: Sequence[ev.Event], before: Tracker) -> list[str]:
    """The actions that ran. A form is named with the slot that it then asks for."""
    runs: list[tuple[str, Any]] = []
    asked = before.current.slots[dm.REQUESTED_SLOT]
    for event in events:
        if isinstance(event, ev.ActionExecuted) and event.name != dm.LISTEN:
            runs.append((event.name, asked))
        elif isinstance(event, ev.SlotSet) and event.name == dm.REQUESTED_SLOT:
            asked = event.value
            runs[-1:] = [(name, asked) for name, _ in runs[-1:]]
    forms = before.domain.forms
    return [question_label(name, slot) if slot and name in forms else name for name, slot in runs]


def question_label(form: str, slot: str) -> str:
    return f"{form} (asks {slot})"
