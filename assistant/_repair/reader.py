"""Tells which of the bot's intents a clause asks for, in or outside a form."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from assistant._conversation.commands import Command
from assistant._conversation.selection import selection_for
from assistant._nlu.entities.entity import Entity
from assistant._nlu.steps.base import ParseData
from assistant._project.model.domain import (
    NLU_FALLBACK,
    OUT_OF_SCOPE,
)
from assistant._repair.analysis.acts import Clause
from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.context import Context
from assistant._repair.knowledge import INFORM, Knowledge
from assistant._repair.model import OWN_INTENT
from assistant._repair.words import name_in_words

_SURE = 0.8
_DOUBT = 0.6
_LIKELY = 0.4
_RUNNER_UP = 0.05
_WORTH_TAKING = 0.2


class Understanding(NamedTuple):
    commands: list[Command]
    answer: ParseData  # what the open form gets in place of the message's entities


class Request(NamedTuple):
    """A clause that asks for one of the bot's intents."""

    clause: Clause
    parse: ParseData

    @property
    def intent(self) -> str:
        return str(self.parse["intent"]["name"] or NLU_FALLBACK)

    @property
    def confidence(self) -> float:
        """That of the intent, or of the response that it selects if that is lower."""
        selection = selection_for(self.parse, self.intent)
        return float(
            min(self.parse["intent"]["confidence"], selection.confidence if selection else 1)
        )

    @property
    def full_intent(self) -> str:
        selection = selection_for(self.parse, self.intent)
        return selection.key if selection else self.intent


def with_intent(parse: ParseData, intent: str, confidence: float) -> ParseData:
    return parse | {"intent": {"name": intent, "confidence": confidence}}


