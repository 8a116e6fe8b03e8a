"""The step that makes the intent `nlu_fallback` when it, or its selected response, is doubtful."""

import math

from msgspec import field

from assistant._conversation.selection import selection_for
from assistant._nlu.features.doc import Doc
from assistant._nlu.steps.base import NluStep, ParseData, Planner, StepFiles, Trainer
from assistant._plugins.options import Options
from assistant._project.model.domain import NLU_FALLBACK


class FallbackStep(NluStep, tag="Fallback"):
    threshold: float = field(name="threshold", default=0.3)
    ambiguity_threshold: float = field(name="ambiguity_threshold", default=0.1)

    components = ("FallbackClassifier",)

    @classmethod
    def plan(cls, options: Options, planner: Planner) -> None:
        threshold = options.number("threshold", 0.3, at_most=1)
        ambiguity = options.number("ambiguity_threshold", 0.1, at_most=1)
        planner.steps.append(cls(options.name, threshold, ambiguity))

    def train(self, trainer: Trainer) -> StepFiles | None:
        return {} if any(step.sets_intent for step in trainer.steps) else None

    def process(self, doc: Doc, data: ParseData) -> None:
        ranking = data["intent_ranking"]
        lead = ranking[0]["confidence"] - ranking[1]["confidence"] if ranking[1:] else math.inf
        selection = selection_for(data, data["intent"]["name"])
        confidence = min(data["intent"]["confidence"], selection.confidence if selection else 1)
        if confidence < self.threshold or lead < self.ambiguity_threshold:
            data["intent"] = {"name": NLU_FALLBACK, "confidence": self.threshold}
            ranking.insert(0, dict(data["intent"]))
