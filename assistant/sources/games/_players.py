"""Adapts a game to an agent and to a task, and defines the agents that play games."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from assistant._errors import AssistantError
from assistant._libraries import require
from assistant.sources._agent import CONTEXT, Agent, Message, text_of
from assistant.sources._task import Episode, Task
from assistant.sources._worlds import SelfChatWorld
from assistant.sources.games._game import VALID_ACTION_AIDS, Game
from assistant.sources.games._isolated import IsolatedGame
from assistant.sources.games._runs import Job, run
from assistant.sources.games._valid_actions import Action

# Those of the random agent in Hausknecht et al. (2020), as far as they are known.
_RANDOM_COMMANDS = "north,south,east,west,up,down,look,inventory,take all,drop,yes"


class GameHost(Agent):
    """A game as an agent: it speaks first, and takes each message as a command.

    `without` names aids, joined by `+`. Every episode has the same seed, by default the
    walkthrough's.
    """

    def __init__(self, path: str | None = None, seed: int | None = None, without: str = "") -> None:
        self._without = [aid for aid in without.split("+") if aid]
        self.game = IsolatedGame(path, seed=42 if seed is None else seed, without=self._without)
        if seed is None:
            self.game.seed = self.game._emulator.walkthrough_seed or self.game.seed
        self.lists_actions = set(VALID_ACTION_AIDS).isdisjoint(self._without)

    @property
    def id(self) -> str:
        return self.game.path.stem

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self.game.reset()

    def self_observe(self, message: Message) -> None:
        raise AssistantError("A game has its own opening. Give it no seed or initial messages.")

    def act(self) -> Message:
        has_command = "text" in self.observation and self.observation.get("id") != CONTEXT
        seen = self.game.step(text_of(self.observation)) if has_command else self.game._observation
        message = asdict(seen) | {"text": seen.narration, "episode_done": bool(seen.done)}
        del message["narration"], message["done"]
        if self.lists_actions and not seen.done:
            message["label_candidates"] = self.game.valid_actions()
        settings = {"game": str(self.game.path), "seed": self.game.seed, "without": self._without}
        return message | settings

    def close(self) -> None:
        self.game.close()


class GameTask(Task):
    """A game as a task. Its episode is the walkthrough, or with `agent=explorer` a found route."""

    def __init__(
        self,
        path: str | None = None,
        agent: str = "walkthrough",
        seconds: float = 10,
        seed: int | None = None,
        without: str = "",
    ) -> None:
        if agent not in ("walkthrough", "explorer"):
            raise AssistantError(f"The game's agent is '{agent}'. Use walkthrough or explorer.")
        self._player = Explorer(seconds) if agent == "explorer" else Walkthrough()
        self._options = path, seed, without

    def partner(self) -> GameHost:
        return GameHost(*self._options)

    def episodes(self, split: str) -> Iterator[Episode]:
        with self.partner() as host:
            host.lists_actions = False
            rounds = SelfChatWorld(host, self._player)
            yield [{"text": r[0]["text"], "labels": [r[1]["text"]]} for r in rounds if len(r) == 2]


class RandomPlayer(Agent):
    def act(self) -> Message:
        return {"text": self.rng.choice(_RANDOM_COMMANDS.split(","))}


class _Planner(Agent):
    """Works out a route in a copy of the game, and then follows it."""

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self._route: Iterator[str] | None = None

    def act(self) -> Message:
        if self._route is None:
            if "game" not in (seen := self.observation):
                raise AssistantError(f"{self.id} plays only games. Give --task game.")
            with Game(seen["game"], seed=seen["seed"], without=seen["without"]) as game:
                self._route = iter(self._plan(game))
        command = next(self._route, None)
        return {"episode_done": True} if command is None else {"text": command}

    def _plan(self, game: Game) -> list[str]:
        raise NotImplementedError


class Walkthrough(_Planner):
    def _plan(self, game: Game) -> list[str]:
        if not game._emulator.walkthrough:
            raise AssistantError(f"{game.path}: no walkthrough of this game is known.")
        return game._emulator.walkthrough


class Explorer(_Planner):
    def __init__(self, seconds: float = 10) -> None:
        self._seconds = seconds

    def _plan(self, game: Game) -> list[str]:
        without, seed = tuple(game._without), self.rng.getrandbits(32)
        job = Job(str(game.path), "explorer", self._seconds, game.seed, without, search_seed=seed)
        return run(job).commands


class LearnedPlayer(Agent):
    """Plays with a DRRN or TDQN checkpoint."""

    def __init__(self, model_file: str) -> None:
        require("A learned player", "torch")
        from assistant.sources.games._training import read_checkpoint

        self._learner = read_checkpoint(Path(model_file))[1]
        self.needs_valid_actions = self._learner.name == "drrn"

    @property
    def id(self) -> str:
        return self._learner.name

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self._learner.generator.manual_seed(self.rng.getrandbits(32))

    def act(self) -> Message:
        seen = self.observation
        if self.needs_valid_actions and "label_candidates" not in seen:
            raise AssistantError("DRRN chooses among valid actions, and was given none.")
        fields = [seen.get(name) for name in ("text", "inventory", "description")]
        state = self._learner.state(fields, [*map(Action, seen.get("label_candidates", ()))])
        return {"text": self._learner.choose([state])[0][0]}
