"""One turn: take in a message, then predict and act until it is time to listen."""

import logging
import os
import time
from dataclasses import dataclass, field

from assistant._conversation import events as ev
from assistant._conversation.tracker import Tracker
from assistant._dialogue.default_actions import start_session
from assistant._dialogue.policies.ensemble import Ensemble
from assistant._dialogue.policies.prediction import Prediction
from assistant._dialogue.responses import utterance
from assistant._dialogue.slot_mappings import extract_slots
from assistant._errors import AssistantError
from assistant._project.model.domain import (
    EXTRACT_SLOTS,
    LISTEN,
    SESSION_METADATA_SLOT,
    SESSION_START,
)
from assistant._runtime.bot import Bot
from assistant._runtime.inference import Inference

logger = logging.getLogger(__name__)

APOLOGY = "Sorry, something went wrong on my side. Please try again."
APOLOGY_RESPONSE = "utter_action_failed"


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
    limit: int
    inference: Inference
    _rejected: list[str] = field(default_factory=list)

    async def take(self, message: ev.UserUttered) -> None:
        await self.hear(message)
        if self.bot.model.ensemble:
            await self._answer(self.bot.model.ensemble)

    async def begin(self) -> None:
        """Starts a session, if one is due."""
        if self._session_is_due():
            await self._start_session()

    async def execute(self, prediction: Prediction) -> None:
        await self.begin()
        await self._act(prediction)

    async def go_on_with(self, prediction: Prediction) -> None:
        """Takes the rest of a turn, beginning with this action."""
        if await self._act(prediction) and self.bot.model.ensemble:
            await self._answer(self.bot.model.ensemble)

    async def hear(self, message: ev.UserUttered) -> None:
        tracker = self.tracker
        if self._session_is_due():
            if message.metadata:
                tracker.append(ev.SlotSet(SESSION_METADATA_SLOT, message.metadata))
            await self._start_session()
        elif tracker.current.previous_action != LISTEN and not self._ignores(message.intent):
            tracker.append(ev.ActionExecuted(LISTEN))  # as after a pause
        message.timestamp = time.time()
        tracker.append(message)
        await self._fill_slots()

    def _ignores(self, intent: str | None) -> bool:
        return self.tracker.current.paused and intent != "restart"

    async def _fill_slots(self) -> None:
        if EXTRACT_SLOTS in self.tracker.domain.actions:
            self._record(await self._run_quietly(EXTRACT_SLOTS, self.tracker))
        else:
            self._record(await extract_slots(self.tracker, self._run_quietly))

    def _session_is_due(self) -> bool:
        minutes, last = (
            self.tracker.domain.session_expiration_minutes,
            self.tracker.last_message_time,
        )
        expired = minutes > 0 and last is not None and time.time() - last > minutes * 60
        return expired or not self.tracker.steps

    async def _start_session(self) -> None:
        events = await self._run_quietly(SESSION_START, self.tracker)
        if not events:
            events = start_session(self.tracker)
        self._record([ev.ActionExecuted(SESSION_START, confidence=1.0), *events])
        if self.tracker.current.previous_action != LISTEN:
            if self.tracker.current.followup and self.bot.model.ensemble:
                await self._answer(self.bot.model.ensemble)
            else:
                self.tracker.append(ev.ActionExecuted(LISTEN))

    async def _answer(self, ensemble: Ensemble) -> None:
        tracker = self.tracker
        for count in range(self.limit + 1):
            if self._ignores(tracker.current.intent):
                return
            prediction = await self.inference.predict(ensemble, tracker, self._rejected)
            logger.debug("Next: %s", prediction)
            if count == self.limit and prediction.action != LISTEN:
                break
            if not await self._act(prediction):
                return
        logger.warning(
            "The turn was ended after %d actions, the last of them '%s'. Look for a loop in the "
            "stories, or raise MAX_NUMBER_OF_PREDICTIONS.",
            self.limit,
            tracker.current.previous_action,
        )
        tracker.append(ev.ActionExecuted(LISTEN))

    async def _act(self, prediction: Prediction) -> bool:
        """Whether the turn goes on."""
        name, tracker = prediction.action, self.tracker
        if prediction.resumes_loop:
            tracker.append(ev.LoopInterrupted(True))
        try:
            events = await self.bot.actions.run(name, tracker, self.channel)
        except Exception as error:
            _log_failure(name, error)
            self._apologise(prediction)
            return False
        rejections = [event for event in events if isinstance(event, ev.ActionRejected)]
        for rejection in rejections:
            rejection.name, rejection.policy = name, prediction.policy
            rejection.confidence = prediction.confidence
        self._rejected = [*self._rejected, name] if rejections else []
        self._record(events if rejections else [prediction.event(), *events])
        if any(isinstance(event, ev.UserUttered) for event in events):
            await self._fill_slots()
        if name == SESSION_START:
            return tracker.current.previous_action != LISTEN
        return name != LISTEN

    def _apologise(self, prediction: Prediction) -> None:
        """Ends the turn too, since what the story says next would take success for granted."""
        failed = prediction.event()
        failed.metadata["failed"] = True
        message = None
        if APOLOGY_RESPONSE in self.tracker.domain.responses:
            message = self.bot.speech.word_from_domain(
                APOLOGY_RESPONSE, self.tracker, self.channel, {}
            )
        listen = ev.ActionExecuted(LISTEN, hide_rule_turn=prediction.rule_only)
        # The story would have led back to a form that it interrupted.
        loop = self.tracker.current.loop
        resumed = [ev.ActiveLoop(loop.name)] if loop and loop.rejected else []
        self._record([failed, utterance(message or {"text": APOLOGY}), *resumed, listen])

    async def _run_quietly(self, name: str, tracker: Tracker) -> list[ev.Event]:
        """For actions that run behind the scenes: if one fails, the turn can still be answered."""
        try:
            return await self.bot.actions.run(name, tracker, self.channel)
        except Exception as error:
            _log_failure(name, error)
            # As a rejection, which leaves the history that the policies see as it is.
            self._record([ev.ActionRejected(name, metadata={"failed": True})])
            return []

    def _record(self, events: list[ev.Event]) -> None:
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
