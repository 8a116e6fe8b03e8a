"""The simulated user."""

from pathlib import Path

from assistant._conversation.slots import slot_features, stored_value
from assistant._errors import AssistantError
from assistant._project.model.domain import BUILT_IN_INTENTS, OUT_OF_SCOPE
from assistant._project.model.stories import LoopStep, Rule
from assistant.sources._agent import CONTEXT, Agent, Message, text_of
from assistant.sources._simulation.form_filler import STRAYS, FormFiller
from assistant.sources._simulation.moves import MAX_TRIES, UserTurn, tries_at
from assistant.sources._simulation.scripts import Scripts, ScriptTurn, read_project
from assistant.sources._simulation.utterances import Utterance, UtteranceGenerator, mistyped

_PRESSING = 0.5
_CURIOSITY = 0.2  # the chance to leave a story for a button
_AFTERTHOUGHTS = 2  # buttons and rules, once the story is over


class SimulatedUser(Agent):
    """Follows one story or rule an episode, and takes them in turn by the episode's seed.

    `stray_rate` is its chance, in each turn, to digress, change its mind or mistype. With
    conversation repair, it may also correct a value, hesitate, switch tasks or give up.
    """

    def __init__(self, project: str = ".", stray_rate: float = 0.15) -> None:
        if not 0 <= stray_rate <= 1:
            raise AssistantError(f"--stray-rate is {stray_rate}. Give a chance from 0 to 1.")
        self.project = read_project(Path(project))
        self._scripts = Scripts(self.project.stories, self.project.rules)
        if not self._scripts.goals:
            raise AssistantError(
                f"{Path(project, 'data')}: there are no stories or rules to follow."
            )
        self._utterances = UtteranceGenerator(self.project)
        self._filler = None
        if self.project.domain.repair:
            self._filler = FormFiller(self.project, self._scripts, self._utterances)
        self._stray_rate = stray_rate
        intents = self.project.domain.intents
        self._topics = [i for i in intents if i not in BUILT_IN_INTENTS or i == OUT_OF_SCOPE]

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        goals = self._scripts.goals
        goal = self.rng.choice(goals) if seed is None else goals[seed % len(goals)]
        self._ahead, self._places = self._scripts.through(goal, self.rng)
        self._awaited: ScriptTurn | None = None
        self._is_on_path = True
        self._afterthoughts = _AFTERTHOUGHTS
        if self._filler:
            self._filler.reset(self.rng)
        self.moves: list[UserTurn] = []
        self.followed: list[str] = []  # the places of the stories that it took to their end

    def observe(self, message: Message) -> None:
        super().observe(message)
        if message.get("id") == CONTEXT:
            return
        if self._filler:
            self._filler.observe(message)
        if self._awaited and "actions" in message:
            self._is_on_path &= self._went_as_written(self._awaited, message)
        self._awaited = None
        if self._is_on_path and not self._ahead:
            self.followed = self._places

    def self_observe(self, message: Message) -> None:
        self._is_on_path = False
        self.moves.append(UserTurn(Utterance(text_of(message), ""), is_on_path=False))

    def act(self) -> Message:
        if (move := self._next_move()) is None:
            return {"episode_done": True}
        self.moves.append(move)
        return {"text": move.said.text, "intent": move.said.intent}

    def _next_move(self) -> UserTurn | None:
        rng, asked = self.rng, self.observation.get("requested_slot")
        loop = self.observation.get("active_loop")
        interrupts = (
            self._ahead and self._ahead[0].loop == loop and self._ahead[0].actions != [loop]
        )
        is_answering = loop and asked and not interrupts
        if self._filler and not loop and (back := self._filler.come_back()):
            return back
        if not is_answering and not self._ahead:
            return self._afterthought()
        if not is_answering and (buttons := self._buttons()) and rng.random() < _CURIOSITY:
            move, self._is_on_path = UserTurn(rng.choice(buttons), self._is_on_path), False
            return move
        ways = ["digress", "change", "mistype", *(STRAYS if self._filler and is_answering else ())]
        way = rng.choice(ways) if rng.random() < self._stray_rate else ""
        if self._filler and way in STRAYS and (stray := self._filler.stray(way, self.observation)):
            self._is_on_path = False
            return stray
        if way == "digress" or (way == "change" and self.moves):
            self._is_on_path = False
            return self._digression() if way == "digress" else self._change_of_mind()
        due = self._answer(str(loop), str(asked)) if is_answering else self._follow()
        if due and way == "mistype" and (slip := mistyped(due.said, rng)) != due.said:
            self._is_on_path = False
            return UserTurn(slip, False)
        return due

    def _follow(self) -> UserTurn:
        stop = self._awaited = self._ahead.pop(0)
        if "actions" in self.observation and stop.loop != self.observation["active_loop"]:
            self._is_on_path = False
        said = self._utterances.of(stop.step, self.rng)
        offered = [b for b in self._buttons() if b.text == f"/{stop.step.intent}"]
        if offered and not stop.step.entities and self.rng.random() < _PRESSING:
            said = offered[0]
        return UserTurn(said, self._is_on_path, stop.actions)

    def _answer(self, form: str, slot: str) -> UserTurn | None:
        tries = tries_at(slot, self.moves)
        if tries >= MAX_TRIES:
            return None
        buttons = self._buttons()
        if self._filler and buttons and self.rng.random() < (_PRESSING if tries else _CURIOSITY):
            return UserTurn(self.rng.choice(buttons), False, answers=slot)
        if self._filler and (answer := self._filler.answer(self.observation, tries)):
            return answer
        if buttons and self.rng.random() < 0.8:
            return UserTurn(self.rng.choice(buttons), False, answers=slot)
        return UserTurn(
            self._utterances.answer(form, slot, self.rng, plainly=tries > 1), False, [], slot
        )

    def _digression(self) -> UserTurn:
        """Picks another topic. It prefers a rule whose conditions hold now, as those are rare."""
        if (rules := self._applicable()) and self.rng.random() < 0.5:
            return self._start_of(self.rng.choice(rules))
        return UserTurn(
            self._utterances.any_of(self.rng.choice(self._topics or [""]), self.rng), False
        )

    def _change_of_mind(self) -> UserTurn:
        """Gives an earlier message again with other values, or turns to another story."""
        valued = [m.said.intent for m in self.moves if m.said.entities and m.said.intent]
        if valued and self.rng.random() < 0.7:
            return UserTurn(self._utterances.any_of(self.rng.choice(valued), self.rng), False)
        self._ahead = self._scripts.through(self.rng.choice(self._scripts.goals), self.rng)[0]
        return self._follow() if self._ahead else self._digression()

    def _afterthought(self) -> UserTurn | None:
        self._afterthoughts -= 1
        if self._afterthoughts < 0 or self.rng.random() > _PRESSING:
            return None
        if buttons := self._buttons():  # what the bot offers, it must understand
            return UserTurn(self.rng.choice(buttons), self._is_on_path)
        return self._start_of(self.rng.choice(rules)) if (rules := self._applicable()) else None

    def _start_of(self, rule: Rule) -> UserTurn:
        stops = self._scripts.through(rule, self.rng)[0]
        return (
            UserTurn(self._utterances.of(stops[0].step, self.rng), False)
            if stops
            else self._follow()
        )

    def _applicable(self) -> list[Rule]:
        slots, loop = self.observation.get("slots", {}), self.observation.get("active_loop")
        return [
            rule
            for rule in self._scripts.conditional
            if all(
                c.name == loop
                if isinstance(c, LoopStep)
                else self._agrees(c.name, "filled" if c.bare else c.value, slots)
                for c in rule.conditions
            )
        ]

    def _buttons(self) -> list[Utterance]:
        payloads = [button["payload"] for button in self.observation.get("buttons") or ()]
        return [
            Utterance(p, p[1:].partition("{")[0] if p[:1] == "/" else "") for p in payloads if p
        ]

    def _went_as_written(self, stop: ScriptTurn, reply: Message) -> bool:
        if loop := reply["active_loop"]:  # the story skips ahead to the form's end
            return loop in stop.actions or reply["actions"] == stop.actions
        agreed = (self._agrees(name, value, reply["slots"]) for name, value in stop.slots.items())
        return bool(reply["actions"] == stop.actions) and all(agreed)

    def _agrees(self, name: str, value: object, slots: dict[str, object]) -> bool:
        if (slot := self.project.domain.slots.get(name)) is None:
            return True
        seen = {slot_features(slot, stored_value(slot, v)) for v in (value, slots.get(name))}
        return len(seen) == 1
