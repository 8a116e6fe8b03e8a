"""The step that ranks intents with the trained classifier."""

from collections import defaultdict

from msgspec import field

from assistant._nlu.features.doc import Doc
from assistant._nlu.steps.base import NluStep, ParseData, Planner, StepFiles
from assistant._plugins.namespace import Namespace
from assistant._plugins.options import Options


def read_ranking_length(options: Options) -> int:
    length = options.integer("ranking_length")
    return 10 if length is None else max(length, 0)


class IntentStep(NluStep, tag="Intents"):
    ranking_length: int = field(name="ranking_length", default=10)  # 0 lists every intent

    components = (
        "EmbeddingIntentClassifier",
        "SklearnIntentClassifier",
        "MitieIntentClassifier",
        "LogisticRegressionClassifier",
        "intent_classifier_sklearn",
        "intent_classifier_mitie",
        "intent_classifier_tensorflow_embedding",
    )
    described_as = "the intent classifier"
    uses_encoder = sets_intent = True
    trained_by = "assistant._training.intents.steps:train_intents"

    @classmethod
    def plan(cls, options: Options, planner: Planner) -> None:
        if (seed := options.integer("random_seed")) is not None:
            planner.seed = seed
        # A later classifier would overwrite all that an earlier one said.
        planner.steps = [step for step in planner.steps if not isinstance(step, cls)]
        planner.steps.append(cls(options.name, read_ranking_length(options)))

    def load(self, files: StepFiles, namespace: Namespace) -> None:
        from assistant._nlu.intents.ranker import Ranker

        self._ranker = Ranker(files, self._featurize)

    def prefetch(self, doc: Doc) -> None:
        self._ranker.prefetch(doc)

    def own_score(self, doc: Doc, intent: str) -> float:
        return self._ranker.own_score(doc, intent)

    def process(self, doc: Doc, data: ParseData) -> None:
        confidences = defaultdict[str, float](float)
        for label, confidence in self._ranker.rank(doc):  # such as `greet` or `faq/hours`
            confidences[label.partition("/")[0]] += confidence
        ranked = sorted(confidences.items(), key=lambda pair: -pair[1])
        best = ranked[: self.ranking_length or None]
        data["intent_ranking"] = [{"name": name, "confidence": value} for name, value in best]
        data["intent"] = dict(data["intent_ranking"][0])
