"""Policies that look only at the latest message: intent triggers, and falling back on doubt."""

from assistant._conversation.tracker import Tracker
from assistant._dialogue.model import FallbackSettings, TriggerSettings
from assistant._dialogue.policies.prediction import Prediction
from assistant._project.model.domain import LISTEN, TWO_STAGE_FALLBACK


class TriggerPolicy:
    """Runs the action that an intent `triggers`, and then listens."""

    def __init__(self, settings: TriggerSettings) -> None:
        self.priority = settings.priority
        self.is_slow = False
        self._settings = settings

    def predict(self, tracker: Tracker) -> list[Prediction]:
        intent = tracker.domain.intents.get(tracker.current.intent or "")
        previous = tracker.current.previous_action
        if intent is None or intent.triggers is None or previous not in (LISTEN, intent.triggers):
            return []
        action = intent.triggers if previous == LISTEN else LISTEN
        return [Prediction(action, self._settings.name, priority=self.priority)]


class FallbackPolicy:
    def __init__(self, settings: FallbackSettings) -> None:
        self.priority = settings.priority
        self.is_slow = False
        self._settings = settings

    def predict(self, tracker: Tracker) -> list[Prediction]:
        settings, current = self._settings, tracker.current
        action, confidence = settings.core_action, settings.core_threshold
        if (
            current.previous_action == LISTEN
            and current.message
            and settings.doubt.about(current.message)
        ):
            action = TWO_STAGE_FALLBACK if settings.two_stage else settings.doubt.give_up
            confidence = 1.0
        elif current.previous_action in (settings.core_action, settings.doubt.give_up) or (
            current.previous_action == TWO_STAGE_FALLBACK
        ):
            action, confidence = LISTEN, 1.0
        return [Prediction(action, settings.name, confidence, settings.priority)]
