"""The stages of a turn that run while its conversation is locked."""

import logging
import os
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from msgspec import structs

from assistant._conversation import events as ev
from assistant._conversation.replies import Reply
from assistant._conversation.routing import ReplyAddress
from assistant._conversation.tracker import Tracker
from assistant._dialogue.default_actions import start_session
from assistant._dialogue.loops.interruptions import loop_ending, resume_after_failure, was_rejected
from assistant._dialogue.loops.memory import undoing
from assistant._dialogue.loops.stale import has_lost_question, has_missing_loop, outdated_answers
from assistant._dialogue.policies.prediction import Prediction
from assistant._dialogue.responses import utterance
from assistant._dialogue.slot_mappings import extract_slots, typed_slot_events
from assistant._errors import AssistantError
from assistant._project.model import domain as dm
from assistant._runtime.actions.errors import MissingCodeError, describe_failure
from assistant._runtime.bot import Bot
from assistant._runtime.inference import Inference

logger = logging.getLogger(__name__)

APOLOGY = "Sorry, something went wrong on my side. Please try again."
APOLOGY_RESPONSE = "utter_action_failed"

Revision = Callable[[list[ev.Event]], Awaitable[list[ev.Event]]]


def action_limit() -> int:
    limit = os.environ.get("MAX_NUMBER_OF_PREDICTIONS") or "10"
    if not limit.isdecimal() or int(limit) < 1:
        raise AssistantError(f"MAX_NUMBER_OF_PREDICTIONS is '{limit}'. Give a number above 0.")
    return int(limit)


