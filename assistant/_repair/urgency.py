"""Answers an urgent intent first, wherever in a message it is and whatever the bot had asked."""

from assistant._conversation.commands import Command
from assistant._project.model.domain import NLU_FALLBACK
from assistant._repair.reader import Reader, Understanding, with_intent

_ASIDES = ("clarify", "unclear", "wait", "repeat")


def with_urgent_first(reader: Reader, understanding: Understanding) -> Understanding:
    """The message's other requests follow, so that a false alarm costs the user little."""
    commands, analysis = understanding.commands, reader.analysis
    for name, score in analysis.urgency.items():
        is_best = analysis.parse["intent"]["name"] == name
        if score < (reader.domain.intents[name].urgent_from or 0) and not is_best:
            continue
        parse, reason = with_intent({}, name, score), f"urgent, with a score of {score:.2f}"
        urgent = Command("answer_intent", analysis.text, reason, intent=name, parse_data=parse)
        first = [command for command in commands if command.intent == name] or [urgent]
        rest = [
            c for c in commands if c.intent not in (name, NLU_FALLBACK) and c.kind not in _ASIDES
        ]
        if is_best:  # a clause with no value is then a part of it
            rest = [c for c in rest if c.kind != "answer_intent" or c.parse_data.get("entities")]
        commands = [*first, *(rest or _for_values(reader))]
    return understanding._replace(commands=commands)


def _for_values(reader: Reader) -> list[Command]:
    """The request that the message's entities are for, as in "an ER in Leeds, he's choking"."""
    parse, reason = reader.analysis.parse, "its entities"
    for item in parse.get("intent_ranking") or ():
        name, meant = item["name"], {"intent": item, "entities": parse["entities"]}
        if reader.routes.variants(name) and reader.takes(name, parse["entities"]):
            return [Command("answer_intent", parse["text"], reason, intent=name, parse_data=meant)]
    return []
