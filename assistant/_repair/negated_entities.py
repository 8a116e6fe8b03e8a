"""Takes the entities that are ruled out from a request that comes outside a form."""

import re
from collections.abc import Iterator

from assistant._nlu.entities.entity import Entity
from assistant._repair.analysis.mentions import mention_of
from assistant._repair.analysis.quantities import KINDS
from assistant._repair.reader import Reader, Understanding
from assistant._repair.values.negation import NegationFinder
from assistant._repair.words import split_words

NEGATED = "negated"  # the role of an entity that is ruled out

_PUNCTUATION = re.compile(r"[.,;:!?]|\s-")


def without_negated(reader: Reader, understanding: Understanding) -> Understanding:
    """Revises each request that gives values, so that "not Leeds, York" gives York alone."""
    for command in understanding.commands:
        entities = command.parse_data.get("entities") if command.kind == "answer_intent" else None
        if entities and reader.gives_values(str(command.intent)):
            command.parse_data["entities"] = [*_revised(reader, entities)]
    return understanding


def _revised(reader: Reader, entities: list[Entity]) -> Iterator[Entity]:
    mapped = [(s, mapping) for s in reader.domain.slots.values() for mapping in s.mappings]
    excludable = {mapping.entity for _, mapping in mapped if mapping.role == NEGATED}
    # "No nuts, no eggs" fills a list, and "not under 4" gives a limit.
    listed = {mapping.entity for slot, mapping in mapped if slot.type == "list"} - excludable
    revisable = {p.entity for p in reader.knowledge.spec.profiles if p.kind not in KINDS} - listed
    placed = [e for e in entities if {"start", "end"} <= e.keys() and e["entity"] in revisable]
    negated = [entity for entity in placed if _is_negated(reader, entity, placed)]
    affirmed = [entity for entity in placed if entity not in negated]
    negated += [entity for entity in affirmed if _is_corrected(reader, entity, affirmed)]
    meant = {entity["entity"] for entity in placed if entity not in negated}
    for entity in entities:
        is_replaced = entity in negated and entity["entity"] in meant
        if not (is_replaced or (entity in placed and is_excluded(reader, entity))):
            yield entity
        elif entity["entity"] in excludable:
            yield entity | {"role": NEGATED}
        elif not is_replaced:
            yield _after_comma(reader, entity) or entity | {"value": None}  # None empties its slot


def _after_comma(reader: Reader, entity: Entity) -> Entity | None:
    """The second name of "not Leeds, York", which the tagger has taken for one."""
    text, end = reader.analysis.text, entity["end"]
    for match in reader.analysis.mentions:
        is_entry = (match.kind, match.value, match.end) == ("match", entity["entity"], end)
        if is_entry and text[entity["start"] : match.start].rstrip().endswith(","):
            return entity | {"start": match.start, "value": text[match.start : end]}
    return None


def _is_negated(reader: Reader, entity: Entity, entities: list[Entity]) -> bool:
    mention, finder = mention_of(entity), NegationFinder(reader.analysis, reader.lexicon)
    for clause in reader.analysis.clauses:
        if clause.start <= mention.start < clause.end:
            values = [m for m in map(mention_of, entities) if clause.start <= m.start < clause.end]
            return finder.is_negated(mention, clause, values) or is_excluded(reader, entity)
    return False


def _is_corrected(reader: Reader, entity: Entity, entities: list[Entity]) -> bool:
    """Whether it is the first of "Leeds, sorry, York"."""
    starts = (other["start"] for other in entities if other["entity"] == entity["entity"])
    between = (reader.analysis.text[entity["end"] : start] for start in starts)
    return any(reader.lexicon.occurs("self_correction", split_words(text)) for text in between)


def is_excluded(reader: Reader, entity: Entity) -> bool:
    """Whether it directly follows "no", "not", "drop" or the like, within one phrase."""
    lexicon, text = reader.lexicon, reader.analysis.text[: entity.get("start", 0)]
    before = split_words(_PUNCTUATION.split(text)[-1])
    spans = (span for name in ("negation", "removal") for span in lexicon.find(name, before))
    gaps = (before[span.stop :] for span in spans)
    return any(all(word.text in lexicon["excluding"] for word in gap) for gap in gaps)
