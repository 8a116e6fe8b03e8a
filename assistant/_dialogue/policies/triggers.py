"""The trigger policy, which Rasa 1.x calls `MappingPolicy`."""

from assistant._conversation.tracker import Tracker
from assistant._dialogue.model import TriggerSettings
from assistant._dialogue.policies.prediction import Prediction
from assistant._project.model.domain import LISTEN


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
