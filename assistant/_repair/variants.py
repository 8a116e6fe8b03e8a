"""Tells one request that is put in several clauses, or fits several intents, from two requests."""

from dataclasses import replace

from assistant._conversation.serialisation import Json
from assistant._nlu.entities.entity import Entity
from assistant._project.model.domain import NLU_FALLBACK
from assistant._repair.analysis.acts import Clause
from assistant._repair.analysis.mentions import mention_of
from assistant._repair.knowledge import INFORM, SMALL_TALK
from assistant._repair.negated_entities import is_excluded
from assistant._repair.reader import Reader, Request, with_intent
from assistant._repair.requests import entities_in

_PLAUSIBLE, _LIKELY, _EVEN, _SURE, _VERY_SURE = 0.2, 0.3, 0.5, 0.6, 0.9


def pooled(reader: Reader, request: Request) -> Request:
    """Adds the confidences of the intent's variants, since doubt between those is none."""
    ranking = [i for i in request.parse.get("intent_ranking") or () if i["name"] != NLU_FALLBACK]
    intent = ranking[0]["name"] if ranking and request.intent == NLU_FALLBACK else request.intent
    if not reader.routes.variants(intent):
        return request
    if rival := _rival_of_empty_inform(reader, intent, ranking):
        return Request(request.clause, with_intent(request.parse, *rival))
    intent = _without_doubtful_change(reader, intent, ranking)
    own, variants = _implied_values(reader, intent), reader.routes.variants(intent)
    agreeing = {other for other in variants if _agree(own, _implied_values(reader, other))}
    confidence = sum(item["confidence"] for item in ranking if item["name"] in {intent, *agreeing})
    if confidence <= (_LIKELY if request.intent == NLU_FALLBACK else request.confidence):
        return request
    return Request(request.clause, with_intent(request.parse, intent, confidence))


def _rival_of_empty_inform(
    reader: Reader, intent: str, ranking: list[Json]
) -> tuple[str, float] | None:
    """A close runner-up and its new confidence, if the best is an `inform` that has no value."""
    own = {intent, *reader.routes.variants(intent)}
    rival = next((item for item in ranking if item["name"] not in own), None)
    is_empty = intent == INFORM and not reader.analysis.parse["entities"]
    if is_empty and rival and rival["confidence"] > max(ranking[0]["confidence"] / 2, _PLAUSIBLE):
        return rival["name"], rival["confidence"] + ranking[0]["confidence"]
    return None


def _without_doubtful_change(reader: Reader, intent: str, ranking: list[Json]) -> str:
    """The intent or, if it is doubtful and would change a slot, a variant that does not."""
    implied = _implied_values(reader, intent).items()
    is_change = any(reader.slots[slot] not in (None, value) for slot, value in implied)
    if not (is_change and reader.analysis.parse["entities"] and ranking[0]["confidence"] < _EVEN):
        return intent
    plain = (item["name"] for item in ranking if not _implied_values(reader, item["name"]))
    return next((name for name in plain if name in reader.routes.variants(intent)), intent)


def is_background(reader: Reader, request: Request, whole: Request) -> bool:
    """Whether a clause is only the reason for the message's request, or one of its values."""
    clause, analysis, lexicon = request.clause, reader.analysis, reader.lexicon
    entities = entities_in(reader, [clause])
    is_about_items = reader.is_about_items(whole.intent)
    if is_about_items and analysis.clauses[1:] and _has_only_values(reader, clause, entities):
        return True
    if request.full_intent == whole.full_intent or not analysis.clauses[1:]:
        return False
    if request.intent in analysis.urgency:  # that is judged on the whole message
        return True
    if reader.knowledge.spec.aliases.get(whole.intent) in SMALL_TALK:  # "thanks, I'll call them"
        return reader.is_about_items(request.intent) and not (entities or clause.is_question)
    if variants := reader.routes.variants(whole.intent):
        # "He fell, and is doing ok" has no question, though a clause of it begins like one.
        is_asked = lexicon.occurs("question_word", clause.words)
        is_asked |= analysis.text[clause.end :].startswith("?")
        least = _SURE if is_asked else _VERY_SURE
        return request.intent not in variants and request.confidence <= least
    if reader.routes.variants(request.intent):  # such an intent gives values
        is_sure = request.confidence > _VERY_SURE and not entities
        return not (reader.takes(request.intent, entities) or clause.is_question or is_sure)
    is_item = is_about_items and reader.takes(whole.intent, entities)
    return is_item and request.intent != whole.intent and not lexicon.question_starts(clause.words)


def _has_only_values(reader: Reader, clause: Clause, entities: list[Entity]) -> bool:
    rest = {w.text for w in clause.words if not any(mention_of(e).overlaps(w) for e in entities)}
    return bool(entities) and rest <= reader.lexicon["joining"] | reader.lexicon["definite"]


def merged(reader: Reader, requests: list[Request], whole: Request) -> list[Request]:
    """Joins the clauses whose intents are variants, as in "he needs a flat, and is in Leeds"."""
    groups: list[list[Request]] = []
    for request in requests:
        variants = reader.routes.variants(request.intent)
        if groups and variants and groups[-1][0].intent in {request.intent, *variants}:
            groups[-1].append(request)
        else:
            groups.append([request])
    text, joined = reader.analysis.text, []
    for at, (first, *others) in enumerate(groups):
        if not (variants := reader.routes.variants(first.intent)):
            joined.append(first)
            continue
        readings = [whole] if whole.intent in {first.intent, *variants} else []
        readings += sorted([first, *others], key=lambda request: -request.confidence)
        # An intent that fills a slot says more than one that does not, unless an entity fills it.
        is_settled = reader.analysis.parse["intent"]["confidence"] > _VERY_SURE
        sure = (reading for reading in readings if reading.confidence > _SURE and not is_settled)
        filling = (r for r in sure if _implied_values(reader, r.intent).keys() - _filled(reader))
        start = groups[at - 1][-1].clause.end if at else 0
        end = groups[at + 1][0].clause.start if groups[at + 1 :] else len(text)
        clause = replace(first.clause, text=text[start:end].strip(), start=start, end=end)
        joined.append(Request(clause, next(filling, readings[0]).parse))
    return joined


def _implied_values(reader: Reader, intent: str) -> dict[str, object]:
    """The values that the intent gives to slots, by their `from_intent` mappings."""
    return {
        slot.name: mapping.value
        for slot in reader.domain.slots.values()
        for mapping in slot.mappings
        if mapping.type == "from_intent" and intent in mapping.intents
    }


def _filled(reader: Reader) -> set[str]:
    """The slots for which the message has an entity that has no role and is not ruled out."""
    entities = reader.analysis.parse["entities"]
    named = {e["entity"] for e in entities if not (e.get("role") or is_excluded(reader, e))}
    slots = reader.domain.slots.values()
    return {slot.name for slot in slots if any(m.entity in named for m in slot.mappings)}


def _agree(one: dict[str, object], other: dict[str, object]) -> bool:
    return all(one[slot] == other[slot] for slot in one.keys() & other.keys())
