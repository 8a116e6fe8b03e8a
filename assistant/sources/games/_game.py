"""One environment over Jericho's games and TextWorld's."""

import os
import random
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from assistant._errors import AssistantError
from assistant.sources.games._scope import Scope
from assistant.sources.games._stories import story_file
from assistant.sources.games._valid import Action, Surroundings, ValidActions

if TYPE_CHECKING:
    from assistant.sources.games._machine import Outcome, Snapshot

AIDS = ("seed", "save", "tree", "templates", "changes", "valid-actions")
EPISODE_STEPS = 100  # as in the paper
_LARGEST_SEED = 2**31 - 1


@dataclass(frozen=True)
class Observation:
    """None stands for what is unknown."""

    narration: str
    inventory: str | None
    description: str | None
    score: int | None
    reward: int | None
    done: bool | None
    won: bool | None
    halted: bool = False  # the emulator met an error of the game's


@dataclass(frozen=True)
class WorldObject:
    number: int
    name: str
    parent: int  # 0 for none


@dataclass(frozen=True)
class _Saved:
    snapshot: "Snapshot"
    observation: Observation


class Game:
    """A story file, or with no `path` a generated game. `without` names aids to switch off."""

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
        if not 0 <= seed <= _LARGEST_SEED:
            raise AssistantError(f"The seed is {seed}. Give one from 0 to {_LARGEST_SEED}.")
        self.path = story_file(path)
        from assistant.sources.games._machine import Machine

        self.seed = seed or _LARGEST_SEED  # to Jericho, 0 means the walkthrough's
        self._used: set[str] = set()
        self._machine = Machine(self.path, self.seed)
        self.reset()
        self._start = self._machine.save()

    @property
    def max_score(self) -> int | None:
        return self._machine.max_score

    @property
    def aids_used(self) -> list[str]:
        return [aid for aid in AIDS if aid in self._used]

    def reset(self) -> Observation:
        if not self._may_use("seed"):
            self.seed = random.SystemRandom().randint(1, _LARGEST_SEED)
        self._changed = False
        return self._observe(self._machine.reset(self.seed), None)

    def step(self, command: str) -> Observation:
        if self._latest.done:
            raise AssistantError("The game is over. Reset it, or restore a saved state.")
        outcome = self._machine.step(command)
        self._changed = bool(self._machine.changes())
        return self._observe(outcome, self._latest.score)

    def save(self) -> Any:
        """A state for `restore`, good for this game in this process."""
        self._use("save")
        return _Saved(self._machine.save(), self._latest)

    def restore(self, state: Any) -> Observation:
        self._use("save")
        self._machine.restore(state.snapshot)
        self._changed = False
        seen: Observation = state.observation
        self._latest = seen
        return seen

    def world_changed(self) -> bool:
        """Whether the last command moved or altered anything."""
        self._use("changes")
        return self._changed

    def objects(self) -> list[WorldObject]:
        """The whole tree, with what the player cannot see."""
        self._use("tree")
        parents, names = self._machine.parents(), self._machine.object_names
        return [WorldObject(n, names[n], int(parents[n])) for n in range(1, len(parents))]

    def templates(self) -> list[str]:
        """The forms of commands, with OBJ for each thing."""
        self._use("templates")
        return list(self._machine.templates)

    def vocabulary(self) -> list[str]:
        self._use("templates")
        notes = self._machine.notes
        return list(notes.names if notes else self._machine.dictionary)

    def valid_actions(self) -> list[str]:
        """A command for each different way in which the world can be changed now."""
        return [*map(str, self._valid_actions())]

    def close(self) -> None:
        self._machine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _replay(self, seed: int, commands: list[str]) -> Observation:
        self.seed, outcome = seed, self._machine.reset(seed)
        for command in commands:
            if (outcome := self._machine.step(command)).is_over:
                break
        return self._observe(outcome, None)

    def _valid_actions(self) -> list[Action]:
        self._use("valid-actions", "save", "templates", "changes")
        if self._latest.done:
            return []
        snapshot = self._machine.save()
        actions = self._valid.at(snapshot, self._surroundings(snapshot), self._latest.score)
        self._machine.restore(snapshot)
        return actions

    @cached_property
    def _valid(self) -> ValidActions:
        return ValidActions(self._machine, self._scope)

    @cached_property
    def _scope(self) -> Scope:
        return Scope(self._machine, self._start)

    def _surroundings(self, snapshot: "Snapshot") -> Surroundings:
        machine, latest = self._machine, self._latest
        seen, carried = latest.description or "", latest.inventory or ""
        if machine.player is None or not self._may_use("tree"):
            return Surroundings(seen, carried, (seen, carried), seen)
        parents, table = machine.parents(snapshot), machine.object_table(snapshot)
        room = int(parents[machine.player])
        held = contents(parents, machine.player)
        about = [n for n in contents(parents, room) if n != machine.player and n not in held]
        names = " ".join(machine.object_names[number] for number in about)
        # Where a thing that was carried is dropped, the setting stays the same.
        self._portable.update(held)
        fixed = [number - 1 for number in [room, *about] if number not in self._portable]
        setting = room, table[fixed].tobytes(), seen.strip()[:30]
        state = setting, table[[n - 1 for n in [*about, *held]]].tobytes(), (*about, *held), seen
        return Surroundings(f"{names} {seen}", carried, state, setting)

    @cached_property
    def _portable(self) -> set[int]:
        return set()

    def _observe(self, outcome: "Outcome", earlier_score: int | None) -> Observation:
        machine, looks = self._machine, list[str | None]([None, None])
        halted, is_known = machine.has_halted, machine.is_supported
        won = machine.is_won if is_known else None
        if not outcome.is_over and self._may_use("save"):
            snapshot = machine.save()
            for at, command in enumerate(("inventory", "look")):
                looks[at] = machine.step(command).text.strip()
                machine.restore(snapshot)
        score = earlier_score if halted else outcome.score
        reward = None if score is None else 0 if earlier_score is None else score - earlier_score
        done = outcome.is_over or (False if is_known else None)
        inventory, description = looks
        self._latest = Observation(
            outcome.text.strip(), inventory, description, score, reward, done, won, halted
        )
        return self._latest

    def _may_use(self, aid: str) -> bool:
        if is_allowed := aid not in self._without:
            self._used.add(aid)
        return is_allowed

    def _use(self, *aids: str) -> None:
        for aid in aids:
            if not self._may_use(aid):
                raise AssistantError(f"This needs the aid '{aid}', which is switched off.")


def contents(parents: Any, holder: int) -> list[int]:
    """All that is in an object, however deep."""
    found: list[int] = []
    waiting = [holder] if holder else []
    while waiting and len(found) < len(parents):
        inside = (parents == waiting.pop()).nonzero()[0].tolist()
        found += inside
        waiting += inside
    return sorted(found)
