"""Decides what each clause does inside a form: it answers, asks for something, or is a move."""

from dataclasses import dataclass
from functools import cached_property

from assistant._dialogue.loops.memory import collected_slots
from assistant._project.model.domain import OUT_OF_SCOPE, Form
from assistant._repair.acts import Clause
from assistant._repair.analysis import Analysis
from assistant._repair.context import Context
from assistant._repair.fields import OPEN_KINDS, Field
from assistant._repair.reader import SMALL_TALK, Knowledge, Reader, Request, with_intent
from assistant._repair.values.scoring import Value, ValueScorer
from assistant._repair.values.trimming import bare_name
from assistant._repair.words import Word, split_words, stem

ANSWER, REQUEST, OTHER = "answer", "request", "other"
MOVES = ("cancel", "wrong", "skip", "why", "options", "repeat", "wait", "unsure", "resume")
_ACTS = (*MOVES, *SMALL_TALK, "yes", "no", "filler")

# The probability that an act needs. It is higher where a mistake does more harm.
_THRESHOLDS = {"yes": 0.6, "no": 0.55, "cancel": 0.45}
_LIKELY, _SURE, _CERTAIN = 0.4, 0.7, 0.85


@dataclass(eq=False)
class Reading:
    clause: Clause
    role: str  # ANSWER, REQUEST, OTHER or an act
    values: list[Value]
    request: Request | None


