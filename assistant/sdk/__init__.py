"""The SDK for custom actions. It needs none of the machine-learning libraries."""

from assistant.sdk import events
from assistant.sdk._action import Action, ActionExecutionRejection
from assistant.sdk._dispatcher import CollectingDispatcher
from assistant.sdk._form_action import FormAction
from assistant.sdk._tracker import Tracker
from assistant.sdk._validation import FormValidationAction, ValidationAction
from assistant.sdk.events import *  # noqa: F403

__all__ = [
    "Action",
    "ActionExecutionRejection",
    "CollectingDispatcher",
    "FormAction",
    "FormValidationAction",
    "Tracker",
    "ValidationAction",
]
__all__ += events.__all__
