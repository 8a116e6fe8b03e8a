"""The trigger policy, which Rasa 1.x calls `MappingPolicy`."""

from assistant._conversation.tracker import Tracker
from assistant._dialogue.model import TriggerSettings
from assistant._dialogue.policies.prediction import Policy, Prediction
from assistant._project.model.domain import LISTEN


class TriggerPolicy(Policy[TriggerSettings]):
    """Runs the action that an intent `triggers`, and then listens."""

    def predict(self, tracker: Tracker) -> list[Prediction]:
        intent = tracker.domain.intents.get(tracker.current.intent or "")
        previous = tracker.current.previous_action
        if intent is None or intent.triggers is None or previous not in (LISTEN, intent.triggers):
            return []
        return [self.prediction(intent.triggers if previous == LISTEN else LISTEN)]
