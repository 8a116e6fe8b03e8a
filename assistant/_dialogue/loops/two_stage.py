"""The two-stage fallback: offer the best guess, ask for other words, and only then give up."""

from msgspec import Struct

from assistant._conversation.events import ActionExecuted, ActiveLoop, Event, Rewind, UserUttered
from assistant._conversation.tracker import Tracker
from assistant._dialogue.slot_mappings import RunAction
from assistant._project.model.domain import (
    ASK_AFFIRMATION,
    ASK_REPHRASE,
    DEFAULT_FALLBACK,
    LISTEN,
    NLU_FALLBACK,
    OUT_OF_SCOPE,
    TWO_STAGE_FALLBACK,
)


class NluFallback(Struct, frozen=True):
    """When a message counts as not understood, and how the two stages deal with it."""

    threshold: float = 0.0
    ambiguity: float = 0.0
    denial: str = OUT_OF_SCOPE
    give_up: str = DEFAULT_FALLBACK

    def about(self, message: UserUttered) -> bool:
        confidence = (message.parse_data.get("intent") or {}).get("confidence") or 0.0
        ranking = message.parse_data.get("intent_ranking") or []
        runner_up = (ranking[1].get("confidence") or 0.0) if len(ranking) > 1 else None
        too_close = runner_up is not None and 0 <= confidence - runner_up < self.ambiguity
        return message.intent == NLU_FALLBACK or confidence < self.threshold or too_close


async def run_two_stage(doubt: NluFallback, tracker: Tracker, run_action: RunAction) -> list[Event]:
    loop, message = tracker.current.loop, tracker.current.message
    if loop is None or loop.name != TWO_STAGE_FALLBACK or message is None:
        return [ActiveLoop(TWO_STAGE_FALLBACK), *await run_action(ASK_AFFIRMATION, tracker)]

    if message.intent != doubt.denial and not doubt.about(message):
        return [ActiveLoop(None), Rewind(), ActionExecuted(LISTEN), _as_if_first(message)]
    answers = [e for e in tracker.events[loop.started_at :] if isinstance(e, UserUttered)]
    # Each answer so far was a denial or doubtful, and the message that began the loop doubtful.
    match [False, *(answer.intent == doubt.denial for answer in answers)]:
        case [*_, False, False] | [*_, True, False, True]:
            return [ActiveLoop(None), *await run_action(doubt.give_up, tracker)]
        case [*_, True]:
            return await run_action(ASK_REPHRASE, tracker)
    return await run_action(ASK_AFFIRMATION, tracker)


def _as_if_first(message: UserUttered) -> UserUttered:
    certain = {"name": message.intent, "confidence": 1.0}
    parse_data = message.parse_data | {"intent": certain, "intent_ranking": [certain]}
    return UserUttered(message.text, parse_data, message.input_channel, metadata=message.metadata)
