"""The learned policy at serving time: a recurrent network over recent states, in NumPy."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import islice

import msgspec
import numpy as np
from msgspec import Struct, field

from assistant._arrays import Array, unpack_arrays
from assistant._conversation.tracker import Tracker
from assistant._dialogue.model import DialogueModel, LearnedSettings
from assistant._dialogue.policies.prediction import Policy, Prediction
from assistant._dialogue.states import State, story_states
from assistant._dialogue.story_graph import StoryGraph
from assistant._project.model.domain import LISTEN

VOCABULARY_FILE = "vocabulary.json"
WEIGHTS_FILE = "weights.npz"

_TOP_K = 5
_STRIDES_FROM = 32
_CACHED = 1024


class PolicyVocabulary(Struct):
    """The names of the network's inputs and outputs."""

    features: dict[str, int] = field(name="features")
    actions: list[str] = field(name="actions")

    @classmethod
    def of(cls, graph: StoryGraph) -> "PolicyVocabulary":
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
    """The NumPy version of the GRU network that torch trained."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.vocabulary = msgspec.json.decode(files[VOCABULARY_FILE], type=PolicyVocabulary)
        self._weights = unpack_arrays(files[WEIGHTS_FILE])
        self._size = self._weights["memory.weight_hh_l0"].shape[1]
        self._hidden_states: dict[tuple[State, ...], Array] = {}
        self._embed = lru_cache(_CACHED)(self._embed_state)

    def probabilities(self, states: Sequence[State]) -> Array:
        """The probability of each action after `states`, which are oldest first."""
        *earlier, latest = states
        # The conversation's previous prediction has usually cached the earlier states.
        hidden = self._hidden_states.get(tuple(earlier))
        if hidden is None:
            hidden = reduce(self._step, earlier, np.zeros(self._size, np.float32))
        if len(self._hidden_states) >= _CACHED:
            self._hidden_states = {}
        hidden = self._hidden_states[tuple(states)] = self._step(hidden, latest)
        scores = self._linear("output", np.concatenate([hidden, self._embed(latest)[0]]))
        probabilities: Array = np.exp(scores - scores.max())
        probabilities /= probabilities.sum()
        return probabilities

    def _step(self, hidden: Array, state: State) -> Array:
        weights, size, inputs = self._weights, self._size, self._embed(state)[1]
        recurrent = weights["memory.weight_hh_l0"] @ hidden + weights["memory.bias_hh_l0"]
        gates = 0.5 + 0.5 * np.tanh(0.5 * (inputs[: 2 * size] + recurrent[: 2 * size]))
        candidate = np.tanh(inputs[2 * size :] + gates[:size] * recurrent[2 * size :])
        following: Array = candidate + gates[size:] * (hidden - candidate)
        return following

    def _embed_state(self, state: State) -> tuple[Array, Array]:
        """A state's embedding and its input to the GRU. A single row starts no BLAS threads."""
        weights = self._weights
        embedded = np.maximum(self._linear("embedding", self.vocabulary.encode([state])[0]), 0)
        return embedded, weights["memory.weight_ih_l0"] @ embedded + weights["memory.bias_ih_l0"]

    def _linear(self, layer: str, values: Array) -> Array:
        weight, bias = self._weights[f"{layer}.weight"], self._weights[f"{layer}.bias"]
        return np.asarray(values @ weight.T + bias)


class LearnedPolicy(Policy[LearnedSettings]):
    def __init__(self, settings: LearnedSettings, model: DialogueModel, network: Network) -> None:
        super().__init__(settings)
        self._rule_only = model.rule_only
        self._network = network
        graph = model.graph
        self._known_intents = {state.intent for state in graph.states}
        self._unanswered_intents = {
            graph.states[node.state].intent
            for node in graph.nodes
            if node.action == LISTEN == graph.states[node.state].previous_action
        }

    def _window(self, tracker: Tracker) -> int:
        """How many states to read. A long window moves in strides, to reuse the cached state."""
        most = self.settings.max_history
        surplus = len(tracker.story_history) + 1 - most
        return most - -surplus % (most // 4) if most >= _STRIDES_FROM and surplus > 0 else most

    def predict(self, tracker: Tracker) -> list[Prediction]:
        states = list(islice(story_states(tracker, self._rule_only), self._window(tracker)))
        latest, actions = states[0], self._network.vocabulary.actions
        answering = latest.previous_action == LISTEN
        # The network can only guess wildly about names that no story holds.
        if answering and (latest.intent is None or latest.intent not in self._known_intents):
            return []
        if latest.previous_action not in actions:
            return [self.prediction(LISTEN)]
        probabilities = self._network.probabilities(states[::-1])
        if answering and latest.intent not in self._unanswered_intents:
            probabilities[actions.index(LISTEN)] = 0
        best = np.argsort(-probabilities, kind="stable")[:_TOP_K]
        return [self.prediction(actions[i], float(probabilities[i])) for i in best]
