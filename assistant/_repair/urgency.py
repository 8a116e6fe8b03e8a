"""Answers an urgent intent first, wherever in a message it is and whatever the bot had asked."""

from assistant._conversation.commands import Command
from assistant._project.model.domain import NLU_FALLBACK, Domain
from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.reader import Understanding, with_intent

_ASIDES = ("clarify", "unclear", "wait", "repeat")


def with_urgent_first(
    understanding: Understanding, analysis: Analysis, domain: Domain
) -> Understanding:
    """The message's other requests follow, so that a false alarm costs the user nothing."""
    commands = understanding.commands
    for name, score in analysis.urgency.items():
        is_best = analysis.parse["intent"]["name"] == name
        if score < (domain.intents[name].urgent_from or 0) and not is_best:
            continue
        parse, reason = with_intent({}, name, score), f"urgent, with a score of {score:.2f}"
        urgent = Command("answer_intent", analysis.text, reason, intent=name, parse_data=parse)
        first = [command for command in commands if command.intent == name] or [urgent]
        rest = [
            c for c in commands if c.intent not in (name, NLU_FALLBACK) and c.kind not in _ASIDES
        ]
        if is_best:  # a clause with no value is then part of it
            rest = [c for c in rest if c.kind != "answer_intent" or c.parse_data.get("entities")]
        commands = [*first, *rest]
    return understanding._replace(commands=commands)
