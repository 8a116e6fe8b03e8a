"""What custom actions import. Needs none of the machine-learning libraries."""

from assistant.sdk._action import Action, ActionExecutionRejection
from assistant.sdk._dispatcher import CollectingDispatcher
from assistant.sdk._form_action import FormAction
from assistant.sdk._tracker import Tracker
from assistant.sdk._validation import FormValidationAction, ValidationAction
from assistant.sdk.events import (
    ActionExecuted,
    ActionExecutionRejected,
    ActionReverted,
    ActiveLoop,
    AgentUttered,
    AllSlotsReset,
    BotUttered,
    ConversationPaused,
    ConversationResumed,
    EventType,
    FollowupAction,
    LoopInterrupted,
    ReminderCancelled,
    ReminderScheduled,
    Restarted,
    SessionStarted,
    SlotSet,
    UserUtteranceReverted,
    UserUttered,
)

__all__ = [
    "Action",
    "ActionExecuted",
    "ActionExecutionRejected",
    "ActionExecutionRejection",
    "ActionReverted",
    "ActiveLoop",
    "AgentUttered",
    "AllSlotsReset",
    "BotUttered",
    "CollectingDispatcher",
    "ConversationPaused",
    "ConversationResumed",
    "EventType",
    "FollowupAction",
    "FormAction",
    "FormValidationAction",
    "LoopInterrupted",
    "ReminderCancelled",
    "ReminderScheduled",
    "Restarted",
    "SessionStarted",
    "SlotSet",
    "Tracker",
    "UserUtteranceReverted",
    "UserUttered",
    "ValidationAction",
]
