"""Runs self-chats, here or on joblib's workers. Each depends only on its number and the seed."""

import os
import random
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from assistant._errors import AssistantError
from assistant._project.model.stories import Story
from assistant.sources._agent import Agent, Message, labels_of, text_of
from assistant.sources._formats import Chat
from assistant.sources._registry import load_agent, load_mixture
from assistant.sources._worlds import DEFAULT_CONTEXTS, SelfChatWorld, episode_seed

if TYPE_CHECKING:
    from assistant.sources._simulation.findings import Findings

_CHUNK_SIZE = 25  # chats that a worker is given at once
_workers = threading.local()
_RANDOM_LOCK = threading.Lock()  # threads share the module `random`


@dataclass(frozen=True)
class SelfChatConfig:
    agents: Sequence[Mapping[str, Any]]  # the arguments of `load_agent`, for each side
    task: str | None = None
    task_options: Mapping[str, Any] = field(default_factory=dict)
    datatype: str = "train"
    weights: str | None = None
    max_turns: int | None = None  # rounds, counting one for the contexts
    uses_task_world: bool = True
    includes_personas: bool = True
    includes_initial_utterances: bool = False
    opens_from_task: bool = False
    openers: Sequence[str] = ()
    seed: int = 42
    wants_stories: bool = False
    folder: Path = field(default_factory=Path.cwd)  # where workers run
    run_id: str = field(default_factory=lambda: uuid4().hex)


@dataclass
class ChatResult:
    chat: Chat
    stories: list[Story] = field(default_factory=list)
    findings: "Findings | None" = None


def self_chat(
    count: int = 1,
    *,
    model: str | None = None,
    model_file: str | PathLike[str] | None = None,
    partner_model: str | None = None,
    partner_model_file: str | PathLike[str] | None = None,
    task: str | None = None,
    max_turns: int | None = None,
    seed: int = 42,
    jobs: int | None = None,
    **options: Any,
) -> Iterator[list[list[Message]]]:
    """Yields each chat's rounds, in order. Without `jobs`, joblib's `parallel_config` decides."""
    if max_turns is not None and max_turns < 2:
        raise AssistantError(f"max_turns is {max_turns}. Give 2 or more: the contexts take one.")
    first = {"model": model, "model_file": model_file}
    second = {"model": partner_model, "model_file": partner_model_file}
    agents = agent_arguments(first, second, options)
    config = SelfChatConfig(agents, task, max_turns=max_turns, seed=seed)
    with closing(ChatRunner(config)) as runner:
        yield from (result.chat.dialog for result in run_chats(runner, count, jobs))


