"""The base class of tasks, and weighted mixtures of tasks."""

import logging
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from assistant._errors import AssistantError
from assistant.sources._agent import Agent, Message, text_of

logger = logging.getLogger(__name__)

Episode = list[Message]

SPLITS = ("train", "valid", "test")
_MODES = ("ordered", "stream", "evalmode")


class Task:
    """Supplies episodes, contexts and openers. A subclass defines `episodes`."""

    def episodes(self, split: str) -> Iterable[Episode]:
        """Returns the episodes of a split: "train", "valid" or "test".

        An episode is a list of messages with `text` and `labels`.
        """
        raise NotImplementedError(f"{type(self).__name__} must define episodes().")

    def contexts(self, rng: random.Random) -> tuple[str, str] | None:
        """Returns what each side of a self-chat is told beforehand, such as a persona."""
        return None

    def openers(self, split: str) -> list[str]:
        firsts = (text_of(episode[0]) for episode in self.episodes(split) if episode)
        return list(dict.fromkeys(filter(None, firsts)))

    def partner(self) -> Agent | None:
        """Returns the task's own agent, if any. It speaks first in self-chat, as a game does."""
        return None


def split_of(datatype: str) -> str:
    split, *modes = datatype.split(":")
    if split not in SPLITS or not set(modes) <= set(_MODES):
        raise AssistantError(
            f"--datatype is '{datatype}'. Use train, valid or test, with any of: "
            f"{', '.join(f':{mode}' for mode in _MODES)}."
        )
    return split


class Mixture:
    """Tasks by name, with the weights by which they are sampled."""

    def __init__(self, tasks: dict[str, Task], datatype: str, weights: str | None = None) -> None:
        self.tasks = tasks
        self.split = split_of(datatype)
        self.is_shuffled = datatype in ("train", "train:stream")
        self.has_weights = weights is not None
        self._episodes: dict[str, list[Episode]] = {}
        if weights == "stochastic":
            self.weights = [float(len(self.episodes(name))) for name in tasks]
        else:
            self.weights = [*_numbers(weights or "1"), *[1.0] * len(tasks)][: len(tasks)]
        if not any(self.weights):
            raise AssistantError("--multitask-weights are all 0. Give a task some weight.")

    def episodes(self, name: str) -> list[Episode]:
        if name not in self._episodes:
            found = self.tasks[name].episodes(self.split)
            self._episodes[name] = [list(episode) for episode in found if episode]
        if not self._episodes[name]:
            raise AssistantError(f"The task '{name}' has no episodes for --datatype {self.split}.")
        return self._episodes[name]

    def sample_task(self, rng: random.Random) -> str:
        return rng.choices(list(self.tasks), self.weights)[0]

    def stream(self, rng: random.Random, *, endless: bool) -> Iterator[tuple[str, Episode]]:
        """Yields (task name, episode), as many as there are unless shuffled and `endless`."""
        named = [[(name, episode) for episode in self.episodes(name)] for name in self.tasks]
        if not self.is_shuffled:
            if self.has_weights:
                logger.warning("The weights count only for --datatype train. Tasks take turns.")
            yield from (item for row in zip_longest(*named) for item in row if item)
            return
        shuffled: dict[str, list[Episode]] = {name: [] for name in self.tasks}
        left = math.inf if endless else sum(map(len, named))
        while (left := left - 1) >= 0:
            if not (pool := shuffled[name := self.sample_task(rng)]):
                pool += rng.sample(self.episodes(name), len(self.episodes(name)))
            yield name, pool.pop()


def _numbers(weights: str) -> Sequence[float]:
    try:
        numbers = [float(weight) for weight in weights.split(",")]
        if all(0 <= number < math.inf for number in numbers):
            return numbers
    except ValueError:
        pass
    raise AssistantError(
        f"--multitask-weights is '{weights}'. Give numbers from 0 up, as in 1,10, or 'stochastic'."
    )
