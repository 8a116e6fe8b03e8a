"""Formats the explanation of a turn for `assistant shell --explain`."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from assistant._analysis.explanations import ChosenAction, Explanation, explain
from assistant._analysis.similarity import SimilarityIndex
from assistant._conversation.events import Event, event_from_json
from assistant._project.loading import load_project
from assistant._project.problems import Problems
from assistant._runtime.engine import Engine
from assistant._runtime.settings import project_folder

_MARGIN = " " * 5


class Explainer:
    def __init__(self, engine: Engine) -> None:
        self._model = engine.model
        # A model does not keep its examples' words.
        project = load_project(Problems(), nlu=[project_folder(engine.model.path) / "data"])
        self._similarity = SimilarityIndex(engine.model, project.nlu.examples)
        self._earlier: list[Event] = []
        self._latest: Sequence[Event] = ()
        engine.observers.append(lambda events, _: setattr(self, "_latest", events))

    def latest_turn(self, tracker: dict[str, Any]) -> str:
        """Explains the latest turn. `tracker` is the state after it, perhaps in a new session."""
        session = [event_from_json(event) for event in tracker["events"]]
        earlier = session[: -len(self._latest)] or self._earlier
        self._earlier = session
        turns = explain(self._model, self._similarity, [*earlier, *self._latest], len(earlier))
        return "\n".join(
            f"{_MARGIN}{label:<9}{line}" for turn in turns for label, line in _lines(turn)
        )


def _lines(turn: Explanation) -> Iterator[tuple[str, str]]:
    if turn.message:
        ranking = ", ".join(f"{name} {confidence:.2f}" for name, confidence in turn.ranking)
        is_first = turn.ranking and turn.ranking[0][0] == turn.message.intent
        chosen = ", from ".join(filter(None, [turn.message.intent or "none", ranking]))
        yield "intent", ranking if is_first else chosen
        for near in turn.nearest:
            yield "like", f"{_shown(near.text)} {near.similarity:.2f}, {near.intent} ({near.place})"
        for entity in turn.message.entities:
            yield "entity", f"{entity['entity']} = {_shown(entity.get('value'))}"
    for command in turn.commands:
        words = f" from {_shown(command.text)}" if command.text else ""
        yield "command", command.command + words + (command.reason and f" ({command.reason})")
    for slot in turn.slots:
        yield "slot", f"{slot.name}: {_shown(slot.before)} -> {_shown(slot.after)}"
    if turn.form:
        asking = f", asking for {turn.requested_slot}" if turn.requested_slot else ""
        yield "form", turn.form + asking
    for choice in turn.choices:
        if choice.part:
            yield "then", _shown(choice.part)
        yield "action", _chosen(choice)
        if choice.error:
            yield "", f"  {choice.error}"
        if others := [f"{b.action} {b.confidence:.2f} ({b.policy})" for b in choice.runners_up]:
            yield "", f"  over {', '.join(others)}"


def _chosen(choice: ChosenAction) -> str:
    parts = [choice.action, choice.outcome and f"({choice.outcome})", f"by {choice.policy}"]
    parts += [None if choice.confidence is None else f"at {choice.confidence:.2f}"]
    parts += [
        f"from {choice.source}" if choice.source else None,
        choice.place and f"({choice.place})",
    ]
    return " ".join(filter(None, parts))


def _shown(value: object) -> str:
    written = json.dumps(value, ensure_ascii=False, default=str)
    return written if len(written) <= 70 else f"{written[:67]}..."
