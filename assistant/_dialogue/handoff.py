"""What the bot says around a handoff. A response of the same name takes the place of each."""

from assistant._conversation import events as ev
from assistant._conversation.handoff import Timeouts, handoff_started
from assistant._conversation.tracker import Tracker
from assistant._dialogue.responses import utterance
from assistant._dialogue.slot_mappings import RunAction

STARTED, TIMED_OUT, ENDED = "utter_handoff", "utter_handoff_timeout", "utter_handoff_ended"
_WORDINGS = {
    STARTED: "I'm passing you to a person. Please wait a moment.",
    TIMED_OUT: "Sorry, nobody is available right now. I'll do my best to help.",
    ENDED: "You're talking to the bot again.",
}


async def run_handoff(
    timeouts: Timeouts, tracker: Tracker, run_action: RunAction
) -> list[ev.Event]:
    """Runs `action_handoff`: tells the user, unless a story just has, and pauses the bot."""
    if tracker.routing.handoff:
        return []
    is_told = tracker.current.previous_action == STARTED
    said = [] if is_told else await notice(STARTED, tracker, run_action)
    return [*said, handoff_started(timeouts)]


async def notice(name: str, tracker: Tracker, run_action: RunAction) -> list[ev.Event]:
    if name in tracker.domain.responses:
        return await run_action(name, tracker)
    return [utterance({"text": _WORDINGS[name], "utter_action": name})]
