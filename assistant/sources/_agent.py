"""The base classes of agents, and the messages that they exchange."""

import random
from collections.abc import Sequence
from typing import Any, Self

Message = dict[str, Any]

CONTEXT = "context"  # the `id` of a message that gives an agent its context, and has no speaker


class Agent:
    """Observes messages and replies to them. A subclass defines `act`."""

    observation: Message
    rng: random.Random = random.Random()
    _runs_actions = False

    @property
    def id(self) -> str:
        return type(self).__name__

    def reset(self, seed: int | None = None) -> None:
        """Starts an episode. The same seed repeats it, if `rng` is the only randomness."""
        self.observation = {}
        self.rng = random.Random(seed)

    def observe(self, message: Message) -> None:
        self.observation = message

    def self_observe(self, message: Message) -> None:
        """Receives a message that was sent in this agent's name, such as an opener."""

    def act(self) -> Message:
        """Returns the reply to the observation. It has `text`, and may have `episode_done`."""
        raise NotImplementedError(f"{type(self).__name__} must define act().")

    def batch_act(self, observations: Sequence[Message]) -> list[Message]:
        """Replies to each observation in a new episode. This ends the current episode."""
        replies = []
        for observation in observations:
            self.reset(self.rng.getrandbits(32))
            self.observe(observation)
            replies.append(self.act())
        self.reset(self.rng.getrandbits(32))
        return replies

    def respond(self, text: str, **fields: Any) -> str:
        """Observes `text` in the current episode, and returns the reply's text."""
        self.observe({"text": text, **fields})
        return str(self.act().get("text") or "")

    def batch_respond(self, texts: Sequence[str | Message]) -> list[str]:
        observations = [{"text": text} if isinstance(text, str) else text for text in texts]
        return [str(reply.get("text") or "") for reply in self.batch_act(observations)]

    def close(self) -> None:
        """Releases threads and connections. Leaving a `with` block calls it."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class HistoryAgent(Agent):
    """Keeps the episode's history. Given a label, it records that in place of its own reply."""

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self.context = ""
        self.history: list[str] = []  # the partner's utterance comes last

    def observe(self, message: Message) -> None:
        super().observe(message)
        if message.get("id") == CONTEXT:
            self.context = text_of(message)
        else:
            self.history.append(text_of(message))

    def self_observe(self, message: Message) -> None:
        self.history.append(text_of(message))

    def act(self) -> Message:
        reply = self.reply()
        self.history.append((labels_of(self.observation) or [text_of(reply)])[0])
        return reply

    def reply(self) -> Message:
        raise NotImplementedError


def text_of(message: Message) -> str:
    return "" if message.get("text") is None else str(message["text"])


def labels_of(message: Message) -> list[str]:
    labels = message.get("labels") or message.get("eval_labels") or []
    return [labels] if isinstance(labels, str) else [*map(str, labels)]
