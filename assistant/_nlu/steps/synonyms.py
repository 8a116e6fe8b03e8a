"""The step that replaces an entity's value with the one that it is a synonym of."""

from collections import defaultdict
from typing import Any

import msgspec
from msgspec import Struct, field

from assistant._nlu.entities.entity import Entity
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.tokens import fold
from assistant._nlu.steps.base import NluStep, ParseData, StepFiles, Trainer
from assistant._plugins.namespace import Namespace

_SYNONYMS = "synonyms.json"


class _Synonyms(Struct, frozen=True):
    """Values by folded spelling. `by_entity` lets "one" be 1 as a count, "first" as a choice."""

    general: dict[str, Any] = field(name="general")
    by_entity: dict[str, dict[str, Any]] = field(name="by_entity")


class SynonymStep(NluStep, tag="Synonyms"):
    components = ("EntitySynonymMapper", "ner_synonyms")

    def train(self, trainer: Trainer) -> StepFiles | None:
        general: dict[str, Any] = {}
        by_entity: dict[str, dict[str, Any]] = defaultdict(dict)
        for example in trainer.data.examples:
            for mark in example.entities:
                if (written := example.text[mark.start : mark.end]) != mark.value:
                    general[fold(written)] = by_entity[mark.entity][fold(written)] = mark.value
        declared: dict[str, str] = {}
        for synonym in trainer.data.synonyms:
            for spelling in synonym.spellings:
                if declared.get(fold(spelling), synonym.value) != synonym.value:
                    trainer.progress.warn(
                        f"{synonym.place}: '{spelling}' is a synonym of both "
                        f"'{declared[fold(spelling)]}' and '{synonym.value}'. The latter is used."
                    )
                declared[fold(spelling)] = synonym.value
        general |= declared
        for value in list(general.values()):  # "new york" is to become "New York" as "NYC" does
            if isinstance(value, str):
                general.setdefault(fold(value), value)
        return {_SYNONYMS: msgspec.json.encode(_Synonyms(general, by_entity))} if general else None

    def load(self, files: StepFiles, namespace: Namespace) -> None:
        self._values = msgspec.json.decode(files[_SYNONYMS], type=_Synonyms)

    @property
    def spellings(self) -> list[str]:
        return list(self._values.general)

    def process(self, doc: Doc, data: ParseData) -> None:
        self.map_values(data["entities"])

    def map_values(self, entities: list[Entity]) -> None:
        for entity in entities:
            if not isinstance(entity.get("value"), str):
                continue
            spelling = fold(entity["value"])
            own = self._values.by_entity.get(entity["entity"], {})
            value = own.get(spelling, self._values.general.get(spelling))
            if value is not None:
                entity["value"] = msgspec.to_builtins(value)  # a copy, should it be a list
                entity.setdefault("processors", []).append(self.name)
