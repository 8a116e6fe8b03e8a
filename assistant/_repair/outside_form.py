"""Understands a message that comes while no form is open."""

from dataclasses import replace

from assistant._conversation.commands import Command
from assistant._conversation.selection import selection_for
from assistant._nlu.steps.base import ParseData
from assistant._project.model.domain import NLU_FALLBACK, OUT_OF_SCOPE
from assistant._repair.analysis.acts import Clause
from assistant._repair.analysis.quantities import KINDS
from assistant._repair.knowledge import INFORM, SMALL_TALK
from assistant._repair.reader import Reader, Request, Understanding, with_intent
from assistant._repair.requests import answer_intent, entities_in, start_task, start_tasks
from assistant._repair.slots import command_for, with_values
from assistant._repair.suggestions import between_two, is_doubtful, suggestions
from assistant._repair.values.assignment import assign
from assistant._repair.values.scoring import ValueScorer
from assistant._repair.variants import is_background, merged, pooled
from assistant._repair.words import split_words

_LIKELY, _SURE, _CLEAR, _VERY_SURE = 0.5, 0.6, 0.8, 0.9
_REMOTE = 0.1  # a clause that is less likely than this to be a request is none
_RUNNER_UP = 0.12  # the confidence from which a task is taken over an intent that leads nowhere
_PAUSES = ("wait", "unsure")


