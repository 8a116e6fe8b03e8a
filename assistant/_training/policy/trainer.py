"""Trains the learned policy's network."""

import random
from collections.abc import Iterator

import msgspec
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from assistant._arrays import pack_arrays
from assistant._dialogue.model import LearnedSettings
from assistant._dialogue.policies.learned import VOCABULARY_FILE, WEIGHTS_FILE, PolicyVocabulary
from assistant._dialogue.story_graph import StoryGraph
from assistant._model.archive import Files
from assistant._training.fitting import AdamW, Dropout, one_thread, seeded
from assistant._training.policy.augmentation import (
    Conversation,
    StoryAugmenter,
    story_conversations,
)
from assistant._training.progress import Progress

_WIDTH = 128
_DROPOUT = 0.3
_WEIGHT_DECAY = 0.7
_LEARNING_RATE = 0.01
_STATES_PER_BATCH = 256
_EPOCHS = 12
_LEAST_UPDATES = 250
_VARIATIONS_PER_FACTOR = 10
_IGNORED = -100

_Sequence = tuple[Tensor, Tensor]  # states, actions


class PolicyNetwork(nn.Module):
    def __init__(self, features: int, actions: int) -> None:
        super().__init__()
        self.embedding = nn.Linear(features, _WIDTH)
        self.gru = nn.GRU(_WIDTH, _WIDTH, batch_first=True)
        self.dropout = Dropout(_DROPOUT)
        self.output = nn.Linear(2 * _WIDTH, actions)

    def forward(self, states: Tensor) -> Tensor:
        """Scores each action after each state. No state sees a later one, padding included."""
        embedded = self.dropout(self.embedding(states).relu())
        hidden, _ = self.gru(embedded)
        scores: Tensor = self.output(torch.cat([self.dropout(hidden), embedded], dim=-1))
        return scores


def train_learned_policy(
    graph: StoryGraph, settings: LearnedSettings, augmentation: int, progress: Progress
) -> Files:
    vocabulary = PolicyVocabulary.of(graph)
    rng = random.Random(settings.seed)
    stories = story_conversations(graph, rng)
    variations = StoryAugmenter(stories, rng).sample(augmentation * _VARIATIONS_PER_FACTOR)
    # However few the stories, they stay a good share of the training data.
    repeats = max(1, len(variations) // len(stories))
    sequences = [_encode(story, vocabulary) for story in stories] * repeats
    sequences += [_encode(variation, vocabulary) for variation in variations]
    with seeded(settings.seed):
        network = PolicyNetwork(len(vocabulary.features), len(vocabulary.actions))
    updates = _LEAST_UPDATES + _EPOCHS * sum(map(len, stories)) // _STATES_PER_BATCH
    with one_thread():
        _fit(network, _batches(sequences, settings.max_history, rng), updates, progress)
    return export(network, vocabulary)


def export(network: PolicyNetwork, vocabulary: PolicyVocabulary) -> Files:
    # These keys are the stored names of the layers.
    layers = nn.ModuleDict(
        {"embedding": network.embedding, "memory": network.gru, "output": network.output}
    )
    weights = pack_arrays({name: value.numpy() for name, value in layers.state_dict().items()})
    return {VOCABULARY_FILE: msgspec.json.encode(vocabulary), WEIGHTS_FILE: weights}


def _encode(conversation: Conversation, vocabulary: PolicyVocabulary) -> _Sequence:
    states = vocabulary.encode([transition.state for transition in conversation])
    actions = [
        vocabulary.actions.index(d.action) if d.is_target else _IGNORED for d in conversation
    ]
    return torch.from_numpy(states), torch.tensor(actions)


def _batches(sequences: list[_Sequence], window: int, rng: random.Random) -> Iterator[_Sequence]:
    """Yields batches without end. Each epoch cuts long sequences into new pieces of `window`."""
    while True:
        pieces = []
        for states, actions in sequences:
            start = -rng.randrange(window) if len(actions) > window else 0
            for cut in range(start, len(actions), window):
                span = slice(max(cut, 0), cut + window)
                pieces.append((states[span], actions[span]))
        # Pieces of like length share a batch, so that little of it is padding.
        pieces.sort(key=lambda piece: len(piece[1]) * rng.uniform(0.7, 1.3))
        groups: list[list[_Sequence]] = [[]]
        for piece in pieces:
            if len(groups[-1]) * len(piece[1]) >= _STATES_PER_BATCH:
                groups.append([])
            groups[-1].append(piece)
        rng.shuffle(groups)
        for batch in groups:
            yield (
                pad_sequence([states for states, _ in batch], batch_first=True),
                pad_sequence([a for _, a in batch], batch_first=True, padding_value=_IGNORED),
            )


def _fit(
    network: PolicyNetwork, batches: Iterator[_Sequence], updates: int, progress: Progress
) -> None:
    optimizer = AdamW(network, max_norm=1.0, weight_decay=_WEIGHT_DECAY)
    for update in progress.track(range(updates), "Learning from the stories"):
        states, actions = next(batches)
        scores = network(states).flatten(0, 1)
        loss = nn.functional.cross_entropy(scores, actions.flatten(), reduction="sum")
        optimizer.step(loss / _STATES_PER_BATCH, _LEARNING_RATE * (1 - update / updates))
    network.eval()
