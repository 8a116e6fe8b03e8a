"""Scores a message for each urgent intent, which may hide in any part of it."""

from collections.abc import Iterator, Sequence

from assistant._nlu.features.doc import Doc
from assistant._nlu.interpreter import Interpreter
from assistant._nlu.steps.base import ParseData
from assistant._repair.analysis.acts import Clause
from assistant._repair.analysis.mentions import mention_of
from assistant._repair.model import OWN_INTENT
from assistant._repair.words import Word, split_words

_SHORTEST_PART = 3  # words
_WINDOW = 16  # words, of a message that is too long to be split into clauses
_MAX_WINDOWS = 64


class UrgencyScorer:
    def __init__(self, intents: Sequence[str], interpreter: Interpreter) -> None:
        self._intents, self._interpreter = intents, interpreter

    def scores(self, doc: Doc, parse: ParseData, clauses: Sequence[Clause]) -> dict[str, float]:
        """The mean of the whole message's score and that of its highest part.

        A part counts only half, since "he had a stroke" may be followed by "last year".
        """
        is_move = clauses and all(c.is_stock and not c.act.startswith(OWN_INTENT) for c in clauses)
        if is_move or not (self._intents and doc.tokens):
            return {}
        spans = {(words[0].start, words[-1].end) for words in _parts(doc.text, parse, clauses)}
        parts = [self._interpreter.featurize(doc.text[start:end]) for start, end in spans]
        parts += [clause.doc for clause in clauses if clause.doc and clause.doc is not doc]
        scores = {}
        for intent in self._intents:
            own = [self._interpreter.own_score(part, intent) for part in (doc, *parts)]
            scores[intent] = (own[0] + max(own)) / 2
        return scores


def _parts(text: str, parse: ParseData, clauses: Sequence[Clause]) -> Iterator[Sequence[Word]]:
    """What follows each clause's last entity, or with no clauses, overlapping windows."""
    for clause in clauses:
        ends = (m.end for m in map(mention_of, parse["entities"]) if m.start < clause.end)
        end = max(ends, default=0)
        rest = [word for word in clause.words if word.start >= end]
        if _SHORTEST_PART <= len(rest) < len(clause.words):
            yield rest
    words = () if clauses else split_words(text)
    step = max(_WINDOW // 2, len(words) // _MAX_WINDOWS)
    yield from (words[at : at + 2 * step] for at in range(0, len(words), step))
