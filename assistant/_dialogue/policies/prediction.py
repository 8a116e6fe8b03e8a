"""A policy's bid for the next action, with its reason."""

from dataclasses import dataclass
from typing import Protocol

from assistant._conversation.events import ActionExecuted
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
    resumes_loop: bool = False  # the loop is to ask again, not to take the message as its answer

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
    is_slow: bool  # a bid takes more than a look-up, and is kept off the event loop

    def predict(self, tracker: Tracker) -> list[Prediction]:
        """Nothing, if the policy has no opinion."""
