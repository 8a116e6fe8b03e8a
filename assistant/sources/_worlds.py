"""Worlds pass messages between agents, or from a task to an agent, a round at a time."""

from collections.abc import Iterable, Iterator, Sequence

from assistant._errors import AssistantError
from assistant.sources._agent import CONTEXT, Agent, Message, labels_of
from assistant.sources._task import Episode

DEFAULT_CONTEXTS = ("Hi!", "")
SECOND_SEED_OFFSET = 2**62  # so that two copies of an agent draw different numbers


class TaskWorld:
    """Lets an agent answer the examples of episodes. Iterating yields (example, reply)."""

    def __init__(self, episodes: Iterable[Episode], agent: Agent, *, seed: int = 42) -> None:
        self._episodes = episodes
        self._agent = agent
        self._seed = seed

    def __iter__(self) -> Iterator[tuple[Message, Message]]:
        for number, episode in enumerate(self._episodes):
            self._agent.reset(episode_seed(self._seed, number))
            for at, given in enumerate(episode, 1):
                example = {key: value for key, value in given.items() if key != "labels"}
                example |= {"eval_labels": labels_of(given), "episode_done": at == len(episode)}
                self._agent.observe(example)
                yield example, _act(self._agent, self._agent.id)


class SelfChatWorld:
    """Lets two agents talk. Each sees only its own context. `opening` replaces their first acts.

    Iterating yields the rounds, until either agent ends the episode.
    """

    def __init__(
        self,
        first: Agent,
        second: Agent,
        *,
        contexts: tuple[str, str] = DEFAULT_CONTEXTS,
        opening: Sequence[str] = (),
        seed: int = 42,
    ) -> None:
        self.contexts = [{"id": CONTEXT, "text": text, "episode_done": False} for text in contexts]
        self._agents = first, second
        self._opening = opening
        self._seed = seed

    def __iter__(self) -> Iterator[list[Message]]:
        opening, is_done = iter(self._opening), False
        for index, agent in enumerate(self._agents):
            agent.reset(self._seed + index * SECOND_SEED_OFFSET)
            agent.observe(self.contexts[index])
        while not is_done:
            messages = []
            for index, agent in enumerate(self._agents):
                name = f"{agent.id}_{index + 1}"
                if (text := next(opening, None)) is None:
                    message = _act(agent, name)
                else:
                    agent.self_observe(message := {"id": name, "text": text, "episode_done": False})
                if is_done := bool(message["episode_done"]):
                    messages += [message] if message.get("text") else []
                    break
                messages.append(message)
                self._agents[1 - index].observe(message)
            if messages:
                yield messages


def episode_seed(seed: int, number: int) -> int:
    """Returns an episode's seed. They are consecutive, so an agent can index a list by them."""
    return abs(seed) * 1_000_000_007 + number


def _act(agent: Agent, name: str) -> Message:
    reply: object = agent.act()
    if not isinstance(reply, dict):
        raise AssistantError(f"{agent.id}.act() gave {reply!r:.40}. Return {{'text': ...}}.")
    return {"id": name, "text": "", "episode_done": False} | reply | {"id": name}
