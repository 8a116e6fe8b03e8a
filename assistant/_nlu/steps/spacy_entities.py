"""The step that reports spaCy's pretrained entities, except where there is an entity already."""

from msgspec import field

from assistant._nlu.entities.entity import overlap
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.options import SpacyModel
from assistant._nlu.steps.base import NluStep, ParseData, Planner, StepFiles
from assistant._plugins.namespace import Namespace
from assistant._plugins.options import Options


class SpacyEntityStep(NluStep, tag="SpacyEntities"):
    model: SpacyModel = field(name="model")
    dimensions: tuple[str, ...] = field(name="dimensions", default=())  # none means all

    components = ("SpacyEntityExtractor", "ner_spacy")

    @classmethod
    def plan(cls, options: Options, planner: Planner) -> None:
        dimensions = options.texts("dimensions")
        if model := planner.spacy_model():
            planner.steps.append(cls(options.name, model, dimensions))
            return
        options.warn(
            f"{options.name} needs spaCy and its model '{planner.spacy_name}'. Until they are "
            f"installed, {', '.join(dimensions) or 'its entities'} will be found only as far as "
            "your examples annotate them."
        )

    def load(self, files: StepFiles, namespace: Namespace) -> None:
        from assistant._nlu.features.spacy import SpacyPipeline

        self._pipeline = SpacyPipeline(self.model)

    def process(self, doc: Doc, data: ParseData) -> None:
        earlier = list(data["entities"])
        for label, start, end in self._pipeline.entities(doc.text):
            new = {"entity": label, "value": doc.text[start:end], "start": start, "end": end}
            is_wanted = not self.dimensions or label in self.dimensions
            if is_wanted and not any(overlap(old, new) for old in earlier):
                data["entities"].append({**new, "confidence": None, "extractor": self.name})
