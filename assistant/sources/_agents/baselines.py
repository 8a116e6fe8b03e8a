"""Two baseline agents, for checking a task or a metric."""

from assistant.sources._agent import Agent, Message, labels_of, text_of


class RepeatLabel(Agent):
    def act(self) -> Message:
        return {"text": next(iter(labels_of(self.observation)), "I don't know.")}


class RepeatQuery(Agent):
    def act(self) -> Message:
        return {"text": text_of(self.observation)}
