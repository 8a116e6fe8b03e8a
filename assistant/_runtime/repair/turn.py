"""Takes a turn for a message, with conversation repair if the bot has it on."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from assistant._conversation.commands import Command, Kind
from assistant._conversation.events import SLOT_VALUES, UserUttered
from assistant._conversation.tracker import Tracker
from assistant._project.model.domain import COMMAND_INTENTS, NLU_FALLBACK, TWO_STAGE_FALLBACK
from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.buttons import Press, pressed_button
from assistant._repair.context import Context
from assistant._repair.form.precedence import left_to_the_form
from assistant._repair.knowledge import Knowledge
from assistant._repair.reader import Reader, Understanding
from assistant._repair.understander import understand
from assistant._repair.urgency import with_urgent_first
from assistant._runtime.handoff import leave_to_agent
from assistant._runtime.intent_messages import drop_undeclared_entities, parse_intent_message
from assistant._runtime.repair.executor import Executor
from assistant._runtime.repair.floor import TurnOverError
from assistant._runtime.repair.listing import last_listing, with_references
from assistant._runtime.turn import Turn


async def take_turn(turn: Turn, message: UserUttered, analysis: Analysis) -> None:
    if leave_to_agent(turn, message):
        return
    knowledge = None if turn.asks_for_due_session(message) else turn.bot.model.knowledge
    if knowledge:
        await turn.prepare_for(message)
    if is_withdrawn := _is_withdrawn_offer(analysis.text, turn.tracker):
        message.parse_data = _not_understood(analysis.text)
    current = turn.tracker.current
    is_for_another_loop = current.loop and current.loop_name not in turn.tracker.domain.forms
    is_command = message.intent in COMMAND_INTENTS and not analysis.clauses
    if knowledge is None or current.paused or is_command:
        await turn.run(message)
        return
    context = Context.of(turn.tracker)
    if is_for_another_loop:
        understanding = Understanding([], {})
    elif is_withdrawn:
        understanding = _fall_back(message)
    elif message.reminder and message.intent in knowledge.routes.handled:
        understanding = _reminded(message, knowledge)
    else:
        understanding = await _understand(turn, knowledge, message, analysis, context)
        understanding = with_urgent_first(Reader(knowledge, analysis, context), understanding)
    with suppress(TurnOverError):
        await Executor(turn, knowledge, context, message, understanding).run()


async def _understand(
    turn: Turn, knowledge: Knowledge, message: UserUttered, analysis: Analysis, context: Context
) -> Understanding:
    listing = last_listing(turn.tracker)
    # Among a list's items, "the first two" and "the top rated" must press nothing.
    is_listing = listing.buttons and listing.buttons[0] in context.buttons and not context.form
    press = None if is_listing else pressed_button(knowledge, analysis, context)
    is_for_form = context.asked and not any(clause.is_question for clause in analysis.clauses)
    if press is None and not is_for_form:
        analysis, press = await with_references(turn, knowledge, analysis, listing)
        message.parse_data = message.parse_data | analysis.parse
    if press is None:
        found = understand(knowledge, analysis, context)
        return left_to_the_form(found.commands, knowledge, analysis, context) or found
    payload = _with_payload(analysis.text, press)
    if _is_withdrawn_offer(payload, turn.tracker):
        message.parse_data = _not_understood(analysis.text)
        return _fall_back(message)
    meant = await turn.inference.analyse(turn.bot.model, payload)
    drop_undeclared_entities(meant.parse, turn.tracker.domain, turn.tracker)
    message.parse_data = meant.parse
    return _after_press(knowledge, analysis, press, meant, context)


def _is_withdrawn_offer(payload: str, tracker: Tracker) -> bool:
    """Whether it takes up a "Did you mean" for an intent that the model has since lost.

    Read as words, the intent's name could pass for another request.
    """
    if not payload.startswith("/") or parse_intent_message(payload, tracker.domain):
        return False
    context = Context.of(tracker)
    is_offer = context.has_suggested or tracker.current.loop_name == TWO_STAGE_FALLBACK
    return is_offer and any(button.payload == payload for button in context.buttons)


def _not_understood(text: str) -> dict[str, Any]:
    intent = {"name": NLU_FALLBACK, "confidence": 1.0}
    return {"text": text, "intent": intent, "entities": [], "intent_ranking": [intent]}


def _fall_back(message: UserUttered) -> Understanding:
    reason = "the intent that was offered is gone"
    command = Command("answer_intent", message.text or "", reason, intent=NLU_FALLBACK)
    return Understanding([command], {})


def _reminded(message: UserUttered, knowledge: Knowledge) -> Understanding:
    """A reminder that a rule or story handles is a request, and never the answer to a question."""
    kind: Kind = (
        "start_task" if knowledge.routes.forms.get(str(message.intent)) else "answer_intent"
    )
    command = Command(kind, message.text or "", "a reminder", intent=message.intent)
    return Understanding([command], {})


def _with_payload(text: str, press: Press) -> str:
    """The message with a button's payload in place of the words that name it."""
    payload = press.button.payload
    return payload if payload.startswith("/") else text[: press.start] + payload + text[press.end :]


def _after_press(
    knowledge: Knowledge, typed: Analysis, press: Press, meant: Analysis, context: Context
) -> Understanding:
    commands, answer = understand(knowledge, meant, context)
    rest = [c for c in typed.clauses if c.end <= press.start or c.end > press.end]
    if rest and not meant.clauses:  # an `/intent` payload has no room for what else was said
        more = understand(knowledge, replace(typed, clauses=rest), context).commands
        asked = [c for c in more if c.kind == "answer_intent" and c.text != typed.text]
        given = [c for c in more if c.kind in ("set_slot", "correct_slot") and not c.intent]
        given = [command for command in given if command.slot != context.asked]
        # As with any yes, a change beside it means that the form must ask again.
        is_taken_back = given and any(command.kind in ("yes", "no") for command in commands)
        commands = [*asked, *([] if is_taken_back else commands), *given]
        values = {} if is_taken_back else answer.get(SLOT_VALUES, {})
        answer = answer | {SLOT_VALUES: values | {c.slot: c.value for c in given}}
    words, button = typed.text[press.start : press.end], press.button
    pressing = Command("press_button", words, f"it names '{button.title}'", value=button.payload)
    return Understanding([pressing, *commands], answer)
