"""Turns an analysed message into commands, given the conversation so far."""

from assistant._conversation.commands import Command
from assistant._conversation.replies import Button
from assistant._dialogue.model import DialogueModel
from assistant._nlu.interpreter import Interpreter
from assistant._nlu.quantities.values import DIMENSIONS
from assistant._project.model.domain import Domain, Form
from assistant._repair import buttons
from assistant._repair.analysis import Analysis, Clause
from assistant._repair.context import MAX_MISSES, Context
from assistant._repair.fields import FieldTable
from assistant._repair.inside_form import InsideForm
from assistant._repair.model import RepairSpec
from assistant._repair.outside_form import OutsideForm
from assistant._repair.reader import SMALL_TALK, Knowledge, Reader, Request, Understanding
from assistant._repair.routes import Routes
from assistant._repair.words import Lexicon, normalised, split_words

_SURE = 0.7


class Understander:
    def __init__(
        self,
        spec: RepairSpec,
        domain: Domain,
        dialogue: DialogueModel,
        interpreter: Interpreter | None,
    ) -> None:
        lexicon = Lexicon(spec.words)
        resolved = DIMENSIONS if interpreter and interpreter.now() else ()
        fields = FieldTable(domain, spec, lexicon, resolved)
        self.knowledge = Knowledge(spec, lexicon, Routes(dialogue, domain), fields, interpreter)

    @property
    def handoff_intent(self) -> str | None:
        """The intent that asks for a person, if the bot has one that leads somewhere."""
        handled = self.knowledge.routes.handled
        return next((i for i in self.knowledge.intents_for("human") if i in handled), None)

    def understand(self, analysis: Analysis, context: Context) -> Understanding:
        if not analysis.clauses:
            return self._named_intent(analysis, context)
        if context.form is None:
            return OutsideForm(self.knowledge, analysis, context).understand()
        if context.misses == MAX_MISSES and (answer := _sole_answer(analysis)):
            # It answers the offer to stop, and not the form's question.
            kind = "cancel" if answer == "yes" else "resume"
            return Understanding([Command(kind, analysis.text, f"{answer} to stopping")], {})
        return InsideForm(self.knowledge, analysis, context, context.form).understand()

    def pressed_button(self, analysis: Analysis, context: Context) -> tuple[Button, Clause] | None:
        """The button that the message names in words, with the clause that does."""
        offered, lexicon = context.buttons, self.knowledge.lexicon
        if not offered or not analysis.clauses or any(analysis.text == b.payload for b in offered):
            return None
        whole = Clause(analysis.text, 0, len(analysis.text), split_words(analysis.text), {})
        if exact := [b for b in offered if normalised(b.title) == normalised(whole.text) != ""]:
            return exact[0], whole
        acts = {button.title: self._act_of(button) for button in offered}
        asked = (
            self.knowledge.fields.of(context.form, [context.asked or ""]) if context.form else []
        )
        kind = asked[0].kind if asked and context.misses != MAX_MISSES else None
        if kind != "consent" and (answer := _sole_answer(analysis)):
            is_offer = context.misses == MAX_MISSES or any(
                c.kind == "clarify" for c in context.previous
            )
            if is_offer and answer == "yes" and (context.misses or len(offered) == 1):
                return offered[0], whole
            return (button, whole) if (button := buttons.by_act(answer, offered, acts)) else None
        has_digits = kind in ("number", "time", "date") or any(
            c.isdigit() for b in offered for c in b.title
        )
        numbers = [m for m in analysis.mentions if m.kind == "number" and type(m.value) is int]
        for clause in analysis.clauses[::-1]:
            if clause.is_stock and clause.act in ("wait", "filler", *SMALL_TALK):
                continue
            own = [m for m in numbers if clause.start <= m.start < clause.end and not has_digits]
            is_date = any(
                m.kind == "date" and not m.is_weak and m.covers(w)
                for m in analysis.mentions
                for w in clause.words
            )
            button = None if is_date else buttons.by_position(clause, offered, own, lexicon)
            button = button or buttons.by_title(
                clause, [b for b in offered if not acts[b.title]], lexicon
            )
            # Where the form reads a title by itself, it also sees what else the message says.
            if button and (
                button.payload.startswith("/")
                or normalised(button.payload) not in normalised(clause.text)
            ):
                return button, clause
        return None

    def _act_of(self, button: Button) -> str | None:
        """ "yes" or "no", if the button's payload or the first word of its title says so."""
        spec, words = self.knowledge.spec, normalised(button.title).split()
        acts = [spec.aliases.get(button.payload[1:]), *(spec.phrases.get(w) for w in words[:1])]
        return next((act for act in acts if act in ("yes", "no")), None)

    def _named_intent(self, analysis: Analysis, context: Context) -> Understanding:
        """An `/intent` message is certain, so the author's mappings read its entities."""
        reader, text = Reader(self.knowledge, analysis, context), analysis.text
        intent = Request(Clause(text, 0, len(text), (), {}), analysis.parse).intent
        if reader.is_task(intent) and reader.is_request(intent):
            return Understanding([Command("start_task", text, "named outright", intent=intent)], {})
        if context.form and context.asked:
            if consent := self._named_consent(intent, text, context.form, context.asked):
                return Understanding([consent], reader.with_values({"entities": []}, [], [consent]))
            if not reader.is_request(intent) or "response_selector" not in analysis.parse:
                return Understanding([Command("answer_form", text, "named outright")], {})
        return Understanding([Command("answer_intent", text, "named outright", intent=intent)], {})

    def _named_consent(self, intent: str, text: str, form: Form, asked: str) -> Command | None:
        act = self.knowledge.spec.aliases.get(intent) or {"affirm": "yes", "deny": "no"}.get(intent)
        for field in self.knowledge.fields.of(form, [asked]):
            if field.kind == "consent" and field.is_typed and act in ("yes", "no"):
                return Command(act, text, "named outright", asked, act == "yes")
        return None


def _sole_answer(analysis: Analysis) -> str | None:
    """ "yes" or "no", if the message says that and nothing else."""
    meant = [clause for clause in analysis.clauses if clause.act not in ("filler", "thanks")]
    return next(
        (a for a in ("yes", "no") if meant and all(c.probability(a) > _SURE for c in meant)), None
    )
