"""A game as an agent and as a task, and the agents that play one."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from assistant._errors import AssistantError
from assistant.sources._agent import CONTEXT, Agent, Message, text_of
from assistant.sources._task import Episode, Task
from assistant.sources._worlds import SelfChatWorld
from assistant.sources.games._game import Game
from assistant.sources.games._search import Search
from assistant.sources.games._valid import Action

# The paper's random agent, as far as its list is known.
_FIXED = "north,south,east,west,up,down,look,inventory,take all,drop,yes"


class GameHost(Agent):
    """It speaks first, and takes what it is told as a command. Every episode has the same seed.

    `without` names aids, joined by `+`. The seed is by default that of the walkthrough.
    """

    def __init__(self, path: str | None = None, seed: int | None = None, without: str = "") -> None:
        self._without = [aid for aid in without.split("+") if aid]
        self.game = Game(path, seed=42 if seed is None else seed, without=self._without)
        if seed is None:
            self.game.seed = self.game._machine.walkthrough_seed or self.game.seed
        self.lists_actions = not {"valid-actions", "save", "templates", "changes"} & {
            *self._without
        }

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
        seen = self.game.step(text_of(self.observation)) if has_command else self.game._latest
        message = asdict(seen) | {"text": seen.narration, "episode_done": bool(seen.done)}
        del message["narration"], message["done"]
        if self.lists_actions and not seen.done:
            message["label_candidates"] = self.game.valid_actions()
        where = {"game": str(self.game.path), "seed": self.game.seed, "without": self._without}
        return message | where

    def close(self) -> None:
        self.game.close()


class GameTask(Task):
    """Its episodes are a walkthrough, or with `agent=explorer` the best route of a search."""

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
        return {"text": self.rng.choice(_FIXED.split(","))}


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
        if not game._machine.walkthrough:
            raise AssistantError(f"{game.path}: no walkthrough of this game is known.")
        return game._machine.walkthrough


class Explorer(_Planner):
    def __init__(self, seconds: float = 10) -> None:
        self._seconds = seconds

    def _plan(self, game: Game) -> list[str]:
        routes = Search(game, self.rng.getrandbits(32)).improvements(self._seconds)
        return [[], *filter(None, routes)][-1]


class LearnedPlayer(Agent):
    """DRRN or TDQN, from a checkpoint."""

    def __init__(self, model_file: str) -> None:
        from assistant.sources.games._training import read_checkpoint

        self._learner = read_checkpoint(Path(model_file))[1]

    @property
    def id(self) -> str:
        return self._learner.name

    @property
    def needs_valid_actions(self) -> bool:
        return self._learner.name == "drrn"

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
