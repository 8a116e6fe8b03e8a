"""The state of a handoff, in which a person answers the user in place of the bot.

It is told in Rasa's events. A `pause` with time-outs in its metadata begins it. The first `agent`
event claims it, and need have no text. A `resume`, a restart or a new session ends it.
"""

from typing import Literal

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from assistant._conversation import events as ev

Outcome = Literal["handed_back", "timed_out", "user_left"]
# The events that can change a handoff.
HandoffEvent = ev.Paused | ev.AgentUttered | ev.Resumed | ev.Restarted | ev.SessionStarted

_KEY = "handoff"  # in an event's metadata
_UNNAMED = "agent"


class Timeouts(Struct, frozen=True):
    """The seconds after which the bot resumes: with no agent, and with a silent one."""

    unclaimed: float = field(name="timeout")
    idle: float = field(name="idle_timeout")


class Handoff(Struct, frozen=True):
    timeouts: Timeouts = field(name="timeouts")
    since: float = field(name="since")
    attended_at: float = field(name="attended_at")  # when an agent last acted, or else `since`
    agent: str | None = field(default=None, name="agent")
    is_answered: bool = field(default=False, name="answered")  # the agent has said something

    @property
    def deadline(self) -> float:
        return self.attended_at + (self.timeouts.idle if self.agent else self.timeouts.unclaimed)


def handoff_started(timeouts: Timeouts) -> ev.Paused:
    return ev.Paused(metadata={_KEY: msgspec.to_builtins(timeouts)})


def handoff_ended(outcome: Outcome) -> ev.Resumed:
    return ev.Resumed(metadata={_KEY: outcome})


def ends_handoff(event: ev.Event) -> bool:
    return isinstance(event, ev.Resumed) and _KEY in event.metadata


def handoff_after(handoff: Handoff | None, event: HandoffEvent) -> Handoff | None:
    if isinstance(event, ev.Paused):
        return handoff or _begun_by(event)
    if handoff is None or not isinstance(event, ev.AgentUttered):
        return None
    return replace(
        handoff,
        attended_at=max(handoff.attended_at, event.timestamp),
        agent=handoff.agent or event.agent or _UNNAMED,
        is_answered=handoff.is_answered or bool(event.text or event.data),
    )


def _begun_by(pause: ev.Paused) -> Handoff | None:
    try:
        timeouts = msgspec.convert(pause.metadata.get(_KEY), Timeouts)
    except msgspec.ValidationError:
        return None  # an author's own pause
    return Handoff(timeouts, pause.timestamp, pause.timestamp)
