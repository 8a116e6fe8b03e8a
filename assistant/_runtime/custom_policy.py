"""A policy of the author's own, named in the config by its class path."""

import importlib
import logging

from assistant._dialogue.model import CustomSettings
from assistant._dialogue.policies.prediction import Prediction
from assistant._dialogue.tracker import Tracker
from assistant._errors import AssistantError
from assistant._runtime.wire import tracker_json
from assistant.sdk import Tracker as SdkTracker

logger = logging.getLogger(__name__)

_ADVICE = (
    "A policy written on Rasa's internals cannot run here. Remove it from the config, or give "
    "it the interface in docs/extending.md."
)


class CustomPolicy:
    def __init__(self, settings: CustomSettings) -> None:
        self.priority = settings.priority
        self.computes = True
        self._settings = settings
        module, _, name = settings.name.rpartition(".")
        try:
            policy = getattr(importlib.import_module(module), name)(dict(settings.options))
            self._predict = policy.predict
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise AssistantError(
                f"cannot load policy '{settings.name}' ({cause}). {_ADVICE}"
            ) from None

    def bids(self, tracker: Tracker) -> list[Prediction]:
        name, priority = self._settings.name, self.priority
        try:
            scores = self._predict(SdkTracker.from_dict(tracker_json(tracker))) or {}
            bids = [Prediction(a, name, float(score), priority) for a, score in scores.items()]
            if unknown := scores.keys() - set(tracker.domain.action_names()):
                raise ValueError(f"the domain has no action named {unknown.pop()!r}")
        except Exception:
            logger.exception("Policy '%s' failed, so the other policies decide.", name)
            return []
        return bids
