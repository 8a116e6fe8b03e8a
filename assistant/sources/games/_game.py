"""The environment: one interface to Jericho's games and TextWorld's."""

import hashlib
import os
import random
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from assistant._errors import AssistantError
from assistant.sources.games._emulator import Emulator, StepResult
from assistant.sources.games._frotz import Snapshot
from assistant.sources.games._scope import Scope
from assistant.sources.games._story_files import story_file
from assistant.sources.games._valid_actions import Action, ValidActions

AIDS = ("seed", "save", "tree", "templates", "changes", "valid-actions")
VALID_ACTION_AIDS = ("valid-actions", "save", "templates", "changes")  # what finding them needs
EPISODE_STEPS = 100  # as in Hausknecht et al. (2020)
_MAX_SEED = 2**31 - 1


@dataclass(frozen=True)
class Observation:
    """What the game shows after a command. A field is None if its value is unknown."""

    narration: str
    inventory: str | None
    description: str | None
    score: int | None
    reward: int | None
    done: bool | None
    won: bool | None
    halted: bool = False  # the emulator stopped on an error in the game


@dataclass(frozen=True)
class WorldObject:
    number: int
    name: str
    parent: int  # 0 for none


class Game:
    """Plays a story file, or a generated game if `path` is None. `without` switches aids off."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        seed: int = 42,
        without: Iterable[str] = (),
    ) -> None:
        self._without = frozenset(without)
        if unknown := sorted(self._without - set(AIDS)):
            raise AssistantError(f"There is no aid '{unknown[0]}'. They are: {', '.join(AIDS)}.")
        if not 0 <= seed <= _MAX_SEED:
            raise AssistantError(f"The seed is {seed}. Give one from 0 to {_MAX_SEED}.")
        self.path = story_file(path)
        self.seed = seed or _MAX_SEED  # to Jericho, 0 means the walkthrough's
        self._used: set[str] = set()
        self._emulator = Emulator(self.path, self.seed)
        self.reset()
        self._start = self._emulator.save()

    @property
    def max_score(self) -> int | None:
        return self._emulator.max_score

    @property
    def aids_used(self) -> list[str]:
        return [aid for aid in AIDS if aid in self._used]

    def reset(self) -> Observation:
        if not self._may_use("seed"):
            self.seed = random.SystemRandom().randint(1, _MAX_SEED)
        self._changed = False
        return self._observe(self._emulator.reset(self.seed), None)

    def step(self, command: str) -> Observation:
        if self._observation.done:
            raise AssistantError("The game is over. Reset it, or restore a saved state.")
        outcome = self._emulator.step(command)
        self._changed = bool(self._emulator.changes())
        return self._observe(outcome, self._observation.score)

    def save(self) -> Any:
        """Returns a state for `restore`. It is valid only for this game, in this process."""
        self._use("save")
        return self._emulator.save(), self._observation

    def restore(self, state: Any) -> Observation:
        self._use("save")
        saved: tuple[Snapshot, Observation] = state
        snapshot, self._observation = saved
        self._emulator.restore(snapshot)
        self._changed = False
        return self._observation

    def world_changed(self) -> bool:
        """Whether the last command moved or altered anything."""
        self._use("changes")
        return self._changed

    def objects(self) -> list[WorldObject]:
        """Returns the whole object tree, including what the player cannot see."""
        self._use("tree")
        parents, names = self._emulator.parents(), self._emulator.object_names
        return [WorldObject(n, names[n], int(parents[n])) for n in range(1, len(parents))]

    def templates(self) -> list[str]:
        """Returns the command templates, in which OBJ stands for an object."""
        self._use("templates")
        return list(self._emulator.templates)

    def vocabulary(self) -> list[str]:
        self._use("templates")
        info = self._emulator.textworld
        return list(info.names if info else self._emulator.dictionary)

    def valid_actions(self) -> list[str]:
        """Returns one command for each different change to the world that is possible now."""
        return [*map(str, self._valid_actions())]

    def close(self) -> None:
        self._emulator.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _replay(self, seed: int, commands: list[str]) -> Observation:
        self.seed, outcome = seed, self._emulator.reset(seed)
        for command in commands:
            if (outcome := self._emulator.step(command)).is_over:
                break
        return self._observe(outcome, None)

    def _valid_actions(self) -> list[Action]:
        self._use(*VALID_ACTION_AIDS)
        if (seen := self._observation).done:
            return []
        snapshot = self._emulator.save()  # first, since building the finder moves the emulator
        use_tree = self._emulator.player is not None and self._may_use("tree")
        texts = seen.description or "", seen.inventory or ""
        return self._action_finder.find(snapshot, *texts, seen.score, use_tree)

    @cached_property
    def _action_finder(self) -> ValidActions:
        return ValidActions(self._emulator, self._scope)

    @cached_property
    def _scope(self) -> Scope:
        return Scope(self._emulator, self._start)

    @cached_property
    def _sha256(self) -> str:
        """Identifies the story in saved games and checkpoints."""
        return hashlib.sha256(self.path.read_bytes()).hexdigest()

    def _observe(self, outcome: StepResult, previous_score: int | None) -> Observation:
        emulator, inventory, description = self._emulator, None, None
        halted, is_known = emulator.has_halted, emulator.is_supported
        won = emulator.is_won if is_known else None
        if not outcome.is_over and self._may_use("save"):
            snapshot = emulator.save()
            inventory = emulator.step("inventory").text.strip()
            description = emulator.step_from(snapshot, "look").text.strip()
            emulator.restore(snapshot)
        score = previous_score if halted else outcome.score
        reward = None if score is None else 0 if previous_score is None else score - previous_score
        done = outcome.is_over or (False if is_known else None)
        self._observation = Observation(
            outcome.text.strip(), inventory, description, score, reward, done, won, halted
        )
        return self._observation

    def _may_use(self, aid: str) -> bool:
        """Returns whether the aid is on, and if so records it as used."""
        if is_allowed := aid not in self._without:
            self._used.add(aid)
        return is_allowed

    def _use(self, *aids: str) -> None:
        for aid in aids:
            if not self._may_use(aid):
                raise AssistantError(f"This needs the aid '{aid}', which is switched off.")
