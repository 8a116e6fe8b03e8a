"""What an agent does with a conversation that was handed off: claim, reply and hand back."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from assistant._conversation.events import AgentUttered
from assistant._conversation.handoff import Handoff
from assistant._errors import AssistantError
from assistant._runtime import handoff as turns
from assistant._runtime.engine import Engine
from assistant._runtime.limits import check_message
from assistant._runtime.operations import NO_CONVERSATION, NotFoundError
from assistant._runtime.turn import Turn


class ClaimError(AssistantError):
    """The bot has the conversation, or another agent does."""


async def claim(engine: Engine, sender: str, agent: str) -> Handoff | None:
    async with _turn_of(agent, engine, sender) as turn:
        turn.record([AgentUttered.by(agent)])
        return turn.tracker.routing.handoff


async def reply(engine: Engine, sender: str, agent: str, text: str) -> Handoff | None:
    """Sends a message to the user. It claims the conversation too, if nobody has."""
    check_message(text)
    async with _turn_of(agent, engine, sender) as turn:
        turn.record([AgentUttered.by(agent, text)])
        turn.deliver_to_user()
        return turn.tracker.routing.handoff


async def hand_back(engine: Engine, sender: str, agent: str) -> Handoff | None:
    """Lets the bot go on. Returns the new handoff, if the bot at once begins another."""
    async with _turn_of(agent, engine, sender) as turn:
        await turns.hand_back(turn, "handed_back")
        return turn.tracker.routing.handoff


@asynccontextmanager
async def _turn_of(agent: str, engine: Engine, sender: str) -> AsyncIterator[Turn]:
    """Opens a turn, unless another agent has the conversation. Its lock settles any race."""
    async with engine.turn(sender, None) as turn:
        if not turn.tracker.events:
            raise NotFoundError(NO_CONVERSATION)
        if (handoff := turn.tracker.routing.handoff) is None:
            raise ClaimError("The bot has this conversation. Only one that waits can be claimed.")
        if handoff.agent not in (None, agent):
            raise ClaimError(f"{handoff.agent} has claimed this conversation.")
        yield turn
