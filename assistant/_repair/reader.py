"""What the understanding of a message in and outside a form have in common."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, get_args

from assistant._conversation.commands import Command, Kind
from assistant._conversation.events import SLOT_VALUES
from assistant._dialogue.slot_mappings import accepts_intent, holds_in
from assistant._nlu.interpreter import Interpreter
from assistant._nlu.steps.base import ParseData
from assistant._project.model.domain import (
    NLU_FALLBACK,
    OUT_OF_SCOPE,
    Form,
    RepairSlotType,
    SlotMapping,
)
from assistant._repair.acts import Clause
from assistant._repair.analysis import Analysis
from assistant._repair.context import Context
from assistant._repair.fields import Field, FieldTable
from assistant._repair.model import OWN_INTENT, RepairSpec
from assistant._repair.routes import Routes
from assistant._repair.values.assignment import assign
from assistant._repair.values.scoring import Value, ValueScorer
from assistant._repair.words import Lexicon, name_in_words

SMALL_TALK = ("greet", "thanks", "goodbye")

_MAX_SUGGESTIONS = 3
_SURE = 0.8
_DOUBT = 0.6
_CLOSE = 0.75  # the share of the best guess's confidence, from which the second is offered too
_RUNNER_UP = 0.05
_WORTH_TAKING = 0.25
_WORTH_OFFERING = 0.15


@dataclass(frozen=True)
class Knowledge:
    """What understanding knows of the bot."""

    spec: RepairSpec
    lexicon: Lexicon
    routes: Routes
    fields: FieldTable
    interpreter: Interpreter | None

    @property
    def handoff_intent(self) -> str | None:
        """The intent that asks for a person, if the bot has one that leads somewhere."""
        return next((i for i in self.intents_for("human") if i in self.routes.handled), None)

    def intents_for(self, act: str) -> list[str]:
        return [intent for intent, alias in self.spec.aliases.items() if alias == act]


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
        """That of the intent, and of the response if it selects one."""
        selection = self.parse.get("response_selector", {}).get(self.intent)
        share = selection["response"]["confidence"] if selection else 1
        return float(self.parse["intent"]["confidence"] * share)

    @property
    def full_intent(self) -> str:
        selection = self.parse.get("response_selector", {}).get(self.intent)
        return str(selection["response"]["intent_response_key"]) if selection else self.intent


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
        is_sure = clause.is_question and request.confidence > _DOUBT and clause.act != "options"
        is_sure |= (
            self.context.form is None
            and request.confidence > _SURE
            and self.is_task(request.intent)
        )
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
        is_request, guesses = self.is_request(request.intent), self._guesses(clause)
        # The pipeline favours a retrieval intent, for its many examples, and it knows no acts.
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

    def _guesses(self, clause: Clause) -> list[tuple[float, str]]:
        """Each request's full intent, best first, by the mean of two classifiers' confidences."""
        parse, guesses = clause.parse or {}, defaultdict[str, float](float)
        for item in parse.get("intent_ranking") or ():
            ranking = parse.get("response_selector", {}).get(item["name"], {}).get("ranking")
            keys = [(r["intent_response_key"], r["confidence"]) for r in ranking or ()]
            for key, share in keys or [(item["name"], 1)]:
                guesses[key] += item["confidence"] * share / 2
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
        """One request for each intent. Beside another, one that is out of scope is left out."""
        ordered = sorted(requests, key=lambda request: request.confidence)
        best = {request.full_intent: request for request in ordered}
        kept = [r for r in best.values() if r.intent != OUT_OF_SCOPE and r.confidence >= _DOUBT]
        return sorted(kept or ordered[-1:], key=lambda request: request.clause.start)

    def suggestions(self, clause: Clause, is_understood: bool) -> Command | None:
        """A "Did you mean", if the clause could mean two requests or only resembles one."""
        guesses = [
            g for g in self._guesses(clause) if g[0] >= _WORTH_OFFERING and g[1] != OUT_OF_SCOPE
        ]
        is_split = guesses[1:] and guesses[1][0] > _CLOSE * guesses[0][0]
        if not guesses or (is_understood and not is_split):
            return None
        titles = self.knowledge.spec.titles
        buttons = [
            {"title": titles.get(key) or name_in_words(key), "payload": f"/{key}"}
            for _, key in guesses[:_MAX_SUGGESTIONS]
        ]
        reason = ", ".join(
            f"{key} {confidence:.2f}" for confidence, key in guesses[:_MAX_SUGGESTIONS]
        )
        return Command("clarify", clause.text, reason, value=buttons)

    def answer_intent(self, request: Request, unchanged: Iterable[Field]) -> Command:
        """The command to answer a request, whose entities leave the slots `unchanged` alone."""
        parse = self._parse_of(request, [request.clause])
        if kept := self._mistyped(parse) | dict.fromkeys(field.name for field in unchanged):
            parse[SLOT_VALUES] = kept
        reason = f"{request.full_intent} at {request.confidence:.2f}"
        return Command(
            "answer_intent", request.clause.text, reason, intent=request.intent, parse_data=parse
        )

    def start_tasks(self, tasks: Sequence[Request], clauses: Sequence[Clause]) -> list[Command]:
        """The commands to start each task in turn, with the values from its part of `clauses`."""
        borders = [0, *(task.clause.start for task in tasks[1:]), len(self.analysis.text)]
        return [
            command
            for task, start, end in zip(tasks, borders, borders[1:], strict=False)
            for command in self.start_task(task, [c for c in clauses if start <= c.start < end])
        ]

    def start_task(self, request: Request, clauses: Sequence[Clause]) -> list[Command]:
        """The commands to start a request's form, with the values that `clauses` give it."""
        forms = [self.domain.forms[name] for name in self.routes.forms[request.intent]]
        by_name = {
            field.name: (form, field)
            for form in forms[::-1]
            for field in self.knowledge.fields.of(form, form.required_slots)
            if field.kind != "custom"
        }
        fields = [field for _, field in by_name.values()]
        reader = ValueScorer(self.analysis, self.lexicon, fields, {}, None)
        values = [
            value
            for clause in clauses
            for value in reader.values_in(clause)
            if self.mapping_for(value.field, by_name[value.field.name][0], None, request.intent)
            or value.field.is_typed
        ]
        given = [
            self.command_for(v, {}, request.intent)
            for v in assign(values, fields, {}, self.lexicon)
            if not v.is_negated
        ]
        for form, field in by_name.values():
            mapping = self.intent_mapping(field, form, None, [request.intent])
            if mapping and field.kind != "consent" and all(c.slot != field.name for c in given):
                given.append(
                    Command(
                        "set_slot", "", "its mapping", field.name, mapping.value, request.intent
                    )
                )
        parse = self.with_values(self._parse_of(request, clauses), fields, given)
        reason = f"{request.intent} at {request.confidence:.2f}"
        start = Command(
            "start_task", request.clause.text, reason, intent=request.intent, parse_data=parse
        )
        return [start, *given]

    def _parse_of(self, request: Request, clauses: Sequence[Clause]) -> ParseData:
        parse = {"intent": request.parse["intent"], "entities": self.entities_in(clauses)}
        if selection := request.parse.get("response_selector", {}).get(request.intent):
            response = {"response": selection["response"]}
            parse["response_selector"] = {"default": response, request.intent: response}
        return parse

    def entities_in(self, clauses: Sequence[Clause]) -> list[dict[str, Any]]:
        return [
            entity
            for entity in self.analysis.parse["entities"]
            if any(
                entity.get("start", 0) < c.end and c.start < entity.get("end", c.end)
                for c in clauses
            )
        ]

    def with_values(
        self, parse: ParseData, fields: Sequence[Field], commands: list[Command]
    ) -> ParseData:
        """The parse data, in which the fields' values and entities are those of the commands."""
        mapped = {mapping.entity for field in fields for mapping in field.mappings}
        entities = [entity for entity in parse["entities"] if entity["entity"] not in mapped]
        values = self._mistyped(parse) | dict.fromkeys(field.name for field in fields)
        for command in commands:
            if command.kind in ("set_slot", "correct_slot", "yes", "no") and command.slot:
                entities += command.parse_data.get("entities", ())
                is_list = self.domain.slots[command.slot].type == "list"
                earlier = values.get(command.slot) or []
                values[command.slot] = [*earlier, command.value] if is_list else command.value
        return parse | {"entities": entities, SLOT_VALUES: values}

    def _mistyped(self, parse: ParseData) -> dict[str, Any]:
        """No value for each typed slot that a tagged entity of its name would fill unchecked."""
        tagged = (entity for entity in parse["entities"] if "confidence_entity" in entity)
        slots = (self.domain.slots.get(entity["entity"]) for entity in tagged)
        typed = (slot for slot in slots if slot and slot.type in get_args(RepairSlotType))
        required = {name for form in self.domain.forms.values() for name in form.required_slots}
        return {
            slot.name: None for slot in typed if slot.name in required and not slot.has_mappings
        }

    def mapping_for(
        self, field: Field, form: Form, asked: str | None, intent: str | None
    ) -> SlotMapping | None:
        """The mapping that lets an entity fill the slot now. A correction counts as asked for."""
        is_corrected = self.slots[field.name] is not None and self.context.form is form
        requested = field.name if is_corrected else asked
        for mapping in field.of_type("from_entity"):
            # A mapping for `inform` means any answer, whatever the pipeline took this one for.
            means_answer = asked and any(not self.is_request(i) for i in mapping.intents)
            is_accepted = means_answer or accepts_intent(
                intent, mapping.intents, mapping.not_intents
            )
            if is_accepted and holds_in(mapping, form.name, requested):
                return mapping
        return None

    def intent_mapping(
        self, field: Field, form: Form, asked: str | None, intents: Iterable[str]
    ) -> SlotMapping | None:
        found = (
            mapping
            for intent in intents
            for mapping in field.of_type("from_intent")
            if accepts_intent(intent, mapping.intents, mapping.not_intents + form.ignored_intents)
            and holds_in(mapping, form.name, asked)
        )
        return next(found, None)

    def command_for(
        self, value: Value, slots: dict[str, Any], intent: str | None = None
    ) -> Command:
        field, mention, held, _, reason, entity = value.candidate
        written = self.analysis.text[mention.start : mention.end]
        if value.is_negated:
            return Command(
                "clear_slot" if value.is_restated else "rule_out", written, "negated", field.name
            )
        mapping = next(
            (m for m in field.of_type("from_entity") if m.entity in self.domain.entities), None
        )
        if entity is None and mapping:
            labels = {"entity": mapping.entity, "role": mapping.role, "group": mapping.group}
            entity = {key: label for key, label in labels.items() if label}
            entity |= {"start": mention.start, "end": mention.end, "extractor": "repair"}
            entity["value"] = written if held is None else held
            if held is None and self.knowledge.interpreter:
                self.knowledge.interpreter.map_synonyms([entity])
        held = entity["value"] if entity else written if held is None else held
        reason += ", as asked" if field.name == self.context.asked and intent is None else ""
        kind: Kind = "set_slot" if slots.get(field.name) is None else "correct_slot"
        return Command(
            kind,
            written,
            reason,
            field.name,
            held,
            intent,
            {"entities": [entity]} if entity else {},
        )
