"""The two-stage fallback: offer the best guess, ask for other words, and only then give up."""

from msgspec import Struct, field

from assistant._conversation.events import ActionExecuted, ActiveLoop, Event, Rewind, UserUttered
from assistant._conversation.selection import selection_for
from assistant._conversation.tracker import Tracker
from assistant._dialogue.slot_mappings import RunAction
from assistant._project.model import domain as dm


class NluFallback(Struct, frozen=True):
    """The settings of the fallback for messages that were not understood."""

    threshold: float = field(default=0.0, name="threshold")
    ambiguity: float = field(default=0.0, name="ambiguity")
    deny_intent: str = field(default=dm.OUT_OF_SCOPE, name="denial")
    action: str = field(default=dm.DEFAULT_FALLBACK, name="give_up")

    def applies_to(self, message: UserUttered) -> bool:
        confidence = (message.parse_data.get("intent") or {}).get("confidence") or 0.0
        ranking = message.parse_data.get("intent_ranking") or []
        runner_up = (ranking[1].get("confidence") or 0.0) if len(ranking) > 1 else None
        too_close = runner_up is not None and 0 <= confidence - runner_up < self.ambiguity
        if selection := selection_for(message.parse_data, message.intent):
            confidence = min(confidence, selection.confidence)
        return message.intent == dm.NLU_FALLBACK or confidence < self.threshold or too_close


async def run_two_stage(
    fallback: NluFallback, tracker: Tracker, run_action: RunAction
) -> list[Event]:
    loop, message = tracker.current.loop, tracker.current.message
    if loop is None or loop.name != dm.TWO_STAGE_FALLBACK or message is None:
        return [ActiveLoop(dm.TWO_STAGE_FALLBACK), *await run_action(dm.ASK_AFFIRMATION, tracker)]

    if message.intent != fallback.deny_intent and not fallback.applies_to(message):
        return [ActiveLoop(None), Rewind(), ActionExecuted(dm.LISTEN), _confirmed(message)]
    answers = [e for e in tracker.events[loop.started_at :] if isinstance(e, UserUttered)]
    # True stands for a denial, and False for a message that was not understood, as the first was.
    match [False, *(answer.intent == fallback.deny_intent for answer in answers)]:
        case [*_, False, False] | [*_, True, False, True]:
            return [ActiveLoop(None), *await run_action(fallback.action, tracker)]
        case [*_, True]:
            return await run_action(dm.ASK_REPHRASE, tracker)
    return await run_action(dm.ASK_AFFIRMATION, tracker)


def _confirmed(message: UserUttered) -> UserUttered:
    certain = {"name": message.intent, "confidence": 1.0}
    parse_data = message.parse_data | {"intent": certain, "intent_ranking": [certain]}
    return UserUttered(message.text, parse_data, message.input_channel, metadata=message.metadata)
