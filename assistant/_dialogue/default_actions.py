"""The actions that every bot has, unless its domain lists one of its own under the same name."""

from assistant._conversation import events as ev
from assistant._conversation.selection import selection_for
from assistant._conversation.tracker import Tracker
from assistant._dialogue.loops.interruptions import loop_ending
from assistant._dialogue.loops.two_stage import NluFallback, run_two_stage
from assistant._dialogue.responses import utterance
from assistant._dialogue.slot_mappings import RunAction, extract_slots
from assistant._project.model import domain as dm

_OPTIONAL_RESPONSES = {
    dm.RESTART: "utter_restart",
    dm.BACK: "utter_back",
    dm.DEFAULT_FALLBACK: "utter_default",
    dm.ASK_REPHRASE: "utter_ask_rephrase",
}


async def run_default_action(
    name: str, tracker: Tracker, fallback: NluFallback, run_action: RunAction
) -> list[ev.Event]:
    response = _OPTIONAL_RESPONSES.get(name, "")
    said = await run_action(response, tracker) if response in tracker.domain.responses else []
    match name:
        case dm.SESSION_START:
            return start_session(tracker)
        case dm.RESTART:
            return [*said, ev.Restarted()]
        case dm.BACK:
            return [*said, *_back(tracker)]
        case dm.DEFAULT_FALLBACK:
            return [*said, ev.Rewind()]
        case dm.DEACTIVATE_LOOP | dm.DEACTIVATE_FORM:
            return loop_ending()
        case dm.ASK_AFFIRMATION:
            return [_ask_affirmation(tracker, fallback.deny_intent)]
        case dm.ASK_REPHRASE:
            return said or [utterance({"text": "Could you put that another way?"})]
        case dm.TWO_STAGE_FALLBACK:
            return await run_two_stage(fallback, tracker, run_action)
        case dm.EXTRACT_SLOTS:
            return await extract_slots(tracker, run_action) if tracker.current.message else []
    return []


def start_session(tracker: Tracker) -> list[ev.Event]:
    current = tracker.current
    kept = current.slots_set_at if tracker.domain.carry_over_slots else {}
    carried = [ev.SlotSet.collected(n, current.slots[n], current.collected_by.get(n)) for n in kept]
    return [ev.SessionStarted(), *carried, ev.ActionExecuted(dm.LISTEN)]


def _back(tracker: Tracker) -> list[ev.Event]:
    """Takes back the command, and the message before it with all its parts."""
    events: list[ev.Event] = [ev.Rewind(), ev.Rewind()]
    earlier = tracker.fork([ev.Rewind()])
    while earlier.history and (message := earlier.current.visible_message) and message.is_part:
        earlier.append(ev.Rewind())
        events.append(ev.Rewind())
    return events


def _ask_affirmation(tracker: Tracker, deny_intent: str) -> ev.BotUttered:
    message = tracker.current.message
    ranking = (message.parse_data.get("intent_ranking") or []) if message else []
    guesses = [tracker.current.intent, *(entry.get("name") for entry in ranking)]
    guess = next((g for g in guesses if g and g != dm.NLU_FALLBACK), dm.NLU_FALLBACK)
    if message and (selection := selection_for(message.parse_data, guess)):
        guess = selection.key
    buttons = [
        {"title": "Yes", "payload": f"/{guess}"},
        {"title": "No", "payload": f"/{deny_intent}"},
    ]
    title = tracker.domain.title_of(guess) or guess
    return utterance({"text": f"Did you mean '{title}'?", "buttons": buttons})
