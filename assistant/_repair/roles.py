"""Decides what each clause does inside a form: it answers, asks for something, or is a move."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from assistant._dialogue.loops.memory import collected_slots
from assistant._project.model.domain import OUT_OF_SCOPE, Form
from assistant._repair.analysis import Analysis, Clause
from assistant._repair.bare_answers import bare_name
from assistant._repair.context import Context
from assistant._repair.fields import Field
from assistant._repair.reader import SMALL_TALK, Knowledge, Reader, Request, with_intent
from assistant._repair.values import OPEN_KINDS, Value, ValueReader
from assistant._repair.words import split_words, stem

ANSWER, REQUEST, OTHER = "answer", "request", "other"
MOVES = ("cancel", "wrong", "skip", "why", "options", "repeat", "wait", "unsure", "resume")
_ACTS = (*MOVES, *SMALL_TALK, "yes", "no", "filler")

# The probability that an act needs. It is higher where a mistake does more harm.
_THRESHOLDS = {"yes": 0.6, "no": 0.55, "cancel": 0.55}
_USUAL = 0.4
_IN_FREE_TEXT = 0.7  # where the clause may just as well be the answer
_SURE = 0.85


@dataclass
class Reading:
    clause: Clause
    role: str  # ANSWER, REQUEST, OTHER or an act
    values: list[Value] = field(default_factory=list)
    request: Request | None = None


class ClauseReader(Reader):
    def __init__(self, knowledge: Knowledge, analysis: Analysis, context: Context, form: Form):
        super().__init__(knowledge, analysis, context)
        self.form = form
        collected = collected_slots(form.name, context.tracker.current)
        names = dict.fromkeys([*form.required_slots, *collected, *filter(None, [context.asked])])
        self.fields = knowledge.fields.of(form, names)
        self.asked = next((field for field in self.fields if field.name == context.asked), None)
        fillable = [field for field in self.fields if field.kind != "custom"]
        self.reader = ValueReader(analysis, self.lexicon, fillable, self.slots, self.asked, True)
        self.is_free_text = bool(
            self.asked and (self.asked.takes_text or self.asked.kind == "custom")
        )

    @property
    def is_at_summary(self) -> bool:
        return bool(self.asked and self.asked.kind == "consent" and self.is_summary(self.asked))

    def is_summary(self, field: Field) -> bool:
        """Whether a yes-or-no question confirms the form: it quotes slots, or it is the last."""
        return not field.question or self.form.required_slots[-1:] == (field.name,)

    def read(self, clause: Clause) -> Reading:
        intent = self.intent_of(clause)
        if intent in self.form.ignored_intents:
            is_handled = intent in self.routes.handled and clause.parse
            return (
                Reading(clause, REQUEST, [], Request(clause, clause.parse or {}))
                if is_handled
                else Reading(clause, "unsure")
            )
        values = [
            value
            for value in self.reader.values_in(clause)
            if value.field.is_typed
            or self.mapping_for(value, self.form, self.context.asked, intent)
        ]
        request = self.request_in(clause)
        role = (
            self._role_with_values(clause, values, request)
            if values
            else self._role(clause, request)
        )
        return Reading(
            clause, role, values if role == ANSWER else [], request if role == REQUEST else None
        )

    def intent_of(self, clause: Clause) -> str | None:
        """The clause's intent by the bot's own pipeline, if that is fairly sure."""
        found = clause.parse["intent"] if clause.parse else {}
        return found.get("name") if found.get("confidence", 0) >= 0.5 else None

    def _role_with_values(
        self, clause: Clause, values: Sequence[Value], request: Request | None
    ) -> str:
        is_firm = any(
            not (v.mention.is_weak or v.mention.kind in ("proper", "entity")) for v in values
        )
        if (
            clause.is_stock
            and clause.act in _ACTS
            and not (is_firm and any(v.field is self.asked for v in values))
        ):
            return clause.act
        is_bare = self.reader.is_bare(clause, [value.mention for value in values])
        if request and (not is_bare or (clause.is_stock and not is_firm)):
            # "Move it to Friday" resembles a request to reschedule, but corrects this form.
            is_asking = clause.is_question and not self.is_task(request.intent)
            is_likely = self.request_probability(clause) > (
                _SURE if is_firm and not is_asking else 0.5
            )
            if is_likely and self._is_request(request) and not self._is_name(clause):
                return REQUEST
        if not is_firm and not is_bare and (act := self._act(clause, _IN_FREE_TEXT)):
            return act
        is_unasked = all(v.field is not self.asked and v.field.kind in OPEN_KINDS for v in values)
        if is_unasked and clause.probability("question") > 0.5:
            return OTHER
        return ANSWER

    def _role(self, clause: Clause, request: Request | None) -> str:
        if self._is_name(clause):
            return OTHER
        if self.named_field(clause) and self._names_a_fault(clause):
            return "wrong"
        if act := self._act(clause, _IN_FREE_TEXT if self.is_free_text else _USUAL):
            return act
        return REQUEST if request and self._is_request(request) else OTHER

    def _is_request(self, request: Request) -> bool:
        """Whether a clause that resembles an intent is meant as that, and not as an answer."""
        clause = request.clause
        probability = self.request_probability(clause)
        if not self.is_free_text:
            is_bare_word = self.asked and self.asked.kind in OPEN_KINDS and not clause.is_question
            is_sure = request.confidence > _IN_FREE_TEXT and not is_bare_word
            return is_sure or self.is_likely(request, 0.6 if is_bare_word else 0.35)
        is_faq = request.full_intent != request.intent or request.intent == OUT_OF_SCOPE
        if clause.is_question:
            return self.is_likely(request, 0.35)
        is_sure = probability > _SURE and request.confidence > _IN_FREE_TEXT
        return clause.probability("human") > 0.5 or (is_sure and not is_faq)

    def _act(self, clause: Clause, least: float) -> str | None:
        act = max(_ACTS, key=clause.probability)
        if clause.probability(act) < max(least, _THRESHOLDS.get(act, 0)):
            return None
        return "unsure" if act == "yes" and clause.is_question and clause.is_stock else act

    def _is_name(self, clause: Clause) -> bool:
        """Whether it is the name that was asked for, though it may resemble an FAQ or a move."""
        if not self.asked or self.asked.kind != "name" or clause.is_stock or clause.is_question:
            return False
        name = bare_name(clause, self.asked, self.lexicon)
        return bool(name and not name.is_weak)

    def _names_a_fault(self, clause: Clause) -> bool:
        """Whether a clause that names a filled slot says that it is wrong."""
        is_reviewing = self.asked and self.asked.kind == "consent" and not clause.is_question
        if self.reader.is_bare(clause, []) and (
            is_reviewing or self.lexicon.occurs("correction", clause.words)
        ):
            return clause.probability("yes") < 0.5
        return clause.probability("wrong") > (_USUAL if self.is_free_text else 0.15)

    def echoes_question(self, clause: Clause) -> bool:
        """Whether it repeats a word of the last question, as "cancel it" may."""
        question = split_words(self.context.said[-1].text or "") if self.context.said else []
        own = {word.text for word in clause.words} - self.lexicon["carrier"]
        return bool(own) and own <= {word.text for word in question}

    def named_field(self, clause: Clause) -> Field | None:
        """The filled slot that the clause names best. Of two, it is the one filled last."""
        words, set_at = (
            {stem(word.text) for word in clause.words},
            self.context.tracker.current.slots_set_at,
        )
        scored = [
            (
                2 * len(words & field.names) + len(words & field.question),
                set_at.get(field.name, 0),
                field,
            )
            for field in self.fields
            if self.slots.get(field.name) is not None and field.kind != "consent"
        ]
        best = max(scored, key=lambda item: item[:2], default=None)
        return best[2] if best and best[0] else None

    def authors_request(self, reading: Reading) -> Request | None:
        """The intent by which the author's own rule or story takes over from a built-in move."""
        clause, tracker = reading.clause, self.context.tracker
        for intent in self.knowledge.intents_for(reading.role):
            is_chat = reading.role in SMALL_TALK and intent in self.routes.handled
            if is_chat or self.routes.covers(intent, tracker, in_general=True):
                return Request(clause, with_intent({}, intent, clause.probability(reading.role)))
        parse = clause.parse or self.analysis.parse
        intent, confidence = parse["intent"]["name"], parse["intent"]["confidence"]
        is_covered = (
            intent and confidence >= 0.5 and self.routes.covers(intent, tracker, in_general=False)
        )
        is_own = intent in self.routes.forms and not self.is_request(intent)
        return (
            Request(clause, parse)
            if is_covered and not is_own and intent in self.routes.handled | self._held()
            else None
        )

    def _held(self) -> set[str]:
        return set(self.domain.intents) if self.context.asked is None else set()
