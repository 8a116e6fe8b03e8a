"""A turn with conversation repair: understands the message, and carries out its commands.

A message may hold several requests. The policies see each as a message of its own, so the
author's rules and stories answer it as they would if it had come alone.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import msgspec

from assistant._conversation import events as ev
from assistant._conversation.commands import GIVING_VALUES, Command
from assistant._conversation.loops import REPAIR, Loop
from assistant._conversation.serialisation import Json
from assistant._dialogue.loops import memory
from assistant._dialogue.policies.prediction import Prediction
from assistant._project.model import domain as dm
from assistant._repair.analysis import Analysis
from assistant._repair.context import MAX_MISSES, Context
from assistant._repair.reader import Understanding
from assistant._repair.understander import Understander
from assistant._runtime.repair_replies import RepairReplies
from assistant._runtime.turn import Turn

_OWN_COMMANDS = ("restart", "back", "session_start")
_FOR_THE_FORM = (*GIVING_VALUES, "clear_slot", "skip", "answer_form", "unclear")


class _TurnOverError(Exception):
    """An action failed, paused the conversation or ran too often, which ended the turn."""


async def take_turn(turn: Turn, message: ev.UserUttered, analysis: Analysis) -> None:
    understander = turn.bot.model.understander
    await turn.prepare_for(message)
    current = turn.tracker.current
    is_for_another_loop = current.loop and current.loop_name not in turn.tracker.domain.forms
    is_command = message.intent in _OWN_COMMANDS and not analysis.clauses
    if understander is None or current.paused or is_for_another_loop or is_command:
        await turn.run(message)
        return
    context = Context.of(turn.tracker)
    commands, answer = await _understand(turn, understander, message, analysis, context)
    with suppress(_TurnOverError):
        await _Executor(turn, understander, context, message, commands).run(answer)


async def _understand(
    turn: Turn,
    understander: Understander,
    message: ev.UserUttered,
    analysis: Analysis,
    context: Context,
) -> Understanding:
    """The commands of the message, in which a button's payload stands for the words that name it."""
    pressed = understander.pressed_button(analysis, context)
    if pressed is None:
        return understander.understand(analysis, context)
    button, clause = pressed
    text, rest = (
        button.payload,
        [c for c in analysis.clauses if c.end <= clause.start or c.start >= clause.end],
    )
    if not text.startswith("/"):
        text, rest = analysis.text[: clause.start] + text + analysis.text[clause.end :], []
    meant = await turn.inference.analyse(turn.bot.model, text)
    message.parse_data = meant.parse
    commands, answer = understander.understand(meant, context)
    if rest:
        more, given = understander.understand(replace(analysis, clauses=rest), context)
        asked = [c for c in more if c.kind == "answer_intent" and c.text != analysis.text]
        values = {
            c.slot: c.value for c in more if c.kind in ("set_slot", "correct_slot") and not c.intent
        }
        commands = [*asked, *commands, *(c for c in more if c.slot in values and not c.intent)]
        answer = answer | {ev.SLOT_VALUES: answer.get(ev.SLOT_VALUES, {}) | values}
    press = Command("press_button", clause.text, f"it names '{button.title}'", value=button.payload)
    return Understanding([press, *commands], answer)


