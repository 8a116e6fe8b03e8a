"""Runs custom actions, for the action server and in the bot's own process alike."""

import json
import logging
from collections.abc import Iterable, Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

import msgspec

from assistant._errors import AssistantError
from assistant._exits import contained, exits_as_errors
from assistant._json import MAX_REPLY_NESTING, is_too_deep, replace_surrogates
from assistant._plugins.namespace import Namespace
from assistant._runtime.actions.discovery import find_actions
from assistant.sdk._action import Action
from assistant.sdk._calling import call
from assistant.sdk._dispatcher import CollectingDispatcher
from assistant.sdk._tracker import Tracker
from assistant.sdk.events import EventType

logger = logging.getLogger(__name__)


class ActionNotFoundError(Exception):
    """No loaded action has the name that was asked for."""

    def __init__(self, action_name: str) -> None:
        self.action_name = action_name
        super().__init__(
            f"No custom action is named {action_name!r}. Add an Action whose name() returns that."
        )


class ActionExecutor:
    """A project's actions, loaded and ready to answer webhook requests."""

    def __init__(self, actions: Mapping[str, Action], module: str, namespace: Namespace) -> None:
        self._actions = actions
        self._module = module
        self._namespace = namespace
        self.names = frozenset(actions)
        self.folder = namespace.folder

    @classmethod
    def load(cls, module: str, namespace: Namespace) -> "ActionExecutor":
        """Imports `module` and its submodules, or raises an AssistantError."""
        return cls(find_actions(module, namespace), module, namespace)

    def reloaded(self) -> "ActionExecutor":
        """Loads the actions again if their code has been edited. Raises if it does not load."""
        if not self._namespace.is_outdated():
            return self
        return self.load(self._module, Namespace(self.folder))

    async def run(self, request: dict[str, Any]) -> dict[str, Any]:
        """Answer a webhook request's body with `{"events": [...], "responses": [...]}`.

        Raises ActionNotFoundError, ActionExecutionRejection, or whatever the action raised.
        """
        name = request["next_action"]
        if name not in self._actions:
            raise ActionNotFoundError(name)
        state = request["tracker"]
        dispatcher = CollectingDispatcher()
        tracker = Tracker.from_dict({"sender_id": request.get("sender_id", "default"), **state})
        domain = msgspec.to_builtins(request.get("domain") or {})  # a copy: actions do change it

        self._namespace.activate()
        returned = await contained(call(self._actions[name].run, dispatcher, tracker, domain))
        with exits_as_errors():  # it may be a generator
            events = _events_in(returned, name)
        if "active_form" in state and "active_loop" not in state:
            events = [_for_rasa_1(event) for event in events]
        # Through JSON even in process, so that an action behaves the same wherever it runs.
        reply = json.dumps({"events": events, "responses": dispatcher.messages}, default=_plain)
        if is_too_deep(data := reply.encode(), MAX_REPLY_NESTING):
            raise AssistantError(f"its reply is nested more than {MAX_REPLY_NESTING} levels deep.")
        return dict(json.loads(replace_surrogates(data), parse_constant=lambda _: None))


def _events_in(returned: Any, action: str) -> list[EventType]:
    """The events among what an action returned. Like Rasa, log the rest and carry on."""
    if not returned:
        return []
    if isinstance(returned, str | dict) or not isinstance(returned, Iterable):
        kind = type(returned).__name__
        logger.error(
            "'%s' returned a %s, which was ignored. Return a list of events.", action, kind
        )
        return []
    events = []
    for item in returned:
        if isinstance(item, dict) and item.get("event"):
            events.append(item)
        else:
            logger.error(
                "'%s' returned a %s that is not an event, which was ignored. "
                "Build events with calls such as SlotSet('name', value).",
                action,
                type(item).__name__,
            )
    return events


def _for_rasa_1(event: EventType) -> EventType:
    if event["event"] == "active_loop":
        return {**event, "event": "form"}
    if event["event"] == "loop_interrupted":
        return {**event, "event": "form_validation", "validate": not event["is_interrupted"]}
    return event


def _plain(value: Any) -> Any:
    """JSON's nearest equivalent of other values that databases and libraries return."""
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, set | frozenset):
        return list(value)
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return value.tolist()
    raise TypeError(
        f"The action put a {type(value).__name__} in an event or message, which JSON cannot hold. "
        "Use text, numbers, booleans, lists and dictionaries."
    )
