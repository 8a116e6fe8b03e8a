"""Takes the entities that are ruled out from a request that comes outside a form."""

import re

from assistant._nlu.entities.entity import Entity
from assistant._project.model.domain import NLU_FALLBACK
from assistant._repair.analysis.mentions import mention_of
from assistant._repair.analysis.quantities import KINDS
from assistant._repair.reader import Reader, Understanding
from assistant._repair.values.negation import NegationFinder
from assistant._repair.words import split_words

NEGATED = "negated"  # the role of an entity that is ruled out

_PUNCTUATION = re.compile(r"[.,;:!?]|\s-")


def without_negated(reader: Reader, understanding: Understanding) -> Understanding:
    """Takes from each request the entities that are ruled out, as in "not Leeds, York".

    One stays, with the role `negated`, if a slot's mapping reads that role.
    """
    for command in understanding.commands:
        entities = command.parse_data.get("entities") if command.kind == "answer_intent" else None
        if entities and command.intent != NLU_FALLBACK:
            command.parse_data["entities"] = _revised(reader, entities, str(command.intent))
    return understanding


def _revised(reader: Reader, entities: list[Entity], intent: str) -> list[Entity]:
    quantities = {p.entity for p in reader.knowledge.spec.profiles if p.kind in KINDS}
    placed = [e for e in entities if "start" in e and e["entity"] not in quantities]
    negated = [
        e for e in placed if _is_negated(reader, e, placed) or _is_corrected(reader, e, placed)
    ]
    meant = {e["entity"] for e in placed if e not in negated}
    mappings = (mapping for slot in reader.domain.slots.values() for mapping in slot.mappings)
    excludable = {mapping.entity for mapping in mappings if mapping.role == NEGATED}
    revised = []
    for entity in entities:
        is_replaced = entity in negated and entity["entity"] in meant
        is_excluded = entity in placed and _is_excluded(reader, entity)
        if entity["entity"] in excludable and (is_replaced or is_excluded):
            revised.append(entity | {"role": NEGATED})
        elif is_excluded and not is_replaced and reader.routes.alike(intent):
            revised.append(entity | {"value": None})  # which empties its slot
        elif not is_replaced:  # it may be what the intent is about: "I don't like olives"
            revised.append(entity)
    return revised


def _is_negated(reader: Reader, entity: Entity, entities: list[Entity]) -> bool:
    mention, finder = mention_of(entity), NegationFinder(reader.analysis, reader.lexicon)
    for clause in reader.analysis.clauses:
        if clause.start <= mention.start < clause.end:
            values = [m for m in map(mention_of, entities) if clause.start <= m.start < clause.end]
            return finder.is_negated(mention, clause, values) or _is_excluded(reader, entity)
    return False


def _is_corrected(reader: Reader, entity: Entity, entities: list[Entity]) -> bool:
    """Whether it is the first of "Leeds, sorry, York"."""
    later = (
        e for e in entities if e["entity"] == entity["entity"] and e["start"] > entity["start"]
    )
    between = (reader.analysis.text[entity["end"] : other["start"]] for other in later)
    return any(reader.lexicon.occurs("self_correction", split_words(text)) for text in between)


def _is_excluded(reader: Reader, entity: Entity) -> bool:
    """Whether it directly follows "no", "not", "drop" or the like, within one phrase."""
    lexicon, text = reader.lexicon, reader.analysis.text[: entity.get("start", 0)]
    before = split_words(_PUNCTUATION.split(text)[-1])
    spans = (span for name in ("negation", "removal") for span in lexicon.find(name, before))
    gaps = (before[span.stop :] for span in spans)
    return any(all(word.text in lexicon["excluding"] for word in gap) for gap in gaps)
