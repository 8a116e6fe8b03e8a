"""The step that picks a response key for every retrieval intent, so that any can be answered."""

import msgspec
from msgspec import field

from assistant._nlu.features.doc import Doc
from assistant._nlu.steps.base import NluStep, ParseData, Planner, StepFiles
from assistant._nlu.steps.intents import read_ranking_length
from assistant._plugins.namespace import Namespace
from assistant._plugins.options import Options

RETRIEVAL_INTENTS = "retrieval_intents.json"  # the classifier of the nth is in the folder `n/`


class ResponseStep(NluStep, tag="Responses"):
    ranking_length: int = field(name="ranking_length", default=10)

    components = ("ResponseSelector",)
    uses_encoder = True
    trained_by = "assistant._training.intents.steps:train_responses"

    @classmethod
    def plan(cls, options: Options, planner: Planner) -> None:
        # Every retrieval intent gets a selector of its own, whichever the config names.
        options.accept("retrieval_intent", "random_seed")
        step = cls(options.name, read_ranking_length(options))
        if cls not in map(type, planner.steps):
            planner.steps.append(step)

    def load(self, files: StepFiles, namespace: Namespace) -> None:
        from assistant._nlu.intents.ranker import Ranker

        intents = msgspec.json.decode(files[RETRIEVAL_INTENTS], type=list[str])
        self._rankers = {
            name: Ranker(files, self._featurize, f"{n}/") for n, name in enumerate(intents)
        }

    def process(self, doc: Doc, data: ParseData) -> None:
        rankings = {name: ranker.rank(doc) for name, ranker in self._rankers.items()}
        likeliest = next(
            (item["name"] for item in data["intent_ranking"] if item["name"] in rankings),
            max(rankings, key=lambda name: rankings[name][0][1]),
        )
        data["response_selector"] = {
            "all_retrieval_intents": list(rankings),
            "default": self._selection(rankings[likeliest]),
            **{name: self._selection(ranking) for name, ranking in rankings.items()},
        }

    def _selection(self, ranking: list[tuple[str, float]]) -> ParseData:
        best = ranking[: self.ranking_length or None]
        ranked = [{"intent_response_key": key, "confidence": value} for key, value in best]
        response = {**ranked[0], "utter_action": f"utter_{ranking[0][0]}"}
        return {"response": response, "ranking": ranked}
