"""The base class of policies, and a prediction of the next action."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from assistant._conversation.events import ActionExecuted, Event
from assistant._conversation.tracker import Tracker
from assistant._dialogue.model import PolicySettings
from assistant._dialogue.story_graph import Origin, StoryNode

Settings = TypeVar("Settings", bound=PolicySettings)


@dataclass(frozen=True)
class Prediction:
    action: str
    policy: str | None
    confidence: float = 1.0
    priority: int = 0
    origin: Origin | None = None
    recalled: Sequence[StoryNode] = ()  # of each story that memoization matched
    rule_only: bool = False  # no story knows this turn, so it is hidden from the story policies
    events: tuple[Event, ...] = ()  # to apply before the action runs
    is_fallback: bool = False  # it stands in for an answer that no policy has

    def __str__(self) -> str:
        origin = f" from '{self.origin.name}' ({self.origin.place})" if self.origin else ""
        return f"{self.action} by {self.policy or 'default'} at {self.confidence:.2f}{origin}"

    def event(self) -> ActionExecuted:
        reason = {"source": str(self.origin.place)} if self.origin else {}
        return ActionExecuted(
            self.action,
            self.policy,
            self.confidence,
            hide_rule_turn=self.rule_only,
            metadata=reason,
        )


class Policy(ABC, Generic[Settings]):
    is_slow = False  # it may take milliseconds, so it must run off the event loop

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def prediction(self, action: str, confidence: float = 1.0, **details: Any) -> Prediction:
        return Prediction(action, self.settings.name, confidence, self.settings.priority, **details)

    @abstractmethod
    def predict(self, tracker: Tracker) -> list[Prediction]:
        """Candidates for the next action. The list is empty if the policy has none."""