class _Executor:
    def __init__(
        self,
        turn: Turn,
        understander: Understander,
        context: Context,
        message: ev.UserUttered,
        commands: list[Command],
    ) -> None:
        assert turn.bot.model.ensemble
        self._turn, self._tracker, self._ensemble = turn, turn.tracker, turn.bot.model.ensemble
        self._understander, self._context = understander, context
        self._message, self._commands = message, commands
        self._replies = RepairReplies(turn, context)
        self._parse = message.parse_data
        self._start = len(turn.tracker.events)
        self._next: Prediction | None = None  # what the policies would have done next
        self._has_asked = False  # the open form has asked its question, or is not to
        self._open = turn.tracker.current.loop  # as last seen, to tell when it ends
        self._ended: list[Loop] = []

    async def run(self, answer: Json) -> None:
        for command in self._of("answer_intent"):
            await self._request(command, [command])
        tasks = self._from_first("start_task", self._commands)
        form = self._context.form
        if form and self._tracker.current.loop_name == form.name:
            await self._go_on_with(form, answer, has_task=bool(tasks))
        elif form is None and (offer := self._of("clarify", "repeat")):
            await self._say_and_forget(offer[0])
        if tasks:
            await self._request(tasks[0], tasks)
        await self._settle()
        self._listen()

    def _of(self, *kinds: str) -> list[Command]:
        return [command for command in self._commands if command.kind in kinds]

    @staticmethod
    def _from_first(kind: str, commands: Sequence[Command]) -> list[Command]:
        first = next((at for at, c in enumerate(commands) if c.kind == kind), len(commands))
        return list(commands[first:])

    def _begin(self, parse: Json, commands: Sequence[Command]) -> None:
        """Records the message with the given meaning, or a further part of it."""
        message, tracker = self._message, self._tracker
        parse = self._turn.bot.model.with_responses(parse)
        if len(tracker.events) == self._start:
            message.parse_data = (
                self._parse | parse | {ev.COMMANDS: msgspec.to_builtins(self._commands)}
            )
        else:
            self._return_to_form()
            self._listen()
            text = (commands[0].text if commands else "") or message.text
            parse = (
                self._parse | parse | {ev.COMMANDS: msgspec.to_builtins(commands), ev.IS_PART: True}
            )
            message = msgspec.structs.replace(message, text=text, parse_data=parse | {"text": text})
        self._turn.record([message])
        self._next, self._has_asked, self._turn.rejected = None, False, []

    async def _request(self, command: Command, commands: Sequence[Command]) -> None:
        """Lets the policies answer a request, while any open form gives way."""
        self._begin(command.parse_data, commands)
        if loop := self._tracker.current.loop:
            self._turn.record([ev.ActionRejected(loop.name, REPAIR)])
            self._turn.rejected = [loop.name] if command.kind == "start_task" else []
            if command.kind == "start_task" and self._of("replace"):
                self._drop(loop, self._turn.bot.model.domain.forms, command)
        await self._turn.fill_slots()
        await self._follow_policies()

    def _drop(self, loop: Loop, forms: dict[str, dm.Form], task: Command) -> None:
        """Ends a form in favour of a task, which keeps the slots that the two share."""
        started = self._understander.knowledge.routes.forms.get(task.intent or "", ())
        kept = {slot for name in started for slot in forms[name].required_slots}
        own = [s for s in memory.collected_slots(loop.name, self._tracker.current) if s not in kept]
        self._turn.record(
            [
                ev.ActiveLoop(None),
                ev.SlotSet(dm.REQUESTED_SLOT, None),
                *memory.cleared(own, self._tracker),
            ]
        )
        self._turn.rejected = []

    async def _follow_policies(self) -> None:
        """Runs the author's actions, until they would listen or go back to a form that gave way."""
        tracker = self._tracker

        def is_done(prediction: Prediction) -> bool:
            loop, has_acted = tracker.current.loop, tracker.current.previous_action != dm.LISTEN
            self._note_ended(loop)
            if loop and loop.rejected and has_acted and prediction.action == dm.DEFAULT_FALLBACK:
                return True
            return prediction.action == dm.LISTEN or bool(
                loop and loop.rejected and prediction.action == loop.name
            )

        self._open = tracker.current.loop
        self._next = await self._turn.decide_and_act(is_done)
        if self._next is None:
            raise _TurnOverError
        current = tracker.current
        holds = (
            current.loop_name,
            current.previous_action,
        ) in self._understander.knowledge.routes.holds
        has_run = current.previous_action == current.loop_name and not tracker.just_rewound
        self._has_asked |= has_run or (holds and self._next.action == dm.LISTEN)

    def _note_ended(self, active: Loop | None) -> None:
        was, self._open = self._open, active
        if was and all(loop.name != was.name for loop in self._tracker.current.loops):
            self._ended.append(was)

    async def _go_on_with(self, form: dm.Form, answer: Json, has_task: bool) -> None:
        own = [
            c for c in self._commands if not c.intent and c.kind not in ("press_button", "replace")
        ]
        if not own:
            return
        self._begin(answer, own)
        if self._of("cancel"):
            await self._cancel(form)
            return
        changes: list[ev.Event] = []
        for command in own:
            changes += await self._move(command, form)
        if changes or any(c.kind in GIVING_VALUES or c.kind == "answer_form" for c in own):
            await self._answer(form, changes, is_quiet=has_task)
        elif self._of("unclear"):
            await self._answer(form, [], is_quiet=has_task)

    async def _move(self, command: Command, form: dm.Form) -> list[ev.Event]:
        """Says what a move calls for. Returns the changes that it makes to slots."""
        replies, slot, record = self._replies, command.slot, self._turn.record
        match command.kind:
            case "clear_slot" if slot:
                return [ev.SlotSet(slot, None)]
            case "skip" if slot in form.skippable_slots:
                return [ev.SlotSet.collected(str(slot), None, form.name)]
            case "skip":
                record(await replies.say("utter_repair_needed"))
            case "why":
                record(await replies.why(form, slot))
            case "options":
                record(await replies.options(form, slot))
            case "repeat":
                record(replies.repetition()[:-1] if len(self._commands) == 1 else [])
            case "clear_slot":
                self._say_instead_of_asking(await replies.say("utter_repair_change"))
            case "wait":
                self._say_instead_of_asking(await replies.say("utter_repair_wait"))
            case "clarify":
                self._say_instead_of_asking(await replies.clarify(command.value))
        return []

    def _say_instead_of_asking(self, said: list[ev.Event]) -> None:
        self._turn.record(said)
        self._return_to_form()
        self._has_asked = True

    async def _answer(self, form: dm.Form, changes: list[ev.Event], is_quiet: bool) -> None:
        """Fills the slots and runs the form. If it ends, the policies say what follows."""
        tracker, turn = self._tracker, self._turn
        fields = {*form.required_slots, *memory.collected_slots(form.name, tracker.current)}
        before = {n: v for n, v in tracker.current.slots.items() if n in fields and v is not None}
        turn.record(changes)
        await turn.fill_slots()
        if changes and not any(command.kind in GIVING_VALUES for command in self._commands):
            turn.record([ev.LoopInterrupted(True)])
        given = {
            name: old
            for name, old in before.items()
            if name in tracker.current.slots_set_since_message() or form.declares_mappings
        }

        async def revise(events: list[ev.Event]) -> list[ev.Event]:
            requests = [
                at
                for at, e in enumerate(events)
                if isinstance(e, ev.SlotSet) and e.name == dm.REQUESTED_SLOT
            ]
            if not requests:
                return events
            at = 0 if form.name in tracker.domain.actions else requests[-1] + 1
            after = tracker.fork(events) if given or is_quiet else tracker
            is_kept = not (is_quiet and after.current.loop)
            question = [e for e in events[at:] if is_kept or not isinstance(e, ev.BotUttered)]
            return [*events[:at], *await self._replies.corrected(given, after), *question]

        self._open = tracker.current.loop
        if not await turn.act(self._ensemble.built_in(form.name, "active_loop"), revise):
            raise _TurnOverError
        self._note_ended(tracker.current.loop)
        if turn.rejected:
            await self._not_an_answer(form)
        else:
            await self._follow_policies()

    async def _not_an_answer(self, form: dm.Form) -> None:
        routes, tracker = self._understander.knowledge.routes, self._tracker
        intent, is_unclear = tracker.current.intent or "", bool(self._of("unclear"))
        if (
            not is_unclear
            and intent in routes.handled
            and intent != dm.NLU_FALLBACK
            or (self._context.asked is None and routes.covers(intent, tracker, in_general=False))
        ):
            self._turn.record([ev.ActionRejected(form.name, REPAIR)])
            await self._follow_policies()
            return
        misses = self._context.misses % MAX_MISSES + 1
        if not is_unclear:
            unclear = Command(
                "unclear", self._message.text or "", "the form found no answer in it", value=misses
            )
            self._message.parse_data[ev.COMMANDS].append(msgspec.to_builtins(unclear))
        if intent == dm.NLU_FALLBACK and routes.covers(intent, tracker, in_general=True):
            await self._follow_policies()
        elif misses == MAX_MISSES:
            self._say_instead_of_asking(
                await self._replies.stuck(self._understander.handoff_intent)
            )
        elif dm.DEFAULT_FALLBACK in tracker.domain.actions:
            self._turn.record([ev.FollowupAction(dm.DEFAULT_FALLBACK)])
            await self._follow_policies()
        else:
            self._turn.record(await self._replies.say("utter_default"))

    async def _cancel(self, form: dm.Form) -> None:
        tracker = self._tracker
        self._ended += filter(None, [tracker.current.loop])
        said = await self._replies.say("utter_repair_cancelled")
        forgotten = memory.cleared(memory.collected_slots(form.name, tracker.current), tracker)
        action = ev.ActionExecuted(dm.DEACTIVATE_LOOP, REPAIR, 1.0, hide_rule_turn=True)
        self._turn.record(
            [action, ev.ActiveLoop(None), ev.SlotSet(dm.REQUESTED_SLOT, None), *forgotten, *said]
        )

    async def _say_and_forget(self, command: Command) -> None:
        """Replies outside a form, and rewinds as a fallback does, so that a story can go on."""
        is_repeat = command.kind == "repeat"
        said = (
            self._replies.repetition() if is_repeat else await self._replies.clarify(command.value)
        )
        self._begin({}, [command])
        action = dm.REVERT_FALLBACK if is_repeat else dm.ASK_AFFIRMATION
        self._turn.record([ev.ActionExecuted(action, REPAIR, 1.0), *said, ev.Rewind()])

    async def _settle(self) -> None:
        """Takes up the task that has waited for one that ended, and asks the open question."""
        tracker = self._tracker
        while self._ended and not tracker.current.loop:
            ended = self._ended.pop()
            waiting = [loop for loop in tracker.current.loops if loop.saved]
            pending = self._from_first(
                "start_task",
                self._from_first("start_task", ev.commands_in(ended.trigger_message))[1:],
            )
            if self._author_stopped():
                self._turn.record(
                    [e for loop in waiting for e in (ev.ActiveLoop(loop.name), ev.ActiveLoop(None))]
                )
            elif pending:
                await self._request(pending[0], pending)
            elif waiting:
                await self._resume(waiting[-1].name)
        if tracker.current.loop_name in tracker.domain.forms and not self._has_asked:
            await self._ask_again(tracker.domain.forms[str(tracker.current.loop_name)])

    def _author_stopped(self) -> bool:
        """Whether a rule or story ended the form unfinished, as for a handoff."""
        actions = (
            e for e in self._tracker.events[self._start :] if isinstance(e, ev.ActionExecuted)
        )
        return any(
            e.name in (dm.DEACTIVATE_LOOP, dm.DEACTIVATE_FORM) and e.policy != REPAIR
            for e in actions
        )

    async def _resume(self, name: str) -> None:
        tracker = self._tracker
        if (form := tracker.domain.forms.get(name)) is None:  # the model has been swapped
            self._ended += [loop for loop in tracker.current.loops if loop.name == name]
            self._turn.record([ev.ActiveLoop(name), ev.ActiveLoop(None)])
            return
        self._turn.record([*memory.restored(form, tracker), ev.ActiveLoop(name)])
        self._turn.record(await self._replies.say("utter_repair_resumed"))
        await self._run_without_answer(form)

    async def _ask_again(self, form: dm.Form) -> None:
        tracker = self._tracker
        slots = tracker.current.slots
        asked = slots[dm.REQUESTED_SLOT]
        question = form.question_for(str(asked), tracker.domain.action_names())
        # The validator is left out if nothing has changed, since it might read the message.
        acted = any(
            isinstance(e, ev.ActionExecuted) and e.name in tracker.domain.actions
            for e in tracker.events[self._start :]
        )
        if (
            question
            and slots.get(asked) is None
            and not acted
            and form.name not in tracker.domain.actions
        ):
            self._return_to_form()
            self._turn.record(await self._turn.run_internal(question, tracker))
        else:
            await self._run_without_answer(form)

    async def _run_without_answer(self, form: dm.Form) -> None:
        self._turn.record([ev.LoopInterrupted(True)])
        self._open = self._tracker.current.loop
        if not await self._turn.act(self._ensemble.built_in(form.name, REPAIR)):
            raise _TurnOverError
        self._note_ended(self._tracker.current.loop)
        await self._follow_policies()

    def _return_to_form(self) -> None:
        """Records that the open form has the floor again, so that the next message is for it."""
        current = self._tracker.current
        if current.loop and (current.loop.rejected or current.previous_action != current.loop.name):
            self._turn.record([self._ensemble.built_in(current.loop.name, REPAIR).event()])
            self._next = None

    def _listen(self) -> None:
        history, chosen = self._tracker.history, self._next
        if (
            history
            and history[-1].action == dm.LISTEN
            and history[-1].at > self._tracker.current.message_at
        ):
            return
        if chosen is None or chosen.action != dm.LISTEN:
            chosen = Prediction(dm.LISTEN, REPAIR, rule_only=bool(history) and history[-1].hidden)
        self._turn.record([chosen.event()])
