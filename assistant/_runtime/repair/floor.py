"""Passes the floor between the user, the policies and the open form within one turn.

A message may hold several requests. The policies see each as a message of its own, so the
author's rules and stories answer it as they would if it had come alone.
"""

from collections.abc import Callable, Sequence

import msgspec

from assistant._conversation import events as ev
from assistant._conversation.commands import Command
from assistant._conversation.loops import REPAIR, Loop
from assistant._conversation.serialisation import Json
from assistant._dialogue.loops.interruptions import loop_ending
from assistant._dialogue.policies.prediction import Prediction
from assistant._project.model import domain as dm
from assistant._repair.knowledge import Knowledge
from assistant._runtime.turn import Revision, Turn


class TurnOverError(Exception):
    """An action failed, paused the conversation or ran too often, which ended the turn."""


class Floor:
    def __init__(
        self, turn: Turn, knowledge: Knowledge, message: ev.UserUttered, commands: Sequence[Command]
    ) -> None:
        assert turn.bot.model.ensemble
        self.has_asked = False  # the open form has asked its question, or is not to
        self.ended: list[Loop] = []  # the forms that have ended, and whose sequel is still due
        self._turn, self._tracker, self._ensemble = turn, turn.tracker, turn.bot.model.ensemble
        self._routes, self._message, self._commands = knowledge.routes, message, commands
        self._yes = knowledge.intents_for("yes") or ["affirm"]
        self._no = knowledge.intents_for("no") or ["deny"]
        self._parse = message.parse_data
        self._start = self._noted = len(turn.tracker.events)
        self._open = turn.tracker.current.loop  # as last seen
        self._next: Prediction | None = None  # what the policies would have done next

    @property
    def actions(self) -> list[ev.ActionExecuted]:
        """Those of this turn so far."""
        return [e for e in self._tracker.events[self._start :] if isinstance(e, ev.ActionExecuted)]

    @property
    def fell_back_in_silence(self) -> bool:
        """Whether the built-in fallback ran, in a bot with no `utter_default` for it to say."""
        is_built_in = dm.DEFAULT_FALLBACK not in self._tracker.domain.actions
        has_spoken = any(isinstance(e, ev.BotUttered) for e in self._tracker.events[self._start :])
        names = [action.name for action in self.actions]
        return is_built_in and dm.DEFAULT_FALLBACK in names and not has_spoken

    @property
    def has_only_spoken(self) -> bool:
        """Whether this turn has run no code of the author's, and has asked the user nothing."""
        domain, events = self._tracker.domain, self._tracker.events[self._start :]
        plain = {*domain.responses, dm.DEFAULT_FALLBACK, dm.ASK_REPHRASE} - domain.actions.keys()
        has_buttons = any(isinstance(e, ev.BotUttered) and e.data.get("buttons") for e in events)
        is_plain = all(action.name in plain for action in self.actions)
        return is_plain and not (has_buttons or self.awaits_answer)

    @property
    def awaits_answer(self) -> bool:
        """Whether the author's last action has asked a question that no form should talk over."""
        current = self._tracker.current
        action, is_return = current.previous_action, self._routes.returns_to
        is_asked = self._routes.awaits_answer(action, self._yes, self._no)
        return is_asked and not (self._tracker.just_rewound or is_return(current.loop_name, action))

    def is_yes_or_no(self, intent: str | None) -> bool:
        return intent in (*self._yes, *self._no)

    def offered_by(self, action: str | None) -> set[str]:
        """What the author's stories would have done on a yes to `action`."""
        return self._routes.actions_for(self._yes, action) if action else set()

    def hear(self, meaning: Json, commands: Sequence[Command]) -> None:
        """Records the message with `meaning` over its parse data, or a further part of it."""
        message = self._message
        parse = self._parse | self._turn.bot.model.with_responses(meaning)
        if len(self._tracker.events) == self._start:
            message.parse_data = parse | {ev.COMMANDS: msgspec.to_builtins(self._commands)}
        else:
            self.return_to_form()
            self.listen()
            text = commands[0].text or message.text
            parse |= {"text": text, ev.COMMANDS: msgspec.to_builtins(commands), ev.IS_PART: True}
            message = msgspec.structs.replace(message, text=text, parse_data=parse)
        self._turn.record([message])
        self._next, self.has_asked, self._turn.rejected = None, False, []

    def give_way(self) -> None:
        """Makes the open form give way, with its slots saved for its return."""
        if name := self._tracker.current.loop_name:
            self._turn.record([ev.ActionRejected(name, REPAIR)])

    def end_form(self, then: Sequence[ev.Event], *, has_sequel: bool) -> None:
        """Ends the open form unfinished."""
        self._turn.record([*loop_ending(), *then])
        if not has_sequel:
            self._open = None
        self._note_ended()

    def drop(self, name: str) -> None:
        """Takes a suspended form off the stack. No form may be active."""
        self._turn.record([ev.ActiveLoop(name), ev.ActiveLoop(None)])
        self._noted = len(self._tracker.events)

    async def run_form(self, name: str, reason: str, revise: Revision | None = None) -> None:
        self._note_ended()
        if not await self._turn.act(self._ensemble.built_in(name, reason), revise):
            raise TurnOverError

    def go_on_with_earlier_turn(self) -> None:
        """Counts what has happened since the message, which was recorded before, as this turn."""
        self._start = self._noted = self._tracker.current.message_at

    async def follow_policies(self, until: Callable[[Prediction], bool] = lambda _: False) -> None:
        """Runs the author's actions, until they would listen or go back to a form that gave way."""
        self._next = await self._turn.decide_and_act(lambda p: self._is_done(p) or until(p))
        if self._next is None:
            raise TurnOverError
        current = self._tracker.current
        has_run = current.previous_action == current.loop_name and not self._tracker.just_rewound
        is_held = (current.loop_name, current.previous_action) in self._routes.holds
        self.has_asked |= has_run or (is_held and self._next.action == dm.LISTEN)
        self.has_asked |= self.awaits_answer

    def _is_done(self, prediction: Prediction) -> bool:
        self._note_ended()
        current, endings = self._tracker.current, [dm.LISTEN]
        if current.loop and current.loop.rejected:
            # No story need say that the form goes on, so a fallback after an answer means that.
            has_answered = current.previous_action != dm.LISTEN
            endings += [current.loop.name, *[dm.DEFAULT_FALLBACK] * has_answered]
        return prediction.action in endings

    def _note_ended(self) -> None:
        current, events = self._tracker.current, self._tracker.events
        seen = {self._open.name: self._open} if self._open else {}
        # A form that has all its values starts and ends in one action.
        for at, event in enumerate(events[self._noted :], self._noted):
            if isinstance(event, ev.ActiveLoop) and event.name and current.message:
                seen.setdefault(event.name, Loop(event.name, at, current.message.parse_data))
        still_open = {loop.name for loop in current.loops}
        self.ended += [loop for loop in seen.values() if loop.name not in still_open]
        self._open, self._noted = current.loop, len(events)

    def return_to_form(self) -> None:
        """Records that the open form has the floor again, so that the next message is for it."""
        current = self._tracker.current
        if current.loop and (current.loop.rejected or current.previous_action != current.loop.name):
            self._turn.record([self._ensemble.built_in(current.loop.name, REPAIR).event()])
            self._next = None

    def say_in_place_of_question(self, said: Sequence[ev.Event]) -> None:
        self._turn.record(said)
        self.return_to_form()
        self.has_asked = True

    def listen(self) -> None:
        self._turn.listen(self._next, REPAIR)
