"""Checks NLU data against itself and against the domain."""

from assistant._project.formatting import quoted
from assistant._project.model.domain import BUILT_IN_INTENTS, Domain
from assistant._project.model.nlu_data import Example, NluData
from assistant._project.problems import Problems


def check_examples(nlu: NluData, problems: Problems) -> None:
    first: dict[str, Example] = {}
    conflicts = []
    for example in nlu.examples:
        if example.intent is not None:
            other = first.setdefault(example.text, example)
            if other.full_intent != example.full_intent:
                conflicts.append((example, other))
    if conflicts:
        example, other = conflicts[0]
        more = dict.fromkeys(later.text[:40] for later, _ in conflicts if later.text != other.text)
        problems.warn(
            example.place,
            f"'{example.text[:80]}' is an example of '{example.full_intent}', and of "
            f"'{other.full_intent}' at {other.place}. Keep it under one intent."
            + (f" Likewise {quoted(more)}." if more else ""),
        )


def check_coverage(nlu: NluData, domain: Domain, problems: Problems) -> None:
    covered = {*BUILT_IN_INTENTS, *(example.intent for example in nlu.examples)}
    uncovered = [name for name in domain.intents if name not in covered]
    if uncovered and nlu.examples:
        problems.warn(
            domain.intents[uncovered[0]].place,
            f"there are no examples of {quoted(uncovered)}, so only a payload such as "
            f"/{uncovered[0]} can express it. Add examples if users are to type it.",
        )


def check_retrieval_responses(nlu: NluData, domain: Domain, problems: Problems) -> None:
    unanswered: dict[str, Example] = {}
    for example in nlu.examples:
        if example.response_key and f"utter_{example.full_intent}" not in domain.responses:
            unanswered.setdefault(example.full_intent or "", example)
    if unanswered:
        name, example = next(iter(unanswered.items()))
        problems.warn(
            example.place,
            f"there is no answer to {quoted(unanswered)}. Add a response such as 'utter_{name}'.",
        )
