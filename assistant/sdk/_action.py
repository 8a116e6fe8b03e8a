"""The base class of custom actions."""

from collections.abc import Awaitable
from typing import Any

from assistant.sdk._dispatcher import CollectingDispatcher
from assistant.sdk._tracker import Tracker
from assistant.sdk.events import EventType

Domain = dict[str, Any]


class Action:
    """Code that the bot runs as a step of a conversation. One instance serves all users."""

    def name(self) -> str:
        """The name that the domain and the stories use."""
        raise NotImplementedError(f"{type(self).__name__} has no name() method")

    def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Domain
    ) -> list[EventType] | Awaitable[list[EventType]]:
        """Send replies through `dispatcher` and return events. Write it as `def` or `async def`."""
        raise NotImplementedError(f"{type(self).__name__} has no run() method")

    def __str__(self) -> str:
        return f"Action('{self.name()}')"


class ActionExecutionRejection(Exception):  # noqa: N818 - existing action code raises this name
    """Raised by an action to decline the turn, so that the policies choose another action."""

    def __init__(self, action_name: str, message: str | None = None) -> None:
        self.action_name = action_name
        self.message = message or f"The action '{action_name}' declined to run."
        super().__init__(self.message)
