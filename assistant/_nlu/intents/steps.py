"""The steps that decide what a message means."""

import msgspec

from assistant._nlu import settings
from assistant._nlu.features.featurizer import Message, ParseData
from assistant._nlu.features.patterns import find_phrases
from assistant._nlu.files import Files, under
from assistant._nlu.intents.classifier import Classifier

FALLBACK_INTENT = "nlu_fallback"
KEYWORDS = "keywords.json"
RETRIEVAL_INTENTS = "retrieval_intents.json"


class IntentStep:
    def __init__(self, options: settings.Intents, files: Files) -> None:
        self._length = options.ranking_length or None
        self._classifier = Classifier(files)

    def process(self, message: Message, data: ParseData) -> None:
        ranked = self._classifier.rank(message)[: self._length]
        data["intent_ranking"] = [{"name": name, "confidence": share} for name, share in ranked]
        data["intent"] = dict(data["intent_ranking"][0])


class KeywordStep:
    """The intent of the longest example that the message contains."""

    def __init__(self, options: settings.Keywords, files: Files) -> None:
        self._cased = options.case_sensitive
        self._intents = msgspec.json.decode(files[KEYWORDS], type=dict[str, str])
        self._keywords = sorted(self._intents)

    def process(self, message: Message, data: ParseData) -> None:
        found = find_phrases(self._keywords, message.text, message.tokens, cased=self._cased)
        if keyword := max((phrase for _, _, phrase in found), key=len, default=None):
            name = self._intents[keyword]
            others = [{**item, "confidence": 0.0} for item in data["intent_ranking"]]
            data["intent"] = {"name": name, "confidence": 1.0}
            data["intent_ranking"] = [dict(data["intent"])]
            data["intent_ranking"] += [item for item in others if item["name"] != name]


class ResponseStep:
    """Picks a response key for every retrieval intent, so that any of them can be answered."""

    def __init__(self, options: settings.Responses, files: Files) -> None:
        self._length = options.ranking_length or None
        intents = msgspec.json.decode(files[RETRIEVAL_INTENTS], type=list[str])
        self._classifiers = {
            intent: Classifier(under(str(index), files)) for index, intent in enumerate(intents)
        }

    def process(self, message: Message, data: ParseData) -> None:
        rankings = {name: model.rank(message) for name, model in self._classifiers.items()}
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
        ranked = [
            {"intent_response_key": key, "confidence": share}
            for key, share in ranking[: self._length]
        ]
        response = {**ranked[0], "utter_action": f"utter_{ranking[0][0]}"}
        return {"response": response, "ranking": ranked}


class FallbackStep:
    def __init__(self, options: settings.Fallback, files: Files) -> None:
        self._options = options

    def process(self, message: Message, data: ParseData) -> None:
        ranking = data["intent_ranking"]
        doubtful = data["intent"]["confidence"] < self._options.threshold
        ambiguous = (
            len(ranking) > 1
            and ranking[0]["confidence"] - ranking[1]["confidence"]
            < self._options.ambiguity_threshold
        )
        if doubtful or ambiguous:
            data["intent"] = {"name": FALLBACK_INTENT, "confidence": self._options.threshold}
            ranking.insert(0, dict(data["intent"]))
