"""The interface of a policy, and its prediction of the next action."""

from dataclasses import dataclass
from typing import Protocol

from assistant._conversation.events import ActionExecuted, Event
from assistant._conversation.tracker import Tracker
from assistant._dialogue.story_graph import Origin


@dataclass(frozen=True)
class Prediction:
    action: str
    policy: str | None
    confidence: float = 1.0
    priority: int = 0
    origin: Origin | None = None
    rule_only: bool = False  # no story knows this turn, so it is hidden from the story policies
    events: tuple[Event, ...] = ()  # to apply before the action runs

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


class Policy(Protocol):
    priority: int
    is_slow: bool  # it does more than a look-up, so it must run off the event loop

    def predict(self, tracker: Tracker) -> list[Prediction]:
        """Candidates for the next action. The list is empty if the policy has none."""