def agent_arguments(
    first: dict[str, Any], second: dict[str, Any], options: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Fills in defaults: the simulated user as first agent, and a copy of the first as second."""
    if not (first["model"] or first["model_file"]):
        first = first | {"model": "simulated_user"}
    if not (second.get("model") or second.get("model_file")):
        is_user = _is_simulated_user(first)
        second = second | {key: None if is_user else first[key] for key in ("model", "model_file")}
    return {**options, **first}, {**options, **second}


def _is_simulated_user(arguments: Mapping[str, Any]) -> bool:
    return str(arguments["model"]).partition(":")[0] == "simulated_user"


class ChatRunner:
    """Runs chats one at a time. It holds the tasks, and loads each agent when first needed."""

    def __init__(self, config: SelfChatConfig) -> None:
        self.config = config
        self.is_simulation = _is_simulated_user(config.agents[0])
        self.tasks = None
        if specs := config.task:
            self.tasks = load_mixture(specs, config.datatype, config.weights, **config.task_options)
        elif config.opens_from_task or config.includes_initial_utterances:
            raise AssistantError("There is no task to take utterances from. Give --task.")
        self._loaded: dict[str | int, Agent | None] = {}
        self._openers: dict[str, list[str]] = {}

    def agent(self, side: int) -> Agent:
        agent = self._loaded.get(side) or load_agent(**self.config.agents[side])
        self._loaded[side] = agent
        return agent

    def run(self, number: int) -> ChatResult:
        config, seed = self.config, episode_seed(self.config.seed, number)
        rng = random.Random(f"scene {seed}")
        name = self.tasks.sample_task(rng) if self.tasks else None
        partner = self._task_partner(name)
        first, second = (partner, self.agent(0)) if partner else (self.agent(0), self.agent(1))
        contexts, opening = self._prompts(name, rng)
        world = SelfChatWorld(first, second, contexts=contexts, opening=opening, seed=seed)
        max_turns = config.max_turns or (31 if self.is_simulation else 101 if partner else 6)
        with _RANDOM_LOCK if first._runs_actions or second._runs_actions else nullcontext():
            state = random.getstate()
            random.seed(seed)  # for the actions that choose at random
            try:
                result = ChatResult(Chat([*islice(world, max_turns - 1)], world.contexts))
            finally:
                random.setstate(state)
        if config.wants_stories or self.is_simulation:
            self._examine(result, first, second, number)
        return result

    def close(self) -> None:
        for agent in filter(None, self._loaded.values()):
            agent.close()

    def _task_partner(self, name: str | None) -> Agent | None:
        if name is None or self.tasks is None or not self.config.uses_task_world:
            return None
        if name not in self._loaded:
            self._loaded[name] = self.tasks.tasks[name].partner()
        return self._loaded[name]

    def _prompts(self, name: str | None, rng: random.Random) -> tuple[tuple[str, str], list[str]]:
        """Returns the two contexts and the opening utterances of a chat."""
        config, tasks = self.config, self.tasks
        contexts, openers = None, config.openers
        if tasks and name:
            if config.uses_task_world and config.includes_personas:
                contexts = tasks.tasks[name].contexts(rng)
            if config.opens_from_task or config.includes_initial_utterances:
                openers = self._openers.get(name) or tasks.tasks[name].openers(tasks.split)
                self._openers[name] = openers
            if config.includes_initial_utterances:
                text = text_of(example := rng.choice(tasks.episodes(name))[0])
                # An episode's first text may begin with a context, which nobody says.
                spoken = (opener for opener in openers if f"\n{text}".endswith(f"\n{opener}"))
                opening = [max(spoken, key=len, default=text), *labels_of(example)[:1]]
                return contexts or ("", ""), opening
        return contexts or DEFAULT_CONTEXTS, [rng.choice(openers)] if openers else []

    def _examine(self, result: ChatResult, first: Agent, second: Agent, number: int) -> None:
        from assistant.sources._agents.bot import Bot
        from assistant.sources._simulation.findings import examine_chat
        from assistant.sources._simulation.user import SimulatedUser

        bot = next((agent for agent in (second, first) if isinstance(agent, Bot)), None)
        if self.config.wants_stories:
            if bot is None:
                raise AssistantError("Only a trained assistant's chats can be saved as stories.")
            result.stories = bot.stories(f"generated: seed {self.config.seed}, chat {number + 1}")
        if isinstance(first, SimulatedUser) and bot:
            result.findings = examine_chat(bot, first.moves, first.followed)


def run_chats(runner: ChatRunner, count: int, jobs: int | None) -> Iterator[ChatResult]:
    from joblib import Parallel, delayed, effective_n_jobs

    if (workers := effective_n_jobs(jobs)) == 1 or count == 1:
        yield from map(runner.run, range(count))
        return
    size = max(1, min(_CHUNK_SIZE, count // workers))
    chunks = (range(start, min(start + size, count)) for start in range(0, count, size))
    # In waves, since not every backend can hand results over as they come.
    with Parallel(jobs) as parallel:
        while wave := list(islice(chunks, 4 * workers)):
            for chunk in parallel(delayed(_run_chunk)(runner.config, c) for c in wave):
                yield from chunk


def _run_chunk(config: SelfChatConfig, numbers: range) -> list[ChatResult]:
    """Runs chats on a worker, which keeps its agents from one chunk to the next."""
    runner: ChatRunner | None = getattr(_workers, "runner", None)
    if runner is None or runner.config.run_id != config.run_id:
        if runner:
            runner.close()
        if config.folder.is_dir():
            os.chdir(config.folder)
        runner = _workers.runner = ChatRunner(config)
    return [*map(runner.run, numbers)]
