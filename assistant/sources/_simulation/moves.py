"""The record of what the simulated user said, and of what it meant."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from assistant.sources._simulation.utterances import Utterance

MAX_TRIES = 4  # at one question of a form


@dataclass(frozen=True)
class Meaning:
    """What a message to an open form means, in a bot with conversation repair."""

    kind: Literal["answer", "correct", "hesitate", "give_up"]
    form: str
    slot: str  # the one that it corrects, or else the one that was asked for
    value: Any = None  # as the slot would hold it


@dataclass(frozen=True)
class UserTurn:
    said: Utterance
    is_on_path: bool  # the project's files say that the bot can handle this, here
    expected: list[str] = field(default_factory=list)
    answers: str | None = None  # the slot that a form asked for
    meaning: Meaning | None = None


def tries_at(slot: str, moves: Sequence[UserTurn]) -> int:
    """How many of the recent moves have answered a form's question for this slot."""
    return sum(move.answers == slot for move in moves[-2 * MAX_TRIES :])