class FormReader(Reader):
    def __init__(self, knowledge: Knowledge, analysis: Analysis, context: Context, form: Form):
        super().__init__(knowledge, analysis, context)
        self.form = form
        # A validator may have asked for slots that the form does not list.
        collected = collected_slots(form.name, context.tracker.current)
        names = dict.fromkeys([*form.required_slots, *collected, *filter(None, [context.asked])])
        self.fields = knowledge.fields.of(form, names)
        self.fillable = [field for field in self.fields if field.kind != "custom"]
        self.asked = asked = next((f for f in self.fields if f.name == context.asked), None)
        self.values = ValueScorer(analysis, self.lexicon, self.fillable, self.slots, asked)
        self.is_free_text = bool(asked and (asked.takes_text or asked.kind == "custom"))
        self.is_at_summary = bool(asked and asked.kind == "consent" and self.is_summary(asked))

    def is_summary(self, field: Field) -> bool:
        """Whether a yes-or-no question confirms the form: it quotes slots, or it is the last."""
        return not field.question or self.form.required_slots[-1:] == (field.name,)

    @cached_property
    def question_words(self) -> list[Word]:
        return split_words(self.context.said[-1].text or "") if self.context.said else []

    @cached_property
    def filled(self) -> list[Field]:
        """The fields that have a value, the one that got it last first."""
        set_at = self.context.tracker.current.slots_set_at
        filled = (field for field in self.fields if self.slots[field.name] is not None)
        return sorted(filled, key=lambda field: -set_at.get(field.name, 0))

    @property
    def last_filled(self) -> Field | None:
        return next(iter(self.filled), None)

    def read(self, clause: Clause) -> Reading:
        intent, asked = self.intent_of(clause), self.context.asked
        if intent in self.form.ignored_intents and clause.parse:
            is_handled = intent in self.routes.handled
            request = Request(clause, clause.parse) if is_handled else None
            return Reading(clause, REQUEST if is_handled else "unsure", [], request)
        values = [
            value
            for value in self.values.values_in(clause)
            if value.field.is_typed or self.mapping_for(value.field, self.form, asked, intent)
        ]
        request = self.request_in(clause)
        role = (
            self._role_of_values(clause, values, request) if values else self._role(clause, request)
        )
        return Reading(
            clause, role, values * (role == ANSWER), request if role == REQUEST else None
        )

    def intent_of(self, clause: Clause) -> str | None:
        """The clause's intent by the bot's own pipeline, if that is fairly sure."""
        found = clause.parse["intent"] if clause.parse else {}
        return found.get("name") if found.get("confidence", 0) >= 0.5 else None

    def _role_of_values(self, clause: Clause, values: list[Value], request: Request | None) -> str:
        firm = [
            v for v in values if not (v.mention.is_weak or v.mention.kind in ("proper", "entity"))
        ]
        if clause.is_stock and clause.act in _ACTS and all(v.field is not self.asked for v in firm):
            return clause.act
        is_bare = self.values.is_bare(clause, [value.mention for value in values])
        is_aside = all(v.field is not self.asked and v.field.kind in OPEN_KINDS for v in values)
        if self._is_inquiry(clause, values):
            return (
                REQUEST
                if request and not self.is_task(request.intent) and self._is_meant(request)
                else OTHER
            )
        may_be_request = (clause.is_stock and not firm) or (clause.is_question and is_aside)
        if request and (may_be_request or not is_bare):
            # "Move it to Friday" resembles a request to reschedule, but corrects this form.
            is_faq = clause.is_question and not self.is_task(request.intent)
            is_instead = self._is_other_task(request, "cancel")
            is_likely = self.request_probability(clause) > (
                0.5 if is_faq or is_instead or not firm else _CERTAIN
            )
            is_likely |= is_faq and is_aside and request.confidence > _CERTAIN
            if is_likely and self._is_meant(request) and not self._is_name(clause):
                return REQUEST
        if not (firm or is_bare) and (act := self._act(clause, _SURE)):
            return act
        return OTHER if is_aside and clause.probability("question") > 0.5 else ANSWER

    def _is_inquiry(self, clause: Clause, values: list[Value]) -> bool:
        """Whether it asks about a value, and does not offer it as "is Friday free?" does."""
        lexicon, words = self.lexicon, clause.words
        is_offer = lexicon.length_at("bidding", words, 0) or lexicon.occurs("proposing", words)
        if is_offer or self.values.is_correcting or not lexicon.question_starts(words):
            return False
        rest = (word for word in words if not any(value.mention.overlaps(word) for value in values))
        return any(lexicon.is_new(word.text) for word in rest)

    def switched(self, clause: Clause) -> tuple[Field, Word, bool] | None:
        """The yes-or-no slot that a clause such as "drop the breakfast" names, and its value."""
        lexicon, words = self.lexicon, clause.words
        is_off = lexicon.occurs("negation", words) or lexicon.occurs("removal", words)
        for field in self.fields:
            if field.kind == "consent" and field.is_typed and not self.is_summary(field):
                for word in words:
                    if stem(word.text) in field.names:
                        return field, word, not is_off
        return None

    def _is_switching(self, clause: Clause) -> bool:
        """Whether it plainly turns such a slot on or off, though it resembles an FAQ about it."""
        found, lexicon = self.switched(clause), self.lexicon
        if found is None or clause.is_question or lexicon.occurs("question_word", clause.words):
            return False
        return not found[2] or lexicon.occurs("adding", clause.words)

    def _role(self, clause: Clause, request: Request | None) -> str:
        if self._is_name(clause) or self._is_vague_time(clause) or self._is_switching(clause):
            return OTHER
        if self.named_field(clause) and self._finds_fault(clause):
            return "wrong"
        act = self._act(clause, _SURE if self.is_free_text else _LIKELY)
        if act and not (request and self._is_other_task(request, act)):
            return act
        return REQUEST if request and self._is_meant(request) else OTHER

    def _is_other_task(self, request: Request, act: str) -> bool:
        """Whether what resembles a move asks for a task, as "just cancel it instead" may."""
        clause = request.clause
        is_sure = self.is_task(request.intent) and request.confidence > _CERTAIN
        is_instead = self.lexicon.occurs("instead", clause.words)
        return (
            is_sure and not clause.is_stock and (act == "wrong" or (act == "cancel" and is_instead))
        )

    def _act(self, clause: Clause, least: float) -> str | None:
        act = max(_ACTS, key=clause.probability)
        if clause.probability(act) < max(least, _THRESHOLDS.get(act, 0)):
            return None
        if act == "cancel" and clause.probability(act) < 2 * clause.probability("skip", "unsure"):
            return None
        if (
            act == "cancel"
            and self.is_at_summary
            and self.echoes_question(clause)
            and not self.analysis.clauses[1:]
        ):
            # To "Cancel the order?", "cancel it" agrees, and a bare "cancel" may mean either.
            return "yes" if self.lexicon.occurs("for_noun_phrase", clause.words) else "unsure"
        is_option = self.asked and self.asked.kind == "consent" and not self.is_at_summary
        is_reason = is_option and self.analysis.clauses[0].act == "no" and not clause.is_stock
        if act == "cancel" and is_reason:  # "No, I'll eat out" declines only what was offered
            return None
        if self.is_free_text and act in ("cancel", "wait") and not clause.is_stock:
            # Giving up takes no special words, as "can't stop coughing" has.
            everyday = self.lexicon["common"] | self.lexicon["seen"]
            return act if all(word.text in everyday for word in clause.words) else None
        if self.is_free_text and act == "wrong":
            # "A mole that looks different" is about something that no objection names.
            usual = self.lexicon["objecting"] | self.lexicon["carrier"]
            return act if all(word.text in usual for word in clause.words) else None
        if act == "yes" and clause.is_question and not clause.words[1:]:
            return "unsure"
        # "Can you book it?" agrees, and "do you accept that?" does not.
        is_asking = self.lexicon.question_starts(clause.words) and not clause.is_stock
        return (
            None
            if act == "yes" and is_asking and not self.lexicon.length_at("bidding", clause.words, 0)
            else act
        )

    def _is_meant(self, request: Request) -> bool:
        """Whether a clause that resembles an intent is meant as that, and not as an answer."""
        clause = request.clause
        if clause.is_question:
            return self.is_likely(request, 0.35)
        if self.is_free_text:
            is_faq = request.full_intent != request.intent or request.intent == OUT_OF_SCOPE
            is_sure = self.request_probability(clause) > _CERTAIN and request.confidence > _SURE
            return clause.probability("human") > 0.5 or (is_sure and not is_faq)
        if request.intent == self.knowledge.handoff_intent and request.confidence > 0.5:
            return len(clause.words) > 2 or self.is_likely(request, 0.5)
        if self.asked and self.asked.kind in OPEN_KINDS:
            return self.is_likely(request, 0.6)
        return request.confidence > _SURE or self.is_likely(request, 0.35)

    def _is_name(self, clause: Clause) -> bool:
        """Whether it is the name that was asked for, though it may resemble an FAQ or a move."""
        if not self.asked or self.asked.kind != "name" or clause.is_stock or clause.is_question:
            return False
        name = bare_name(clause, self.asked, self.lexicon)
        return bool(name and not name.is_weak)

    def _is_vague_time(self, clause: Clause) -> bool:
        """Whether it answers "What time?" as "morning" does, which is then no greeting."""
        periods = [mention for mention in self.analysis.mentions if mention.kind == "period"]
        is_covered = all(any(period.covers(word) for period in periods) for word in clause.words)
        return bool(self.asked and self.asked.kind in ("date", "time") and is_covered)

    def _finds_fault(self, clause: Clause) -> bool:
        """Whether a clause that names a filled slot says that it is wrong."""
        is_reviewing = self.is_at_summary and not clause.is_question
        is_correcting = self.lexicon.occurs("correction", clause.words)
        if (is_reviewing or is_correcting) and self.values.is_bare(clause, []):
            return clause.probability("yes") < 0.5
        return clause.probability("wrong") > (_LIKELY if self.is_free_text else 0.15)

    def named_field(self, clause: Clause) -> Field | None:
        """The filled slot that the clause names best. Of two, it is the one filled last."""
        words = {stem(word.text) for word in clause.words}

        def score(field: Field) -> int:
            return 2 * len(words & field.names) + len(words & field.question)

        best = max((f for f in self.filled if f.kind != "consent"), key=score, default=None)
        return best if best and score(best) else None

    def echoes_question(self, clause: Clause) -> bool:
        """Whether it repeats the words of the last question, as "cancel it" may."""
        own = {word.text for word in clause.words} - self.lexicon["carrier"]
        return bool(own) and own <= {word.text for word in self.question_words}

    def authors_request(self, reading: Reading) -> Request | None:
        """The intent by which a rule or story of the author's takes the place of a move."""
        clause, tracker = reading.clause, self.context.tracker
        for intent in self.knowledge.intents_for(reading.role):
            is_chat = reading.role in SMALL_TALK and intent in self.routes.handled
            if is_chat or self.routes.covers(intent, tracker, in_general=True):
                return Request(clause, with_intent({}, intent, clause.probability(reading.role)))
        request = Request(clause, clause.parse or self.analysis.parse)
        # While the form is asking, a story that goes straight back to it has nothing to add.
        leads_away = request.intent in self.routes.handled and not self.is_own_task(request.intent)
        is_other_act = self.knowledge.spec.aliases.get(request.intent, reading.role) != reading.role
        if (
            request.confidence < 0.5
            or (is_other_act and reading.role in MOVES)
            or not (leads_away or self.asked is None)
        ):
            return None
        return request if self.routes.covers(request.intent, tracker, in_general=False) else None
