"""Understands a message that comes while a form is open."""

from collections.abc import Iterator

from assistant._conversation.commands import GIVING_VALUES, Command
from assistant._dialogue.slot_mappings import accepts_intent
from assistant._repair import bare_answers
from assistant._repair.candidates import Candidate
from assistant._repair.consent import consent_in
from assistant._repair.context import MAX_MISSES
from assistant._repair.fields import Field
from assistant._repair.mentions import Mention
from assistant._repair.reader import SMALL_TALK, Understanding, with_intent
from assistant._repair.roles import ANSWER, MOVES, OTHER, REQUEST, ClauseReader, Reading
from assistant._repair.values import OPEN_KINDS, Value
from assistant._repair.words import split_words, stem

_CLOSING_MARKS = ")]\"'%"


class InsideForm(ClauseReader):
    def understand(self) -> Understanding:
        readings = [self.read(clause) for clause in self.analysis.clauses]
        requests = self.distinct([reading.request for reading in readings if reading.request])
        tasks = [request for request in requests if self.is_task(request.intent)]
        # What follows the request for another task belongs to that task.
        own = [r for r in readings if not tasks or r.clause.start < tasks[0].clause.start]
        given = self._values(own)
        moves = self._moves(own, given, bool(requests))
        if not any(command.kind == "cancel" for command in moves):
            given += self._consent(readings, given, moves)
        else:
            given = []
        if any(command.kind in ("yes", "no") for command in given):
            moves = []
        commands = [self.answer_intent(r, self.fields) for r in requests if r not in tasks]
        commands += [c for c in moves if c.kind == "answer_intent"] + given
        commands += [c for c in moves if c.kind != "answer_intent" and not tasks]
        if tasks:
            words = [
                word
                for reading in readings
                for word in reading.clause.words
                if reading.role != "filler"
            ]
            if self.lexicon.occurs("replacement", words) or any(c.kind == "cancel" for c in moves):
                commands.append(
                    Command("replace", self.analysis.text, "the user wants another task")
                )
            later = [
                r.clause
                for r in readings
                if r not in own and (r.request is None or r.request in tasks)
            ]
            commands += self.start_tasks(tasks, later)
        return self._finished(commands or [self._nothing_found(readings)], own)

    def _finished(self, commands: list[Command], own: list[Reading]) -> Understanding:
        entities = self.entities_in([reading.clause for reading in own if reading.role != REQUEST])
        fields = [field for field in self.fields if field.kind != "custom"]
        answer = self.with_values(
            {"entities": entities}, fields, [c for c in commands if not c.intent]
        )
        for command in commands:
            if command.kind in ("yes", "no") and (
                meant := self.knowledge.intents_for(command.kind)
            ):
                answer = with_intent(answer, meant[0], 1.0)
        return Understanding(commands, answer)

    def _values(self, readings: list[Reading]) -> list[Command]:
        values = [value for reading in readings for value in reading.values]
        if self.asked and self.asked.takes_text and (answer := self._free_text(readings)):
            inside = [v for v in values if v.mention.overlaps(answer.mention)]
            values = [v for v in values if v not in inside and v.field is not self.asked] + [answer]
        elif self.asked and self.asked.kind in OPEN_KINDS:
            values += self._bare_values(readings, self.asked)
        named = list(self._named_values(readings))
        values = [
            v for v in values if not any(v.mention.overlaps(n.mention) for n in named)
        ] + named
        commands = [self.command_for(value, self.slots) for value in self.reader.assign(values)]
        filled = {command.slot for command in commands if command.kind in GIVING_VALUES}
        commands = [c for c in commands if c.kind in GIVING_VALUES or c.slot not in filled]
        return commands + list(self._by_intent(readings, filled))

    def _by_intent(self, readings: list[Reading], filled: set[str | None]) -> Iterator[Command]:
        """Applies the author's `from_intent` mappings, except to a question that needs consent."""
        for reading in readings:
            meant = self.knowledge.intents_for(reading.role)
            if reading.role in (ANSWER, REQUEST, OTHER):
                meant = list(filter(None, [self.intent_of(reading.clause)]))
                meant = [
                    i for i in meant if self.knowledge.spec.aliases.get(i) not in ("yes", "no")
                ]
            for field in self.fields:
                mapping = self.intent_mapping(field, self.form, self.context.asked, meant)
                # Another intent may answer a yes-or-no question, as "outdoors" does, but only alone.
                is_consent = field.kind == "consent" and (
                    reading.role not in (REQUEST, OTHER) or readings[1:] or self.is_summary(field)
                )
                if (
                    mapping
                    and field.name not in filled
                    and not is_consent
                    and field.kind != "custom"
                ):
                    filled.add(field.name)
                    yield Command(
                        "set_slot", reading.clause.text, "its mapping", field.name, mapping.value
                    )

    def _value(
        self,
        field: Field,
        reading: Reading,
        mention: Mention,
        value: object,
        score: float,
        reason: str,
    ) -> Value:
        reading.role = ANSWER
        return Value(
            Candidate(field, mention, value, score, reason), reading.clause, score, False, False
        )

    def _free_text(self, readings: list[Reading]) -> Value | None:
        """The clauses that answer an open question, and those between them."""
        assert self.asked
        answers = [reading for reading in readings if self._is_free_answer(reading)]
        if not answers and [reading.role for reading in readings] in (["yes"], ["no"]):
            answers = readings if self._question_is_closed() else []
        mappings = self.asked.of_type("from_text")
        intent = self.intent_of(answers[0].clause) if answers else None
        refused = mappings and not any(
            accepts_intent(intent, m.intents, m.not_intents) for m in mappings
        )
        if not answers or refused:
            return None
        first, last = (readings.index(answers[end]) for end in (0, -1))
        while (
            last + 1 < len(readings)
            and readings[last + 1].role == ANSWER
            and self._continues(readings[last + 1])
        ):
            last += 1
        while first and readings[first - 1].role == ANSWER and self._continues(readings[first - 1]):
            first -= 1
        text = self.analysis.text
        start = bare_answers.named_value(readings[first].clause, self.asked, self.lexicon)
        start = start or (readings[first].clause.start if first else len(text) - len(text.lstrip()))
        end = readings[last].clause.end if readings[last + 1 :] else len(text.rstrip())
        end += end < len(text) and text[end] in _CLOSING_MARKS
        for reading in readings[first : last + 1]:
            reading.role = ANSWER
        return self._value(
            self.asked, answers[0], Mention("text", start, end), text[start:end], 9, "free text"
        )

    def _is_free_answer(self, reading: Reading) -> bool:
        clause, values = reading.clause, reading.values
        if reading.role not in (ANSWER, OTHER) or bare_answers.is_gibberish(clause.words):
            return False
        if any(
            bare_answers.named_value(clause, f, self.lexicon)
            for f in self.fields
            if f is not self.asked
        ):
            return False
        if not values:
            is_for_bot = clause.is_question and clause.probability("statement") < 0.5
            is_restated = (
                bare_answers.restated_value(clause, self.lexicon) and self._last_open_field()
            )
            return not (
                is_for_bot
                or is_restated
                or self.lexicon["relation"].issuperset(
                    word.text for word in clause.words if word.text not in self.lexicon["carrier"]
                )
            )
        others = [v for v in values if v.field is not self.asked]
        firm = [v for v in others if not v.mention.is_weak or self.reader.is_correcting]
        firm = [v for v in firm if v.field.kind not in OPEN_KINDS or self.reader.is_correcting]
        own = [value for value in values if value.field is self.asked]
        if self.reader.is_bare(clause, [value.mention for value in firm + own]):
            return False
        return not (
            firm
            and clause.probability("inform", "rule_out", "wrong") > 0.6
            and (self.reader.is_correcting or clause.is_question)
        )

    def _continues(self, reading: Reading) -> bool:
        """Whether a clause beside free text belongs to it, as the town in an address does."""
        is_own = all(v.field.kind in OPEN_KINDS or v.mention.is_weak for v in reading.values)
        return is_own and not self.reader.is_correcting

    def _question_is_closed(self) -> bool:
        """Whether the last question could be answered with a yes or a no, as "Any notes?" can."""
        question = split_words(self.context.said[-1].text or "") if self.context.said else []
        return not self.lexicon.occurs("question_word", question)

    def _bare_values(self, readings: list[Reading], field: Field) -> Iterator[Value]:
        for reading in readings:
            clause = reading.clause
            if reading.role not in (ANSWER, OTHER) or self.lexicon.occurs("negation", clause.words):
                continue
            is_plain = clause.probability("statement", "question", "request") < 0.6
            if field.kind == "name" and (
                name := bare_answers.bare_name(clause, field, self.lexicon)
            ):
                if not name.is_weak:
                    yield self._value(field, reading, name, None, 4.5, "a name")
                elif is_plain and not clause.is_question:
                    if all(v.field.kind == "name" for v in reading.values):
                        yield self._value(field, reading, name, None, 3, "a name")
            elif field.kind in ("proper", "term") and not any(r.values for r in readings):
                mention = bare_answers.bare_value(clause, field, self.lexicon)
                is_whole = mention and (mention.start, mention.end) == (clause.start, clause.end)
                if mention and (
                    clause.probability("inform") > 0.4 or (is_whole and not clause.is_question)
                ):
                    yield self._value(field, reading, mention, None, 0.5, "the rest of the answer")

    def _named_values(self, readings: list[Reading]) -> Iterator[Value]:
        """Finds "the address is 4 Mill Lane", "I meant back pain" and "it is not fragile"."""
        for reading in readings:
            clause = reading.clause
            if reading.role == REQUEST or clause.is_question or clause.is_stock:
                continue
            words = {stem(word.text) for word in clause.words}
            for field in self.fields:
                if (
                    field.kind == "consent"
                    and field.is_typed
                    and words & field.names
                    and not self.is_summary(field)
                ):
                    is_denied = self.lexicon.occurs("negation", clause.words)
                    if reading.role not in ("why", "unsure", "wrong") or is_denied:
                        word = next(w for w in clause.words if stem(w.text) in field.names)
                        yield self._value(
                            field,
                            reading,
                            Mention("word", *word[1:]),
                            not is_denied,
                            5,
                            "it names the slot",
                        )
                elif field.takes_text and field is not self.asked and reading.role != "wrong":
                    start = bare_answers.named_value(clause, field, self.lexicon)
                    if start is None and not reading.values and field is self._last_open_field():
                        start = bare_answers.restated_value(clause, self.lexicon)
                    if start is not None:
                        rest = [
                            r
                            for r in readings
                            if r.clause.start >= clause.start
                            and r.role in (ANSWER, OTHER)
                            and not (r is not reading and r.values)
                        ]
                        span = Mention("text", start, (rest or [reading])[-1].clause.end)
                        yield self._value(
                            field,
                            reading,
                            span,
                            self.analysis.text[start : span.end],
                            5,
                            "it names the slot",
                        )

    def _last_open_field(self) -> Field | None:
        """The slot that was filled last, if it takes free text."""
        set_at = self.context.tracker.current.slots_set_at
        filled = [field for field in self.fields if self.slots.get(field.name) is not None]
        last = max(filled, key=lambda field: set_at.get(field.name, 0), default=None)
        return last if last and last.takes_text else None

    def _consent(
        self, readings: list[Reading], given: list[Command], moves: list[Command]
    ) -> list[Command]:
        field = self.asked
        if field is None or field.kind != "consent" or any(c.kind == "clear_slot" for c in moves):
            return []
        if any(
            self.is_summary(field) or c.kind != "set_slot" or c.slot == field.name for c in given
        ):
            return []
        reading = consent_in(readings, self)
        if reading is None:
            return []
        is_yes, meant = reading.role == "yes", self.knowledge.intents_for(reading.role)
        mapping = self.intent_mapping(field, self.form, field.name, meant)
        reason = f"a clear {reading.role}"
        value = mapping.value if mapping else is_yes
        return [Command("yes" if is_yes else "no", reading.clause.text, reason, field.name, value)]

    def _moves(
        self, readings: list[Reading], given: list[Command], has_request: bool
    ) -> list[Command]:
        """The commands for the moves that values or requests do not make idle words."""
        last_value = max(
            (r.clause.start for r in readings if r.role == ANSWER and given), default=-1
        )
        has_yes = any(reading.role == "yes" for reading in readings)
        is_idle = bool(given or has_request)
        commands: dict[str, Command] = {}
        for reading in readings:
            role, clause = reading.role, reading.clause
            if role == "cancel" and (
                clause.start < last_value or (has_yes and self.echoes_question(clause))
            ):
                continue
            if role in ("wait", "unsure", "resume", "yes", "no", "repeat", *SMALL_TALK) and is_idle:
                continue
            if role in ("yes", "no") and self.asked and self.asked.kind in ("consent", "custom"):
                continue
            if role in (*MOVES, *SMALL_TALK, "yes", "no") and (
                command := self._move(reading, given)
            ):
                commands.setdefault(f"{command.kind} {command.slot} {command.intent}", command)
        moves = list(commands.values())
        firm = [c for c in moves if c.kind not in ("wait", "resume")]
        # "Wait" before anything else only gets the bot's attention.
        return firm or [c for c in moves if c.kind == "wait"] or moves

    def _move(self, reading: Reading, given: list[Command]) -> Command | None:
        role, clause, asked = reading.role, reading.clause, self.context.asked
        if not given and (request := self.authors_request(reading)):
            return self.answer_intent(request, self.fields)
        reason = f"{role} at {clause.probability(role):.2f}"
        if role == "wrong":
            field = self.named_field(clause)
            is_given = any(c.slot == field.name for c in given) if field else bool(given)
            return (
                None
                if is_given
                else Command("clear_slot", clause.text, reason, field.name if field else None)
            )
        if role == "skip":
            is_answered = any(command.slot == asked for command in given)
            return None if is_answered else Command("skip", clause.text, reason, asked)
        if role in ("cancel", "why", "options", "repeat", "wait"):
            return Command(role, clause.text, reason, asked if role in ("why", "options") else None)
        if role == "no":
            return None
        return Command("wait" if role == "goodbye" else "resume", clause.text, reason)

    def _nothing_found(self, readings: list[Reading]) -> Command:
        text, asked = self.analysis.text, self.asked
        for reading in readings:
            if reading.role == OTHER and (request := self.authors_request(reading)):
                return self.answer_intent(request, self.fields)
        roles = {reading.role for reading in readings}
        if asked is None or asked.kind == "custom":
            return Command("answer_form", text, "the form's own code reads it")
        if ANSWER in roles or roles <= {"filler", "yes"} or {"yes", "no"} <= roles:
            return Command("resume", text, "it changes nothing")
        if "no" in roles and asked.kind == "consent":
            return Command("clear_slot", text, "a no, with a change that was not understood")
        if (
            all(self.intent_of(r.clause) in self.routes.forms for r in readings if r.role == OTHER)
            and OTHER in roles
        ):
            if any(
                r.clause.probability("request")
                + r.clause.probability(f"intent/{self.intent_of(r.clause)}")
                > 0.5
                for r in readings
            ):
                return Command("resume", text, "it asks for the task that is open")
        doubtful = [r.clause for r in readings if r.clause.is_question and r.clause.parse]
        if doubtful and (offer := self.suggestions(doubtful[0].parse or {})):
            return offer
        return Command(
            "unclear",
            text,
            "it is no answer, request or move",
            value=self.context.misses % MAX_MISSES + 1,
        )
