"""Policies that look only at the latest message: intent triggers, and falling back on doubt."""

from assistant._dialogue.model import FallbackSettings, TriggerSettings
from assistant._dialogue.policies.prediction import Prediction
from assistant._dialogue.tracker import Tracker
from assistant._project.domain import LISTEN, TWO_STAGE_FALLBACK


class TriggerPolicy:
    """Runs the action that an intent `triggers`, and then listens."""

    def __init__(self, settings: TriggerSettings) -> None:
        self.priority = settings.priority
        self.computes = False
        self._settings = settings

    def bids(self, tracker: Tracker) -> list[Prediction]:
        intent = tracker.domain.intents.get(tracker.now.intent or "")
        previous = tracker.now.previous_action
        if intent is None or intent.triggers is None or previous not in (LISTEN, intent.triggers):
            return []
        action = intent.triggers if previous == LISTEN else LISTEN
        return [Prediction(action, self._settings.name, priority=self.priority)]


class FallbackPolicy:
    def __init__(self, settings: FallbackSettings) -> None:
        self.priority = settings.priority
        self.computes = False
        self._settings = settings

    def bids(self, tracker: Tracker) -> list[Prediction]:
        settings, now = self._settings, tracker.now
        action, confidence = settings.core_action, settings.core_threshold
        if now.previous_action == LISTEN and now.message and settings.doubt.about(now.message):
            action = TWO_STAGE_FALLBACK if settings.two_stage else settings.doubt.give_up
            confidence = 1.0
        elif now.previous_action in (settings.core_action, settings.doubt.give_up) or (
            now.previous_action == TWO_STAGE_FALLBACK
        ):
            action, confidence = LISTEN, 1.0
        return [Prediction(action, settings.name, confidence, settings.priority)]
