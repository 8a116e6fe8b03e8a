"""Turns an analysed message into commands, given the conversation so far."""

from assistant._conversation.commands import Command
from assistant._dialogue.loops.memory import skipped_slots
from assistant._dialogue.loops.stale import has_lost_question
from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.bare_answers import bare_answer
from assistant._repair.context import Context
from assistant._repair.form.reader import FormReader
from assistant._repair.form.understanding import understand_in_form
from assistant._repair.knowledge import Knowledge
from assistant._repair.negated_entities import without_negated
from assistant._repair.outside_form import OutsideForm
from assistant._repair.reader import Reader, Understanding
from assistant._repair.slots import with_values

_USUAL_ALIASES = {"affirm": "yes", "deny": "no"}  # for a bot that has no examples of them


def understand(knowledge: Knowledge, analysis: Analysis, context: Context) -> Understanding:
    if not analysis.clauses:
        return _named_intent(Reader(knowledge, analysis, context))
    if context.form is None:
        reader = OutsideForm(knowledge, analysis, context)
        found = reader.understand()
        is_aside = any(command.kind in ("repeat", "wait") for command in found.commands)
        return without_negated(reader, found if is_aside else bare_answer(reader) or found)
    if answer := context.answer_to_offer(analysis, knowledge.lexicon):
        stops = answer == "yes" and not context.has_suggested
        command = Command(
            "cancel" if stops else "resume", analysis.text, f"a {answer} to the offer"
        )
        return Understanding([command], {})
    if analysis.sole_answer == "no" and _is_past_last_question(context):
        reason = "a no to a last question that the form has since lost"
        return Understanding([Command("cancel", analysis.text, reason)], {})
    return understand_in_form(FormReader(knowledge, analysis, context, context.form))


def _is_past_last_question(context: Context) -> bool:
    """Whether the form would now be done, though the user was perhaps asked to confirm it."""
    form, current = context.form, context.tracker.current
    if not (form and form.required_slots and context.asked and has_lost_question(context.tracker)):
        return False
    skipped = skipped_slots(form.name, current)
    return all(current.slots.get(n) is not None or n in skipped for n in form.required_slots)


def _named_intent(reader: Reader) -> Understanding:
    """An `/intent` message is certain, so the author's mappings read its entities."""
    parse, form, reason = reader.analysis.parse, reader.context.form, "named outright"
    text, intent = parse["text"], parse["intent"]["name"]
    if reader.is_request(intent) and reader.is_task(intent):
        return Understanding([Command("start_task", text, reason, intent=intent)], {})
    for field in reader.knowledge.fields.of(form, [reader.context.asked or ""]) if form else ():
        act = reader.knowledge.spec.aliases.get(intent) or _USUAL_ALIASES.get(intent)
        if field.kind == "consent" and field.is_typed and act in ("yes", "no"):
            consent = Command(
                "yes" if act == "yes" else "no", text, reason, field.name, act == "yes"
            )
            return Understanding([consent], with_values(reader, parse, [], [consent]))
        is_mapped = field.kind == "custom" or any(intent in m.intents for m in field.mappings)
        if is_mapped or parse["entities"] or intent not in reader.routes.handled:
            return Understanding([Command("answer_form", text, reason)], {})
    if has_lost_question(reader.context.tracker) and intent not in reader.routes.handled:
        return Understanding([Command("answer_form", text, reason)], {})
    if form and reader.context.asked and reader.is_own_task(intent):
        return Understanding([Command("resume", text, reason)], {})
    return Understanding([Command("answer_intent", text, reason, intent=intent)], {})