class Reader:
    """Understands one message."""

    def __init__(self, knowledge: Knowledge, analysis: Analysis, context: Context) -> None:
        self.knowledge, self.analysis, self.context = knowledge, analysis, context
        self.lexicon, self.routes = knowledge.lexicon, knowledge.routes
        self.slots = context.tracker.current.slots
        self.domain = context.tracker.domain

    def is_task(self, intent: str) -> bool:
        return bool(self.routes.forms.get(intent))

    def is_request(self, intent: str | None) -> bool:
        """Whether the intent asks for something other than the open form."""
        is_act = self.knowledge.spec.aliases.get(intent or "") not in (None, "human")
        is_handled = intent in self.routes.handled and intent != NLU_FALLBACK
        return is_handled and not (is_act or self.is_own_task(intent))

    def is_own_task(self, intent: str | None) -> bool:
        form = self.context.form
        return form is not None and form.name in self.routes.forms.get(intent or "", ())

    def expects(self, intent: str) -> bool:
        """Whether a story or rule has the intent at this point, or had before a digression."""
        after = (self.context.last_action, self.context.last_story_action)
        return any(self.routes.expects(intent, action) for action in after)

    def is_about_items(self, intent: str) -> bool:
        return any(intent in entity.from_buttons for entity in self.domain.entities.values())

    def gives_values(self, intent: str) -> bool:
        """Whether the intent's entities are what the user wants, unlike those of `remove`."""
        return intent == INFORM or bool(self.routes.variants(intent))

    def takes(self, intent: str, entities: Iterable[Entity]) -> bool:
        """Whether one of the entities has a mapping or `from_buttons` that lists the intent."""
        mappings = (mapping for slot in self.domain.slots.values() for mapping in slot.mappings)
        taken = {mapping.entity for mapping in mappings if intent in mapping.intents}
        taken |= {e.name for e in self.domain.entities.values() if intent in e.from_buttons}
        return any(entity["entity"] in taken for entity in entities)

    def request_probability(self, clause: Clause) -> float:
        own = (
            probability
            for act, probability in clause.acts.items()
            if act.startswith(OWN_INTENT) and self.is_request(act.split("/")[1])
        )
        return clause.probability("question", "request", "human") + sum(own)

    def is_likely(self, request: Request, least: float) -> bool:
        """Whether the clause is a request. For a question, the pipeline's word may be enough."""
        clause = request.clause
        is_sure = clause.is_question and request.confidence > _LIKELY
        is_sure &= clause.probability("options") < _LIKELY
        is_task = request.confidence > _SURE and self.is_task(request.intent)
        is_sure |= is_task and self.context.form is None
        return is_sure or self.request_probability(clause) > least

    def request_in(self, clause: Clause) -> Request | None:
        """The intent that the clause asks for, if it is a request at all."""
        if (handoff := self.knowledge.handoff_intent) and clause.probability("human") > 0.5:
            return Request(clause, with_intent({}, handoff, clause.acts["human"]))
        if clause.parse is None:
            return None
        request = Request(clause, clause.parse)
        if request.full_intent != request.intent and (task := self._named_task(request)):
            return task
        is_request, guesses = self.is_request(request.intent), self.guesses(clause)
        # The pipeline knows no acts, and an FAQ about a task resembles that task.
        if guesses and (not is_request or request.full_intent != request.intent):
            confidence, intent = guesses[0][0], guesses[0][1].partition("/")[0]
            if intent != request.intent and confidence > _WORTH_TAKING:
                return Request(clause, with_intent(clause.parse, intent, confidence))
        return request if is_request else None

    def _named_task(self, faq: Request) -> Request | None:
        """The runner-up, if it is a task whose verb the clause has, as in "may I book a call?"."""
        words, lexicon = faq.clause.words, self.lexicon
        if lexicon.occurs("question_word", words) or lexicon.occurs("contrast", words):
            return None
        verbs = {a.text for a, b in pairwise(words) if b.text in lexicon["determiner"]}
        for item in (faq.parse.get("intent_ranking") or ())[1:2]:
            name, verb = item["name"], name_in_words(item["name"]).partition(" ")[0]
            is_named = (
                verb in verbs and verb not in faq.full_intent and item["confidence"] > _RUNNER_UP
            )
            if is_named and self.is_task(name) and self.is_request(name):
                return Request(faq.clause, with_intent(faq.parse, name, _DOUBT))
        return None

    def guesses(self, clause: Clause) -> list[tuple[float, str]]:
        """Each request's full intent, best first, by the mean of two classifiers' confidences."""
        parse, guesses = clause.parse or {}, defaultdict[str, float](float)
        for item in parse.get("intent_ranking") or ():
            ranking = parse.get("response_selector", {}).get(item["name"], {}).get("ranking")
            keys = [(r["intent_response_key"], r["confidence"]) for r in ranking or ()]
            for key, share in keys or [(item["name"], 1)]:
                guesses[key] += min(item["confidence"], share) / 2
        own = {
            a.removeprefix(OWN_INTENT): p
            for a, p in clause.acts.items()
            if a.startswith(OWN_INTENT)
        }
        # A built-in question or request stands for whichever intent of the bot's is nearest.
        scale = 1 + clause.probability("question", "request") / max(sum(own.values()), 0.2)
        for key, probability in own.items():
            guesses[key] += scale * probability / 2
        wanted = ((p, key) for key, p in guesses.items() if self.is_request(key.partition("/")[0]))
        return sorted(wanted, reverse=True)

    def distinct(self, requests: Sequence[Request]) -> list[Request]:
        """One request for each intent. Beside another, a doubtful or denied one is left out."""
        meant = [r for r in requests if not self.lexicon.occurs("disowning", r.clause.words)]
        ordered = sorted(meant or requests, key=lambda request: request.confidence)
        best = {request.full_intent: request for request in ordered}
        kept = [r for r in best.values() if r.intent != OUT_OF_SCOPE and r.confidence >= _DOUBT]
        return sorted(kept or ordered[-1:], key=lambda request: request.clause.start)
