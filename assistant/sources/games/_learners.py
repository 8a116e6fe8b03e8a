"""DRRN and TDQN: how each chooses a command, and its loss."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from assistant.sources.games._networks import DrrnNetwork, TdqnNetwork, TextTable
from assistant.sources.games._valid_actions import Action

_TARGET_SYNC_EVERY = 200  # updates
_VALIDITY_WEIGHT = 3  # of the log-probability that an output is valid, when choosing


# Checkpoints store these two as arrays, so the order of their fields is part of the format.
class State(NamedTuple):
    texts: tuple[int, ...]  # the ids of the narration, inventory and description
    valid: tuple[int, ...]  # DRRN's ids of commands, or TDQN's outputs


class Transition(NamedTuple):
    state: State
    action: tuple[int, ...]
    reward: float
    next_state: State  # with no valid actions if the game has ended


class Learner(ABC):
    name: str
    discount: float
    network: nn.Module

    def __init__(self) -> None:
        self.texts = TextTable()
        self.generator = torch.Generator()

    def state(self, fields: Sequence[str | None], valid: Sequence[Action]) -> State:
        texts = tuple(self.texts.id_of(text or "") for text in fields)
        return State(texts, self._encode_actions(valid))

    @abstractmethod
    def _encode_actions(self, actions: Sequence[Action]) -> tuple[int, ...]: ...

    @abstractmethod
    def choose(self, states: Sequence[State]) -> list[tuple[str, tuple[int, ...]]]:
        """Samples a command for each state by the softmax of the Q-values, with its ids."""

    @abstractmethod
    def loss(self, batch: Sequence[Transition], update: int) -> Tensor: ...

    def _add_gumbel_noise(self, values: Tensor) -> Tensor:
        """Adds noise, so that the argmax is a sample from the softmax of `values`."""
        return values - torch.empty_like(values).exponential_(generator=self.generator).log()


def _texts(states: Sequence[State]) -> Tensor:
    return torch.tensor([state.texts for state in states])


def _flatten(groups: Sequence[tuple[int, ...]]) -> tuple[Tensor, Tensor]:
    """Returns each id's group index, and the ids, as two flat tensors."""
    state_of = torch.repeat_interleave(torch.tensor([len(group) for group in groups]))
    return state_of, torch.tensor([n for group in groups for n in group], dtype=torch.long)


class Drrn(Learner):
    name, discount = "drrn", 0.9

    def __init__(self, encoder: str) -> None:
        super().__init__()
        self.network = DrrnNetwork(encoder)
        self._commands: dict[int, str] = {}

    def _encode_actions(self, actions: Sequence[Action]) -> tuple[int, ...]:
        commands = [*map(str, actions)] or ["wait", "yes", "no"]
        ids = tuple(map(self.texts.id_of, commands))
        self._commands.update(zip(ids, commands, strict=True))
        return ids

    @torch.no_grad()
    def choose(self, states: Sequence[State]) -> list[tuple[str, tuple[int, ...]]]:
        valid = [state.valid for state in states]
        values = self.network(self.texts, _texts(states), *_flatten(valid))
        groups = torch.split(self._add_gumbel_noise(values), [*map(len, valid)])
        chosen = [state.valid[int(g.argmax())] for state, g in zip(states, groups, strict=True)]
        return [(self._commands[text_id], (text_id,)) for text_id in chosen]

    def loss(self, batch: Sequence[Transition], update: int) -> Tensor:
        states, chosen, rewards, next_states = zip(*batch, strict=True)
        best = torch.zeros(len(batch))
        state_of, actions = _flatten([state.valid for state in next_states])
        if len(actions):
            with torch.no_grad():
                values = self.network(self.texts, _texts(next_states), state_of, actions)
            best.scatter_reduce_(0, state_of, values, "amax", include_self=False)
        taken = self.network(self.texts, _texts(states), *_flatten(chosen))
        return nn.functional.smooth_l1_loss(taken, torch.tensor(rewards) + self.discount * best)


class Tdqn(Learner):
    """Template-DQN. It acts without a list of valid actions, which only train its validity head."""

    name, discount = "tdqn", 0.95

    def __init__(self, encoder: str, templates: list[str], words: list[str]) -> None:
        super().__init__()
        self._names = [*templates, *words, *words]
        self._sizes = [len(templates), len(words), len(words)]
        self._offsets = [0, len(templates), len(templates) + len(words)]
        self._templates = {template: at for at, template in enumerate(templates)}
        self._words = {word: at for at, word in enumerate(words)}
        self.network = TdqnNetwork(encoder, len(self._names))
        self._target = copy.deepcopy(self.network)

    def _encode_actions(self, actions: Sequence[Action]) -> tuple[int, ...]:
        outputs = set()
        for template, objects in actions:
            # A game's dictionary cuts words to six letters, or to nine.
            words = [next((n[:k] for k in (99, 9, 6) if n[:k] in self._words), "") for n in objects]
            if template in self._templates and all(words):
                outputs.add(self._templates[template])
                slots = zip(self._offsets[1:], words, strict=False)
                outputs |= {offset + self._words[word] for offset, word in slots}
        return tuple(sorted(outputs))

    @torch.no_grad()
    def choose(self, states: Sequence[State]) -> list[tuple[str, tuple[int, ...]]]:
        values, validity = self.network(self.texts, _texts(states))
        scores = values + _VALIDITY_WEIGHT * nn.functional.logsigmoid(validity)
        per_head = torch.split(self._add_gumbel_noise(scores), self._sizes, dim=1)
        heads = torch.stack([head.argmax(1) for head in per_head], dim=1)
        choices = []
        for outputs in (heads + torch.tensor(self._offsets)).tolist():
            template = self._names[outputs[0]]
            used = tuple(outputs[: 1 + template.count("OBJ")])
            choices.append((str(Action(template, tuple(self._names[n] for n in used[1:]))), used))
        return choices

    def loss(self, batch: Sequence[Transition], update: int) -> Tensor:
        if update % _TARGET_SYNC_EVERY == 0:
            self._target.load_state_dict(self.network.state_dict())
        states, chosen, rewards, next_states = zip(*batch, strict=True)
        templates = self._sizes[0]
        with torch.no_grad():
            next_values = self._target(self.texts, _texts(next_states))[0][:, :templates]
            is_invalid = self._valid_mask(next_states)[:, :templates] == 0
            best = next_values.masked_fill(is_invalid, -torch.inf).amax(1)
            targets = torch.tensor(rewards) + self.discount * best.nan_to_num(neginf=0)
        values, validity = self.network(self.texts, _texts(states))
        state_of, outputs = _flatten(chosen)
        td_loss = nn.functional.smooth_l1_loss(values[state_of, outputs], targets[state_of])
        validity_loss = nn.functional.binary_cross_entropy_with_logits(
            validity, self._valid_mask(states), reduction="sum"
        )
        return td_loss + validity_loss / len(batch)

    def _valid_mask(self, states: Sequence[State]) -> Tensor:
        mask = torch.zeros(len(states), len(self._names))
        mask[_flatten([state.valid for state in states])] = 1
        return mask
