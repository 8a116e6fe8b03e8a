"""What a message is read against inside a form: its fields, and the question that was asked."""

from functools import cached_property
from typing import NamedTuple

from assistant._dialogue.loops.memory import collected_slots
from assistant._project.model.domain import Form
from assistant._repair.analysis.acts import Clause
from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.analysis.mentions import Mention
from assistant._repair.context import Context
from assistant._repair.fields import Field
from assistant._repair.knowledge import Knowledge
from assistant._repair.reader import Reader
from assistant._repair.values.negation import follows_no
from assistant._repair.values.scoring import ValueScorer
from assistant._repair.words import Word, split_words, stem


class Toggle(NamedTuple):
    """A yes-or-no slot that a clause names, as "drop the breakfast" does."""

    field: Field
    word: Word
    is_on: bool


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
        self.is_at_option = bool(asked and asked.kind == "consent" and not self.is_at_summary)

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

    def intent_of(self, clause: Clause) -> str | None:
        """The clause's intent by the bot's own pipeline, if that is fairly sure."""
        found = clause.parse["intent"] if clause.parse else {}
        return found.get("name") if found.get("confidence", 0) >= 0.5 else None

    def named_field(self, clause: Clause) -> Field | None:
        """The filled slot that the clause names best. Of two, it is the one filled last."""
        words = {stem(w.text) for w in clause.words if w.text not in self.lexicon["negation"]}

        def score(field: Field) -> int:
            return 2 * len(words & field.names) + len(words & field.question)

        best = max((f for f in self.filled if f.kind != "consent"), key=score, default=None)
        return best if best and score(best) else None

    def echoes_question(self, clause: Clause) -> bool:
        """Whether it repeats the words of the last question, as "cancel it" may."""
        own = {word.text for word in clause.words} - self.lexicon["carrier"]
        is_echo = bool(own) and own <= {word.text for word in self.question_words}
        return is_echo and not self.context.has_offered

    def toggle_in(self, clause: Clause) -> Toggle | None:
        is_off = any(self.lexicon.occurs(name, clause.words) for name in ("negation", "removal"))
        is_off |= follows_no(self.analysis.text, clause.start, self.lexicon)
        found = (
            Toggle(field, word, not is_off)
            for field in self.fields
            if field.kind == "consent" and field.slot.type == "bool" and not self.is_summary(field)
            for word in clause.words
            if stem(word.text) in field.names or {stem(word.text)} == field.question
        )
        toggle = next(found, None)
        if toggle and toggle.is_on and toggle.field is self.asked:  # not "I already have one"
            word = Mention("word", toggle.word.start, toggle.word.end)
            return toggle if self.values.is_bare(clause, [word]) else None
        return toggle
