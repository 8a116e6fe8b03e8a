"""Takes a bare value for the answer that it is outside a form, whatever intent it resembles."""

from assistant._conversation.commands import Command
from assistant._conversation.serialisation import Json
from assistant._project.model.domain import NLU_FALLBACK, SlotMapping
from assistant._repair.analysis.mentions import Mention, mention_of
from assistant._repair.knowledge import INFORM
from assistant._repair.model import OWN_INTENT
from assistant._repair.reader import Reader, Understanding

_VALUE = 0.15  # the probability that a clause gives a value, from which it may be a name
_PLAUSIBLE, _LIKELY = 0.2, 0.5
_SURE, _VERY_SURE = 0.8, 0.9  # the confidence from which another intent is no answer
_LONGEST_NAME = 3  # words, of one that nothing but the question marks as a name


def bare_answer(reader: Reader) -> Understanding | None:
    """Understands "Hope" after a story's `utter_ask_town`, and "Coeur d'Alene" at any time."""
    analysis, parse = reader.analysis, reader.analysis.parse
    intent, entities = parse["intent"], parse["entities"]
    variants = reader.routes.variants(INFORM)
    may_inform = intent["confidence"] < _VERY_SURE or intent["name"] in variants
    is_values = may_inform and _has_only_values(reader, variants)
    if is_values or (variants and _is_unclear_statement(reader)):
        return _answer(reader, {"name": INFORM, "confidence": 1.0}, entities, "it gives values")
    mapping, first = _asked_mapping(reader), analysis.clauses[0]
    is_question = first.is_question and len(first.words) > _LONGEST_NAME
    if mapping is None or is_question or reader.lexicon.question_starts(first.words):
        return None
    answers = [name for name in mapping.intents or reader.routes.informing if reader.expects(name)]
    is_tagged = any(entity["entity"] == mapping.entity for entity in entities)
    if intent["name"] in answers:  # a longer message may hold more requests
        is_clear = is_tagged and analysis.clauses[1:] and intent["confidence"] >= _SURE
    else:
        is_clear = intent["confidence"] >= (_VERY_SURE if is_tagged else _SURE)
    if is_clear or not answers:
        return None
    if not is_tagged:
        if (name := _name_in(reader)) is None:
            return None
        span = {"start": name.start, "end": name.end, "value": analysis.text[name.start : name.end]}
        found = {"entity": mapping.entity, **span, "extractor": "repair"}
        entities = [*(e for e in entities if not name.overlaps(mention_of(e))), found]
    if intent["name"] not in answers or intent["confidence"] < _LIKELY:
        intent = {"name": INFORM if INFORM in answers else min(answers), "confidence": 1.0}
    return _answer(reader, intent, entities, f"it gives the {mapping.entity}, as asked")


def _answer(reader: Reader, intent: Json, entities: list[Json], reason: str) -> Understanding:
    text, parse = reader.analysis.text, {"intent": intent, "entities": entities}
    command = Command("answer_intent", text, reason, intent=intent["name"], parse_data=parse)
    return Understanding([command], {})


def _has_only_values(reader: Reader, variants: set[str]) -> bool:
    """Whether the message is only entities that `inform` takes, and no variant fits them."""
    parse = reader.analysis.parse
    values = [mention_of(entity) for entity in parse["entities"] if reader.takes(INFORM, [entity])]
    if not values or (values[1:] and parse["intent"]["name"] in variants):
        return False
    words = (word for clause in reader.analysis.clauses for word in clause.words)
    rest = {word.text for word in words if not any(value.covers(word) for value in values)}
    links = reader.lexicon["joining"] | reader.lexicon["locating"] | reader.lexicon["determiner"]
    return rest <= links and INFORM in reader.routes.handled


def _is_unclear_statement(reader: Reader) -> bool:
    """Whether the pipeline fell back on a message that asks nothing, and has a value."""
    parse, is_question = reader.analysis.parse, any(c.is_question for c in reader.analysis.clauses)
    has_guess = any(item["confidence"] > _PLAUSIBLE for item in parse["intent_ranking"][1:])
    is_unclear = parse["intent"]["name"] == NLU_FALLBACK and not has_guess
    return is_unclear and not is_question and reader.takes(INFORM, parse["entities"])


def _asked_mapping(reader: Reader) -> SlotMapping | None:
    """The mapping of the slot that the bot has just asked for, if that slot holds a name."""
    said = reader.context.said
    asked = str((said[-1].metadata or {}).get("utter_action")) if said else ""
    slot = reader.domain.slots.get(asked.removeprefix("utter_ask_"))
    names = reader.knowledge.name_entities
    return next((m for m in (slot.mappings if slot else ()) if m.entity in names), None)


def _name_in(reader: Reader) -> Mention | None:
    """All of a short message that looks like a value, or else the likeliest name in it."""
    analysis, lexicon = reader.analysis, reader.lexicon
    clauses = [c for c in analysis.clauses if not (c.is_stock or c.is_question)]
    words = [word for clause in clauses for word in clause.words]
    while words[1:] and words[-1].text in lexicon["carrier"] - lexicon["interjection"]:
        del words[-1]
    is_value = all(c.probability(INFORM, OWN_INTENT + INFORM) > _VALUE for c in clauses)
    is_new = any(word.text.isalnum() and lexicon.is_new(word.text) for word in words)
    is_short = len(words) <= _LONGEST_NAME and not lexicon.occurs("negation", words)
    if is_value and is_new and is_short:
        is_term = any(word.text in reader.knowledge.term_words for word in words)
        return None if is_term else Mention("proper", words[0].start, words[-1].end)
    names = (m for m in analysis.mentions if m.kind == "proper" and any(map(m.covers, words)))
    return max(names, key=lambda name: name.confidence, default=None)
