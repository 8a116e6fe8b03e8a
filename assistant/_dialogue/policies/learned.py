"""The learned policy at serving time: a recurrent network over recent states, in NumPy."""

import io
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import msgspec
import numpy as np
from numpy.typing import NDArray

from assistant._dialogue.model import DialogueModel, LearnedSettings
from assistant._dialogue.policies.prediction import Prediction
from assistant._dialogue.states import State, story_states
from assistant._dialogue.story_graph import StoryGraph
from assistant._dialogue.tracker import Tracker
from assistant._project.domain import LISTEN

Array = NDArray[np.float32]

_BIDS = 5
_CACHED_STATES = 4096


class Vocabulary(msgspec.Struct):
    """The names of the network's inputs and outputs."""

    features: dict[str, int]
    actions: list[str]

    @classmethod
    def of(cls, graph: StoryGraph) -> "Vocabulary":
        names = sorted({name for state in graph.states for name, _ in _features(state)})
        actions = sorted({node.action for node in graph.nodes})
        return cls({name: index for index, name in enumerate(names)}, actions)

    def encode(self, states: Sequence[State]) -> Array:
        rows = np.zeros((len(states), len(self.features)), dtype=np.float32)
        for row, state in zip(rows, states, strict=True):
            for name, value in _features(state):
                if name in self.features:
                    row[self.features[name]] = value
        return rows


def _features(state: State) -> Iterator[tuple[str, float]]:
    yield f"action:{state.previous_action}", 1.0
    if state.intent:
        yield f"intent:{state.intent}", 1.0
    if state.loop:
        yield f"loop:{state.loop}", 1.0
    for entity in state.entities:
        yield f"entity:{entity}", 1.0
    for slot, values in state.slots:
        yield from ((f"slot:{slot}:{i}", value) for i, value in enumerate(values) if value)


class Network:
    """Computes what the torch module of the same weights does."""

    def __init__(self, vocabulary: bytes, weights: bytes) -> None:
        self.vocabulary = msgspec.json.decode(vocabulary, type=Vocabulary)
        with np.load(io.BytesIO(weights), allow_pickle=False) as stored:
            self._weights: dict[str, Array] = dict(stored)
        self._read = lru_cache(_CACHED_STATES)(self._read_state)

    def probabilities(self, states: Sequence[State]) -> Array:
        """Of each action after `states`, which are oldest first."""
        recurrent, bias = self._weights["memory.weight_hh_l0"], self._weights["memory.bias_hh_l0"]
        size = recurrent.shape[1]
        memory = np.zeros(size, dtype=np.float32)
        for state in states:
            embedded, row = self._read(state)
            recalled = recurrent @ memory + bias
            gates = 0.5 + 0.5 * np.tanh(0.5 * (row[: 2 * size] + recalled[: 2 * size]))
            fresh = np.tanh(row[2 * size :] + gates[:size] * recalled[2 * size :])
            memory = fresh + gates[size:] * (memory - fresh)
        scores = self._linear("output", np.concatenate([memory, embedded]))
        odds: Array = np.exp(scores - scores.max())
        odds /= odds.sum()
        return odds

    def _read_state(self, state: State) -> tuple[Array, Array]:
        """Its embedding, and what that feeds the memory. One at a time starts no BLAS threads."""
        weights = self._weights
        embedded = np.maximum(self._linear("embedding", self.vocabulary.encode([state])[0]), 0)
        return embedded, weights["memory.weight_ih_l0"] @ embedded + weights["memory.bias_ih_l0"]

    def _linear(self, layer: str, values: Array) -> Array:
        return values @ self._weights[f"{layer}.weight"].T + self._weights[f"{layer}.bias"]


class LearnedPolicy:
    def __init__(self, settings: LearnedSettings, model: DialogueModel, network: Network) -> None:
        self.priority = settings.priority
        self._settings = settings
        self._rule_only = model.rule_only
        self._network = network
        graph = model.graph
        self._known_intents = {state.intent for state in graph.states}
        self._unanswered_intents = {
            graph.states[node.state].intent
            for node in graph.nodes
            if node.action == LISTEN == graph.states[node.state].previous_action
        }

    def bids(self, tracker: Tracker) -> list[Prediction]:
        name, priority = self._settings.name, self.priority
        states = list(islice(story_states(tracker, self._rule_only), self._settings.max_history))
        latest, actions = states[0], self._network.vocabulary.actions
        answering = latest.previous_action == LISTEN
        # The network can only guess wildly about names that no story holds.
        if answering and (latest.intent is None or latest.intent not in self._known_intents):
            return []
        if latest.previous_action not in actions:
            return [Prediction(LISTEN, name, priority=priority)]
        probabilities = self._network.probabilities(states[::-1])
        if answering and latest.intent not in self._unanswered_intents:
            probabilities[actions.index(LISTEN)] = 0
        best = np.argsort(-probabilities, kind="stable")[:_BIDS]
        return [Prediction(actions[i], name, float(probabilities[i]), priority) for i in best]
