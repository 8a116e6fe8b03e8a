"""Classifies the dialogue act of each clause: a yes, a wish to stop, one of the bot's intents."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from assistant._nlu.features.doc import Doc
from assistant._nlu.intents.ranker import Ranker
from assistant._nlu.interpreter import Interpreter
from assistant._nlu.steps.base import ParseData
from assistant._repair.analysis.clauses import Segment
from assistant._repair.analysis.rewriting import Rewriter
from assistant._repair.model import OWN_INTENT
from assistant._repair.words import Lexicon, Word, spelled

_SURE = 0.8
_VAGUE = 0.35
_GAIN = 0.15  # in the best act's probability, for which a typo counts as mended
_WORTH_PARSING = 0.1  # the probability that a clause is a question or a request
_CACHED_CLAUSES = 1024
_LONGEST_CACHED = 48  # characters; a longer clause seldom comes again
_NOT_FOR_INTENTS = ("yes", "no", "filler", "inform")
_MAY_BE_TASKS = ("inform", "question", OWN_INTENT.rstrip("/"))
_STRETCHED = re.compile(r"(.)\1+")
_QUESTION_MARK = re.compile(r"\W*[?\uff1f]")


@dataclass(frozen=True)
class Clause:
    text: str
    start: int
    end: int
    words: Sequence[Word]
    acts: dict[str, float]  # the probabilities of the built-in acts and the bot's own intents
    parse: ParseData | None = None  # by the bot's pipeline, unless it is plainly no request
    is_stock: bool = False  # it is one of the short examples, word for word
    is_question: bool = False
    is_contrasted: bool = False
    doc: Doc | None = None  # as it was classified, unless it is a stock phrase

    @property
    def act(self) -> str:
        return max(self.acts, key=self.acts.__getitem__, default="")

    def probability(self, *acts: str) -> float:
        return sum(self.acts.get(act, 0.0) for act in acts)


class _Guess(NamedTuple):
    doc: Doc
    acts: dict[str, float]  # the likeliest first

    @property
    def act(self) -> str:
        return next(iter(self.acts), "")

    @property
    def confidence(self) -> float:
        return self.acts.get(self.act, 0)


class ActClassifier:
    def __init__(
        self,
        ranker: Ranker,
        interpreter: Interpreter,
        lexicon: Lexicon,
        phrases: Mapping[str, str],
    ) -> None:
        self._ranker, self._interpreter = ranker, interpreter
        self._lexicon, self._phrases = lexicon, phrases
        self._rewriter = Rewriter(lexicon)
        # Not a method, so that no reference cycle keeps a replaced model in memory.
        self._uncached = partial(_classify, ranker, interpreter)
        self._cached = lru_cache(_CACHED_CLAUSES)(self._uncached)
        self._by_letters = {
            _letters(phrase): act
            for phrase, act in phrases.items()
            if act in ("yes", "no") and len(phrase) > 1 and " " not in phrase
        }

    def probabilities(self, doc: Doc) -> dict[str, float]:
        return _probabilities(self._ranker, doc)

    def classify(self, text: str) -> _Guess:
        """Encodes and classifies a text. Short ones, such as "sounds good", are cached."""
        return self._cached(text) if len(text) <= _LONGEST_CACHED else self._uncached(text)

    def clause(
        self, segment: Segment, message: Doc, parse: ParseData | None, has_value: bool
    ) -> Clause:
        """`parse` is the message's, if the segment is all of it."""
        words, is_whole = segment.words, parse is not None
        start, end = words[0].start, words[-1].end
        text = message.text[start:end]
        is_marked = bool(_QUESTION_MARK.match(message.text, end))
        is_question = is_marked or self._lexicon.question_starts(words)
        stock = self._stock_act(words)
        doc, acts = None, {stock: 1.0} if stock else {}
        if stock is None or (stock.startswith(OWN_INTENT) and not is_whole):
            plain = self._rewriter.in_plain_words(text)
            guess = (
                _Guess(message, self.probabilities(message))
                if is_whole and plain == text
                else self.classify(plain + "?" * is_marked)
            )
            doc, acts = (guess.doc, acts) if stock else self._best_guess(guess, has_value)
            asking = sum(p for act, p in acts.items() if act not in _NOT_FOR_INTENTS)
            if doc is not message and (is_whole or is_question or asking > _WORTH_PARSING):
                parse = self._interpreter.classify(doc)
        flags = bool(stock), is_question, segment.is_contrasted
        return Clause(text, start, end, words, acts, parse, *flags, doc)

    def _best_guess(self, best: _Guess, has_value: bool) -> _Guess:
        """The acts of the clause as it is, or else of a rewriting that is much clearer."""
        if best.confidence < _SURE:
            mended = self._rewritten(best, self._rewriter.without_typos)
            best = mended if mended.confidence > best.confidence + _GAIN else best
        # Beside a value, or in "book it" as a yes, a pronoun is better left as it is.
        is_open = best.confidence < (
            _SURE if best.act.partition("/")[0] in _MAY_BE_TASKS else _VAGUE
        )
        if (is_open or best.act == "request") and not has_value:
            named = self._rewritten(best, self._rewriter.without_pronouns)
            is_task = named.act.startswith(OWN_INTENT) and named.act.count("/") == 1
            best = named if is_task and named.confidence > _SURE else best
        return best

    def _rewritten(self, guess: _Guess, rewrite: Callable[[str], str]) -> _Guess:
        text = rewrite(guess.doc.text)
        return guess if text == guess.doc.text else self.classify(text)

    def _stock_act(self, words: Sequence[Word]) -> str | None:
        phrase = spelled(words)
        if phrase in self._phrases or words[1:] or phrase in self._lexicon["common"]:
            return self._phrases.get(phrase)
        is_name = phrase in self._lexicon["first_name"]
        return None if is_name else self._by_letters.get(_letters(phrase))


def _classify(ranker: Ranker, interpreter: Interpreter, text: str) -> _Guess:
    doc = interpreter.featurize(text)
    return _Guess(doc, _probabilities(ranker, doc))


def _probabilities(ranker: Ranker, doc: Doc) -> dict[str, float]:
    return {act: p for act, p in ranker.rank(doc) if p > 0.001}


def _letters(word: str) -> str:
    """The same for a short word and its slips, such as "yse" and "yesss" for "yes"."""
    letters = _STRETCHED.sub(r"\1", word)
    return letters[0] + "".join(sorted(letters[1:])) if len(letters) == 3 else letters
