"""Runs many self-chats, here or on joblib's workers. Each depends on its number and seed alone."""

import os
import random
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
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

_CHUNK = 25  # chats that a worker is given at once
_workers = threading.local()
_RANDOM = threading.Lock()  # threads share the module `random`


@dataclass(frozen=True)
class Plan:
    first: Mapping[str, Any]  # the arguments of `load_agent`
    second: Mapping[str, Any]
    task: str | None = None
    task_options: Mapping[str, Any] = field(default_factory=dict)
    datatype: str = "train"
    weights: str | None = None
    max_turns: int | None = None  # rounds, with that of the contexts
    uses_task_world: bool = True
    includes_personas: bool = True
    includes_initial_utterances: bool = False
    opens_from_task: bool = False
    openers: Sequence[str] = ()
    seed: int = 42
    wants_stories: bool = False
    run: str = field(default_factory=lambda: uuid4().hex)


@dataclass
class Played:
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
    """The rounds of each chat, in order. Without `jobs`, joblib's `parallel_config` decides."""
    if max_turns is not None and max_turns < 2:
        raise AssistantError(f"max_turns is {max_turns}. Give 2 or more: the contexts take one.")
    first = {"model": model, "model_file": model_file}
    second = {"model": partner_model, "model_file": partner_model_file}
    plan = Plan(*pair_up(first, second, options), task, max_turns=max_turns, seed=seed)
    with closing(Table(plan)) as table:
        yield from (played.chat.dialog for played in play_all(table, count, jobs))


def pair_up(
    first: dict[str, Any], second: dict[str, Any], options: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """With no first agent, it is the simulated user; with no second, a twin of the first."""

    def is_named(side: dict[str, Any]) -> bool:
        return bool(side.get("model") or side.get("model_file"))

    if not is_named(first):
        first = first | {"model": "simulated_user"}
    if not is_named(second):
        is_user = str(first["model"]).partition(":")[0] == "simulated_user"
        second = second | {key: None if is_user else first[key] for key in ("model", "model_file")}
    return {**options, **first}, {**options, **second}


class Table:
    """The two agents of a plan, and its tasks. They are loaded when first needed."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.folder = Path.cwd()
        self.tasks = None
        if plan.task:
            self.tasks = load_mixture(plan.task, plan.datatype, plan.weights, **plan.task_options)
        elif plan.opens_from_task or plan.includes_initial_utterances:
            raise AssistantError("There is no task to take utterances from. Give --task.")
        self._loaded: dict[str | int, Agent | None] = {}
        self._openers: dict[str, list[str]] = {}

    def agent(self, side: int) -> Agent:
        agent = self._loaded.get(side) or load_agent(**(self.plan.first, self.plan.second)[side])
        self._loaded[side] = agent
        return agent

    @cached_property
    def is_simulation(self) -> bool:
        return str(self.plan.first["model"]).partition(":")[0] == "simulated_user"

    def play(self, number: int) -> Played:
        plan, seed = self.plan, episode_seed(self.plan.seed, number)
        rng = random.Random(f"scene {seed}")
        name = self.tasks.draw(rng) if self.tasks else None
        host = self._host(name)
        first, second = (host, self.agent(0)) if host else (self.agent(0), self.agent(1))
        contexts, opening = self._scene(name, rng)
        world = SelfChatWorld(first, second, contexts=contexts, opening=opening, seed=seed)
        max_turns = plan.max_turns or (31 if self.is_simulation else 101 if host else 6)
        with _RANDOM if first._runs_actions or second._runs_actions else nullcontext():
            state = random.getstate()
            random.seed(seed)  # for the actions that choose at random
            try:
                played = Played(Chat([*islice(world, max_turns - 1)], world.contexts))
            finally:
                random.setstate(state)
        if plan.wants_stories or self.is_simulation:
            self._examine(played, first, second, number)
        return played

    def close(self) -> None:
        for agent in filter(None, self._loaded.values()):
            agent.close()

    def _host(self, name: str | None) -> Agent | None:
        if name is None or self.tasks is None or not self.plan.uses_task_world:
            return None
        if name not in self._loaded:
            self._loaded[name] = self.tasks.tasks[name].partner()
        return self._loaded[name]

    def _scene(self, name: str | None, rng: random.Random) -> tuple[tuple[str, str], list[str]]:
        plan, tasks = self.plan, self.tasks
        contexts, openers = None, plan.openers
        if tasks and name:
            if plan.uses_task_world and plan.includes_personas:
                contexts = tasks.tasks[name].contexts(rng)
            if plan.includes_initial_utterances:
                example = rng.choice(tasks.episodes(name))[0]
                return contexts or ("", ""), [text_of(example), *labels_of(example)[:1]]
            if plan.opens_from_task:
                openers = self._openers.get(name) or tasks.tasks[name].openers(tasks.split)
                self._openers[name] = openers
        return contexts or DEFAULT_CONTEXTS, [rng.choice(openers)] if openers else []

    def _examine(self, played: Played, first: Agent, second: Agent, number: int) -> None:
        from assistant.sources._agents.bot import Bot
        from assistant.sources._simulation.findings import examine
        from assistant.sources._simulation.user import SimulatedUser

        bot = next((agent for agent in (second, first) if isinstance(agent, Bot)), None)
        if self.plan.wants_stories:
            if bot is None:
                raise AssistantError("Only a trained assistant's chats can be saved as stories.")
            played.stories = bot.stories(f"generated: seed {self.plan.seed}, chat {number + 1}")
        if isinstance(first, SimulatedUser) and bot:
            played.findings = examine(bot, first.moves, first.followed)


def play_all(table: Table, count: int, jobs: int | None) -> Iterator[Played]:
    from joblib import Parallel, delayed, effective_n_jobs

    if (workers := effective_n_jobs(jobs)) == 1 or count == 1:
        yield from map(table.play, range(count))
        return
    size = max(1, min(_CHUNK, count // workers))
    chunks = (range(start, min(start + size, count)) for start in range(0, count, size))
    # In waves, since not every backend can hand results over as they come.
    with Parallel(jobs) as parallel:
        while wave := list(islice(chunks, 4 * workers)):
            for chunk in parallel(delayed(_play)(table.plan, table.folder, c) for c in wave):
                yield from chunk


def _play(plan: Plan, folder: Path, numbers: range) -> list[Played]:
    """A worker keeps its agents from one chunk to the next."""
    table: Table | None = getattr(_workers, "table", None)
    if table is None or table.plan.run != plan.run:
        if table:
            table.close()
        if folder.is_dir():
            os.chdir(folder)
        table = _workers.table = Table(plan)
    return [*map(table.play, numbers)]
