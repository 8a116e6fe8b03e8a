"""The step that extracts entities with the trained tagger."""

import msgspec
from msgspec import Struct, field

from assistant._nlu.entities.entity import ATTRIBUTES, Entity, add_entities, overlap
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.patterns import PatternMatch
from assistant._nlu.steps.base import NluStep, ParseData, Planner, StepFiles
from assistant._nlu.steps.spacy_entities import SpacyEntityStep
from assistant._plugins.namespace import Namespace
from assistant._plugins.options import Options

ANNOTATIONS = "annotations.json"


class KnownAnnotations(Struct, frozen=True):
    """The examples' own annotations, which take precedence over the tagger's predictions."""

    by_text: dict[str, list[Entity]] = field(name="by_text")
    # For a marked part of a word, as in "[Kranken](kind)versicherung": by entity and whole word,
    # how many characters to leave off at each end.
    trims: dict[str, dict[str, tuple[int, int]]] = field(name="trims")
    with_lookup: list[str] = field(name="listed")  # the entities that have a lookup table


class TaggerStep(NluStep, tag="Entities"):
    seed: int | None = field(name="seed", default=None)
    # None follows the examples.
    split_by_comma: bool | dict[str, bool] | None = field(name="split_by_comma", default=None)

    components = ("CRFEntityExtractor", "MitieEntityExtractor", "ner_crf", "ner_mitie")
    described_as = "the entity tagger"
    uses_encoder = learns_entities = True
    trained_by = "assistant._training.entities.steps:train_tagger"

    @classmethod
    def plan(cls, options: Options, planner: Planner) -> None:
        expected = "true, false, or a map from entities to those"
        split = options.get("split_entities_by_comma", bool | dict[str, bool], expected)
        if (seed := options.integer("random_seed")) is not None:
            planner.seed = seed
        earlier = next((step for step in planner.steps if isinstance(step, cls)), None)
        if earlier is None:
            # spaCy gives way to what the examples teach, so it must come after the tagger.
            index = [*map(type, planner.steps), SpacyEntityStep].index(SpacyEntityStep)
            planner.steps.insert(index, cls(options.name, seed, split))
        elif split is not None:  # a second tagger would find the same, so only its option counts
            earlier.split_by_comma = split

    def load(self, files: StepFiles, namespace: Namespace) -> None:
        from assistant._nlu.entities.tagger import Tagger

        self._tagger = Tagger(files)
        self._annotations = msgspec.json.decode(files[ANNOTATIONS], type=KnownAnnotations)

    def prefetch(self, doc: Doc) -> None:
        self._tagger.prefetch(doc)

    def process(self, doc: Doc, data: ParseData) -> None:
        text = doc.text
        if annotated := self._annotations.by_text.get(text):
            found = [{**entity, "confidence_entity": 1.0} for entity in annotated]
        else:
            whole = self._completed(self._tagger.tag(doc), doc.matches)
            found = [self._trimmed(entity, text) for entity in whole]
        found = self._split_or_joined(found, text)
        for entity in found:
            entity["value"] = text[entity["start"] : entity["end"]]
            entity["extractor"] = self.name
        add_entities(data["entities"], found, override=False)

    def _completed(self, entities: list[Entity], matches: list[PatternMatch]) -> list[Entity]:
        """Extends an entity to the whole entry of its lookup table, unless another is there."""
        for name, start, end in matches:
            if name not in self._annotations.with_lookup:
                continue
            whole = {"start": start, "end": end}
            parts = [entity for entity in entities if overlap(entity, whole)]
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

    def _split_or_joined(self, entities: list[Entity], text: str) -> list[Entity]:
        choice = self.split_by_comma
        result: list[Entity] = []
        for entity in entities:
            split = choice.get(entity["entity"]) if isinstance(choice, dict) else choice
            if split:
                result += _split_at_commas(entity, text)
            elif split is False and result and _continues(result[-1], entity, text):
                result[-1]["end"] = entity["end"]
            else:
                result.append(entity)
        return result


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
