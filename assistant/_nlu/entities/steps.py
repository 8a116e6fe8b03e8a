"""The steps that find entities and settle their values."""

from typing import Any

import msgspec

from assistant._nlu import settings
from assistant._nlu.entities.tagger import ATTRIBUTES, Tagger
from assistant._nlu.features.featurizer import Message, ParseData
from assistant._nlu.features.patterns import PATTERNS, Hit, Patterns
from assistant._nlu.features.tokens import fold, inside_word
from assistant._nlu.files import Files

ANNOTATIONS = "annotations.json"
RIVALS = "rivals.json"
SYNONYMS = "synonyms.json"

Entity = dict[str, Any]


class Annotations(msgspec.Struct, frozen=True):
    """What the examples say outright, which counts for more than the tagger's guess."""

    by_text: dict[str, list[Entity]]
    # For a marked part of a word, as in "[Kranken](kind)versicherung": by entity and whole word,
    # how many characters to leave off at each end.
    trims: dict[str, dict[str, tuple[int, int]]]
    listed: list[str]  # the entities that have a lookup table


def add_entities(data: ParseData, found: list[Entity], *, prevail: bool) -> None:
    """Adds entities so that no stretch of text is the same entity twice.

    Of two that overlap, the new one stays if it is to `prevail`, and takes over the other's role
    and group; otherwise it hands its own over.
    """
    earlier, added = data["entities"], []
    for new in found:
        rivals = [old for old in earlier if old["entity"] == new["entity"] and _overlap(old, new)]
        for old in rivals:
            winner, loser = (new, old) if prevail else (old, new)
            for attribute in ATTRIBUTES:
                if attribute in loser:
                    winner.setdefault(attribute, loser[attribute])
            if prevail:
                earlier.remove(old)
        if prevail or not rivals:
            added.append(new)
    earlier += added


def _overlap(first: Entity, second: Entity) -> bool:
    # A custom component's entities need not have offsets.
    return bool(first.get("start", 0) < second["end"] and second["start"] < first.get("end", 0))


class TaggerStep:
    def __init__(self, options: settings.Entities, files: Files) -> None:
        self._options = options
        self._tagger = Tagger(files)
        self._annotations = msgspec.json.decode(files[ANNOTATIONS], type=Annotations)

    def process(self, message: Message, data: ParseData) -> None:
        text = message.text
        if annotated := self._annotations.by_text.get(text):
            found = [{**entity, "confidence_entity": 1.0} for entity in annotated]
        else:
            whole = self._completed(self._tagger.tag(message), message.hits)
            found = [self._trimmed(entity, text) for entity in whole]
        found = self._with_commas_settled(found, text)
        for entity in found:
            entity["value"] = text[entity["start"] : entity["end"]]
            entity["extractor"] = self._options.name
        add_entities(data, found, prevail=False)

    def _completed(self, entities: list[Entity], hits: list[Hit]) -> list[Entity]:
        """A part of an entry of its own table grows to the whole, unless another is there."""
        for name, start, end in hits:
            if name not in self._annotations.listed:
                continue
            whole = {"start": start, "end": end}
            parts = [entity for entity in entities if _overlap(entity, whole)]
            if parts and all(
                part["entity"] == name and start <= part["start"] and part["end"] <= end
                for part in parts
            ):
                entities = [entity for entity in entities if entity not in parts[1:]]
                parts[0] |= whole
        return entities

    def _trimmed(self, entity: Entity, text: str) -> Entity:
        start, end = entity["start"], entity["end"]
        trims = self._annotations.trims.get(entity["entity"], {})
        head, tail = trims.get(text[start:end].lower(), (0, 0))
        return {**entity, "start": start + head, "end": end - tail}

    def _with_commas_settled(self, entities: list[Entity], text: str) -> list[Entity]:
        choice = self._options.split_by_comma
        settled: list[Entity] = []
        for entity in entities:
            split = choice.get(entity["entity"]) if isinstance(choice, dict) else choice
            if split:
                settled += _split_at_commas(entity, text)
            elif split is False and settled and _continues(settled[-1], entity, text):
                settled[-1]["end"] = entity["end"]
            else:
                settled.append(entity)
        return settled


