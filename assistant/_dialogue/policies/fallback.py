"""The fallback policy of Rasa 1.x, for messages and predictions of low confidence."""

from assistant._conversation.tracker import Tracker
from assistant._dialogue.model import FallbackSettings
from assistant._dialogue.policies.prediction import Prediction
from assistant._project.model.domain import LISTEN, TWO_STAGE_FALLBACK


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
            and settings.nlu.applies_to(current.message)
        ):
            action = TWO_STAGE_FALLBACK if settings.two_stage else settings.nlu.action
            confidence = 1.0
        elif current.previous_action in (settings.core_action, settings.nlu.action) or (
            current.previous_action == TWO_STAGE_FALLBACK
        ):
            action, confidence = LISTEN, 1.0
        return [Prediction(action, settings.name, confidence, settings.priority)]
