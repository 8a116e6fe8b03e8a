"""Turns an analysed message into commands, given the conversation so far."""

from assistant._conversation.commands import Command
from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.context import Context
from assistant._repair.form.reader import FormReader
from assistant._repair.form.understanding import understand_in_form
from assistant._repair.knowledge import Knowledge
from assistant._repair.outside_form import OutsideForm
from assistant._repair.reader import Reader, Understanding
from assistant._repair.slots import with_values

_USUAL_ALIASES = {"affirm": "yes", "deny": "no"}  # for a bot that has no examples of them


def understand(knowledge: Knowledge, analysis: Analysis, context: Context) -> Understanding:
    if not analysis.clauses:
        return _named_intent(Reader(knowledge, analysis, context))
    if context.form is None:
        return OutsideForm(knowledge, analysis, context).understand()
    if answer := context.answer_to_offer(analysis, knowledge.lexicon):
        stops = answer == "yes" and not context.has_suggested
        command = Command(
            "cancel" if stops else "resume", analysis.text, f"a {answer} to the offer"
        )
        return Understanding([command], {})
    return understand_in_form(FormReader(knowledge, analysis, context, context.form))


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
    if form and reader.context.asked and reader.is_own_task(intent):
        return Understanding([Command("resume", text, reason)], {})
    return Understanding([Command("answer_intent", text, reason, intent=intent)], {})
