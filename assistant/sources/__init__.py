"""Other sources of dialogue: agents, the tasks that they learn from, and worlds that step them.

The names below are public. The rest of `assistant` never imports this package.
"""

from assistant.sources._agent import Agent, Message
from assistant.sources._registry import load_agent, load_task
from assistant.sources._self_chat import self_chat
from assistant.sources._task import Task
from assistant.sources._worlds import SelfChatWorld, TaskWorld

__all__ = [
    "Agent",
    "Message",
    "SelfChatWorld",
    "Task",
    "TaskWorld",
    "load_agent",
    "load_task",
    "self_chat",
]
