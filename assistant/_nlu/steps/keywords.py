"""The step that gives a message the intent of the longest example that it contains."""

import msgspec
from msgspec import field

from assistant._nlu.features.doc import Doc
from assistant._nlu.features.patterns import find_phrases
from assistant._nlu.features.tokens import fold
from assistant._nlu.steps.base import NluStep, ParseData, Planner, StepFiles, Trainer
from assistant._plugins.namespace import Namespace
from assistant._plugins.options import Options
from assistant._project.model.nlu_data import Example

_KEYWORDS = "keywords.json"


class KeywordStep(NluStep, tag="Keywords"):
    cased: bool = field(name="case_sensitive", default=True)

    components = ("KeywordIntentClassifier", "intent_classifier_keyword")
    sets_intent = True

    @classmethod
    def plan(cls, options: Options, planner: Planner) -> None:
        planner.steps.append(cls(options.name, options.flag("case_sensitive", True)))

    def train(self, trainer: Trainer) -> StepFiles | None:
        intents: dict[str, str] = {}
        shared: dict[str, Example] = {}
        for example in trainer.data.examples:
            keyword = fold(example.text, self.cased)
            if example.intent and intents.setdefault(keyword, example.intent) != example.intent:
                shared[keyword] = example
        for keyword, example in shared.items():
            trainer.progress.warn(
                f"{example.place}: '{example.text}' is a keyword of both "
                f"'{intents.pop(keyword)}' and '{example.intent}', so it stands for neither. "
                "Remove it from one."
            )
        return {_KEYWORDS: msgspec.json.encode(intents)}

    def load(self, files: StepFiles, namespace: Namespace) -> None:
        self._intents = msgspec.json.decode(files[_KEYWORDS], type=dict[str, str])
        self._keywords = sorted(self._intents)

    def process(self, doc: Doc, data: ParseData) -> None:
        found = find_phrases(self._keywords, doc.text, doc.tokens, cased=self.cased)
        if keyword := max((phrase for _, _, phrase in found), key=len, default=None):
            name = self._intents[keyword]
            others = [{**item, "confidence": 0.0} for item in data["intent_ranking"]]
            data["intent"] = {"name": name, "confidence": 1.0}
            data["intent_ranking"] = [dict(data["intent"])]
            data["intent_ranking"] += [item for item in others if item["name"] != name]
