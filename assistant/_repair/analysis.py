"""The part of conversation repair that needs no context: clauses, their acts, and mentions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

import msgspec

from assistant._arrays import Files, unpack_arrays
from assistant._nlu.features.doc import Doc
from assistant._nlu.intents.classifier import Classifier
from assistant._nlu.interpreter import Interpreter
from assistant._nlu.steps.base import ParseData
from assistant._repair.clauses import Segment, Segmenter
from assistant._repair.mentions import Mention
from assistant._repair.model import ACTS, NAMES, OWN_INTENT, SPEC, RepairSpec
from assistant._repair.names import NameFinder
from assistant._repair.quantities import QuantityFinder
from assistant._repair.words import Lexicon, Word, is_short_for, is_typo_of, spelled, split_words

MAX_WORDS = 120  # a longer message is one clause, and is not searched for values

_SURE_NAME = 0.8
_SURE_ACT = 0.8
_GAIN = 0.15  # in the best act's probability, for which a typo counts as mended
_WORTH_PARSING = 0.1  # the probability that a clause is a question or a request
_ONE_WORD = re.compile(r"[^\W\d]+|\d+(?:st|nd|rd|th)")
_STRETCHED = re.compile(r"(.)\1+")
_QUESTION_MARK = re.compile(r"\W*[?\uff1f]")
_NOT_FOR_INTENTS = ("yes", "no", "filler", "inform")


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

    @property
    def act(self) -> str:
        return max(self.acts, key=self.acts.__getitem__, default="")

    def probability(self, *acts: str) -> float:
        return sum(self.acts.get(act, 0.0) for act in acts)


@dataclass(frozen=True)
class Analysis:
    """A message's parse data, and with conversation repair, what else its words may mean."""

    parse: ParseData
    clauses: Sequence[Clause] = ()  # none for an `/intent` message
    mentions: Sequence[Mention] = ()

    @property
    def text(self) -> str:
        return str(self.parse["text"])

    @property
    def sole_answer(self) -> str | None:
        """The act "yes" or "no", if the message does that and nothing else."""
        meant = [clause for clause in self.clauses if clause.act not in ("filler", "thanks")]
        acts = {clause.act if clause.probability(clause.act) > 0.7 else "" for clause in meant}
        return acts.pop() if acts in ({"yes"}, {"no"}) else None


class Analyzer:
    """Safe to call from several threads."""

    def __init__(self, files: Files, interpreter: Interpreter, locale: str) -> None:
        self.spec = spec = msgspec.json.decode(files[SPEC], type=RepairSpec)
        self.lexicon = Lexicon(spec.words)
        self._interpreter = interpreter
        self._acts = Classifier(files, f"{ACTS}/")
        self._names = NameFinder(unpack_arrays(files[NAMES]), self.lexicon)
        self._quantities = QuantityFinder(locale, self.lexicon)
        self._segmenter = Segmenter(self.lexicon, spec.phrases)
        by_letter = groupby(spec.words["own"], key=lambda word: word[0])
        self._own_words = {letter: list(words) for letter, words in by_letter}
        self._by_letters = {
            _letters(phrase): act
            for phrase, act in spec.phrases.items()
            if act in ("yes", "no") and len(phrase) > 1 and " " not in phrase
        }

    def analyse(self, doc: Doc, parse: ParseData) -> Analysis:
        text, words = doc.text, split_words(doc.text)
        if not words or len(words) > MAX_WORDS:
            acts = self._classified(doc) if doc.tokens else {}
            return Analysis(parse, [Clause(text, 0, len(text), words[:MAX_WORDS], acts, parse)])
        now = self._interpreter.now() or datetime.now().astimezone()
        mentions = self._quantities.find(text, words, now)
        # One word may be both, as in "Ruby Tuesday" and "5th Avenue".
        firm = [
            m for m in mentions if not m.is_weak and not _ONE_WORD.fullmatch(text, m.start, m.end)
        ]
        mentions += self._names.find(doc, words, firm)
        mentions += [Mention("match", start, end, name) for name, start, end in doc.matches]
        values = [m for m in mentions if not m.is_weak and m.confidence > _SURE_NAME]
        segments = self._segmenter.split(text, words, values)
        return Analysis(parse, list(self._clauses(segments, doc, parse)), mentions)

    def _clauses(self, segments: list[Segment], doc: Doc, parse: ParseData) -> Iterator[Clause]:
        for words, is_contrasted in segments:
            start, end = words[0].start, words[-1].end
            is_marked = bool(_QUESTION_MARK.match(doc.text, end))
            stock = self._stock_act(words)
            acts = {stock or "": 1.0}
            parsed = parse if len(segments) == 1 else None
            if stock is None or (stock.startswith(OWN_INTENT) and not parsed):
                text = doc.text[start:end] + "?" * is_marked
                own = doc if parsed else self._interpreter.featurize(text)
                acts = acts if stock else self._classified(own)
                if max(acts.values(), default=0) < _SURE_ACT and (mended := self._mended(own)):
                    better = self._classified(mended)
                    if max(better.values(), default=0) > max(acts.values(), default=0) + _GAIN:
                        own, acts, parsed = mended, better, None
                asking = sum(p for act, p in acts.items() if act not in _NOT_FOR_INTENTS)
                if not parsed and (asking > _WORTH_PARSING or len(segments) == 1):
                    parsed = self._interpreter.classify(own)
            is_question = is_marked or self.lexicon.question_starts(words)
            text = doc.text[start:end]
            yield Clause(
                text, start, end, words, acts, parsed, bool(stock), is_question, is_contrasted
            )

    def _mended(self, doc: Doc) -> Doc | None:
        """The text with each typo or short form of a word in the bot's examples mended."""
        text, lexicon = doc.text, self.lexicon
        for word in split_words(text)[::-1]:
            if word.text not in lexicon["seen"] and word.text not in lexicon["common"]:
                known = self._own_words.get(word.text[:1], ())
                typos = (own for own in known if is_typo_of(word.text, own))
                shortened = (own for own in known if is_short_for(word.text, own))
                if meant := next(typos, None) or next(shortened, None):
                    text = text[: word.start] + meant + text[word.end :]
        return None if text == doc.text else self._interpreter.featurize(text)

    def _stock_act(self, words: Sequence[Word]) -> str | None:
        phrase = spelled(words)
        if phrase in self.spec.phrases or words[1:] or phrase in self.lexicon["common"]:
            return self.spec.phrases.get(phrase)
        is_name = phrase in self.lexicon["first_name"]
        return None if is_name else self._by_letters.get(_letters(phrase))

    def _classified(self, doc: Doc) -> dict[str, float]:
        return {act: p for act, p in self._acts.rank(doc) if p > 0.001}


def _letters(word: str) -> str:
    """The same for a short word and its slips, such as "yse" and "yesss" for "yes"."""
    letters = _STRETCHED.sub(r"\1", word)
    return letters[0] + "".join(sorted(letters[1:])) if len(letters) == 3 else letters
