"""Corrects a classifier's ranking where encoders mislead: they put "don't call me" next to "call
me", and "ok, hang on" next to "ok".

A negated clause is compared with its affirmation. If that fits a label's examples about as well,
the clause denies the label. If not, as with "don't send me mail" and an intent that unsubscribes,
the negation is part of what the label means.
"""

from collections.abc import Callable
from typing import NamedTuple

import msgspec
from msgspec import field

from assistant._arrays import Files
from assistant._nlu.features.doc import Doc
from assistant._nlu.intents.classifier import SPEC, Classifier, Ranking
from assistant._nlu.intents.negation import NegatedClause, NegationFinder

RANKER = "ranker.json"
HESITATION = "hesitation"  # the folder of a classifier, and its label for what is no clear answer

_MAX_CLAUSES = 3
_CONSIDERED = 3  # labels, among which a judgement must be for a mere statement to be examined
_LIKELY, _SURE = 0.5, 0.8
_SAME = 0.8  # the cosine from which a state or a fact is one that an example names
_RIVAL = 0.8  # the share of the denied label's score, from which another may be what is meant
_PART_OF_MEANING = 0.12  # in score; any negation adds a little for an intent such as `cancel`
_WEAKER = 0.07  # in score; "it isn't working" fits a report of a fault as well as "it is" does
_CLEAR_LEAD = 0.1  # in score
_OPPOSITE = 0.75  # the chance that "not good" means "bad"
_LEFT_OVER = 0.2  # under the usual threshold: a refusal does not say what is wanted


class RankerSpec(msgspec.Struct, frozen=True):
    negation: str | None = field(name="negation", default=None)  # the language, if it is known
    # The labels that praise, blame, agree or disagree, each with its opposite if there is one.
    judgements: dict[str, str | None] = field(name="judgements", default_factory=dict)
    answers: list[str] = field(name="answers", default_factory=list)  # for a yes and a no
    reports: list[str] = field(name="reports", default_factory=list)  # labels that state a fact


class _Denial(NamedTuple):
    label: str
    opposite: str | None  # the label that is probably meant instead
    confidence: float  # of the clause without its negation


class Ranker:
    def __init__(self, files: Files, featurize: Callable[[str], Doc], prefix: str = "") -> None:
        self._classifier, self._featurize = Classifier(files, prefix), featurize
        self._spec = spec = msgspec.json.decode(files.get(prefix + RANKER, b"{}"), type=RankerSpec)
        self._finder = NegationFinder(spec.negation) if spec.negation else None
        folder = f"{prefix}{HESITATION}/"
        self._hesitation = Classifier(files, folder) if folder + SPEC in files else None

    def prefetch(self, doc: Doc) -> None:
        self._classifier.prefetch(doc)
        doc.prefetch(self._negated_clauses)

    def _negated_clauses(self, doc: Doc) -> list[NegatedClause]:
        return list(self._finder.clauses(doc.text)) if self._finder else []

    def rank(self, doc: Doc, depth: int = _MAX_CLAUSES) -> Ranking:
        """Every label with its confidence, best first."""
        ranking = self._classifier.rank(doc)
        clauses = doc.features(self._negated_clauses)[:depth]
        answers = ranking[0][0] in self._spec.answers
        if not (clauses or answers) or self._classifier.is_example(doc):
            return ranking
        if answers and self._hesitates(doc):
            return _without(self._spec.answers, _doubted(ranking))
        is_judged = any(label in self._spec.judgements for label, _ in ranking[:_CONSIDERED])
        is_judged |= ranking[0][0] in self._spec.reports
        examined = (clause for clause in clauses if is_judged or clause.kind != "statement")
        revised = (self._revised(clause, doc, ranking, depth) for clause in examined)
        return next(filter(None, revised), ranking)

    def own_score(self, doc: Doc, intent: str) -> float:
        """How much of the message is like the intent's examples, whatever else it says."""
        labels = (label for label in self._classifier.labels if label.partition("/")[0] == intent)
        return sum(self._classifier.own_score(doc, label) for label in labels)

    def _hesitates(self, doc: Doc) -> bool:
        if self._hesitation is None:
            return False
        scores = dict(zip(self._hesitation.labels, self._hesitation.score(doc)[0], strict=True))
        return bool(scores.pop(HESITATION) > max(scores.values()) + _CLEAR_LEAD)

    def _revised(
        self, clause: NegatedClause, doc: Doc, ranking: Ranking, depth: int
    ) -> Ranking | None:
        """The ranking without the label that the clause denies, if it denies one that matters."""
        best = ranking[0][0]
        if (denial := self._denial(clause, doc, best)) is None:
            return None
        denied, opposite, confidence = denial
        rest = self.rank(self._featurize(clause.rest), depth - 1) if clause.rest else []
        # The rest may ask for it all the same: "I'm not joking, close my account".
        if rest and (rest[0][0] == best or denied != best):
            return None
        if opposite and not (rest and rest[0][1] >= _LIKELY):
            others = [(label, 0.0) for label, _ in ranking if label != opposite]
            return _without([denied], [(opposite, _OPPOSITE * confidence), *others])
        # The negation alone puts an intent such as `deny` first, for a bot with no fallback.
        kept = set(clause.affirmed.split())
        negation = " ".join(word for word in clause.text.split() if word not in kept)
        bare = self._classifier.rank(self._featurize(negation or clause.text))
        # "Don't send it, please" is no yes.
        is_polite = rest and rest[0][0] != bare[0][0] and rest[0][0] in self._spec.judgements
        return _without([denied], rest if rest and not is_polite else _doubted(bare))

    def _denial(self, clause: NegatedClause, doc: Doc, best: str) -> _Denial | None:
        classifier, judgements = self._classifier, self._spec.judgements
        affirmed = self._featurize(clause.affirmed)
        scores, scope = classifier.score(affirmed)
        negated = classifier.score(self._featurize(clause.text) if clause.rest else doc)[0]
        label, confidence = classifier.rank(affirmed)[0]
        if judgements.get(label) and confidence >= _LIKELY and scores.max() > negated.max():
            return _Denial(label, judgements[label], confidence)
        index = classifier.labels.index(best)
        is_fact = best == label in self._spec.reports and negated[index] < scores[index] - _WEAKER
        is_named = (clause.kind == "state" or is_fact) and max(scope.dense, scope.sparse) >= _SAME
        is_deniable = clause.kind == "refusal" or is_named or best == label in judgements
        is_plain = clause.kind == "refusal" and not clause.is_ending and confidence >= _SURE
        margin = _PART_OF_MEANING if is_plain else 0
        if not is_deniable or negated.argmax() != index or negated[index] >= scores[index] + margin:
            return None
        # The negation may point to another label, as "don't cancel" does to one that keeps.
        rivals = (negated > _RIVAL * negated[index]) & (negated > scores + _PART_OF_MEANING)
        rival = classifier.labels[(rivals * negated).argmax()] if rivals.any() else None
        return _Denial(best, rival if confidence >= _LIKELY else None, confidence)


def _doubted(ranking: Ranking) -> Ranking:
    return [(label, _LEFT_OVER * confidence) for label, confidence in ranking]


def _without(denied: list[str], ranking: Ranking) -> Ranking:
    return [pair for pair in ranking if pair[0] not in denied] + [(name, 0.0) for name in denied]
