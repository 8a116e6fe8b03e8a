"""What understanding knows of the bot."""

from dataclasses import dataclass
from functools import cached_property

from assistant._dialogue.model import DialogueModel
from assistant._nlu.interpreter import Interpreter
from assistant._nlu.quantities.values import DIMENSIONS
from assistant._project.model.domain import Domain
from assistant._repair.fields import FieldTable
from assistant._repair.model import RepairSpec
from assistant._repair.routes import Routes
from assistant._repair.words import Lexicon

SMALL_TALK = ("greet", "thanks", "goodbye")
INFORM = "inform"  # the usual name of the intent that answers a question


@dataclass(frozen=True)
class Knowledge:
    spec: RepairSpec
    lexicon: Lexicon
    routes: Routes
    fields: FieldTable
    interpreter: Interpreter | None

    @property
    def handoff_intent(self) -> str | None:
        """The intent that asks for a person, if the bot has one that leads somewhere."""
        return next((i for i in self.intents_for("human") if i in self.routes.handled), None)

    @cached_property
    def name_entities(self) -> set[str]:
        """The entities whose values are names or codes."""
        return {p.entity for p in self.spec.profiles if p.kind in ("proper", "pattern")}

    @cached_property
    def term_words(self) -> set[str]:
        """The words of the entities whose values are ordinary words."""
        values = (value for p in self.spec.profiles if p.kind == "term" for value in p.values)
        return {word for value in values for word in value.split()}

    def intents_for(self, act: str) -> list[str]:
        return [intent for intent, alias in self.spec.aliases.items() if alias == act]


def knowledge_of(
    spec: RepairSpec, domain: Domain, dialogue: DialogueModel, interpreter: Interpreter | None
) -> Knowledge:
    lexicon = Lexicon(spec.words)
    resolved = DIMENSIONS if interpreter and interpreter.now() else ()
    routes = Routes(dialogue, domain)
    fields = FieldTable(domain, spec, lexicon, routes, resolved)
    return Knowledge(spec, lexicon, routes, fields, interpreter)