class OutsideForm(Reader):
    def understand(self) -> Understanding:
        clauses = self.analysis.clauses
        whole = Clause(self.analysis.text, 0, len(self.analysis.text), (), {}, self.analysis.parse)
        request = pooled(self, Request(whole, self._whole_parse()))
        requests = self._requests(request)
        if self._asks_to_repeat(request):
            return Understanding([Command("repeat", whole.text, "a request to hear it again")], {})
        if len(requests) > 1 and self._are_separate(requests, request):
            return Understanding(self._commands(requests), {})
        is_disowned = any(self.lexicon.occurs("disowning", clause.words) for clause in clauses)
        variants = self.routes.variants(request.intent)
        if len(requests) == 1 and (is_disowned or requests[0].intent in variants):
            request = Request(whole, requests[0].parse)
        elif not self.is_request(request.intent) or request.full_intent != request.intent:
            request = self._likelier(request, requests)
        hesitation = self._hesitation(request)
        if hesitation == "wait":
            return Understanding([Command("wait", whole.text, "a request for a moment")], {})
        if hesitation or self._is_misheard(request):
            request = Request(whole, with_intent(request.parse, NLU_FALLBACK, request.confidence))
            return Understanding(self._plain(request), {})
        longest = max(clauses, key=lambda clause: len(clause.words))
        clause = requests[0].clause if requests else longest
        if request.parse is self.analysis.parse:
            clause = replace(clause, parse=request.parse)
        if self._is_doubtful(request, clause):
            return Understanding(self._doubting(request, clause), {})
        is_open = self.is_request(request.intent) and not self.expects(request.intent)
        is_open &= request.intent != OUT_OF_SCOPE or request.confidence < _SURE
        is_open &= not self.routes.variants(request.intent)
        is_open &= request.confidence < 1  # an exact match with an example leaves no doubt
        if is_open and (choice := between_two(self, clause)):
            return Understanding([choice], {})
        if self.is_task(request.intent):
            return Understanding(start_task(self, request, clauses), {})
        return Understanding(self._plain(request), {})

    def _whole_parse(self) -> ParseData:
        """The message's parse, with no fallback for doubt about a response that code chooses."""
        parse = self.analysis.parse
        ranking = parse.get("intent_ranking") or []
        best = ranking[1] if ranking[1:] and parse["intent"]["name"] == NLU_FALLBACK else None
        if best and best["confidence"] > _LIKELY and self.routes.runs_code(best["name"]):
            return parse | {"intent": best} if selection_for(parse, best["name"]) else parse
        return parse

    def _requests(self, whole: Request) -> list[Request]:
        """What each clause asks for."""
        clauses = self.analysis.clauses
        least = 0.45 if sum(not clause.is_stock for clause in clauses) > 1 else 2 * _REMOTE
        found = [r for c in clauses if (r := self.request_in(c)) and self.is_likely(r, least)]
        found = [pooled(self, self._in_context(request, found)) for request in found]
        meant = [request for request in found if not is_background(self, request, whole)]
        requests = self.distinct(merged(self, meant, whole))
        return requests + self._expected_answer(requests)

    def _is_doubtful(self, request: Request, clause: Clause) -> bool:
        """A story that waits for the intent, or a value that it takes, speaks for it too."""
        if request.intent == NLU_FALLBACK:
            return True
        if not (self.is_request(request.intent) and is_doubtful(self, request, clause)):
            return False
        if self._has_value(request):
            return False
        is_faq = request.full_intent != request.intent
        if is_faq and self.routes.runs_code(request.intent):  # which may use the response, or not
            is_faq, request = False, request._replace(parse={"intent": request.parse["intent"]})
            if not is_doubtful(self, request, clause):
                return False
        if self.is_task(request.intent) and start_task(self, request, self.analysis.clauses)[1:]:
            return False
        return is_faq or not self.expects(request.intent)

    def _doubting(self, request: Request, clause: Clause) -> list[Command]:
        """A "Did you mean". If the pipeline fell back, the author's rule for that comes first."""
        parse = with_intent(self.analysis.parse, NLU_FALLBACK, request.confidence)
        fallback = self._plain(request._replace(parse=parse))
        if (offer := suggestions(self, clause)) is None:
            return fallback
        has_rule = NLU_FALLBACK in self.routes.handled
        fell_back = self.analysis.parse["intent"]["name"] == NLU_FALLBACK
        return [*fallback, offer] if has_rule and fell_back else [offer]

    def _hesitation(self, request: Request) -> str | None:
        """The act of a pause such as "ok, hang on", unless the pipeline is sure of an intent."""
        if self.knowledge.spec.aliases.get(request.intent) in SMALL_TALK:
            is_meant = request.confidence > _VERY_SURE
        else:
            is_meant = request.confidence > _SURE or self.expects(request.intent)
        if is_meant and request.intent != NLU_FALLBACK:
            return None
        acts = {
            clause.act if clause.is_stock or clause.probability(*_PAUSES) > _SURE else ""
            for clause in self.analysis.clauses
        }
        is_pause = acts <= {*_PAUSES, "yes", "filler"}
        return next((act for act in _PAUSES if is_pause and act in acts), None)

    def _is_misheard(self, request: Request) -> bool:
        """Whether a stray "yes please" or "Thursday" was taken for a task or an FAQ."""
        acts = (clause.act if clause.is_stock else "" for clause in self.analysis.clauses)
        is_stray = all(act in ("yes", "no", "filler", "unsure", "wait", "cancel") for act in acts)
        is_stray |= all(map(self._is_only_a_value, self.analysis.clauses))
        gives_up = any(clause.act == "cancel" for clause in self.analysis.clauses)
        is_thanks = self.knowledge.spec.aliases.get(request.intent) == "thanks"
        is_acted_on = self.is_request(request.intent) or (gives_up and is_thanks)
        is_meant = self.expects(request.intent) or self._has_value(request)
        return is_stray and is_acted_on and not is_meant

    def _has_value(self, request: Request) -> bool:
        """Whether an entity speaks for the intent, which must be one that does little harm."""
        is_harmless = self.gives_values(request.intent) or self.is_about_items(request.intent)
        return is_harmless and self.takes(request.intent, self.analysis.parse["entities"])

    def _is_only_a_value(self, clause: Clause) -> bool:
        quantities = [mention for mention in self.analysis.mentions if mention.kind in KINDS]
        is_covered = all(any(m.overlaps(word) for m in quantities) for word in clause.words)
        return is_covered and clause.act == "inform" and not clause.is_question

    def _asks_to_repeat(self, whole: Request) -> bool:
        """Whether the message does only that, or else nothing that is sure."""
        meant = [c for c in self.analysis.clauses if c.act != "filler"] or self.analysis.clauses
        is_own = self.routes.handled.intersection(self.knowledge.intents_for("repeat"))
        asking = [clause.probability("repeat") > _SURE for clause in meant]
        is_unsure = whole.confidence < _SURE or whole.intent == INFORM
        is_unsure &= not self._has_value(whole)
        is_asked = any(asking) and (all(asking) or is_unsure)
        return bool(is_asked and self.context.said and not is_own)

    def _expected_answer(self, requests: list[Request]) -> list[Request]:
        """A yes or no beside a question, where a story waits for one."""
        if not requests or any(
            self.is_task(r.intent) or not r.clause.is_question for r in requests
        ):
            return []
        return [
            Request(clause, with_intent({}, intent, clause.acts[clause.act]))
            for clause in self.analysis.clauses
            if clause.act in ("yes", "no") and clause.acts[clause.act] > _SURE
            for intent in self.knowledge.intents_for(clause.act)
            if self.routes.expects(intent, self.context.last_action)
        ][:1]

    def _are_separate(self, requests: list[Request], whole: Request) -> bool:
        """Whether the clauses ask for different things, and do not only put one in two ways."""
        if "+" in whole.intent:  # the author has an intent for both
            return False
        if whole.intent in self.analysis.urgency:
            return True
        statements = [r for r in requests if self.is_task(r.intent) or not r.clause.is_question]
        return len(statements) < 2 or self.lexicon.occurs(
            "addition", split_words(whole.clause.text)
        )

    def _commands(self, requests: list[Request]) -> list[Command]:
        answered = [request for request in requests if not self.is_task(request.intent)]
        tasks = [request for request in requests if self.is_task(request.intent)]
        forms = (
            self.domain.forms[name] for task in tasks for name in self.routes.forms[task.intent]
        )
        fields = [f for form in forms for f in self.knowledge.fields.of(form, form.required_slots)]
        commands = [answer_intent(self, request, fields) for request in answered]
        self._share_entities(answered, commands)
        clauses = [c for c in self.analysis.clauses if all(c is not r.clause for r in answered)]
        return commands + start_tasks(self, tasks, clauses)

    def _share_entities(self, requests: list[Request], commands: list[Command]) -> None:
        """Gives the item to each question, as in "the address and the phone of the first"."""
        claimed = entities_in(self, [request.clause for request in requests])
        shared = [entity for entity in self.analysis.parse["entities"] if entity not in claimed]
        for at, command in [*enumerate(commands)][::-1]:
            is_open = not self.lexicon.occurs("anaphor", requests[at].clause.words)
            later = (c for c in commands[at + 1 : at + 2] if is_open and c.intent == command.intent)
            if self.is_about_items(str(command.intent)) and not command.parse_data["entities"]:
                others = [entity for other in later for entity in other.parse_data["entities"]]
                command.parse_data["entities"] = shared or others

    def _in_context(self, request: Request, others: list[Request]) -> Request:
        """After a task, "is there a fee for that?" gets the response for the whole message."""
        clause, whole = request.clause, self.analysis.parse
        refers_back = self.lexicon.occurs("referring", clause.words)
        tasks = (other.clause for other in others if self.is_task(other.intent))
        if not (refers_back and any(task.start < clause.start for task in tasks)):
            return request
        selections = whole.get("response_selector", {})
        own = request.parse.get("response_selector", {}).get(request.intent)
        other = Request(clause, request.parse | {"response_selector": selections})
        close = [item["intent_response_key"] for item in own["ranking"][:2]] if own else []
        return other if other.full_intent in close and other.confidence > _SURE else request

    def _likelier(self, whole: Request, requests: list[Request]) -> Request:
        """A request in place of an intent that is small talk, or that leads nowhere."""
        is_small_talk = self.knowledge.spec.aliases.get(whole.intent) in SMALL_TALK
        is_faq = whole.full_intent != whole.intent
        leads_somewhere = whole.intent in self.routes.handled and whole.intent != NLU_FALLBACK
        if leads_somewhere and not (is_small_talk or is_faq):
            return whole
        if requests and (part := requests[0]).full_intent != whole.full_intent:
            # A clause alone often resembles another FAQ than the message that it is part of.
            least = min(part.confidence, _VERY_SURE if part.clause.is_question else _SURE)
            is_idle = is_small_talk and whole.confidence > _VERY_SURE  # "thanks a bunch"
            is_idle &= part.confidence < _CLEAR and not part.clause.is_question
            is_better = whole.confidence < least if is_faq else not is_idle
            if is_better or self.is_task(part.intent):
                return Request(whole.clause, part.parse)
        if is_faq:
            return whole
        ranking = whole.parse.get("intent_ranking") or ()
        best = next((item for item in ranking if self.is_request(item["name"])), None)
        if best is None or is_small_talk or not self.is_task(best["name"]):
            return whole
        task = Request(whole.clause, with_intent(whole.parse, best["name"], best["confidence"]))
        has_values = len(start_task(self, task, self.analysis.clauses)) > 1
        is_long = sum(len(clause.words) for clause in self.analysis.clauses) > 3
        is_close = best["confidence"] > _RUNNER_UP
        if whole.intent == NLU_FALLBACK:
            is_meant = has_values and is_close and NLU_FALLBACK not in self.routes.handled
        else:
            is_meant = has_values or is_close
        return task if is_long and is_meant else whole

    def _plain(self, request: Request) -> list[Command]:
        """Answers the whole message. An entity fills a typed slot only if it fits the type."""
        named = {entity["entity"] for entity in self.analysis.parse["entities"]}
        by_name = {
            field.name: field
            for form in self.domain.forms.values()
            for field in self.knowledge.fields.of(
                form, [s for s in form.required_slots if s in named]
            )
            if field.is_typed and field.slot.auto_fill and field.kind not in ("custom", "entity")
            if field.kind != "text" or not field.slot.influence_conversation
        }
        command = answer_intent(self, request, ())
        if not by_name:
            return [command]
        fields = list(by_name.values())
        reader = ValueScorer(self.analysis, self.lexicon, fields, {}, None)
        found = [value for clause in self.analysis.clauses for value in reader.values_in(clause)]
        values = assign(found, fields, {}, self.lexicon)
        given = [command_for(self, v, {}, request.intent) for v in values if not v.is_negated]
        command.parse_data.update(with_values(self, command.parse_data, fields, given))
        return [command, *given]
