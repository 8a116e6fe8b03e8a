"""Decides when an active loop runs, when it gives way to other actions, and how it resumes.

A loop runs after each message. If the message is not for it, it rejects it, and the policies
choose instead. The loop resumes when they choose it again, or when a rule that knows nothing of
it has ended. It then repeats its question.
"""

from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec import Struct, field

from assistant._conversation.events import (
    ActionRejected,
    ActiveLoop,
    Event,
    LoopInterrupted,
    SlotSet,
)
from assistant._conversation.tracker import Snapshot, Tracker
from assistant._dialogue.rules import RuleStep, Tail, tail_matches
from assistant._dialogue.states import State, all_states
from assistant._project.model.domain import LISTEN, REQUESTED_SLOT, TWO_STAGE_FALLBACK


class Digressions(Struct):
    """The points at which the stories and rules leave a loop, or come back to it."""

    # The loop runs after a message that answers some other question.
    resumed: list[Tail] = field(default_factory=list, name="resumed")
    # Another action runs, so the loop has to wait.
    held: list[Tail] = field(default_factory=list, name="held")

    def events_before(self, action: str, tracker: Tracker) -> tuple[Event, ...]:
        """The `LoopInterrupted` event, if `action` resumes the loop after a digression."""
        if action != tracker.current.loop_name:
            return ()
        states = list(islice(all_states(tracker), 2))
        resumes = any(tail_matches(tail, states) for tail in self.resumed)
        return (LoopInterrupted(True),) if resumes else ()

    def action_after(self, rule: RuleStep, states: Sequence[State]) -> str | None:
        """The matching rule's action, or the active loop if the rule ends and names no loop.

        Returns None if a story or another rule says what comes next.
        """
        loop = states[0].loop
        if loop is None or rule.action != LISTEN or rule.tail[0].loop:
            return rule.action
        return None if any(tail_matches(tail, states) for tail in self.held) else loop


def loop_action(current: Snapshot, *, has_rules: bool) -> str | None:
    """The action that the active loop asks for: itself, or a listen. None if it has given way."""
    loop, previous = current.loop, current.previous_action
    if loop is None or loop.rejected:
        return None
    if previous == loop.name:
        return LISTEN
    return loop.name if previous == LISTEN or has_rules or loop.name == TWO_STAGE_FALLBACK else None


def has_answer(current: Snapshot) -> bool:
    """Whether the active loop should read the latest message as the answer to its question."""
    return current.previous_action == LISTEN and not (current.loop and current.loop.interrupted)


def was_rejected(current: Snapshot) -> bool:
    """Whether the active loop has given way, so that messages do not answer its question."""
    return current.loop is not None and current.loop.rejected


def is_rejection(events: Iterable[Event]) -> bool:
    return any(isinstance(event, ActionRejected) for event in events)


def loop_ending() -> list[Event]:
    """The events that end the active loop unfinished."""
    return [ActiveLoop(None), SlotSet(REQUESTED_SLOT, None)]


def resume_after_failure(current: Snapshot) -> list[Event]:
    """Reactivates a loop that gave way to an action that failed, since nothing else now will."""
    return [ActiveLoop(current.loop_name)] if was_rejected(current) else []