def _split_at_commas(entity: Entity, text: str) -> list[Entity]:
    parts, start = [], entity["start"]
    for part in text[start : entity["end"]].split(", "):  # with the space, so not "1,000"
        if value := part.strip():
            first = start + part.index(value)
            parts.append({**entity, "start": first, "end": first + len(value)})
        start += len(part) + 2
    return parts


def _continues(first: Entity, second: Entity, text: str) -> bool:
    alike = all(first.get(key) == second.get(key) for key in ("entity", *ATTRIBUTES))
    return alike and text[first["end"] : second["start"]].strip() == ","


class MatchStep:
    """Every hit of a regex or lookup table is an entity, the longest where hits overlap."""

    def __init__(self, options: settings.Matches, files: Files) -> None:
        self._name = options.name
        self._cautious = options.cautious
        self._patterns = Patterns.load(files[PATTERNS])
        # For each pattern, the other entities that examples annotate where it matches.
        self._rivals = msgspec.json.decode(files[RIVALS], type=dict[str, set[str]])

    def process(self, message: Message, data: ParseData) -> None:
        text = message.text
        hits = self._patterns.find(text, message.tokens)
        if self._cautious:
            hits = [hit for hit in hits if stands_alone(hit, text)]
        tagged = [old for old in data["entities"] if "confidence_entity" in old and "end" in old]
        taken = bytearray(len(text))
        # Where two tables list the same words, an earlier extractor has read the context.
        seen = {(old["entity"], old.get("start"), old.get("end")) for old in data["entities"]}
        found: list[Entity] = []
        for name, start, end in sorted(hits, key=lambda h: (h.start - h.end, h not in seen)):
            new: Entity = {"entity": name, "start": start, "end": end}
            if any(taken[start:end]) or any(self._yields(new, old) for old in tagged):
                continue
            taken[start:end] = b"\1" * (end - start)
            found.append({**new, "value": text[start:end], "extractor": self._name})
        for old in tagged:
            if any(new["entity"] != old["entity"] and _overlap(old, new) for new in found):
                data["entities"].remove(old)
        add_entities(data, sorted(found, key=lambda entity: entity["start"]), prevail=True)

    def _yields(self, new: Entity, tagged: Entity) -> bool:
        """A stretch of text is one entity. This says whether the tagger's is the one."""
        if not _overlap(tagged, new):
            return False
        surplus: int = (tagged["end"] - tagged["start"]) - (new["end"] - new["start"])
        if tagged["entity"] == new["entity"]:
            return self._cautious and surplus >= 0
        return surplus > 0 or tagged["entity"] in self._rivals.get(new["entity"], ())


def stands_alone(hit: Hit, text: str) -> bool:
    return not (inside_word(text, hit.start) or inside_word(text, hit.end))


class SynonymData(msgspec.Struct, frozen=True):
    """Values by folded spelling."""

    general: dict[str, Any]
    by_entity: dict[str, dict[str, Any]]  # "one" may be 1 as a count and "first" as a choice


class SynonymStep:
    def __init__(self, options: settings.Synonyms, files: Files) -> None:
        self._name = options.name
        self._data = msgspec.json.decode(files[SYNONYMS], type=SynonymData)

    def process(self, message: Message, data: ParseData) -> None:
        for entity in data["entities"]:
            if not isinstance(entity.get("value"), str):
                continue
            spelling = fold(entity["value"])
            own = self._data.by_entity.get(entity["entity"], {})
            value = own.get(spelling, self._data.general.get(spelling))
            if value is not None:
                entity["value"] = msgspec.to_builtins(value)  # a copy, should it be a list
                entity.setdefault("processors", []).append(self._name)