@dataclass
class Turn:
    tracker: Tracker
    channel: str
    bot: Bot
    limit: int  # of actions
    inference: Inference
    check_store: Callable[[], Awaitable[None]]  # raises if the turn could not be stored
    deliver_to: ReplyAddress | None = None  # where to send the replies, once they are stored
    deliver_only: list[Reply] | None = None  # if not all of them
    replies: list[Reply] = field(default_factory=list)  # set once they are stored
    rejected: list[str] = field(default_factory=list)  # the actions that just refused to run
    # With conversation repair, the events that take back each value that no form has checked yet.
    _unchecked: list[ev.SlotSet] = field(default_factory=list)
    _missing: set[str] = field(default_factory=set)  # the internal actions that had no code
    _has_started_session: bool = False

    async def run(self, message: ev.UserUttered) -> None:
        if self.asks_for_due_session(message):
            await self._start_session_on_request(message)
            return
        await self.interpret(message)
        await self.fill_slots()
        await self.decide_and_act()

    def asks_for_due_session(self, message: ev.UserUttered) -> bool:
        """Whether the message starts a session, when one would have begun for it anyway."""
        restarts = message.intent == "restart" and dm.RESTART not in self.tracker.domain.actions
        is_request = restarts or message.intent == "session_start"
        return is_request and self.bot.model.ensemble is not None and self._needs_session()

    async def interpret(self, message: ev.UserUttered) -> None:
        """Puts a parsed message in its context: the current session, or a new one."""
        await self.prepare_for(message)
        self.record([message])

    async def prepare_for(self, message: ev.UserUttered) -> None:
        """Sees to it that the conversation is in a session, and listening."""
        tracker = self.tracker
        if self._needs_session():
            self._set_session_metadata(message)
            await self._start_session()
        elif tracker.current.previous_action != dm.LISTEN and not self._is_paused(message.intent):
            tracker.append(ev.ActionExecuted(dm.LISTEN))  # as after a pause
        self.drop_stale_state()

    def drop_stale_state(self) -> None:
        """Ends a form, or clears its answers, if this model cannot use them."""
        self._end_missing_loop()
        self.record(outdated_answers(self.tracker))

    def drop_if_unknown(self, reminder: ev.ReminderScheduled) -> bool:
        """Cancels a reminder if the domain lacks its intent. Returns whether it did."""
        intents, name = self.tracker.domain.intents, reminder.intent.partition("/")[0]
        if not intents or name in intents or name in dm.BUILT_IN_INTENTS:
            return False
        logger.warning("A reminder was dropped, since the domain has no intent '%s'.", name)
        self.record([ev.ReminderCancelled(reminder.name, reminder.intent)])
        return True

    async def fill_slots(self) -> None:
        if dm.EXTRACT_SLOTS in self.tracker.domain.actions:
            typed = typed_slot_events(self.tracker)  # the author's action replaces only mappings
            seen = self.tracker.fork(typed) if typed else self.tracker
            self.propose([*typed, *await self.run_internal(dm.EXTRACT_SLOTS, seen)])
        else:
            self.propose(await extract_slots(self.tracker, self.run_internal))

    def propose(self, events: Sequence[ev.Event]) -> None:
        """Records values that a form has yet to check, so that they can be taken back."""
        if self.tracker.domain.repair:
            self._unchecked = undoing(events, self.tracker.current)
        self.record(events)

    def take_back(self, slots: Collection[str]) -> None:
        """Undoes the proposed values of `slots`, unless an action has set them since."""
        self.record([event for event in self._unchecked if event.name in slots])
        self._unchecked = []

    async def decide_and_act(
        self, until: Callable[[Prediction], bool] = lambda _: False
    ) -> Prediction | None:
        """Predicts and runs actions until it is time to listen.

        Returns the first prediction for which `until` holds, without running it.
        """
        tracker, ensemble = self.tracker, self.bot.model.ensemble
        for count in range(self.limit + 1):
            if ensemble is None or self._is_paused(tracker.current.intent):
                return None
            prediction = await self.inference.predict(ensemble, tracker, self.rejected)
            if tracker.domain.repair and prediction.confidence < 1:
                prediction = ensemble.recall_without_detours(tracker, self.rejected) or prediction
            if self._leaves_form_stuck(prediction):
                resumed = ensemble.built_in(str(tracker.current.loop_name), "active_loop")
                prediction = replace(resumed, events=(ev.LoopInterrupted(True),))
            logger.debug("Next: %s", prediction)
            if until(prediction):
                return prediction
            if count == self.limit and prediction.action != dm.LISTEN:
                break
            if not await self.act(prediction):
                return None
        logger.warning(
            "The turn was ended after %d actions, the last of them '%s'. Look for a loop in the "
            "stories, or raise MAX_NUMBER_OF_PREDICTIONS.",
            self.limit,
            tracker.current.previous_action,
        )
        tracker.append(ev.ActionExecuted(dm.LISTEN))
        return None

    async def act(self, prediction: Prediction, revise: Revision | None = None) -> bool:
        """Runs one action and records its events. Returns False when the turn is over."""
        name, tracker = prediction.action, self.tracker
        await self.check_store()
        tracker.extend(prediction.events)
        try:
            events = await self.bot.actions.run(name, tracker, self.channel)
            self._check_answer_can_be_read(name)
            events = await revise(events) if revise else events
        except Exception as error:
            _log_failure(name, error)
            if name in tracker.domain.forms:
                self.take_back(tracker.current.slots)
            self._apologise(prediction, error)
            return False
        rejections = [event for event in events if isinstance(event, ev.ActionRejected)]
        for rejection in rejections:
            rejection.name, rejection.policy = name, prediction.policy
            rejection.confidence = prediction.confidence
        self.rejected = [*self.rejected, name] if rejections else []
        self.record(events if rejections else [prediction.event(), *events])
        if self._unchecked and not rejections:
            settled = {event.name for event in events if isinstance(event, ev.SlotSet)}
            unsettled = [event for event in self._unchecked if event.name not in settled]
            self._unchecked = [] if name in tracker.domain.forms else unsettled
        # A rewind may go back into a missing loop. It must stay the last event until the listen.
        if not tracker.just_rewound:
            self._end_missing_loop()
        if any(isinstance(event, ev.UserUttered) for event in events):
            await self.fill_slots()
        if name == dm.SESSION_START:
            return tracker.current.previous_action != dm.LISTEN
        return name != dm.LISTEN

    def deliver_to_user(self) -> None:
        """Has the replies sent unasked, or else kept for the user's next message."""
        self.deliver_to = self.tracker.routing.reply_address
        self.tracker.routing = structs.replace(self.tracker.routing, has_new_replies=True)

    def listen(self, chosen: Prediction | None, reason: str | None = None) -> None:
        """Ends the turn: as the policies have `chosen`, if that is to listen."""
        history = self.tracker.history
        if chosen is None or chosen.action != dm.LISTEN:
            chosen = Prediction(dm.LISTEN, reason, rule_only=bool(history) and history[-1].hidden)
        self.record([chosen.event()])

    async def ensure_session(self) -> None:
        """Starts a session, if there is none or it has expired."""
        if self._needs_session():
            await self._start_session()

    def _is_paused(self, intent: str | None) -> bool:
        is_paused = self.tracker.current.paused and intent != "restart"
        return is_paused or self.tracker.routing.handoff is not None

    def _needs_session(self) -> bool:
        seconds = self.tracker.domain.session_expiration_minutes * 60
        last = self.tracker.last_message_time
        expired = seconds > 0 and last is not None and time.time() - last > seconds
        expired &= self.tracker.routing.handoff is None
        return (expired and not self._has_started_session) or not self.tracker.history

    def _set_session_metadata(self, message: ev.UserUttered) -> None:
        if message.metadata:
            self.tracker.append(ev.SlotSet(dm.SESSION_METADATA_SLOT, message.metadata))

    async def _start_session(self, *, is_requested: bool = False) -> None:
        tracker, self._has_started_session = self.tracker, True
        events = await self.run_internal(dm.SESSION_START, tracker) or start_session(tracker)
        reason = "command" if is_requested else None
        self.record([ev.ActionExecuted(dm.SESSION_START, reason, 1.0), *events])
        if tracker.current.previous_action != dm.LISTEN:
            if (tracker.current.followup or is_requested) and self.bot.model.ensemble:
                await self.decide_and_act()
            else:
                tracker.append(ev.ActionExecuted(dm.LISTEN))

    async def _start_session_on_request(self, message: ev.UserUttered) -> None:
        """Takes the turn of a message that starts a session. The author's action runs once."""
        tracker, restarts = self.tracker, message.intent == "restart"
        if restarts or not tracker.history:
            opening = ev.ActionExecuted(dm.SESSION_START, confidence=1.0)
            self.record([opening, *start_session(tracker)])
        elif tracker.current.loop:  # the action gets the expired session, to take slots from
            self.record(loop_ending())
        self._set_session_metadata(message)
        self.record([message])
        await self.fill_slots()
        await (self.decide_and_act() if restarts else self._start_session(is_requested=True))

    def _end_missing_loop(self) -> None:
        """Ends the active loop if a swap of the model has taken it away."""
        tracker, current = self.tracker, self.tracker.current
        if not has_missing_loop(tracker):
            return
        logger.info("The loop '%s' was ended, since the domain lacks it.", current.loop_name)
        self.record(loop_ending())
        last = tracker.history[-1] if tracker.history else None
        if last and last.action == dm.LISTEN and last.at > current.message_at:
            # Listening again keeps a fallback from rewinding to the loop.
            self.record([ev.ActionExecuted(dm.LISTEN, hide_rule_turn=True)])

    def _leaves_form_stuck(self, prediction: Prediction) -> bool:
        """Whether nothing answers a message that a form refused for want of a question."""
        current = self.tracker.current
        loop = current.loop
        if loop is None or self.rejected != [loop.name] or loop.started_at > current.message_at:
            return False
        is_unanswered = prediction.is_fallback or current.intent == dm.NLU_FALLBACK
        has_refused = was_rejected(current) and current.previous_action == dm.LISTEN
        return is_unanswered and has_refused and has_lost_question(self.tracker)

    def _check_answer_can_be_read(self, action: str) -> None:
        """Raises if `action` is a form that waits for a slot whose extracting code is gone."""
        current = self.tracker.current
        if self._missing and action == current.loop_name:
            slot = self.tracker.domain.slots.get(str(current.slots[dm.REQUESTED_SLOT]))
            if slot and current.slots[slot.name] is None:
                readers = {dm.EXTRACT_SLOTS, *(mapping.action for mapping in slot.mappings)}
                if readers & self._missing:
                    raise MissingCodeError(f"the action that fills '{slot.name}' has no code.")

    def _apologise(self, prediction: Prediction, error: Exception) -> None:
        """Records a failed action and ends the turn, since what follows assumes success."""
        tracker, content = self.tracker, None
        if APOLOGY_RESPONSE in tracker.domain.responses:
            generate = self.bot.responses.generate_from_domain
            content = generate(APOLOGY_RESPONSE, tracker, self.channel, {})
        apology = utterance(content or {"text": APOLOGY})
        is_loop = prediction.action == tracker.current.loop_name
        ends_loop = is_loop and isinstance(error, MissingCodeError)
        then = loop_ending() if ends_loop else resume_after_failure(tracker.current)
        listen = ev.ActionExecuted(dm.LISTEN, hide_rule_turn=prediction.rule_only)
        failed = prediction.event().mark_failed(describe_failure(error, self.bot.folder))
        self.record([failed, apology, *then, listen])

    async def run_internal(self, name: str, tracker: Tracker) -> list[ev.Event]:
        """Runs an action that no policy chose. If it fails, the turn goes on without it."""
        await self.check_store()
        try:
            return await self.bot.actions.run(name, tracker, self.channel)
        except Exception as error:
            _log_failure(name, error)
            if isinstance(error, MissingCodeError):
                self._missing.add(name)
            # As a rejection, which leaves the history that the policies see as it is.
            self.record(
                [ev.ActionRejected(name).mark_failed(describe_failure(error, self.bot.folder))]
            )
            return []

    def record(self, events: Sequence[ev.Event]) -> None:
        for event in events:
            if isinstance(event, ev.SlotSet) and event.name not in self.tracker.current.slots:
                logger.error("Slot '%s' was not set. Declare it in the domain.", event.name)
            event.timestamp = time.time()
            self.tracker.append(event)


def _log_failure(action: str, error: Exception) -> None:
    if isinstance(error, AssistantError):
        logger.error("Action '%s' failed: %s", action, error)
    else:
        logger.error("Action '%s' failed.", action, exc_info=error)
