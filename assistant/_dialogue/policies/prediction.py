"""A policy's bid for the next action, with its reason."""

from dataclasses import dataclass
from typing import Protocol

from assistant._dialogue.events import ActionExecuted
from assistant._dialogue.story_graph import Source
from assistant._dialogue.tracker import Tracker


@dataclass(frozen=True)
class Prediction:
    action: str
    policy: str | None
    confidence: float = 1.0
    priority: int = 0
    source: Source | None = None
    rule_only: bool = False  # no story knows this turn, so it is hidden from the story policies
    resumes_loop: bool = False  # the loop is to ask again, not to take the message as its answer

    def __str__(self) -> str:
        source = f" from '{self.source.name}' ({self.source.place})" if self.source else ""
        return f"{self.action} by {self.policy or 'default'} at {self.confidence:.2f}{source}"

    def event(self) -> ActionExecuted:
        reason = {"source": str(self.source.place)} if self.source else {}
        return ActionExecuted(
            self.action,
            self.policy,
            self.confidence,
            hide_rule_turn=self.rule_only,
            metadata=reason,
        )


class Policy(Protocol):
    priority: int
    computes: bool  # a bid takes more than a look-up, and is kept off the event loop

    def bids(self, tracker: Tracker) -> list[Prediction]:
        """Nothing, if the policy has no opinion."""
