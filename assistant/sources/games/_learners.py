"""DRRN and TDQN: how each chooses a command, and its loss."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from assistant.sources.games._networks import DrrnNetwork, TdqnNetwork, Texts
from assistant.sources.games._valid import Action

_TARGET_EVERY = 200  # updates
_VALIDITY_WEIGHT = 3  # of its log in a choice


class State(NamedTuple):
    texts: tuple[int, ...]  # narration, inventory and description
    valid: tuple[int, ...]  # DRRN's texts of commands, or TDQN's outputs


class Transition(NamedTuple):
    state: State
    chosen: tuple[int, ...]
    reward: float
    following: State  # with nothing valid, if the game has ended


class Learner(ABC):
    name: str
    discount: float
    network: nn.Module

    def __init__(self) -> None:
        self.texts = Texts()
        self.generator = torch.Generator()

    def state(self, fields: Sequence[str | None], valid: Sequence[Action]) -> State:
        return State(tuple(self.texts.number(text or "") for text in fields), self._valid(valid))

    @abstractmethod
    def _valid(self, actions: Sequence[Action]) -> tuple[int, ...]: ...

    @abstractmethod
    def choose(self, states: Sequence[State]) -> list[tuple[str, tuple[int, ...]]]:
        """A command for each state, drawn by the softmax of the values, and its numbers."""

    @abstractmethod
    def loss(self, batch: Sequence[Transition], update: int) -> Tensor: ...

    def _noisy(self, values: Tensor) -> Tensor:
        """The largest of these is a draw from their softmax."""
        return values - torch.empty_like(values).exponential_(generator=self.generator).log()


def _texts(states: Sequence[State]) -> Tensor:
    return torch.tensor([state.texts for state in states])


def _flat(groups: Sequence[tuple[int, ...]]) -> tuple[Tensor, Tensor]:
    """The group of each number, and the numbers."""
    owners = torch.repeat_interleave(torch.tensor([len(group) for group in groups]))
    return owners, torch.tensor([n for group in groups for n in group], dtype=torch.long)


class Drrn(Learner):
    name, discount = "drrn", 0.9

    def __init__(self, encoder: str) -> None:
        super().__init__()
        self.network = DrrnNetwork(encoder)
        self._commands: dict[int, str] = {}

    def _valid(self, actions: Sequence[Action]) -> tuple[int, ...]:
        commands = [*map(str, actions)] or ["wait", "yes", "no"]
        numbers = tuple(map(self.texts.number, commands))
        self._commands.update(zip(numbers, commands, strict=True))
        return numbers

    @torch.no_grad()
    def choose(self, states: Sequence[State]) -> list[tuple[str, tuple[int, ...]]]:
        values = self.network(self.texts, _texts(states), *_flat([state.valid for state in states]))
        groups = torch.split(self._noisy(values), [len(state.valid) for state in states])
        chosen = [state.valid[int(g.argmax())] for state, g in zip(states, groups, strict=True)]
        return [(self._commands[number], (number,)) for number in chosen]

    def loss(self, batch: Sequence[Transition], update: int) -> Tensor:
        states, chosen, rewards, following = zip(*batch, strict=True)
        best = torch.zeros(len(batch))
        owners, actions = _flat([state.valid for state in following])
        if len(actions):
            with torch.no_grad():
                values = self.network(self.texts, _texts(following), owners, actions)
            best.scatter_reduce_(0, owners, values, "amax", include_self=False)
        taken = self.network(self.texts, _texts(states), *_flat(chosen))
        return nn.functional.smooth_l1_loss(taken, torch.tensor(rewards) + self.discount * best)


class Tdqn(Learner):
    """It acts with no list of valid actions: those only teach its second set of outputs."""

    name, discount = "tdqn", 0.95

    def __init__(self, encoder: str, templates: list[str], words: list[str]) -> None:
        super().__init__()
        self._names = [*templates, *words, *words]
        self._sizes = [len(templates), len(words), len(words)]
        self._starts = [0, len(templates), len(templates) + len(words)]
        self._templates = {template: at for at, template in enumerate(templates)}
        self._words = {word: at for at, word in enumerate(words)}
        self.network = TdqnNetwork(encoder, len(self._names))
        self._target = copy.deepcopy(self.network)

    def _valid(self, actions: Sequence[Action]) -> tuple[int, ...]:
        outputs = set()
        for template, objects in actions:
            # A game's dictionary cuts words to six letters, or to nine.
            words = [next((n[:k] for k in (99, 9, 6) if n[:k] in self._words), "") for n in objects]
            if template in self._templates and all(words):
                outputs.add(self._templates[template])
                outputs |= {
                    s + self._words[w] for s, w in zip(self._starts[1:], words, strict=False)
                }
        return tuple(sorted(outputs))

    @torch.no_grad()
    def choose(self, states: Sequence[State]) -> list[tuple[str, tuple[int, ...]]]:
        values, validity = self.network(self.texts, _texts(states))
        scores = self._noisy(values + _VALIDITY_WEIGHT * nn.functional.logsigmoid(validity))
        heads = torch.stack(
            [head.argmax(1) for head in torch.split(scores, self._sizes, dim=1)], dim=1
        )
        choices = []
        for outputs in (heads + torch.tensor(self._starts)).tolist():
            template = self._names[outputs[0]]
            used = tuple(outputs[: 1 + template.count("OBJ")])
            choices.append((str(Action(template, tuple(self._names[n] for n in used[1:]))), used))
        return choices

    def loss(self, batch: Sequence[Transition], update: int) -> Tensor:
        if update % _TARGET_EVERY == 0:
            self._target.load_state_dict(self.network.state_dict())
        states, chosen, rewards, following = zip(*batch, strict=True)
        templates = self._sizes[0]
        with torch.no_grad():
            later = self._target(self.texts, _texts(following))[0][:, :templates]
            best = later.masked_fill(self._marks(following)[:, :templates] == 0, -torch.inf).amax(1)
            targets = torch.tensor(rewards) + self.discount * best.nan_to_num(neginf=0)
        values, validity = self.network(self.texts, _texts(states))
        owners, outputs = _flat(chosen)
        error = nn.functional.smooth_l1_loss(values[owners, outputs], targets[owners])
        supervised = nn.functional.binary_cross_entropy_with_logits(
            validity, self._marks(states), reduction="sum"
        )
        return error + supervised / len(batch)

    def _marks(self, states: Sequence[State]) -> Tensor:
        marks = torch.zeros(len(states), len(self._names))
        marks[_flat([state.valid for state in states])] = 1
        return marks
