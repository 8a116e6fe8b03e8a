"""Finds the clauses and mentions of a message."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile

import msgspec

from assistant._arrays import Files, unpack_arrays
from assistant._nlu.features.doc import Doc
from assistant._nlu.intents.ranker import Ranker
from assistant._nlu.interpreter import Interpreter
from assistant._nlu.steps.base import ParseData
from assistant._project.model.domain import Domain
from assistant._repair.analysis.acts import ActClassifier, Clause
from assistant._repair.analysis.clauses import Segmenter
from assistant._repair.analysis.mentions import Mention
from assistant._repair.analysis.names import NameFinder
from assistant._repair.analysis.quantities import QuantityFinder
from assistant._repair.analysis.terms import TermCorrector
from assistant._repair.analysis.urgency import UrgencyScorer
from assistant._repair.model import ACTS, NAMES, SPEC, RepairSpec
from assistant._repair.words import Lexicon, split_words, stem

MAX_WORDS = 120  # a longer message is one clause, and is not searched for values

_SURE_NAME = 0.8
_DESCRIBING = 0.5  # the probability from which words are a description
_ONE_WORD = re.compile(r"[^\W\d]+|\d+(?:st|nd|rd|th)")


@dataclass(frozen=True)
class Analysis:
    """A message's parse data, and with conversation repair, what else its words may mean."""

    parse: ParseData
    clauses: Sequence[Clause] = ()  # none for an `/intent` message
    mentions: Sequence[Mention] = ()
    urgency: dict[str, float] = field(default_factory=dict)  # each urgent intent's score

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

    def __init__(self, files: Files, interpreter: Interpreter, domain: Domain) -> None:
        assert domain.repair
        self.spec = spec = msgspec.json.decode(files[SPEC], type=RepairSpec)
        self.lexicon = Lexicon(spec.words)
        self._interpreter = interpreter
        intents = domain.intents.values()
        self._urgency = UrgencyScorer([i.name for i in intents if i.urgent_from], interpreter)
        self._with_variants = {
            name for i in intents if i.variant_of for name in (i.name, i.variant_of)
        }
        ranker = Ranker(files, interpreter.featurize, f"{ACTS}/")
        self._acts = ActClassifier(ranker, interpreter, self.lexicon, spec.phrases)
        self._names = NameFinder(unpack_arrays(files[NAMES]), self.lexicon)
        self._quantities = QuantityFinder(domain.repair.language, self.lexicon)
        self._segmenter = Segmenter(self.lexicon, spec.phrases)
        self._terms = TermCorrector(spec.profiles, interpreter, self.lexicon)
        cues = {f"near {stem(word)}" for word in self.lexicon["purpose"]}
        self._has_purposes = any(p.kind == "term" and cues & set(p.cues) for p in spec.profiles)

    def analyse(self, doc: Doc, parse: ParseData) -> Analysis:
        text, words = doc.text, split_words(doc.text)
        if not words or len(words) > MAX_WORDS:
            acts = self._acts.probabilities(doc) if doc.tokens else {}
            whole = Clause(text, 0, len(text), words[:MAX_WORDS], acts, parse)
            return Analysis(parse, [whole], (), self._urgency.scores(doc, parse, []))
        self._terms.correct(
            parse["entities"], words, parse["intent"]["name"] in self._with_variants
        )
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
        clauses = []
        for segment in segments:
            has_value = any(value.overlaps(word) for value in values for word in segment.words)
            clauses.append(
                self._acts.clause(segment, doc, None if segments[1:] else parse, has_value)
            )
        if self._has_purposes:
            sure = [mention for mention in mentions if mention.confidence > _SURE_NAME]
            mentions += [m for clause in clauses for m in self._purposes(clause, text, sure)]
        return Analysis(parse, clauses, mentions, self._urgency.scores(doc, parse, clauses))

    def _purposes(self, clause: Clause, text: str, values: list[Mention]) -> Iterator[Mention]:
        """Finds a description after "for" or the like, as in "a visit for a sore wrist"."""
        lexicon = self.lexicon
        known = lexicon["carrier"] | lexicon["common"] | lexicon["relation"] | lexicon["own"]
        for span in lexicon.find("purpose", clause.words):
            following = clause.words[span.stop :]
            words = list(
                takewhile(lambda word: not any(v.overlaps(word) for v in values), following)
            )
            while words and words[-1].text in lexicon["carrier"]:
                del words[-1]
            if any(word.text not in known for word in words):
                start, end = words[0].start, words[-1].end
                acts = self._acts.classify(text[start:end]).acts
                if acts.get("statement", 0) > _DESCRIBING:
                    yield Mention("description", start, end)
                    return
