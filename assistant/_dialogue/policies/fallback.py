"""The fallback policy of Rasa 1.x, for messages and predictions of low confidence."""

from assistant._conversation.tracker import Tracker
from assistant._dialogue.model import FallbackSettings
from assistant._dialogue.policies.prediction import Policy, Prediction
from assistant._project.model.domain import LISTEN, TWO_STAGE_FALLBACK


class FallbackPolicy(Policy[FallbackSettings]):
    def predict(self, tracker: Tracker) -> list[Prediction]:
        settings = self.settings
        previous, message = tracker.current.previous_action, tracker.current.message
        action, confidence = settings.core_action, settings.core_threshold
        if previous == LISTEN and message and settings.nlu.applies_to(message):
            action = TWO_STAGE_FALLBACK if settings.two_stage else settings.nlu.action
            confidence = 1.0
        elif previous in (settings.core_action, settings.nlu.action, TWO_STAGE_FALLBACK):
            action, confidence = LISTEN, 1.0
        return [self.prediction(action, confidence, is_fallback=True)]
