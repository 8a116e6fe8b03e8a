"""What every agent is."""

import random
from collections.abc import Sequence
from typing import Any, Self

Message = dict[str, Any]

CONTEXT = "context"  # the `id` of a message that sets the scene, and that nobody said


class Agent:
    """Observes a message, and acts. A subclass defines `act`."""

    observation: Message
    rng: random.Random = random.Random()
    _runs_actions = False

    @property
    def id(self) -> str:
        return type(self).__name__

    def reset(self, seed: int | None = None) -> None:
        """Begins an episode. An agent that draws only on `rng` repeats it for the same seed."""
        self.observation = {}
        self.rng = random.Random(seed)

    def observe(self, message: Message) -> None:
        self.observation = message

    def self_observe(self, message: Message) -> None:
        """Is told of a message that was sent in its name, such as an opener."""

    def act(self) -> Message:
        """The reply to what was observed. It has a `text`, and may have `episode_done`."""
        raise NotImplementedError(f"{type(self).__name__} must define act().")

    def batch_act(self, observations: Sequence[Message]) -> list[Message]:
        """Takes each as the start of an episode of its own, and ends any that was under way."""
        replies = []
        for observation in observations:
            self.reset(self.rng.getrandbits(32))
            self.observe(observation)
            replies.append(self.act())
        self.reset(self.rng.getrandbits(32))
        return replies

    def respond(self, text: str, **fields: Any) -> str:
        """Goes on with the episode under way."""
        self.observe({"text": text, **fields})
        return str(self.act().get("text") or "")

    def batch_respond(self, texts: Sequence[str | Message]) -> list[str]:
        observations = [{"text": text} if isinstance(text, str) else text for text in texts]
        return [str(reply.get("text") or "") for reply in self.batch_act(observations)]

    def close(self) -> None:
        """Releases threads and connections. `with` does it too."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Remembering(Agent):
    """Replies to the whole episode. Given a label, it remembers that in place of its reply."""

    def __init__(self) -> None:
        self.reset()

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
