"""Gives the open form a message that only the author's code or mappings can read."""

from assistant._conversation.commands import Command
from assistant._conversation.events import SLOT_VALUES
from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.context import Context
from assistant._repair.knowledge import INFORM, Knowledge
from assistant._repair.reader import Understanding


def left_to_the_form(
    commands: list[Command], knowledge: Knowledge, analysis: Analysis, context: Context
) -> Understanding | None:
    """What takes the place of `commands`, if anything. The form may still reject the message."""
    if context.form is None or context.asked is None or len(commands) != 1:
        return None
    command, entities = commands[0], analysis.parse["entities"]
    fields = knowledge.fields.of(context.form, [*context.form.required_slots, context.asked])
    if command.kind in ("unclear", "resume"):
        # A custom component need not say where in the text it found an entity.
        unplaced = {entity["entity"] for entity in entities if "start" not in entity}
        others = [f.name for f in fields if unplaced.isdisjoint(m.entity for m in f.mappings)]
        if len(others) < len(fields):
            answer = Command("answer_form", analysis.text, "a mapping reads its entity")
            return Understanding([answer], {SLOT_VALUES: dict.fromkeys(others)})
    intent, is_question = command.intent, any(clause.is_question for clause in analysis.clauses)
    is_move = intent in knowledge.spec.aliases or intent in context.form.ignored_intents
    if command.kind != "answer_intent" or is_question or is_move:
        return None
    asked = [field for field in fields if field.name == context.asked]
    is_answer = intent == INFORM or any(intent in m.intents for f in asked for m in f.mappings)
    if context.form.name in context.tracker.domain.actions or any(
        f.kind == "custom" for f in asked
    ):
        is_answer |= bool(entities) or intent in knowledge.routes.informing
    if not is_answer:
        return None
    answer = Command("answer_form", analysis.text, "its intent gives values")
    # The whole message's intent may be a yes that the rest of it takes back.
    return Understanding(
        [answer], {"intent": command.parse_data.get("intent") or analysis.parse["intent"]}
    )
