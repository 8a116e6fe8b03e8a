"""Carries out a message's commands: requests first, then the open form's, then another task."""

from collections.abc import Callable, Sequence
from typing import get_args

import msgspec

from assistant._conversation import events as ev
from assistant._conversation.commands import GIVING_VALUES, Command
from assistant._conversation.loops import REPAIR
from assistant._conversation.serialisation import Json
from assistant._dialogue.loops import memory
from assistant._dialogue.loops.stale import has_lost_question, outdated_answers
from assistant._dialogue.policies.prediction import Prediction
from assistant._dialogue.slot_mappings import implied_slot_events
from assistant._project.model import domain as dm
from assistant._repair.context import MAX_MISSES, Context
from assistant._repair.knowledge import Knowledge
from assistant._repair.reader import Understanding, with_intent
from assistant._runtime.repair.floor import Floor
from assistant._runtime.repair.listing import rebound
from assistant._runtime.repair.replies import RepairReplies
from assistant._runtime.turn import Turn


class Executor:
    def __init__(
        self,
        turn: Turn,
        knowledge: Knowledge,
        context: Context,
        message: ev.UserUttered,
        understanding: Understanding,
    ) -> None:
        self._turn, self._tracker, self._domain = turn, turn.tracker, turn.tracker.domain
        self._knowledge, self._context, self._message = knowledge, context, message
        self._commands, self._answer = understanding
        self._floor = Floor(turn, knowledge, message, self._commands)
        self._replies = RepairReplies(turn, context)
        self._last_action = context.last_action

    async def run(self) -> None:
        form, tasks = self._context.form, _from_first_task(self._commands)
        if offer := self._aside():
            await self._say_and_rewind(offer)
            self._floor.listen()
            return
        if not self._commands:
            await self._leave_to_loop()
        if form and (cancel := self._of("cancel")):
            await self._cancel(form, cancel)
        for command in self._of("answer_intent"):
            await self._request([command])
        if form and self._tracker.current.loop_name == form.name:
            await self._go_on_with(form, is_last=not tasks)
        if tasks:
            await self._request(tasks)
        await self._return_to_tasks()
        if not form and (offers := self._of("clarify")) and self._floor.has_only_spoken:
            self._turn.record(await self._replies.clarify(offers[0].value))
        elif self._floor.fell_back_in_silence:
            self._turn.record(await self._replies.say("utter_default"))
        self._floor.listen()

    async def resume(self, until: Callable[[Prediction], bool]) -> None:
        """Finishes the message's turn, which a handoff has interrupted."""
        self._floor.go_on_with_earlier_turn()
        await self._floor.follow_policies(until)
        await self._return_to_tasks()
        self._floor.listen()

    async def _return_to_tasks(self) -> None:
        await self._take_up_waiting_tasks()
        if self._tracker.current.loop_name in self._domain.forms and not self._floor.has_asked:
            await self._ask_again(self._domain.forms[str(self._tracker.current.loop_name)])

    def _of(self, *kinds: str) -> list[Command]:
        return [command for command in self._commands if command.kind in kinds]

    def _aside(self) -> Command | None:
        """The move that is the whole message, unless it is a form's question that it is about."""
        loop = self._tracker.current.loop
        moves = self._of("clarify", "repeat", "wait")
        is_alone = len(moves) + len(self._of("press_button")) == len(self._commands)
        return moves[0] if moves and is_alone and (loop is None or loop.rejected) else None

    async def _leave_to_loop(self) -> None:
        """Lets a loop that is no form, such as the two-stage fallback, read the message."""
        self._floor.hear({}, [])
        await self._turn.fill_slots()
        await self._floor.follow_policies()

    async def _request(self, commands: Sequence[Command]) -> None:
        """Lets the policies answer the first command's intent, while any open form gives way."""
        first, loop = commands[0], self._tracker.current.loop_name
        routes = self._knowledge.routes
        self._floor.hear(rebound(first.parse_data, self._tracker), commands)
        self._floor.give_way()
        is_replaced = loop and first.kind == "start_task" and self._of("replace")
        if loop and is_replaced and not routes.steps_in(str(first.intent), self._tracker):
            started = routes.forms[str(first.intent)]
            shared = {slot for name in started for slot in self._domain.forms[name].required_slots}
            own = [
                s for s in memory.collected_slots(loop, self._tracker.current) if s not in shared
            ]
            self._floor.end_form(memory.cleared(own, self._tracker), has_sequel=False)
        elif loop and first.kind == "start_task":
            self._turn.rejected = [loop]
        before = self._tracker.current
        await self._turn.fill_slots()
        lent = self._lent_values() if loop and first.kind == "answer_intent" else []
        self._turn.record(lent)
        try:
            await self._floor.follow_policies()
        finally:
            self._turn.record(memory.undoing(lent, before))
            if loop in self._domain.forms and self._tracker.current.loop_name == loop:
                # The request's values were not for this form, and its validator has not seen them.
                required = self._domain.forms[loop].required_slots
                self._turn.take_back([*required, *memory.collected_slots(loop, before)])

    def _lent_values(self) -> list[ev.Event]:
        """The values that a request's entities give the form's slots, for its own actions alone."""
        message, slots = self._tracker.current.message, self._domain.slots
        assert message
        return [
            event
            for event in implied_slot_events(message, self._domain)
            if isinstance(event, ev.SlotSet) and event.name in message.slot_values
            if slots[event.name].type not in get_args(dm.RepairSlotType)
        ]

    async def _cancel(self, form: dm.Form, commands: list[Command]) -> None:
        self._floor.hear(self._answer, commands)
        said = await self._replies.say("utter_repair_cancelled")
        own = memory.collected_slots(form.name, self._tracker.current)
        self._turn.record([ev.ActionExecuted(dm.DEACTIVATE_LOOP, REPAIR, 1.0, hide_rule_turn=True)])
        self._floor.end_form([*memory.cleared(own, self._tracker), *said], has_sequel=True)

    async def _say_and_rewind(self, command: Command) -> None:
        """Replies, and rewinds as a fallback does, so that a story can go on."""
        if command.kind == "repeat":
            action, said = dm.REVERT_FALLBACK, self._replies.repetition()
        elif command.kind == "wait":
            action, said = dm.REVERT_FALLBACK, await self._replies.say("utter_repair_wait")
        else:
            action, said = dm.ASK_AFFIRMATION, await self._replies.clarify(command.value)
        self._floor.hear({}, [command])
        self._turn.record([ev.ActionExecuted(action, REPAIR, 1.0), *said, ev.Rewind()])

    async def _go_on_with(self, form: dm.Form, *, is_last: bool) -> None:
        own = [
            c for c in self._commands if not c.intent and c.kind not in ("press_button", "replace")
        ]
        if not own:
            return
        self._floor.hear(self._without_unclear_consent(form), own)
        changes = [change for command in own for change in await self._move(command, form)]
        if changes or any(c.kind in (*GIVING_VALUES, "answer_form", "unclear") for c in own):
            await self._take_answer(form, changes, asks=is_last)

    def _without_unclear_consent(self, form: dm.Form) -> Json:
        """The answer, with no intent of yes or no that the author's code could take for consent."""
        asked = self._knowledge.fields.of(form, [self._context.asked or ""])
        intent = (self._answer.get("intent") or {}).get("name") or self._message.intent
        is_consent = asked and asked[0].kind == "consent"
        is_decided = self._of("yes", "no", "answer_form")
        if is_consent and not is_decided and self._floor.is_yes_or_no(intent):
            return with_intent(self._answer, dm.NLU_FALLBACK, 0.0)
        return self._answer

    async def _move(self, command: Command, form: dm.Form) -> list[ev.Event]:
        """Says what a move calls for. Returns the changes that it makes to slots."""
        replies, slot, say = self._replies, command.slot, self._turn.record
        match command.kind:
            case "clear_slot" if slot:
                return [ev.SlotSet(slot, None)]
            case "skip" if slot and slot in form.skippable_slots:
                return [ev.SlotSet.collected(slot, None, form.name)]
            case "skip":
                say(await replies.say("utter_repair_needed"))
            case "why":
                say(await replies.why(form, slot))
            case "options":
                say(await replies.options(form, slot))
            case "repeat" if len(self._commands) == 1 and self._context.said:
                self._floor.say_in_place_of_question(replies.repetition())
            case "clear_slot":
                self._floor.say_in_place_of_question(await replies.say("utter_repair_change"))
            case "wait":
                self._floor.say_in_place_of_question(await replies.say("utter_repair_wait"))
            case "clarify":
                self._floor.say_in_place_of_question(await replies.clarify(command.value))
        return []

    async def _take_answer(self, form: dm.Form, changes: list[ev.Event], *, asks: bool) -> None:
        """Fills the slots and runs the form. If it ends, the policies say what follows."""
        tracker, turn, before = self._tracker, self._turn, self._tracker.current
        turn.record(changes)
        await turn.fill_slots()
        if changes and not self._of(*GIVING_VALUES):
            turn.record([ev.LoopInterrupted(True)])
        own = {*form.required_slots, *memory.collected_slots(form.name, before)}
        given = own.intersection(tracker.current.slots_set_since_message())
        earlier = {n: v for n, v in before.slots.items() if n in given and v is not None}

        async def revise(events: list[ev.Event]) -> list[ev.Event]:
            """Names the corrections before the next question, or leaves that for later."""
            requests = [n for n, e in enumerate(events) if _is_request(e)]
            if not requests or (asks and not earlier):
                return events
            after = tracker.fork(events)
            # A `FormAction` asks before it says for which slot.
            at = 0 if form.name in self._domain.actions else requests[-1] + 1
            is_asked = asks or after.current.loop is None
            rest = [e for e in events[at:] if is_asked or not isinstance(e, ev.BotUttered)]
            return [*events[:at], *await self._replies.corrected(earlier, after), *rest]

        await self._floor.run_form(form.name, "active_loop", revise)
        if turn.rejected:
            turn.take_back(own)
            await self._not_an_answer()
        else:
            await self._floor.follow_policies()

    async def _not_an_answer(self) -> None:
        routes, tracker, floor = self._knowledge.routes, self._tracker, self._floor
        intent, is_unclear = tracker.current.intent or "", bool(self._of("unclear"))
        is_handled = intent in routes.handled and intent != dm.NLU_FALLBACK and not is_unclear
        is_held = self._context.asked is None and routes.covers(intent, tracker, in_general=False)
        if is_handled or is_held:
            floor.give_way()
            await floor.follow_policies()
            return
        if has_lost_question(tracker):  # the user is not at fault, and the form will ask another
            return
        misses = self._context.misses % MAX_MISSES + 1
        if not is_unclear:
            unclear = Command("unclear", reason="the form found no answer in it", value=misses)
            self._message.parse_data[ev.COMMANDS].append(msgspec.to_builtins(unclear))
        if intent == dm.NLU_FALLBACK and routes.covers(intent, tracker, in_general=True):
            floor.give_way()
            await floor.follow_policies()
        elif misses == MAX_MISSES:
            floor.say_in_place_of_question(
                await self._replies.stuck(self._knowledge.handoff_intent)
            )
        elif dm.DEFAULT_FALLBACK in self._domain.actions:
            self._turn.record([ev.FollowupAction(dm.DEFAULT_FALLBACK)])
            await floor.follow_policies()
        else:
            self._turn.record(await self._replies.say("utter_default"))

    async def _take_up_waiting_tasks(self) -> None:
        """With no form open, starts the task that was asked for next, or resumes the last."""
        tracker, floor, resumed = self._tracker, self._floor, set()
        while not tracker.current.loop:
            stops = (a for a in floor.actions if a.name in (dm.DEACTIVATE_LOOP, dm.DEACTIVATE_FORM))
            is_stopped = any(action.policy != REPAIR for action in stops)  # as for a handoff
            waiting = self._waiting_forms(is_stopped)
            if floor.ended:
                asked_for = _from_first_task(ev.commands_in(floor.ended.pop().trigger_message))
                pending = _from_first_task(asked_for[1:])
                if pending and not is_stopped and pending[0].intent in self._knowledge.routes.forms:
                    await self._request(pending)
            elif waiting and waiting[-1] not in resumed and not floor.awaits_answer:
                resumed.add(waiting[-1])  # a fallback may rewind its return
                await self._resume(self._domain.forms[waiting[-1]])
            else:
                return

    def _waiting_forms(self, is_stopped: bool) -> list[str]:
        """The suspended forms to return to, the newest last. It drops the others."""
        waiting = [loop.name for loop in self._tracker.current.loops if loop.saved]
        # The author's story has offered to go back to a form, and the user has not done so.
        declined = () if self._context.form else self._floor.offered_by(self._last_action)
        for name in waiting.copy():
            # A swap of the model may have taken a form away.
            if is_stopped or name in declined or name not in self._domain.forms:
                self._floor.drop(name)
                waiting.remove(name)
        return waiting

    async def _resume(self, form: dm.Form) -> None:
        turn, learned = self._turn, memory.learned_meanwhile(form, self._tracker)
        turn.record([*memory.restored(form, self._tracker), ev.ActiveLoop(form.name)])
        turn.record(outdated_answers(self._tracker))
        turn.record(await self._replies.say("utter_repair_resumed"))
        turn.record([ev.SlotSet(event.name, None) for event in learned])
        await self._run_without_answer(form, learned)

    async def _ask_again(self, form: dm.Form) -> None:
        slots, custom = self._tracker.current.slots, self._domain.actions
        asked = slots[dm.REQUESTED_SLOT]
        question = form.question_for(str(asked), self._domain.action_names())
        involved = [form.name, question, *(action.name for action in self._floor.actions)]
        is_settled = has_lost_question(self._tracker) or slots.get(asked) is not None
        if question is None or is_settled or custom.keys() & involved:
            await self._run_without_answer(form)
        else:  # without the validator, which has nothing new to see
            self._floor.return_to_form()
            self._turn.record(await self._turn.run_internal(question, self._tracker))
        await self._take_up_waiting_tasks()

    async def _run_without_answer(self, form: dm.Form, values: Sequence[ev.Event] = ()) -> None:
        """Runs the form, whose validator gets `values` and nothing from the message."""
        self._turn.record([ev.LoopInterrupted(True)])
        self._turn.propose(values)
        await self._floor.run_form(form.name, REPAIR)
        await self._floor.follow_policies()


def _from_first_task(commands: Sequence[Command]) -> Sequence[Command]:
    starts = (at for at, command in enumerate(commands) if command.kind == "start_task")
    return commands[next(starts, len(commands)) :]


def _is_request(event: ev.Event) -> bool:
    return isinstance(event, ev.SlotSet) and event.name == dm.REQUESTED_SLOT
