"""How the simulated user fills a form, and strays from it, in a bot with conversation repair."""

import random
from collections import defaultdict
from datetime import date
from typing import Any

from assistant._project.model.domain import Slot
from assistant._project.model.project import Project
from assistant._project.model.stories import UserStep
from assistant.sources._agent import Message
from assistant.sources._simulation.moves import Meaning, UserTurn
from assistant.sources._simulation.scripts import Scripts
from assistant.sources._simulation.utterances import Utterance, UtteranceGenerator
from assistant.sources._simulation.values import Value, ValueGenerator

STRAYS = ("correct", "correct", "hesitate", "switch", "give_up")  # by their odds

_AGREEING = 0.85  # the chance of a yes to a form's last question
# Model-written. `correct_named` is for a value that would not show which slot it is for.
_PHRASES = {
    "en": {
        "yes": ("yes", "yes please"),
        "no": ("no", "no thanks"),
        "correct": ("no, I meant {value}", "sorry, make that {value}", "actually {value}"),
        "correct_named": ("sorry, the {slot} is {value}", "no, the {slot} should be {value}"),
        "hesitate": ("hang on", "hmm", "ok wait", "one moment"),
        "give_up": ("never mind", "forget it", "I don't want to do this any more"),
    },
    "de": {
        "yes": ("ja", "ja bitte"),
        "no": ("nein", "nein danke"),
        "correct": ("nein, ich meinte {value}",),
        "hesitate": ("Moment mal", "hmm"),
        "give_up": ("vergiss es", "abbrechen"),
    },
    "es": {
        "yes": ("sí", "sí, por favor"),
        "no": ("no", "no, gracias"),
        "correct": ("no, quería decir {value}",),
        "hesitate": ("un momento", "mmm"),
        "give_up": ("olvídalo", "déjalo"),
    },
}


class FormFiller:
    """Each method that takes the bot's last message returns None if it has no such move."""

    def __init__(self, project: Project, scripts: Scripts, utterances: UtteranceGenerator) -> None:
        assert project.domain.repair
        language = project.domain.repair.language[:2].lower()
        self._domain, self._utterances = project.domain, utterances
        self._phrases = _PHRASES.get(language, _PHRASES["en"])
        self._values = ValueGenerator(project, language == "en")
        self._openers: dict[str, UserStep] = {}  # a message that starts each form
        for goal in scripts.goals:
            for stop in scripts.through(goal, random.Random(0))[0][:1]:
                for form in filter(self._domain.forms.__contains__, stop.actions):
                    self._openers.setdefault(form, stop.step)

    def reset(self, rng: random.Random) -> None:
        self._rng = rng
        self._meant: dict[str, dict[str, Any]] = defaultdict(dict)  # by form and slot
        self._left: list[str] = []  # the forms that it means to come back to

    def observe(self, reply: Message) -> None:
        form = reply.get("active_loop")
        if form in self._left:
            del self._left[self._left.index(form) :]
        for ended in self._meant.keys() - {form, *self._left}:
            del self._meant[ended]

    def answer(self, reply: Message, tries: int) -> UserTurn | None:
        form, slot = reply["active_loop"], self._domain.slots.get(reply["requested_slot"])
        if slot is None or form not in self._domain.forms:
            return None
        if slot.has_mappings and tries:  # a bare value has failed, so an example may do better
            return None
        if slot.type == "bool" and not slot.has_mappings:
            is_last = slot.name in self._domain.forms[form].required_slots[-1:]
            agrees = self._rng.random() < (_AGREEING if is_last else 0.5)
            value: Value | None = Value(self._phrase("yes" if agrees else "no"), agrees)
        else:
            value = self._draw(slot, reply, None)
        if value is None:
            return None
        self._meant[form][slot.name] = value.held
        meaning = Meaning("answer", form, slot.name, value.held)
        return UserTurn(Utterance(value.words, ""), False, [], slot.name, meaning)

    def stray(self, way: str, reply: Message) -> UserTurn | None:
        """Makes the move that `way`, one of `STRAYS`, names."""
        form, asked = reply["active_loop"], reply["requested_slot"]
        if form not in self._domain.forms:
            return None
        if way == "correct":
            return self._correction(form, asked, reply)
        if way == "switch":
            others = [name for name in self._openers if name not in (form, *self._left)]
            self._left += [form] if others else []
            return self._start(self._rng.choice(others)) if others else None
        meaning = Meaning("hesitate" if way == "hesitate" else "give_up", form, asked)
        return UserTurn(Utterance(self._phrase(way), ""), False, meaning=meaning)

    def come_back(self) -> UserTurn | None:
        """Asks again for a task that it left, and that the bot has not taken up by itself."""
        form = self._left.pop() if self._left else None
        return self._start(form) if form and form in self._openers else None

    def _start(self, form: str) -> UserTurn:
        return UserTurn(self._utterances.of(self._openers[form], self._rng), False)

    def _correction(self, form: str, asked: str, reply: Message) -> UserTurn | None:
        slots, meant = self._domain.slots, self._meant[form]
        filled = [n for n in meant if n in reply["slots"] and n != asked]
        if not (given := [name for name in filled if slots[name].type != "bool"]):
            return None
        slot = slots[self._rng.choice(given)]
        rivals = {*self._domain.forms[form].required_slots, *meant, asked} & slots.keys()
        is_only = sum(slots[name].type == slot.type for name in rivals) == 1
        way = "correct" if is_only and slot.type not in ("text", "any") else "correct_named"
        value = self._draw(slot, reply, meant[slot.name])
        if value is None or way not in self._phrases:
            return None
        meant[slot.name] = value.held
        text = self._phrase(way).format(slot=slot.name.replace("_", " "), value=value.words)
        meaning = Meaning("correct", form, slot.name, value.held)
        return UserTurn(Utterance(text, ""), False, meaning=meaning)

    def _draw(self, slot: Slot, reply: Message, other_than: Any) -> Value | None:
        today = date.fromisoformat(reply["today"]) if "today" in reply else date.today()
        return self._values.draw(slot, today, self._rng, other_than)

    def _phrase(self, kind: str) -> str:
        return self._rng.choice(self._phrases[kind])
